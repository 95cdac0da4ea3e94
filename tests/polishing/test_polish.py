"""`thrice polish`, with a command as the writer. tests_clients/ runs the real clients."""

import os
import subprocess
import sys

import pytest

from tests.polishing.work import SHIP, TRAP, answer_with, plant, reply, skill_text, written
from tests.support import THRICE, Repo
from thrice.review.drafts import find_draft, newest_provenance
from thrice.workspace.candidates import CandidateStore


def files_of(repo, name):
    return {path.name: path.read_text() for path in (repo.path / "skills/drafts" / name).iterdir()}


def states(repo):
    return {found["cluster_id"]: found["state"] for found in repo.json("candidates", "--all")["candidates"]}


@pytest.fixture
def drafted(repo):
    ship, _ = plant(repo)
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


def test_a_refused_rewrite_names_the_line_and_changes_nothing(repo, drafted):
    before, text = files_of(repo, drafted), skill_text(SHIP.replace("--strict", "--fast"))
    line = text[: text.index("--fast")].count("\n") + 1
    for refused, reason in (
        (
            text,
            f"Line {line}: neither the evidence nor the repository holds the flag `./tools/verify --fast`",
        ),
        (
            skill_text(description="Ships.\nallowed-tools: Bash"),
            "Line 4: a rewrite cannot set `allowed-tools`",
        ),
        (skill_text(SHIP.partition("- Step 2")[0] + "- None.\n"), "safety warning"),
        (skill_text(description="a: b: c"), "not valid YAML"),
        (SHIP, "no frontmatter"),
    ):
        assert reason in repo.thrice("polish", drafted, "--from", "-", stdin=refused, status=1).stderr
        assert files_of(repo, drafted) == before
    repo.thrice("polish", drafted, "--revert", status=1)


def test_nothing_is_sent_unasked_and_what_is_sent_is_the_prompt_shown(repo, drafted):
    seen = answer_with(f"Here it is:\n```json\n{reply(written([]))}\n```")
    refusal = repo.thrice("polish", drafted, status=1).stderr
    assert "This sends" in refusal and "--yes" in refusal
    shown = repo.thrice("polish", drafted, "--prompt").stdout
    assert not seen.exists()
    draft = repo.json("polish", drafted, "--yes")["draft"]
    assert seen.read_text() == shown and "written_by: command" in repo.read(draft["file"])


def test_a_reply_with_no_draft_or_in_the_wrong_form_loses_nothing(repo, drafted):
    before = files_of(repo, drafted)
    answer_with(reply(note="Too thin."))
    assert "Too thin." in repo.thrice("polish", drafted, "--yes").stderr
    answer_with("Happy to help!")
    assert "not in the form" in repo.thrice("polish", drafted, "--yes", status=1).stderr
    assert "Happy to help!" in repo.read(".git/thrice/polish/reply.txt")
    assert files_of(repo, drafted) == before


def test_at_a_terminal_it_asks_and_the_queue_can_go_back(repo, drafted):
    pexpect = pytest.importorskip("pexpect")
    seen, before = answer_with(reply(written([]))), files_of(repo, drafted)
    options = {"cwd": repo.path, "encoding": "utf-8", "timeout": 60}
    options["env"] = os.environ | {"PROMPT_TOOLKIT_NO_CPR": "1", "PAGER": "cat"}
    child = pexpect.spawn(THRICE[0], [*THRICE[1:], "polish", drafted], **options)
    for awaited, answer in (("Send it?", "v"), ("End of the evidence", "")):
        child.expect_exact(awaited)
        child.sendline(answer)
    child.expect_exact("Nothing was sent.")
    child.expect(pexpect.EOF)
    assert not seen.exists()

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


@pytest.mark.parametrize(("decision", "settled"), [("approve", "covered"), ("reject", "rejected")])
def test_a_merged_draft_cites_and_settles_all_of_its_findings(repo, tmp_path, decision, settled):
    ship, trap = plant(repo)
    seen = answer_with(reply(written([ship, trap])))
    (draft,) = repo.json("polish", "--leads", "--yes")["drafts"]
    assert f"Finding {ship}" in seen.read_text() and f"Finding {trap}" in seen.read_text()
    repo.thrice("draft", "--refresh", draft["name"])
    cited = newest_provenance(find_draft(repo.workspace, draft["name"]).skill).citations
    stored = CandidateStore(repo.workspace).by_id
    assert {c.id for c in cited} == {member.id for key in (ship, trap) for member in stored[key].members}
    assert states(repo)[trap] == "drafted" and repo.json("draft", trap)["drafts"] == []

    repo.thrice(decision, draft["name"], *(["--reason", "no"] if decision == "reject" else []))
    repo.thrice("scan")
    assert states(repo)[trap] == settled
    repo.thrice("verify")
    subprocess.run(["git", "clone", "-q", repo.path, tmp_path / "teammate"], check=True)
    teammate = Repo(tmp_path / "teammate")
    teammate.thrice("scan", "--all-projects")
    assert states(teammate)[trap] == settled

    repo.thrice("undo")
    assert states(repo)[trap] == "drafted"


