"""Reports a decision in the same words, whether a prompt or a flag made it."""

from thrice.cli.common import print_json, say
from thrice.review.drafts import Draft
from thrice.review.transaction import Outcome
from thrice.scan.triage import triage
from thrice.text import count, join_words
from thrice.workspace.paths import Workspace

_NEXT = {
    "submitted": "Push the branch: a teammate's `thrice review` will show it.",
    "rejected": "`thrice reopen {name}` takes that back.",
    "retired": "`thrice undo {name}` brings it back.",
}


def report(workspace: Workspace, outcome: Outcome, *, as_json: bool = False, headline: str = "") -> None:
    """Also ranks the candidates again, since a decision frees a place."""
    _describe(workspace, outcome, as_json, headline)
    triage(workspace)


def _describe(workspace: Workspace, outcome: Outcome, as_json: bool, headline: str) -> None:
    decision = outcome.decision
    path = workspace.display(outcome.path) if outcome.path else None
    links = [workspace.display(link) for link in outcome.links]
    if as_json:
        facts = {"commit": outcome.commit or None, "path": path, "links": links, "notes": outcome.notes}
        print_json(decision._asdict() | facts)
        return
    where = f"commit {outcome.commit[:7]}" if outcome.commit else "staged, not committed"
    say(f"{headline or f'{decision.action.capitalize()} {decision.name}'} ({where}).")
    if path:
        say(f"  Now in {path}")
    if links:
        say(f"  Linked from {join_words([workspace.display(link.parent) for link in outcome.links])}")
    for note in outcome.notes:
        say(f"  {note}")
    if decision.action in _NEXT:
        say(f"  {_NEXT[decision.action].format(name=decision.name)}")


def report_deferral(draft: Draft) -> None:
    reminder = " It now comes first in the queue, until you decide it." if draft.is_overdue else ""
    say(f"Deferred {draft.name} ({count(draft.defer_count, 'time')}).{reminder}")
