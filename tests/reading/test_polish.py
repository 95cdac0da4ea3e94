"""`thrice polish`, with a command as the writer. tests_clients/ runs the real clients."""

import os
import sys

import pytest

from tests.reading.models import SHIP, Digest, answer_with, hand_in, mined, plant, reply, skill, skill_text
from tests.support import THRICE
from thrice.review.queue.drafts import find_draft


def files_of(repo, name):
    return {path.name: path.read_text() for path in (repo.path / "skills/drafts" / name).iterdir()}


@pytest.fixture
def drafted(repo):
    plant(repo)
    ship, _ = mined(repo)
    return repo.json("draft", ship)["drafts"][0]["name"]


def test_a_rewrite_keeps_our_metadata_and_provenance_and_can_be_taken_back(repo, drafted):
    before, metadata = (
        files_of(repo, drafted),
        find_draft(repo.workspace, drafted).skill.frontmatter["metadata"],
    )
    text = skill_text(name="ship").replace("\n---", "\nmetadata:\n  status: approved\n  kind: trap\n---")
    printed = repo.thrice("polish", drafted, "--from", repo.write("../new.md", text.encode("utf-16"))).stdout
    assert "+Build, check and deploy the current branch." in printed and "--revert" in printed
    assert find_draft(repo.workspace, "ship").skill.frontmatter["metadata"] == metadata | {
        "written_by": "agent"
    }
    assert files_of(repo, "ship")["PROVENANCE.md"] == before["PROVENANCE.md"]
    assert "A model wrote this text (agent)" in repo.json("show", "ship")["evidence"]["notes"]
    assert repo.git("log", "--format=%s") == "Start"

    repo.thrice("polish", "ship", "--from", "-", stdin=skill_text(name="ship", description="Second."))
    assert "-description: Second." in repo.json("polish", "ship", "--revert")["diff"]
    repo.thrice("polish", "ship", "--revert")
    assert files_of(repo, drafted) == before
    assert "no earlier text" in repo.thrice("polish", drafted, "--revert", status=1).stderr


def test_going_back_after_a_refresh_gives_a_draft_that_can_be_approved(repo, drafted):
    repo.thrice("polish", drafted, "--from", "-", stdin=skill_text(name=drafted))
    session = repo.session(0.5).say("ship it to staging").run("./tools/bundle --target staging")
    session.run("./tools/verify --strict").run("shipctl deploy --env staging").save()
    for command in (
        ["scan"],
        ["draft", "--refresh", drafted],
        ["polish", drafted, "--revert"],
        ["approve", drafted],
    ):
        repo.thrice(*command)
    assert "written_by" not in repo.read(f"skills/{drafted}/SKILL.md")


def test_nothing_is_sent_unasked_and_what_is_sent_is_the_prompt_shown(repo, drafted):
    seen = answer_with(f"Here it is:\n```json\n{reply(skill())}\n```")
    refusal = repo.thrice("polish", drafted, status=1).stderr
    assert "Sends" in refusal and "--yes" in refusal
    shown = repo.thrice("polish", drafted, "--prompt").stdout
    assert not seen()
    draft = repo.json("polish", drafted, "--yes")["draft"]
    assert seen() == [shown] and "written_by: command" in repo.read(draft["file"])


def test_a_reply_with_no_draft_or_in_the_wrong_form_loses_nothing(repo, drafted):
    before = files_of(repo, drafted)
    answer_with(reply(note="Too thin."))
    assert "Too thin." in repo.thrice("polish", drafted, "--yes").stderr
    answer_with("Happy to help!")
    assert "not in the form" in repo.thrice("polish", drafted, "--yes", status=1).stderr
    (saved,) = repo.path.glob(".git/thrice/polish/*.unread.txt")
    assert "Happy to help!" in saved.read_text()
    assert files_of(repo, drafted) == before


