"""Makes a decision in the queue, asking for whatever it needs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from thrice.agents.instructions import AGENTS_FILE
from thrice.cli.common import say, warn
from thrice.cli.ui import prompts
from thrice.cli.ui.delivery import report_added, report_deliveries, titles_of
from thrice.cli.ui.ignored import asking_about_ignored
from thrice.cli.ui.rows import tick_row
from thrice.errors import UserError
from thrice.privacy.redact import Redactor
from thrice.review.checks.private_text import DoubtError
from thrice.review.decisions.approve import approve_draft, submit_draft
from thrice.review.decisions.reject import reject_draft
from thrice.review.decisions.repository import MessageRefusedError
from thrice.review.decisions.transaction import Outcome
from thrice.review.queue.drafts import RULE, Draft
from thrice.review.rules.delivery import deliveries, offers_in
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


def ask_detail(workspace: Workspace, action: str, draft: Draft) -> str | None:
    """A rejection's reason, or where a rule goes. None where the person goes back."""
    if action == "reject":
        return prompts.ask_reason() or None
    if action != "approve" or draft.kind != RULE:
        return ""
    forms = [
        ("r", "rules", f"{RULES}: {_reach(workspace, RULES)}"),
        ("a", "agents", f"{AGENTS_FILE}: {_reach(workspace, AGENTS_FILE)}"),
        ("s", "skill", "a skill of its own, loaded only when it seems to apply"),
        ("b", prompts.BACK, "decide nothing"),
    ]
    form = prompts.choose_action("Add it to", forms, default=None)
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


def offer_delivery(workspace: Workspace, rules: str) -> None:
    """Says how each agent gets the rules in that file, and offers the lines that are missing."""
    found = deliveries(workspace, rules)
    say()
    report_deliveries(found)
    rows = [
        (agents, tick_row(f"{offer.file}, for {titles_of(agents)}", offer.line))
        for offer, agents in offers_in(found).items()
    ]
    if not rows:
        return
    agents = [agent for ticked in prompts.tick("Add and commit a line in", rows) for agent in ticked]
    done = None
    with staying_in_the_queue():
        if agents:
            done = _with_a_message_that_passes(
                lambda text: deliver_rules(workspace, agents, [rules], message=text)
            )
    if done:
        report_added(*done)
        report_deliveries(deliveries(workspace, rules))
    else:
        say("No line was added. `thrice deliver` can do it later.")


def _reach(workspace: Workspace, rules: str) -> str:
    missed = [delivery.agent for delivery in deliveries(workspace, rules) if not delivery.route]
    if len(missed) > 2:
        return "needs a line to reach agents, offered next"
    return f"reaches all but {titles_of(missed)}" if missed else "reaches every agent"


def _with_a_message_that_passes(attempt: Callable[[str], T]) -> T | None:
    message = ""
    while True:
        try:
            return attempt(message)
        except MessageRefusedError as error:
            warn(Redactor().without_secrets(error.message))
            if not (message := prompts.ask_message()):
                return None
