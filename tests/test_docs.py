"""The README's commands run, and the manual matches the product."""

import os
import re
import runpy
import shlex
import subprocess
import sys

import pytest

from tests.support import ROOT, THRICE, Repo, run_thrice
from thrice import __version__, api
from thrice.cli.main import COMMANDS
from thrice.setup.demo import create_demo
from thrice.workspace.settings import Settings

PAGES = [ROOT / "README.md", ROOT / "AGENTS.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
README_COMMANDS = [
    shlex.split(line, comments=True)
    for block in re.findall(r"```sh\n(.*?)```", PAGES[0].read_text(encoding="utf-8"), re.DOTALL)
    for line in block.splitlines()
]


def with_claudes_history(folder):
    """Moves the demo's history to where Claude Code would keep it."""
    (folder / "claude").mkdir()
    (folder / "shop/.git/demo-history").rename(folder / "claude/projects")
    os.environ["CLAUDE_CONFIG_DIR"] = str(folder / "claude")
    return Repo(folder / "shop")


@pytest.fixture
def demo(tmp_path):
    """The demo's repository, as it is when the queue opens."""
    create_demo(tmp_path / "shop")
    repo = with_claudes_history(tmp_path)
    repo.thrice("scan")
    repo.thrice("draft")
    return repo


@pytest.mark.skipif(not (ROOT / ".venv").exists(), reason="the scripts would have to install .venv")
@pytest.mark.slow
def test_the_readmes_scripts_run(tmp_path):
    demo, test = (command for command in README_COMMANDS if command[0].startswith("scripts/"))
    options = {
        "cwd": ROOT,
        "text": True,
        "stdin": subprocess.DEVNULL,
        "env": os.environ | {"TMPDIR": str(tmp_path)},
    }
    printed = subprocess.check_output(demo, **options)
    assert "## Operations" in printed
    subprocess.run(re.search(r"(?m)^  (.* approve .*)", printed)[1], shell=True, check=True, **options)
    assert Repo(next(tmp_path.glob("thrice-demo-*"))).git("ls-files", "skills/deploy-to-staging")
    assert "test_docs.py" in subprocess.check_output([*test, "--collect-only", "-q", __file__], **options)


def test_the_readmes_commands_run_in_order(tmp_path):
    run_thrice("demo", "shop", cwd=tmp_path)
    demo = with_claudes_history(tmp_path)
    commands = [command[1:] for command in README_COMMANDS if command[0] == "thrice"]
    assert len(commands) > 10
    for command in commands:
        if command == ["review"]:
            assert "deploy-to-staging" in on_terminal(demo, "to review", *command)
        else:
            demo.thrice(*command)
    assert "deploy-to-staging" in demo.git("log", "-1", "--format=%s")


def on_terminal(repo, awaited, *arguments, env=None):
    pexpect = pytest.importorskip("pexpect")
    environment = os.environ | {"PROMPT_TOOLKIT_NO_CPR": "1"} | (env or {})
    child = pexpect.spawn(
        THRICE[0], [*THRICE[1:], *arguments], cwd=repo.path, env=environment, encoding="utf-8", timeout=60
    )
    child.expect_exact(awaited)
    screen = child.before
    child.send("\r")
    child.expect_exact("deciding nothing")
    child.close(force=True)
    return screen + child.before


def test_the_demo_opens_the_queue_at_a_terminal_and_no_color_turns_colour_off(repo, tmp_path):
    colour = re.compile(r"\x1b\[(?:\d+;)*(?:3[0-8]|9[0-7])[;m]")
    assert colour.search(on_terminal(repo, "to review", "demo", str(tmp_path / "a")))
    assert not colour.search(
        on_terminal(repo, "to review", "demo", str(tmp_path / "b"), env={"NO_COLOR": "1"})
    )


def test_the_demo_goes_from_drafts_to_the_verdict_that_the_readme_shows(tmp_path):
    printed = run_thrice("demo", "shop", cwd=tmp_path).stdout
    assert re.findall(r"A draft (\w+)", printed) == ["skill", "rule"]
    (rule,) = Repo(tmp_path / "shop").json("usage")["rules"]
    assert (rule["verdict"], rule["before"]["sessions"], rule["after"]["chances"]) == ("working", 3, 18)
    shown = re.findall(r"(?m)^  (?:before|since|working).*", PAGES[0].read_text(encoding="utf-8"))
    assert len(shown) == 3 and [line for line in shown if line not in printed] == []


def test_help_shows_twelve_commands_and_says_where_the_rest_are(tmp_path):
    def listed(flag):
        printed = run_thrice(flag, cwd=tmp_path).stdout
        return re.findall(r"(?m)^  ([a-z]+)  +[A-Z]", printed), printed.splitlines()[-1]

    everyday, last_line = listed("--help")
    assert len(everyday) == 12 and "--help-all" in last_line
    assert listed("--help-all")[0] == list(COMMANDS)


def test_the_demo_leaves_the_users_store_and_other_folders_alone(repo, home):
    assert "not an empty folder" in repo.thrice("demo", ".", status=1).stderr
    repo.thrice("demo", "fresh")
    assert [path.name for path in home.iterdir()] == [".gitconfig"]


def test_version_and_completion(tmp_path):
    assert run_thrice("--version", cwd=tmp_path).stdout == f"thrice {__version__}\n"
    asking = {"_THRICE_COMPLETE": "bash_complete", "COMP_WORDS": "thrice scan --al", "COMP_CWORD": "2"}
    assert run_thrice(cwd=tmp_path, env=asking).stdout == "plain,--all-projects\n"


def test_the_command_reference_is_current():
    script = runpy.run_path(str(ROOT / "scripts/write-reference.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["reference"](), (
        "run scripts/write-reference.py"
    )


def test_every_setting_and_public_name_is_documented():
    settings, architecture = (
        (ROOT / f"docs/{name}.md").read_text(encoding="utf-8") for name in ("settings", "architecture")
    )
    assert re.findall(r"(?m)^\| `([a-z_]+)` \|", settings) == list(Settings._fields)
    assert [name for name in api.__all__ if not re.search(rf"[` ]{name}[`(]", architecture)] == []


def test_the_python_example_runs(demo):
    (example,) = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/architecture.md").read_text(encoding="utf-8"), re.DOTALL
    )
    for _ in range(3):
        api.record_event(api.open_workspace(demo.path), {"event": "sync-wiki"})
    assert "sync-wiki Logged 3 times" in subprocess.check_output(
        [sys.executable, "-c", example], cwd=demo.path, text=True
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        headings = re.findall(
            r"(?m)^#+ (.*)", (page.parent / (target or page.name)).read_text(encoding="utf-8")
        )
        assert not anchor or anchor in [
            re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings
        ], target


def test_commands_after_the_demo_put_no_made_up_lesson_in_the_users_store(demo):
    demo.thrice("trap", "migrations fail without the database")  # a new event, so the scan mines again
    demo.thrice("status")
    assert "uv run" not in demo.thrice("memory", "list").stdout


def test_status_and_draft_agree_on_what_is_still_to_come(demo):
    for failure in ("migrations fail without the database", "the cache goes stale"):
        for _ in range(2):
            demo.thrice("trap", failure, "--fix", f"mend it: {failure}")
    demo.thrice("draft")
    assert re.search(r"After those 1 more: ", demo.thrice("status").stdout)
    printed = demo.thrice("draft").stdout
    assert "1 more draft will follow" in printed and "Nothing new" not in printed


def test_the_first_review_prints_what_its_page_shows(demo):
    page = (ROOT / "docs/first-review.md").read_text(encoding="utf-8")
    (queue, *_) = re.findall(r"```text\n(.*?)```", page, re.DOTALL)
    listed = demo.thrice("list").stdout
    rows = [row.strip(" »…") for row in queue.splitlines() if row.endswith((".", "…"))]
    assert len(rows) == 4 and [row for row in rows if row not in listed] == []
    demo.thrice("approve", "deploy-to-staging", "run-pytest-with-uv-run")
    shown = re.findall(r"(?m)^\$ git (.*)\n((?:(?!\$ |```).*\n)+)", page)
    assert len(shown) == 2
    for arguments, output in shown:
        assert demo.git(*shlex.split(arguments)).strip() == output.strip()


def test_the_page_on_reading_quotes_the_demos_digest_and_its_reply_passes(demo, tmp_path):
    page = (ROOT / "docs/reading.md").read_text(encoding="utf-8")
    _, entries = re.findall(r"```text\n(.*?)```", page, re.DOTALL)
    digest = without_dates(demo.thrice("draft", "--prompt").stdout).splitlines()
    assert [line for line in without_dates(entries).splitlines() if line not in digest] == []
    (reply,) = re.findall(r"```json\n(.*?)```", page, re.DOTALL)
    (tmp_path / "reply.json").write_text(reply, encoding="utf-8")
    taken = demo.json("draft", "--reply", str(tmp_path / "reply.json"))
    assert [draft["name"] for draft in taken["drafts"]] == ["run-tests-with-uv", "stage-a-build"]


def without_dates(text):
    return re.sub(r"\d{4}-\d\d-\d\d", "", text)


def test_the_page_on_polishing_names_every_key_of_the_evidence(demo):
    page = (ROOT / "docs/polish.md").read_text(encoding="utf-8")
    evidence = demo.json("evidence", "deploy-to-staging")
    assert [key for key in (*evidence, *evidence["findings"][0]) if f"`{key}`" not in page] == []