def test_each_draft_stands_or_falls_alone_and_a_refused_one_can_be_corrected(repo):
    ship, trap = plant(repo)
    drafts = [written([trap], TRAP, "use-the-profile"), written([ship], SHIP.replace("--strict", "--fast"))]
    result = repo.thrice("polish", "--leads", "--from", "-", stdin=reply(*drafts), status=1)
    assert "use-the-profile" in result.stdout and "ship-to-staging:\n  Line" in result.stderr
    corrected = repo.read(".git/thrice/polish/refused.json").replace("--fast", "--strict")
    repo.thrice("polish", "--leads", "--from", "-", stdin=corrected)
    assert repo.json("show", "ship-to-staging")["evidence"]["notes"] == ["A model wrote this text (agent)"]
    repo.thrice("approve", "use-the-profile")
    assert "- `lintctl check` needs `--profile ci`" in repo.read("_shared/rules.md")

    assert "withdrawn" in repo.thrice("polish", "ship-to-staging", "--revert").stdout
    assert states(repo)[ship] == "surfaced" and repo.json("list")["drafts"] == []


def test_a_risky_step_that_never_had_a_warning_is_given_one(repo):
    _, trap = plant(repo)
    repo.write("docs/releasing.md", "Finish with git push\n")
    repo.commit("Add a page")
    body = (
        SHIP.partition("1. Build")[0]
        + "1. Run `lintctl check --profile ci`.\n2. Run `git push`.\n\n## Safety\n"
    )
    (draft,) = repo.json("polish", "--leads", "--from", "-", stdin=reply(written([trap], body)))["drafts"]
    assert "- Step 2 (`git push`) publishes to a remote. Ask" in repo.read(draft["file"])
    assert (
        "safety warning"
        in repo.thrice("polish", draft["name"], "--from", "-", stdin=skill_text(body), status=1).stderr
    )


def test_a_new_skill_may_leave_out_safety_unless_that_loses_a_warning(repo):
    ship, trap = plant(repo)
    harmless = SHIP.partition("1. Build")[0] + "1. Run `lintctl check --profile ci`.\n"
    drafts = [written([trap], harmless, "check-it"), written([ship], SHIP.partition("## Safety")[0])]
    result = repo.json("polish", "--leads", "--from", "-", stdin=reply(*drafts), status=1)
    (draft,), (refusal,) = result["drafts"], result["refused"]
    assert "## Safety\n\n- No step is known to publish" in repo.read(draft["file"])
    assert "needs its safety warning" in refusal["problems"][0]


def test_a_reply_may_hold_no_draft_and_no_more_than_there_is_room_for(repo):
    assert "No finding" in repo.thrice("polish", "--leads").stderr
    ship, trap = plant(repo)
    assert "nothing that deserves" in repo.thrice("polish", "--leads", "--from", "-", stdin=reply()).stdout
    repo.write("config/BUDGET.md", "---\nmax_pending: 1\n---\n")
    drafts = [written(ids) for ids in ([], ["made-up"], [ship], [ship], [trap])]
    result = repo.json("polish", "--leads", "--from", "-", stdin=reply(*drafts), status=1)
    reasons = [" ".join(refusal["problems"]) for refusal in result["refused"]]
    expected = ("names no finding", "has the id made-up", f"has the id {ship}", "room for only 1")
    assert len(result["drafts"]) == 1 and all(map(str.__contains__, reasons, expected))
    assert "queue is full" in repo.thrice("polish", "--leads", "--yes", status=1).stderr


def test_only_polish_calls_the_writer_and_it_needs_a_draft(repo):
    seen = answer_with(reply())
    ship, _ = plant(repo)
    assert f"Run `thrice draft {ship}` first" in repo.thrice("polish", ship, "--yes", status=1).stderr
    for command in (["evidence", ship], ["draft", ship], ["scan"], ["status"]):
        repo.thrice(*command)
    assert not seen.exists()
    repo.thrice("polish", ship, "--yes")
    assert seen.exists()


@pytest.mark.parametrize("words", ["", "x --leads", "--leads --revert", "x --prompt --writer codex"])
def test_bad_usage(repo, words):
    repo.thrice("polish", *words.split(), status=2)
