"""Reject and reopen, defer, retire and undo."""

import os

import pytest

from tests.review.drafts import (
    actions,
    bullet,
    candidate_of,
    cluster_of,
    make_draft,
    make_update,
    replace_in,
    snapshot,
)
from tests.support import Repo
from thrice.errors import UserError
from thrice.review.checks.validation import validate_workspace
from thrice.review.decisions.approve import approve_draft, submit_draft
from thrice.review.decisions.reject import defer_draft, reject_draft, reopen_rejection
from thrice.review.decisions.retire import retire_skill
from thrice.review.decisions.undo import undo_latest
from thrice.review.queue.drafts import find_draft, folder_digest, pending_drafts
from thrice.workspace.decisions import read_decisions, standing
from thrice.workspace.skills import read_skill


def assert_clean(repo):
    assert repo.git("status", "--porcelain") == ""
    assert validate_workspace(repo.workspace).errors == []


def test_rejection_commits_only_the_reason_and_marks_the_candidate(repo):
    folder = make_draft(repo)
    reject_draft(repo.workspace, "ship-pots", "too rare\n\nSigned-off-by: x --> token=Zq7xZq7xZq7xZq7x")
    assert not folder.exists()
    assert candidate_of(repo).state == "rejected" and candidate_of(repo).rejected_at
    committed = repo.git("show", "HEAD")
    assert "too rare" in committed and "kiln" not in committed and "Zq7x" not in committed
    assert "Signed-off-by" not in repo.git("log", "-1", "--format=%B")
    assert len(read_decisions(repo.workspace)[0].signature) == 3


def test_rejection_needs_a_reason(repo):
    make_draft(repo)
    with pytest.raises(UserError, match="needs a reason"):
        reject_draft(repo.workspace, "ship-pots", " ")


def test_broken_draft_with_an_odd_folder_name_can_be_rejected(repo):
    repo.write("skills/drafts/Odd `name*/SKILL.md", "---\n: [\n---\n")
    reject_draft(repo.workspace, "Odd `name*", "broken")
    assert [decision.name for decision in read_decisions(repo.workspace)] == ["odd-name"]


@pytest.mark.parametrize("reference", ["ship-pots", cluster_of("ship-pots")[:6]])
def test_reopen_brings_back_the_draft_with_its_edits(repo, reference):
    folder = make_draft(repo)
    replace_in(folder / "SKILL.md", "Step 1.", "Load gently.")
    before = folder_digest(folder)
    reject_draft(repo.workspace, "ship-pots", "too rare")
    reopen_rejection(repo.workspace, reference)
    assert folder_digest(folder) == before
    assert actions(repo) == ["rejected", "reopened"] and candidate_of(repo).rejected_at is None
    with pytest.raises(UserError, match="is not rejected"):
        reopen_rejection(repo.workspace, reference)


def test_defers_are_local_and_the_third_makes_a_draft_overdue(repo):
    make_draft(repo)
    assert [defer_draft(repo.workspace, "ship-pots").is_overdue for _ in range(3)] == [False, False, True]
    assert find_draft(repo.workspace, "ship-pots").defer_count == 3
    assert repo.git("status", "--porcelain") == "" and repo.git("log", "--format=%s") == "Start"
    assert [event["event"] for event in repo.events()].count("skill-deferred") == 3


def test_retire_moves_and_unlinks_and_undo_brings_it_back(repo):
    make_draft(repo)
    approve_draft(repo.workspace, "ship-pots")
    retire_skill(repo.workspace, "ship-pots", "kiln sold")
    assert "R100\tskills/ship-pots/SKILL.md\tmemory/retired/ship-pots/SKILL.md" in repo.git(
        "show", "--name-status"
    )
    assert not os.path.lexists(repo.path / ".claude/skills/ship-pots")
    assert candidate_of(repo).state == "retired"
    assert_clean(repo)
    undo_latest(repo.workspace)
    assert repo.git("diff", "--name-only", "HEAD~2") == "memory/DECISIONS.md"
    assert candidate_of(repo).state == "approved"
    assert_clean(repo)


def test_a_name_can_be_retired_twice(repo):
    for _ in range(2):
        make_draft(repo)
        approve_draft(repo.workspace, "ship-pots")
        retire_skill(repo.workspace, "ship-pots")
    assert sorted(os.listdir(repo.path / "memory/retired")) == ["ship-pots", "ship-pots.2"]
    assert_clean(repo)
    undo_latest(repo.workspace)
    assert os.listdir(repo.path / "memory/retired") == ["ship-pots"]


def test_retire_refuses_uncommitted_edits_and_names_outside_skills(repo):
    make_draft(repo)
    approve_draft(repo.workspace, "ship-pots")
    replace_in(repo.path / "skills/ship-pots/SKILL.md", "Step 1.", "Load gently.")
    for name, words in (
        ("ship-pots", "uncommitted"),
        ("../memory", "No approved"),
        ("drafts", "No approved"),
    ):
        with pytest.raises(UserError, match=words):
            retire_skill(repo.workspace, name)


