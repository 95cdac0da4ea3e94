"""Reports a decision in the same words, whether a prompt or a flag made it."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from thrice.cli.common import print_json, say, warn
from thrice.cli.ui.delivery import deliveries_in_use, report_deliveries, report_offers
from thrice.errors import UserError
from thrice.model.candidates import GUARD
from thrice.review.decisions.transaction import Outcome
from thrice.review.queue.drafts import Draft
from thrice.review.rules.delivery import deliveries
from thrice.scan.drafts import follow_changed_targets
from thrice.scan.triage import triage
from thrice.setup.install import GUARDS_NEED_HOOKS, has_hooks_for_guards
from thrice.text import count, join_words
from thrice.workspace.failures import explained
from thrice.workspace.paths import Workspace

_NEXT = {
    "submitted": "Push the branch: a teammate's `thrice review` will show it.",
    "rejected": "`thrice reopen {name}` takes that back.",
    "retired": "`thrice undo {name}` brings it back.",
}


def report(workspace: Workspace, *outcomes: Outcome, as_json: bool = False, headline: str = "") -> None:
    """In JSON, one decision is an object, and several are listed under `decisions`."""
    with already_done("; ".join(f"{o.decision.action.capitalize()} {o.decision.name}" for o in outcomes)):
        if as_json:
            listed = [_as_json(workspace, outcome) for outcome in outcomes]
            print_json(listed[0] if len(listed) == 1 else {"decisions": listed})
        else:
            for outcome in outcomes:
                describe(workspace, outcome, headline)
            for rules in {outcome.rules for outcome in outcomes} - {""}:
                report_deliveries(found := deliveries_in_use(workspace, rules))
                report_offers(found)
    catch_up(workspace)


@contextmanager
def already_done(what: str) -> Iterator[None]:
    """Around a report. It may go to the disk that has just filled, and the work stands all the same."""
    try:
        yield
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or flushing at exit fails again
        with suppress(OSError):
            warn(f"{what}, but the report could not be written. {explained(error).message}")


def catch_up(workspace: Workspace) -> None:
    """Ranks the candidates again, since a decision frees a place. It stands whatever fails here."""
    try:
        triage(workspace)
        follow_changed_targets(workspace)
    except (OSError, UserError) as error:
        cause = explained(error) if isinstance(error, OSError) else error
        warn(f"The decision stands, but the queue is out of date until the next scan. {cause.message}")


def _as_json(workspace: Workspace, outcome: Outcome) -> dict[str, object]:
    found = deliveries(workspace, outcome.rules) if outcome.rules else []
    return outcome.decision._asdict() | {
        "commit": outcome.commit or None,
        "path": workspace.display(outcome.path) if outcome.path else None,
        "links": [workspace.display(link) for link in outcome.links],
        "notes": outcome.notes,
        "delivery": [one.as_json() for one in found],
    }


def describe(workspace: Workspace, outcome: Outcome, headline: str = "", where: str = "") -> None:
    decision = outcome.decision
    where = where or (f"commit {outcome.commit[:7]}" if outcome.commit else "staged, not committed")
    say(f"{headline or f'{decision.action.capitalize()} {decision.name}'} ({where}).")
    if outcome.path and not outcome.rules:
        say(f"  Now in {workspace.display(outcome.path)}")
    if outcome.links:
        say(f"  Linked from {join_words([workspace.display(link.parent) for link in outcome.links])}")
    for note in outcome.notes:
        say(f"  {note}")
    if (decision.kind, decision.action) == (GUARD, "approved"):
        mention_missing_hooks(workspace)
    if decision.action in _NEXT:
        say(f"  {_NEXT[decision.action].format(name=decision.name)}")


def mention_missing_hooks(workspace: Workspace) -> None:
    if not has_hooks_for_guards(workspace):
        warn(GUARDS_NEED_HOOKS)


def report_deferral(draft: Draft) -> None:
    reminder = " It now comes first in the queue, until you decide it." if draft.is_overdue else ""
    say(f"Deferred {draft.name} ({count(draft.defer_count, 'time')}).{reminder}")
