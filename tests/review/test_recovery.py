"""A decision that is killed, or runs out of space, at each of its writes."""

import errno
import itertools
import os
import shutil
import subprocess

import pytest

from tests.faults import FINISHED, REFUSED, STOPPED, fill_disk_at, kill_at, needs_space, start, wait
from tests.review.drafts import (
    actions,
    candidate_of,
    commit_files,
    git_hook,
    make_draft,
    make_rule,
    replace_in,
    snapshot,
    subjects,
)
from tests.support import THRICE
from thrice.cli.decide import approve as approve_command
from thrice.review.decisions.approve import approve_draft, approve_drafts
from thrice.review.decisions.recovery import recover, withdraw_unfinished
from thrice.review.decisions.reject import reject_draft, reject_drafts
from thrice.review.decisions.sitting import Sitting
from thrice.review.queue.drafts import pending_drafts

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")

DECISIONS = {
    "approved": lambda workspace: approve_draft(workspace, "ship-pots"),
    "rejected": lambda workspace: reject_draft(workspace, "ship-pots", "too rare"),
}
NAMES = ["ship-pots", "damper", "cones"]
SITTINGS = {
    "approved": lambda workspace: approve_drafts(workspace, NAMES, deliver_to=["codex"]),
    "rejected": lambda workspace: reject_drafts(workspace, NAMES[:2], "too rare"),
}


def assert_decided_once(repo, action, names=NAMES[:1]):
    assert actions(repo) == [action] * len(names)
    assert {candidate_of(repo, name).state for name in names} == {action}
    assert [event["event"] for event in repo.events()].count(f"skill-{action}") == len(names)
    assert repo.git("status", "--porcelain") == "" and pending_drafts(repo.workspace) == []


@pytest.mark.parametrize("fault", [kill_at, fill_disk_at])
@pytest.mark.parametrize("action", SITTINGS)
@pytest.mark.slow
def test_next_run_recovers_from_a_fault_at_each_step(repo, tmp_path, action, fault):
    names = NAMES if action == "approved" else NAMES[:2]
    commit_files(repo, {"CLAUDE.md": "Be brief.\n"})
    make_draft(repo)
    for name in names[1:]:
        make_rule(repo, name)
    shutil.rmtree(repo.path / ".git/hooks")
    before = snapshot(repo)
    shutil.copytree(repo.path, tmp_path / "pristine")
    endings = set()
    for step in itertools.count():
        status = wait(start(lambda: SITTINGS[action](repo.workspace), fault(step)))
        assert status in (STOPPED, FINISHED), step
        if step % 2:
            withdraw_unfinished(repo.workspace)
        recover(repo.workspace)
        assert not (repo.workspace.state / "journal").exists()
        if actions(repo):
            assert_decided_once(repo, action, names)
            assert len(subjects(repo)) == {"approved": 4, "rejected": 3}[action]
        else:
            assert snapshot(repo) == before, step
        if status == FINISHED:
            break
        endings.add(bool(actions(repo)))
        if actions(repo):
            shutil.rmtree(repo.path)
            shutil.copytree(tmp_path / "pristine", repo.path)
    assert endings == {True, False}


@pytest.mark.parametrize("fault", [kill_at, fill_disk_at])
def test_a_fault_at_each_step_of_joining_a_sitting_loses_no_decision(repo, fault):
    make_draft(repo)
    make_rule(repo, "damper")
    sitting = Sitting(repo.workspace)
    sitting.add(approve_draft(repo.workspace, "ship-pots").made)
    second = approve_draft(repo.workspace, "damper").made
    files = snapshot(repo)[:2]
    for step in itertools.count():
        status = wait(start(lambda: sitting.add(second), fault(step)))
        assert snapshot(repo)[:2] == files and repo.git("status", "--porcelain") == ""
        assert status in (STOPPED, FINISHED) and len(subjects(repo)) in (3, 5)
        if status == FINISHED:
            break
        repo.git("update-ref", "HEAD", second.last)
    assert step > 2 and len(subjects(repo)) == 3


