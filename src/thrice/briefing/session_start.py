"""Prepares what the start-of-session hook prints, so that the hook has only to copy a file."""

import json
import os
from contextlib import suppress
from pathlib import Path

from thrice import hook
from thrice.model.candidates import SURFACED
from thrice.model.context import Context
from thrice.text import count
from thrice.workspace.candidates import CandidateStore
from thrice.workspace.files import read_optional, write_atomic
from thrice.workspace.locks import locked
from thrice.workspace.paths import Workspace, find_workspace
from thrice.workspace.settings import load_settings
from thrice.workspace.skills import drafted_skills

BRIEFING_VERSION = 2
_MAX_CHARACTERS = 10_000  # Claude Code's limit on what a hook may add


def refresh_briefing(workspace: Workspace | None, store: CandidateStore | None = None) -> None:
    """Pass the candidates if they are at hand."""
    if workspace is None or not workspace.is_initialised:
        return
    from thrice.briefing.approved_rules import agents_sent_the_rules
    from thrice.briefing.context import build_context  # slow to import
    from thrice.briefing.sources import sources_of
    from thrice.lessons.sharing import record_verdicts

    with locked(workspace.state / "briefing.lock"):
        _count_deliveries(workspace)
        with suppress(OSError):  # a sandbox may let the store be read only
            record_verdicts(workspace)
        sources = sources_of(workspace)
        state = hook.state_of(str(workspace.root), sources)  # before reading, so that no change is missed
        notice = _review_notice(workspace, store or CandidateStore(workspace))
        budget = min(load_settings(workspace).context_budget, _MAX_CHARACTERS - len(f"{notice}\n\n"))
        served = agents_sent_the_rules(workspace)
        for agent in ["", *hook.IMPORTING_AGENTS]:
            file = Path(hook.briefing_file(str(workspace.git_dir), agent))
            if agent and agent not in served:
                file.unlink(missing_ok=True)
                continue
            lines = _lines(build_context(workspace, budget=budget, with_rules=not agent), notice)
            write_atomic(file, os.fsencode("\n".join([*lines, state, "\0".join(sources)])))


def _lines(context: Context, notice: str) -> list[str]:
    text = "\n\n".join(filter(None, (notice, context.text.strip())))
    contents = {"version": BRIEFING_VERSION, "solutions": context.solutions}
    output = {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": text}}
    shown = {"systemMessage": notice} if notice else {}
    return [json.dumps(contents), json.dumps(output | shown) if text else ""]


def _review_notice(workspace: Workspace, store: CandidateStore) -> str:
    drafts = len(drafted_skills(workspace)) + sum(c.state == SURFACED for c in store.by_id.values())
    if not drafts:
        return ""
    verb = "awaits" if drafts == 1 else "await"
    return f"thrice: {count(drafts, 'draft')} {verb} review. Use /review-skill ($review-skill in Codex)."


def _count_deliveries(workspace: Workspace) -> None:
    """Hooks take no lock, so their file is moved aside before it is read."""
    taken = workspace.state / f"{hook.DELIVERIES}.counting"
    try:
        (workspace.state / hook.DELIVERIES).replace(taken)
    except (FileNotFoundError, PermissionError):  # Windows refuses while a hook has it open
        return
    from thrice.briefing.context import count_applied

    lines = read_optional(taken).splitlines()
    taken.unlink()
    for line in lines:
        solutions = []
        with suppress(ValueError, KeyError, TypeError):
            solutions = json.loads(line)["solutions"]
        if solutions:
            count_applied(solutions)


if __name__ == "__main__":  # the hook runs this when the briefing is out of date
    refresh_briefing(find_workspace(Path.cwd()))
