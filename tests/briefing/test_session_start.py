import json
import subprocess

from thrice.agents.launch import hook_words
from thrice.briefing import context
from thrice.briefing import session_start as briefing
from thrice.model.candidates import Candidate
from thrice.model.context import Context
from thrice.workspace.candidates import CandidateStore
from thrice.workspace.scaffold import initialise


def start_session(repo):
    payload = json.dumps({"cwd": str(repo.path)})
    printed = subprocess.run([*hook_words(), "start"], input=payload, capture_output=True, text=True).stdout
    return json.loads(printed) if printed else None


def test_start_gives_one_line_only_while_something_awaits_review(repo):
    initialise(repo.workspace)
    store = CandidateStore(repo.workspace)
    for key, state in enumerate(["surfaced", "surfaced", "suppressed", "drafted"]):
        store.save(Candidate(cluster_id=str(key), state=state))
    draft = repo.write("skills/drafts/ship/SKILL.md", "---\nname: ship\n---\n")
    briefing.refresh_briefing(repo.workspace)

    output = start_session(repo)
    assert output["systemMessage"].startswith("thrice: 1 skill draft and 2 skill candidates await review.")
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