@pytest.mark.parametrize(("form", "file"), [("rules", "_shared/rules.md"), ("agents", "AGENTS.md")])
def test_rule_is_retired_restored_and_unapproved(repo, form, file):
    repo.write(file, "# Ours\n")
    repo.commit("Guide")
    before = folder_digest(make_draft(repo, kind="trap"))
    approve_draft(repo.workspace, "ship-pots", form=form)
    retire_skill(repo.workspace, "ship-pots")
    assert repo.read(file) == "# Ours\n"
    undo_latest(repo.workspace)
    assert repo.read(file).endswith(f"{bullet()}\n")
    undo_latest(repo.workspace)
    assert repo.read(file) == "# Ours\n" and find_draft(repo.workspace, "ship-pots").digest == before
    assert_clean(repo)


def test_undo_makes_the_skill_a_private_draft_again_and_keeps_the_record(repo):
    before = folder_digest(make_draft(repo))
    approve_draft(repo.workspace, "ship-pots")
    undo_latest(repo.workspace)
    assert find_draft(repo.workspace, "ship-pots").digest == before
    assert "ship-pots" not in repo.git("ls-files")
    assert actions(repo) == ["approved", "undone"] and standing(read_decisions(repo.workspace)) == []
    assert_clean(repo)
    with pytest.raises(UserError, match="no decision to undo"):
        undo_latest(repo.workspace)
    approve_draft(repo.workspace, "ship-pots")
    assert [decision.action for decision in standing(read_decisions(repo.workspace))] == ["approved"]


def test_undo_hides_the_draft_where_skills_are_exposed(repo):
    repo.write(".codex-plugin/plugin.json", "{}")
    make_draft(repo, file="SKILL.md.draft")
    approve_draft(repo.workspace, "ship-pots")
    undo_latest(repo.workspace)
    assert find_draft(repo.workspace, "ship-pots").skill.file.name == "SKILL.md.draft"


@pytest.mark.parametrize("is_committed", [True, False])
def test_undo_refuses_a_skill_that_has_changed(repo, is_committed):
    make_draft(repo)
    approve_draft(repo.workspace, "ship-pots")
    replace_in(repo.path / "skills/ship-pots/SKILL.md", "Step 1.", "Load gently.")
    if is_committed:
        repo.commit("Reword")
    before = snapshot(repo)
    with pytest.raises(UserError, match="has changed since"):
        undo_latest(repo.workspace)
    assert snapshot(repo) == before


def test_undo_passes_over_other_peoples_decisions(repo):
    make_draft(repo)
    make_draft(repo, "glaze-pots")
    approve_draft(repo.workspace, "ship-pots")
    repo.git("config", "user.name", "Teammate")
    approve_draft(repo.workspace, "glaze-pots")
    repo.git("config", "--unset", "user.name")
    assert undo_latest(repo.workspace)[0].name == "ship-pots"
    assert (repo.path / "skills/glaze-pots").is_dir()


def test_undo_of_an_update_restores_the_skill_and_the_update_draft(repo):
    make_draft(repo)
    approve_draft(repo.workspace, "ship-pots")
    update = read_skill(make_update(repo))
    approve_draft(repo.workspace, "ship-pots")
    undo_latest(repo.workspace)
    assert repo.git("diff", "--name-only", "HEAD~2") == "memory/DECISIONS.md"
    assert read_skill(update.folder) == update
    assert sorted(os.listdir(update.folder)) == ["PROVENANCE.2.md", "SKILL.md"]
    assert_clean(repo)


def test_undo_walks_back_through_reopen_reject_and_submit(repo):
    before = folder_digest(make_draft(repo))
    submit_draft(repo.workspace, "ship-pots")
    undo_latest(repo.workspace)
    assert (
        "ship-pots" not in repo.git("ls-files") and find_draft(repo.workspace, "ship-pots").digest == before
    )
    reject_draft(repo.workspace, "ship-pots", "too rare")
    reopen_rejection(repo.workspace, "ship-pots")
    undo_latest(repo.workspace)
    assert pending_drafts(repo.workspace) == [] and candidate_of(repo).rejected_at
    undo_latest(repo.workspace)
    assert find_draft(repo.workspace, "ship-pots").digest == before and not candidate_of(repo).rejected_at
    assert_clean(repo)


def test_undo_reaches_a_personal_approval_made_here(repo, home, monkeypatch):
    monkeypatch.setenv("THRICE_HOME", str(home / "store"))
    before = folder_digest(make_draft(repo))
    approve_draft(repo.workspace, "ship-pots", personal=True)
    undo_latest(repo.workspace)
    assert find_draft(repo.workspace, "ship-pots").digest == before
    assert not os.path.lexists(home / ".agents/skills/ship-pots")
    assert actions(Repo(home / "store")) == ["approved", "undone"]
