"""Branches and clones: merging, submitting, `log` and `verify`."""

import pytest

from tests.review.drafts import RULE, actions, clone, make_draft, make_update, replace_in
from thrice.errors import UserError
from thrice.model.signatures import is_same_routine
from thrice.review.checks.validation import validate_workspace
from thrice.review.checks.verification import verify_kept
from thrice.review.decisions.approve import approve_draft, submit_draft
from thrice.review.decisions.reject import reject_draft, reopen_rejection
from thrice.review.decisions.retire import retire_skill
from thrice.review.decisions.undo import undo_latest
from thrice.review.queue.drafts import file_digest, find_draft
from thrice.review.queue.evidence import gather_evidence
from thrice.review.record.skill_log import skill_logs
from thrice.workspace.decisions import read_decisions


@pytest.fixture
def approved(repo):
    make_draft(repo)
    approve_draft(repo.workspace, "ship-pots")
    return repo


def results(repo, name="ship-pots"):
    [verdict] = verify_kept(repo.workspace, name)
    return {check.against: check.result for check in verdict.checks}


def told(repo, name="ship-pots"):
    [story] = skill_logs(repo.workspace, name)
    return [entry.action for entry in story.entries]


def rename(repo, name):
    repo.git("mv", "skills/ship-pots", f"skills/{name}")
    replace_in(repo.path / f"skills/{name}/SKILL.md", "name: ship-pots", f"name: {name}")
    repo.commit("Rename")


def test_first_decisions_on_two_branches_merge_without_conflict(repo, tmp_path):
    other = clone(repo, tmp_path / "other")
    for place, skill, rule in ((repo, "ship-pots", "slow"), (other, "glaze-pots", "cool")):
        make_draft(place, skill)
        replace_in(make_draft(place, rule, kind="trap") / "SKILL.md", "cracks", f"needs {rule}")
        approve_draft(place.workspace, skill)
        approve_draft(place.workspace, rule, form="rules")
    other.git("pull", "-q", "--no-rebase", "--no-edit")
    assert actions(other) == ["approved"] * 4
    assert other.read("memory/DECISIONS.md").count("# Decisions") == 1
    assert other.read("_shared/rules.md").count(RULE[:20]) == 2
    assert validate_workspace(other.workspace) == (2, 0, [], [])
    assert not any(verdict.has_failed for verdict in verify_kept(other.workspace))


def test_teammates_decisions_reach_my_candidates_from_another_real_history(repo, tmp_path, histories):
    def scan(place, history):
        place.thrice("scan", "--from", histories(history), "--all-projects", "--since", "all")
        return place.json("candidates", "--all")["candidates"]

    other = clone(repo, tmp_path / "other")
    theirs, mine = scan(repo, "go-cli-a"), scan(other, "go-cli-b")
    pairs = [(a, b) for a in theirs for b in mine if is_same_routine(b["signature"], a["signature"])]
    their_id, my_id = (candidate["cluster_id"] for candidate in pairs[0])

    def my_state_after(*decision):
        repo.thrice(*decision)
        other.git("pull", "-q")
        return next(found["state"] for found in scan(other, "go-cli-b") if found["cluster_id"] == my_id)

    repo.thrice("draft", their_id)
    assert my_state_after("reject", their_id, "--reason", "too rare") == "rejected"
    assert my_state_after("reopen", their_id) in ("surfaced", "suppressed", "covered")
    assert my_state_after("approve", their_id) == "covered"
    assert other.json("verify")["ok"]


def test_one_routine_approved_under_two_names_merges_and_validates(repo, tmp_path):
    other = clone(repo, tmp_path / "other")
    make_draft(repo)
    approve_draft(repo.workspace, "ship-pots")
    folder = make_draft(other)
    old = file_digest(folder / "PROVENANCE.md")
    replace_in(folder / "PROVENANCE.md", "3 sessions", "three sessions")
    replace_in(folder / "SKILL.md", old, file_digest(folder / "PROVENANCE.md"))
    replace_in(folder / "SKILL.md", "name: ship-pots", "name: fire-pots")
    approve_draft(other.workspace, "ship-pots")
    other.git("pull", "-q", "--no-rebase", "--no-edit")
    assert validate_workspace(other.workspace).errors == []
    retire_skill(other.workspace, "fire-pots")
    assert validate_workspace(other.workspace).errors == []
    assert results(other)["decisions"] == "ok"


