import pytest

from tests.briefing.starting import briefing_of, start_session
from tests.review.drafts import RULE, make_draft
from tests.support import Repo
from thrice import hook
from thrice.briefing import context
from thrice.briefing import session_start as briefing
from thrice.model.candidates import Candidate
from thrice.model.context import Context
from thrice.workspace.candidates import CandidateStore
from thrice.workspace.scaffold import initialise


def test_start_gives_one_line_only_while_something_awaits_review(repo):
    initialise(repo.workspace)
    store = CandidateStore(repo.workspace)
    for key, state in enumerate(["surfaced", "surfaced", "suppressed", "drafted"]):
        store.save(Candidate(cluster_id=str(key), state=state))
    draft = repo.write("skills/drafts/ship/SKILL.md", "---\nname: ship\n---\n")
    briefing.refresh_briefing(repo.workspace)

    output = start_session(repo)
    assert output["systemMessage"].startswith("thrice: 3 drafts await review.")
    assert output["hookSpecificOutput"]["additionalContext"] == output["systemMessage"]

    for path in [draft, *store.folder.iterdir()]:
        path.unlink()
    briefing.refresh_briefing(repo.workspace)
    assert start_session(repo) is None


def test_solutions_count_as_applied_once_per_delivery(repo, monkeypatch):
    applied = []
    monkeypatch.setattr(context, "build_context", lambda *_, **__: Context("Use 日本語.", ["testing/a"]))
    monkeypatch.setattr(context, "count_applied", applied.extend)
    initialise(repo.workspace)
    briefing.refresh_briefing(repo.workspace)

    outputs = [start_session(repo), start_session(repo)]
    for _ in range(2):
        briefing.refresh_briefing(repo.workspace)

    assert outputs[0] == {
        "hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": "Use 日本語."}
    }
    assert applied == ["testing/a"] * 2


@pytest.mark.parametrize(
    "command", [["identity", "forget", 1], ["identity", "reset", "--yes"], ["profile", "switch", "work"]]
)
def test_a_memory_that_is_withdrawn_elsewhere_is_gone_at_once(repo, tmp_path, command):
    elsewhere = Repo.create(tmp_path / "elsewhere")
    repo.thrice("init")
    elsewhere.thrice("remember", "Keep commit subjects short")
    assert "subjects short" in briefing_of(repo)
    elsewhere.thrice(*command)
    assert start_session(repo) is None


def test_a_retired_rule_is_gone_at_once_and_each_worktree_has_its_own(repo, tmp_path):
    make_draft(repo, kind="trap")
    repo.thrice("approve", "ship-pots", "--as", "rules")
    repo.git("worktree", "add", "-q", tmp_path / "linked")
    assert RULE in briefing_of(repo)
    repo.thrice("retire", "ship-pots")
    assert (RULE in briefing_of(repo), RULE in briefing_of(Repo(tmp_path / "linked"))) == (False, True)


def test_a_briefing_that_cannot_be_made_again_is_not_given(repo):
    repo.thrice("init")
    repo.thrice("remember", "Keep commit subjects short")
    assert briefing_of(repo)
    repo.write("config/BUDGET.md", "redact: [\n")
    assert start_session(repo) is None


def test_a_scan_elsewhere_leaves_the_briefing_current(repo, tmp_path):
    elsewhere = Repo.create(tmp_path / "elsewhere")
    elsewhere.write("CONTINUITY.md", "## Learnings\n- Freeze the clock\n")
    for scanned in (elsewhere, repo):
        scanned.thrice("scan")
    before = (repo.workspace.state / hook.BRIEFING).read_bytes()
    elsewhere.session().say("Test it").run("pytest").save()
    elsewhere.thrice("scan", env={"THRICE_NOW": "2026-06-05T14:00:00Z"})
    start_session(repo)
    assert (repo.workspace.state / hook.BRIEFING).read_bytes() == before