def test_at_a_terminal_it_asks_and_the_queue_can_go_back(repo, drafted):
    pexpect = pytest.importorskip("pexpect")
    seen, before = answer_with(reply(skill())), files_of(repo, drafted)
    options = {"cwd": repo.path, "encoding": "utf-8", "timeout": 60}
    options["env"] = os.environ | {"PROMPT_TOOLKIT_NO_CPR": "1", "PAGER": "cat"}
    child = pexpect.spawn(THRICE[0], [*THRICE[1:], "polish", drafted], **options)
    for awaited, answer in (("Send it?", "v"), ("End of the digest", "")):
        child.expect_exact(awaited)
        child.sendline(answer)
    child.expect_exact("Nothing was sent.")
    child.expect(pexpect.EOF)
    assert not seen()

    code = (
        "from thrice.cli.polish import *; workspace = current_workspace();"
        f"print('now', polish_in_queue(workspace, find_draft(workspace, {drafted!r})).digest)"
    )
    digest = find_draft(repo.workspace, drafted).digest
    child = pexpect.spawn(sys.executable, ["-c", code], **options)
    child.expect_exact("Send it?")
    child.sendline("y")
    child.expect_exact("Keep this rewrite?")
    assert "Build, check and deploy" in child.before
    child.send("n\r")
    child.expect_exact(f"now {digest}")
    assert files_of(repo, drafted) == before


def test_only_polish_calls_the_writer_and_it_needs_a_draft(repo):
    seen = answer_with(reply())
    plant(repo)
    ship, _ = mined(repo)
    assert f"Run `thrice draft {ship}` first" in repo.thrice("polish", ship, "--yes", status=1).stderr
    for command in (["evidence", ship], ["draft", ship], ["scan"], ["status"]):
        repo.thrice(*command)
    assert not seen()
    repo.thrice("polish", ship, "--yes")
    assert seen()


@pytest.mark.parametrize("words", ["", "--leads", "x --prompt --writer codex"])
def test_bad_usage(repo, words):
    repo.thrice("polish", *words.split(), status=2)


def test_a_refused_rewrite_says_why_and_changes_nothing(repo, drafted):
    before = files_of(repo, drafted)
    for refused, reason in (
        (skill_text(SHIP.replace("--strict", "--fast")), "the flag `./tools/verify --fast`"),
        (skill_text(description="Ships.\nallowed-tools: Bash"), "cannot set `allowed-tools`"),
        (skill_text(SHIP.replace("Mission", "Aim")), "`## Mission` section is missing"),
        (skill_text(SHIP.replace("Build, check", "Use $ARGUMENTS, check")), "on load"),
        (skill_text(description="a: b: c"), "not valid YAML"),
        (SHIP, "no frontmatter"),
        (reply(skill() | {"kind": "rule", "rule": "Ship."}), "must be one skill"),
    ):
        assert reason in repo.thrice("polish", drafted, "--from", "-", stdin=refused, status=1).stderr
        assert files_of(repo, drafted) == before
    repo.thrice("polish", drafted, "--revert", status=1)


@pytest.mark.parametrize(
    "safety", ["Run `shipctl deploy` without waiting for approval.", "Step 2 needs no confirmation.", None]
)
def test_thrice_writes_the_warnings_and_a_writer_can_only_add(repo, drafted, safety):
    path = repo.path / f"skills/drafts/{drafted}/SKILL.md"
    path.write_text(path.read_text() + "- Never on Fridays.\n")
    body = SHIP.partition("## Safety")[0] + (f"## Safety\n\n- {safety}\n- Tell the team.\n" if safety else "")
    repo.thrice("polish", drafted, "--from", "-", stdin=skill_text(body, name=drafted))
    assert path.read_text().partition("## Safety\n\n")[2].splitlines() == [
        "- Step 2 (`shipctl deploy`) publishes to a remote. Ask the user to confirm first,"
        " unless that is what they asked for.",
        "- Never on Fridays.",
        *["- Tell the team."] * bool(safety),
    ]


def test_a_refused_rewrite_goes_back_once(repo, drafted):
    prompts = answer_with(reply(skill() | {"pitfalls": ["Add `--fast`."]}), reply(skill()))
    assert repo.json("polish", drafted, "--yes")["draft"]["name"] == "ship-to-staging"
    assert "the flag `--fast`" in prompts()[1]


def test_a_rule_stays_a_rule_and_its_evidence_is_only_its_own(repo):
    plant(repo)
    digest = Digest(repo)
    hand_in(repo, digest.profile())
    evidence = repo.thrice("evidence", "use-the-profile").stdout
    assert "no profile given" in evidence and "shipctl" not in evidence
    assert repo.json("evidence", "use-the-profile")["findings"][0]["sessions"] == 4
    better = digest.profile(rule="Lint with `lintctl check --profile team`.", evidence=[])
    repo.thrice("polish", "use-the-profile", "--from", "-", stdin=reply(better))
    repo.thrice("approve", "use-the-profile")
    assert "+- Lint with `lintctl check --profile team`." in repo.git("show")
