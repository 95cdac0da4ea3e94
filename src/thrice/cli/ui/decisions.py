"""Makes a decision in the queue, asking for whatever it needs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from thrice.agents.instructions import AGENTS_FILE
from thrice.cli.common import say, warn
from thrice.cli.ui import prompts
from thrice.cli.ui.delivery import deliveries_in_use, report_added, report_deliveries, titles_of
from thrice.cli.ui.ignored import asking_about_ignored
from thrice.cli.ui.rows import tick_row
from thrice.cli.ui.screen import show_rules
from thrice.errors import UserError
from thrice.privacy.redact import Redactor
from thrice.review.checks.private_text import DoubtError
from thrice.review.decisions.approve import approve_draft, submit_draft
from thrice.review.decisions.reject import reject_draft
from thrice.review.decisions.repository import MessageRefusedError
from thrice.review.decisions.transaction import Commits, Outcome
from thrice.review.queue.drafts import Draft
from thrice.review.rules.delivery import offers_in
from thrice.review.rules.pointers import deliver_rules
from thrice.workspace.paths import RULES, Workspace

T = TypeVar("T")


@contextmanager
def staying_in_the_queue() -> Iterator[None]:
    """Reports a refusal, and goes on."""
    try:
        yield
    except UserError as error:
        warn(Redactor().without_secrets(f"Error: {error.message}\n{error.hint}"))  # it may quote a git hook


def ask_form(workspace: Workspace, draft: Draft) -> str | None:
    """Another place for a rule than the one that was shown. None where the person goes back."""
    forms = [
        ("r", "rules", f"{RULES}, which an agent reads only if a line leads it there"),
        ("a", "agents", AGENTS_FILE),
        ("s", "skill", "a skill of its own, loaded only when it seems to apply"),
        ("b", prompts.BACK, "decide nothing"),
    ]
    form = prompts.choose_action("Add it to", forms)
    if form in ("rules", "agents"):
        show_rules(workspace, [draft], form)
        return form if prompts.confirm("Make this change?", default=False) else None
    return None if form == prompts.BACK else form


def decide(workspace: Workspace, action: str, draft: Draft, detail: str) -> Outcome | None:
    """Asks again for whatever a guard or a hook calls for. None where the person goes back."""
    name, shown = draft.name, draft.digest
    allowed: list[str] = []

    def attempt(message: str) -> Outcome:
        if action == "reject":
            return reject_draft(workspace, name, detail, shown=shown, message=message)
        if action == "submit":
            return submit_draft(workspace, name, shown=shown, message=message, allowed=allowed)
        personal = action == "personal"
        return approve_draft(
            workspace, name, shown=shown, form=detail, personal=personal, message=message, allowed=allowed
        )

    while True:
        try:
            return asking_about_ignored(workspace, lambda: _with_a_message_that_passes(attempt))
        except DoubtError as error:
            for doubt in error.doubts:
                say(f"{doubt}: {doubt.value}")
                if not prompts.confirm("Is it safe to commit?", default=False):
                    raise
                allowed.append(doubt.id)


def offer_delivery(workspace: Workspace, rules: str) -> Commits | None:
    """Says how the person's agents get the rules in that file, and offers the lines that are missing."""
    found = deliveries_in_use(workspace, rules)
    say()
    report_deliveries(found)
    rows = [
        (agents, tick_row(f"For {titles_of(agents)}", *(f"add {change}" for change in offer.changes)))
        for offer, agents in offers_in(found).items()
    ]
    if not rows:
        return None
    agents = [agent for ticked in prompts.tick("Add and commit a line", rows) for agent in ticked]
    done = None
    with staying_in_the_queue():
        if agents:
            done = _with_a_message_that_passes(
                lambda text: deliver_rules(workspace, agents, [rules], message=text)
            )
    if not done:
        say("No line was added. `thrice deliver` can do it later.")
        return None
    report_added(done[0], "")
    report_deliveries(deliveries_in_use(workspace, rules))
    return done[1]


def _with_a_message_that_passes(attempt: Callable[[str], T]) -> T | None:
    message = ""
    while True:
        try:
            return attempt(message)
        except MessageRefusedError as error:
            warn(Redactor().without_secrets(error.message))
            if not (message := prompts.ask_message()):
                return None