def test_teammate_decides_a_submitted_draft_without_the_candidate(repo, tmp_path):
    make_draft(repo)
    submit_draft(repo.workspace, "ship-pots")
    assert not (repo.path / ".claude").exists()
    with pytest.raises(UserError, match="already submitted"):
        submit_draft(repo.workspace, "ship-pots")
    other = clone(repo, tmp_path / "other")
    assert "1 pending draft(s)" in validate_workspace(other.workspace).warnings[0].message
    evidence = gather_evidence(other.workspace, find_draft(other.workspace, "ship-pots"))
    assert (evidence.why, len(evidence.times)) == ("Done in 3 sessions.", 3)

    reject_draft(other.workspace, "ship-pots", "too rare")
    assert "ship-pots" not in other.git("ls-files")
    assert read_decisions(other.workspace)[1].signature == read_decisions(repo.workspace)[0].signature
    reopen_rejection(other.workspace, "ship-pots")
    approve_draft(other.workspace, "ship-pots")
    repo.git("pull", "-q", other.path)
    assert (repo.path / ".claude/skills/ship-pots/SKILL.md").is_file()
    assert told(repo) == ["drafted", "submitted", "rejected", "reopened", "approved"]
    assert set(results(repo).values()) == {"ok"}
    with pytest.raises(UserError, match="Teammate has since"):
        undo_latest(repo.workspace)


def test_log_tells_the_whole_story_in_a_fresh_clone(repo, tmp_path):
    replace_in(make_draft(repo) / "SKILL.md", "kiln pack-ship-pots --batch <batch>", "van load")
    approve_draft(repo.workspace, "ship-pots")
    replace_in(repo.path / "skills/ship-pots/SKILL.md", "Step 1.", "Load gently.")
    repo.commit("Reword")
    make_update(repo)
    approve_draft(repo.workspace, "ship-pots")
    rename(repo, "fire-pots")
    retire_skill(repo.workspace, "fire-pots", "kiln sold")

    [story] = skill_logs(clone(repo, tmp_path / "other").workspace, "ship-pots")
    entries = {entry.action: entry for entry in story.entries}
    assert (story.name, story.state) == ("fire-pots", "retired")
    assert list(entries) == ["drafted", "approved", "edited", "updated", "renamed", "retired"]
    assert entries["drafted"].detail == "from 3 events in 3 sessions, 2026-06-01 to 2026-06-04"
    assert entries["drafted"].changes == ("- kiln pack-ship-pots --batch <batch>", "+ van load")
    assert entries["edited"].changes == ("- 1. Step 1.", "+ 1. Load gently.")
    assert (entries["approved"].who, entries["retired"].detail) == ("Test", "kiln sold")
    assert all(entry.commit for entry in story.entries)


def test_log_and_verify_survive_a_squash_merge_beside_a_similar_skill(approved, tmp_path):
    approved.git("switch", "-qc", "side")
    make_draft(approved, "ship-pot")
    approve_draft(approved.workspace, "ship-pot")
    approved.git("switch", "-q", "main")
    approved.git("merge", "--squash", "side")
    approved.git("commit", "-qm", "Squashed")
    other = clone(approved, tmp_path / "other", "--single-branch")
    [story] = skill_logs(other.workspace, "ship-pot")
    squashed = other.git("rev-parse", "HEAD")
    assert [(entry.action, entry.commit) for entry in story.entries] == [
        ("drafted", squashed),
        ("approved", squashed),
    ]
    assert results(other, "ship-pot") == {
        "skill": "ok",
        "decisions": "ok",
        "commit": "ok",
        "events": "unchecked",
    }


def test_verify_passes_for_an_updated_renamed_skill_and_a_rule(approved):
    make_update(approved)
    approve_draft(approved.workspace, "ship-pots")
    rename(approved, "fire-pots")
    make_draft(approved, "slow", kind="trap")
    approve_draft(approved.workspace, "slow")
    checks = [check for verdict in verify_kept(approved.workspace) for check in verdict.checks]
    assert [check.result for check in checks] == ["ok"] * 10


def test_verify_catches_provenance_rewritten_together_with_both_digests(approved):
    file = approved.path / "skills/ship-pots/PROVENANCE.md"
    old = file_digest(file)
    replace_in(file, "3 sessions", "30 sessions")
    assert results(approved)["skill"] == "failed"
    replace_in(file.with_name("SKILL.md"), old, file_digest(file))
    assert "DECISIONS.md" in validate_workspace(approved.workspace).errors[0].message
    replace_in(approved.path / "memory/DECISIONS.md", old, file_digest(file))
    approved.commit("Tidy")
    assert results(approved) == {"skill": "ok", "decisions": "failed", "commit": "failed", "events": "ok"}


def test_verify_catches_a_changed_event(approved):
    replace_in(approved.path / "memory/patterns/PATTERNS.jsonl", '"n":"2026-06-02', '"n":"2026-06-03')
    assert results(approved)["events"] == "failed"


def test_verify_says_what_a_shallow_crlf_clone_cannot_check(approved, tmp_path):
    other = clone(approved, tmp_path / "other", "--depth=1", "--config=core.autocrlf=true")
    assert b"\r\n" in (other.path / "skills/ship-pots/PROVENANCE.md").read_bytes()
    assert results(other) == {"skill": "ok", "decisions": "ok", "commit": "unchecked", "events": "unchecked"}
    assert not other.workspace.state.exists()
