"""Reports a decision in the same words, whether a prompt or a flag made it."""

from thrice.cli.common import print_json, say
from thrice.cli.ui.delivery import report_deliveries, report_offers
from thrice.review.decisions.transaction import Outcome
from thrice.review.queue.drafts import Draft
from thrice.review.rules.delivery import deliveries
from thrice.scan.drafts import follow_changed_targets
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
    found = deliveries(workspace, outcome.rules) if outcome.rules else []
    if as_json:
        print_json(_as_json(workspace, outcome) | {"delivery": [one.as_json() for one in found]})
    else:
        describe(workspace, outcome, headline)
        report_deliveries(found)
        report_offers(found)
    triage(workspace)
    follow_changed_targets(workspace)


def _as_json(workspace: Workspace, outcome: Outcome) -> dict[str, object]:
    return outcome.decision._asdict() | {
        "commit": outcome.commit or None,
        "path": workspace.display(outcome.path) if outcome.path else None,
        "links": [workspace.display(link) for link in outcome.links],
        "notes": outcome.notes,
    }


def describe(workspace: Workspace, outcome: Outcome, headline: str = "") -> None:
    decision = outcome.decision
    where = f"commit {outcome.commit[:7]}" if outcome.commit else "staged, not committed"
    say(f"{headline or f'{decision.action.capitalize()} {decision.name}'} ({where}).")
    if outcome.path:
        say(f"  Now in {workspace.display(outcome.path)}")
    if outcome.links:
        say(f"  Linked from {join_words([workspace.display(link.parent) for link in outcome.links])}")
    for note in outcome.notes:
        say(f"  {note}")
    if decision.action in _NEXT:
        say(f"  {_NEXT[decision.action].format(name=decision.name)}")


def report_deferral(draft: Draft) -> None:
    reminder = " It now comes first in the queue, until you decide it." if draft.is_overdue else ""
    say(f"Deferred {draft.name} ({count(draft.defer_count, 'time')}).{reminder}")
