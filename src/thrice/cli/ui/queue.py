"""The review loop. Each decision is saved as it is made, so an interruption loses nothing."""

import click

from thrice.cli.common import say, warn
from thrice.cli.ui import prompts
from thrice.cli.ui.editor import edit_draft
from thrice.cli.ui.outcomes import report, report_deferral
from thrice.cli.ui.screen import show_draft, show_run
from thrice.errors import UserError
from thrice.privacy.redact import Redactor
from thrice.review.approve import approve_draft, submit_draft
from thrice.review.defers import defer_key
from thrice.review.doubts import DoubtError
from thrice.review.drafts import RULE, Draft, find_draft, pending_drafts
from thrice.review.evidence import Evidence, gather_evidence
from thrice.review.reject import defer_draft, reject_draft
from thrice.review.repository import MessageRefusedError
from thrice.review.transaction import Outcome
from thrice.text import printable
from thrice.workspace.files import read_text
from thrice.workspace.paths import Workspace
from thrice.workspace.provenance import provenance_files


class Queue:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.done: dict[str, list[str]] = {}  # names, by what was done to them
        self._handled: set[str] = set()

    def waiting(self) -> list[Draft]:
        drafts = [d for d in pending_drafts(self.workspace) if defer_key(d.skill) not in self._handled]
        return sorted(drafts, key=lambda draft: not draft.is_overdue)

    def run(self) -> bool:
        """Says whether the queue emptied, rather than the person quitting."""
        while drafts := self.waiting():
            say()
            draft = prompts.choose_draft(drafts)
            if draft is None:
                return False
            self._review(draft.name)
        return True

    def _review(self, name: str) -> None:
        shown = ""
        while True:
            try:
                draft = find_draft(self.workspace, name)
            except UserError:
                warn(f"{name} is no longer pending: it was decided or renamed elsewhere.")
                return
            evidence = gather_evidence(self.workspace, draft)
            if draft.digest != shown:
                show_draft(self.workspace, draft, evidence)
                shown = draft.digest
            action = prompts.choose_action(draft, evidence)
            try:
                if action == "edit":
                    name = edit_draft(self.workspace, draft).name
                elif action == prompts.BACK or self._act(action, draft, evidence):
                    return
            except UserError as error:
                # It may quote a git hook's output.
                warn(Redactor().without_secrets(f"Error: {error.message}\n{error.hint}"))

    def _act(self, action: str, draft: Draft, evidence: Evidence) -> bool:
        """Says whether the draft has left the queue."""
        if action == "provenance":
            click.echo_via_pager(printable("\n".join(map(read_text, provenance_files(draft.skill.folder)))))
        elif action == "one run":
            show_run(evidence)
        elif action == "defer":
            report_deferral(defer_draft(self.workspace, draft.name))
            return self._note(draft, "deferred", draft.name)
        elif outcome := self._decide(action, draft):
            report(self.workspace, outcome)
            return self._note(draft, outcome.decision.action, outcome.decision.name)
        return False

    def _decide(self, action: str, draft: Draft) -> Outcome | None:
        """Asks what the decision needs, and again for whatever a guard or a hook then calls for."""
        reason = prompts.ask_reason() if action == "reject" else ""
        form = prompts.choose_rule_form() if action == "approve" and draft.kind == RULE else ""
        if form == prompts.BACK or (action == "reject" and not reason):
            return None
        workspace, name, shown = self.workspace, draft.name, draft.digest
        message = ""
        allowed: list[str] = []
        while True:
            try:
                if action == "reject":
                    return reject_draft(workspace, name, reason, shown=shown, message=message)
                if action == "submit":
                    return submit_draft(workspace, name, shown=shown, message=message, allowed=allowed)
                personal = action == "personal"
                return approve_draft(
                    workspace,
                    name,
                    shown=shown,
                    form=form,
                    personal=personal,
                    message=message,
                    allowed=allowed,
                )
            except DoubtError as error:
                for doubt in error.doubts:
                    say(f"{doubt}: {doubt.value}")
                    if not prompts.confirm("Is it safe to commit?", default=False):
                        raise
                    allowed.append(doubt.id)
            except MessageRefusedError as error:
                warn(Redactor().without_secrets(error.message))
                if not (message := prompts.ask_message()):
                    return None

    def _note(self, draft: Draft, action: str, name: str) -> bool:
        self._handled.add(defer_key(draft.skill))
        self.done.setdefault(action, []).append(name)
        return True