def test_a_disk_that_fills_just_after_the_commit_is_no_failure(repo, capfd):
    make_draft(repo)
    commits = []

    def hook(event, arguments):
        if len(commits) == 2 and needs_space(event, arguments):
            raise OSError(errno.ENOSPC, "No space left on device")
        if event == "subprocess.Popen" and "commit" in arguments[1]:
            commits.append(arguments)

    def work():
        os.chdir(repo.path)
        approve_command.main(["ship-pots"], standalone_mode=False)

    assert wait(start(work, hook)) == FINISHED
    said = capfd.readouterr().out
    assert said.startswith("Approved ship-pots (commit") and "thrice doctor --fix" in said
    assert "completed" in recover(repo.workspace)[0]
    assert_decided_once(repo, "approved")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_report_that_the_disk_has_no_room_for_is_no_failure(repo):
    make_draft(repo)
    with open("/dev/full", "w") as full:
        command = [*THRICE, "approve", "ship-pots", "--json"]
        result = subprocess.run(command, cwd=repo.path, stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 0 and result.stderr.startswith("Approved ship-pots, but")
    assert_decided_once(repo, "approved")
    with open("/dev/full", "w") as full:
        command = [*THRICE, "retire", "ship-pots"]
        result = subprocess.run(command, cwd=repo.path, stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 0 and result.stderr.startswith("Retired ship-pots, but")


def crash_at_commit(repo, number, **options):
    commits = itertools.count(1)

    def hook(event, arguments):
        if event == "subprocess.Popen" and "commit" in arguments[1] and next(commits) == number:
            os._exit(STOPPED)

    assert wait(start(lambda: approve_draft(repo.workspace, "ship-pots", **options), hook)) == STOPPED


def test_crash_during_recovery_is_recovered_too(repo):
    make_draft(repo)
    before = snapshot(repo)
    crash_at_commit(repo, 2)
    step = 0
    while wait(start(lambda: recover(repo.workspace), kill_at(step))) == STOPPED:
        step += 1
    assert step > 1 and snapshot(repo) == before


def test_recovery_keeps_an_edit_made_to_the_draft_after_the_crash(repo):
    file = make_draft(repo) / "SKILL.md.draft"
    crash_at_commit(repo, 1)
    replace_in(file, "Step 1.", "Load gently.")
    approve_draft(repo.workspace, "ship-pots")
    assert "Load gently." in repo.read("skills/ship-pots/SKILL.md")
    assert_decided_once(repo, "approved")


def test_recovery_keeps_commits_and_shared_text_made_after_the_crash(repo):
    repo.write("AGENTS.md", "# Ours\n")
    repo.commit("Guide")
    make_draft(repo, kind="trap")
    crash_at_commit(repo, 2, form="agents")
    repo.write("AGENTS.md", "Be kind.\n" + repo.read("AGENTS.md"))
    repo.write("README.md", "Later work\n")
    repo.git("commit", "-qm", "Later", "README.md")
    assert "rolled back" in recover(repo.workspace)[0]
    assert repo.git("log", "-1", "--format=%s") == "Later"
    assert repo.read("AGENTS.md").startswith("Be kind.") and "kiln" not in repo.read("AGENTS.md")
    assert repo.git("status", "--porcelain") == " M AGENTS.md"
    assert [draft.name for draft in pending_drafts(repo.workspace)] == ["ship-pots"]


def test_an_agent_is_not_briefed_on_a_rule_whose_approval_is_unfinished(repo):
    repo.write("_shared/rules.md", "- Be kind.\n")
    repo.commit("Rules")
    make_draft(repo, kind="trap")
    crash_at_commit(repo, 2)
    context = repo.thrice("context").stdout
    assert "Be kind." in context and "kiln" not in context
    repo.thrice("approve", "ship-pots")
    assert "kiln" in repo.thrice("context").stdout


@pytest.mark.parametrize("is_committed_after_all", [False, True])
def test_a_scan_takes_the_rule_of_a_killed_approval_out_of_the_file(repo, is_committed_after_all):
    commit_files(repo, {"CLAUDE.md": "Be brief.\n"})
    make_draft(repo, kind="trap")
    crash_at_commit(repo, 2)
    assert "kiln" in repo.read("CLAUDE.md")
    in_git = snapshot(repo)[1:]
    repo.thrice("scan")
    assert repo.read("CLAUDE.md") == "Be brief.\n" and snapshot(repo)[1:] == in_git
    if is_committed_after_all:
        repo.git("commit", "-qm", "What was staged")
    recover(repo.workspace)
    assert repo.git("status", "--porcelain") == ""
    assert (
        ("kiln" in repo.read("CLAUDE.md")) == is_committed_after_all == (not pending_drafts(repo.workspace))
    )


def test_it_does_so_where_pattern_detection_is_off(repo):
    commit_files(repo, {"CLAUDE.md": "Be brief.\n", "config/BUDGET.md": "pattern_detection: false\n"})
    make_draft(repo, kind="trap")
    crash_at_commit(repo, 2)
    assert "kiln" in repo.read("CLAUDE.md")
    repo.thrice("scan")
    assert repo.read("CLAUDE.md") == "Be brief.\n"


def test_a_scan_after_a_killed_approval_keeps_what_the_person_has_written_since(repo):
    commit_files(repo, {"AGENTS.md": "Be kind.\n", "GEMINI.md": "Be brief.\n"})
    make_draft(repo, kind="trap")
    crash_at_commit(repo, 2, deliver_to=["gemini"])
    for name in ("AGENTS.md", "GEMINI.md"):
        repo.write(name, f"Mine.\n{repo.read(name)}")
    repo.thrice("scan")
    assert repo.read("AGENTS.md").strip() == "Mine.\nBe kind."
    assert repo.read("GEMINI.md").strip() == "Mine.\nBe brief."


def test_recovery_completes_a_decision_that_the_person_committed_by_hand(repo):
    make_draft(repo)
    crash_at_commit(repo, 2)
    repo.commit("Whatever was staged")
    assert "completed" in recover(repo.workspace)[0]
    repo.commit("The links, which were not on the disk yet")
    assert actions(repo) == ["approved"] and candidate_of(repo).state == "approved"
    assert ".claude/skills/ship-pots" in repo.git("ls-files")


def test_interrupted_personal_approval_gives_the_draft_back(repo, home):
    make_draft(repo)
    before = snapshot(repo)
    crash_at_commit(repo, 2, personal=True)
    recover(repo.workspace)
    assert snapshot(repo) == before
    assert not os.path.lexists(home / ".claude/skills/ship-pots")


def test_two_open_reviews_cannot_both_decide_one_draft(repo):
    make_draft(repo)
    git_hook(repo, "sleep 0.2")
    processes = [start(lambda decide=decide: decide(repo.workspace)) for decide in [*DECISIONS.values()] * 2]
    assert sorted(map(wait, processes)) == [FINISHED, REFUSED, REFUSED, REFUSED]
    assert_decided_once(repo, actions(repo)[0])
