"""The review loop. Each decision is committed as it is made, so an interruption loses nothing."""

import click

from thrice.cli.common import say, warn
from thrice.cli.ui import prompts
from thrice.cli.ui.decisions import ask_form, decide, offer_delivery, staying_in_the_queue
from thrice.cli.ui.editor import edit_draft
from thrice.cli.ui.outcomes import catch_up, describe, report_deferral
from thrice.cli.ui.rows import draft_row, heading, rule_row, step_row
from thrice.cli.ui.screen import quotes_text, show_draft, show_drop, show_rules, show_run
from thrice.errors import UserError
from thrice.model.candidates import GUARD, WATCH
from thrice.review.decisions.reject import defer_draft
from thrice.review.decisions.sitting import Sitting
from thrice.review.queue.defers import defer_key
from thrice.review.queue.drafts import RULE, UPDATE, Draft, find_draft, pending_drafts
from thrice.review.queue.dropping import apply_drop, droppable_steps, plan_drop
from thrice.review.queue.evidence import Evidence, candidate_of, gather_evidence, lapses
from thrice.review.queue.real_run import has_real_run, real_run
from thrice.text import count, printable
from thrice.workspace.files import read_text
from thrice.workspace.paths import Workspace
from thrice.workspace.provenance import provenance_files

_TICK = "ticks rules"
_DECISIONS = ("approve", "elsewhere", "personal", "reject", "defer", "submit")
_REJECT = ("r", "reject", "say why; it will not be offered again")
_DEFER = ("d", "defer", "leave it for later")
_BACK = ("b", prompts.BACK, "to the queue, deciding nothing")


class Queue:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.done: dict[str, list[str]] = {}  # names, by what was done to them
        self.sitting = Sitting(workspace)
        self._handled: set[str] = set()
        self._delivered: set[str] = set()  # files of rules whose delivery has been shown

    def waiting(self) -> list[Draft]:
        drafts = [d for d in pending_drafts(self.workspace) if defer_key(d.skill) not in self._handled]
        return sorted(drafts, key=lambda draft: not draft.is_overdue)

    def run(self) -> bool:
        """Says whether the queue emptied, rather than the person quitting."""
        while drafts := self.waiting():
            say()
            rules = [draft for draft in drafts if draft.kind == RULE]
            together = f"Read the {len(rules)} rules in full, and tick off several at once" * (len(rules) > 1)
            old = lapses(self.workspace, drafts)
            rows = [(draft, draft_row(draft, lapse)) for draft, lapse in zip(drafts, old, strict=True)]
            question = heading(f"{count(len(drafts), 'draft')} to review", old)
            chosen = prompts.choose_row(question, rows, [("t", _TICK, together)])
            if isinstance(chosen, Draft):
                self.review(chosen.name)
            elif chosen == _TICK:
                self._tick_off(rules)
            else:
                return False
        return True

    def review(self, name: str) -> None:
        """Shows one draft, until it is decided or the person goes back."""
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
            action = prompts.choose_action(printable(draft.name), self._actions_on(draft, evidence))
            if action == prompts.BACK or (action in _DECISIONS and self._decide(action, [draft])):
                return
            with staying_in_the_queue():
                name = self._look_or_change(action, draft).name

    def _actions_on(self, draft: Draft, evidence: Evidence) -> list[prompts.Action]:
        effect = {
            RULE: "add the line as shown, and commit",
            UPDATE: "apply these changes, and commit",
            GUARD: "commit the guard; it needs the hooks of `thrice install`",
            WATCH: "commit it, for `thrice usage` to count by",
        }
        has_run = has_real_run(candidate_of(self.workspace, draft))
        return [
            ("a", "approve", effect.get(draft.kind, "commit it as a skill, and link it for your agents")),
            ("w", "elsewhere", "approve it into another file, or as a skill" * (draft.kind == RULE)),
            ("u", "personal", "approve it as your own skill, for all repositories" * bool(evidence.projects)),
            ("e", "edit", "open it in your editor, then look again"),
            ("x", "drop steps", "take some out; the rest are renumbered" * bool(droppable_steps(draft))),
            ("m", "polish", "have your own model rewrite it; asks first" * (not draft.skill.field("target"))),
            _REJECT,
            _DEFER,
            ("s", "submit", "commit the draft for a teammate to decide"),
            ("p", "provenance", "read the whole file" * bool(evidence.provenance)),
            ("o", "one run", "see a real run, as it happened" * has_run),
            _BACK,
        ]

    def _look_or_change(self, action: str, draft: Draft) -> Draft:
        """Gives the draft as it then is."""
        if action == "edit":
            return edit_draft(self.workspace, draft)
        if action == "polish":
            from thrice.cli.polish import polish_in_queue  # slow to import

            return polish_in_queue(self.workspace, draft)
        if action == "drop steps":
            return self._drop_steps(draft)
        if action == "provenance":
            texts = map(read_text, provenance_files(draft.skill.folder))
            click.echo_via_pager(printable("\n".join([*texts, quotes_text(self.workspace, draft)])))
        elif action == "one run" and (candidate := candidate_of(self.workspace, draft)):
            show_run(real_run(self.workspace, candidate))
        return draft

    def _drop_steps(self, draft: Draft) -> Draft:
        rows = [(step.number, step_row(step)) for step in droppable_steps(draft)]
        if not (numbers := prompts.tick("Steps to drop", rows)):
            return draft
        drop = plan_drop(draft, numbers)
        show_drop(drop)
        return apply_drop(self.workspace, drop) if prompts.confirm("Make this change?") else draft

    def _tick_off(self, rules: list[Draft]) -> None:
        old = lapses(self.workspace, rules)
        rows = [
            (rule, rule_row(rule, gather_evidence(self.workspace, rule), lapse))
            for rule, lapse in zip(rules, old, strict=True)
        ]
        for rule, row in rows:
            if not prompts.fits_the_screen(row):
                say(f"{rule.name} is too long for this screen. Open it on its own.")
        rows = [(rule, row) for rule, row in rows if prompts.fits_the_screen(row)]
        if not rows or not (ticked := prompts.tick(heading("Rules to decide together", old), rows)):
            return
        show_rules(self.workspace, ticked)
        approve = ("a", "approve", "add the lines as shown, and commit them with their provenance")
        action = prompts.choose_action(
            f"{count(len(ticked), 'rule')} ticked", [approve, _REJECT, _DEFER, _BACK]
        )
        if action != prompts.BACK:
            self._decide(action, ticked)

    def _decide(self, action: str, drafts: list[Draft]) -> bool:
        """Says whether any has left the queue. One that is refused does not hold up the others."""
        detail: str | None = ""
        if action == "reject":
            detail = prompts.ask_reason() or None
        elif action == "elsewhere":
            detail = ask_form(self.workspace, drafts[0])
        if detail is None:
            return False
        handled, rules = len(self._handled), ""
        for draft in drafts:
            with staying_in_the_queue():
                if action == "defer":
                    report_deferral(defer_draft(self.workspace, draft.name))
                    self._note(draft, "deferred", draft.name)
                elif outcome := decide(self.workspace, action, draft, detail):
                    describe(self.workspace, outcome, where="committed")
                    self._note(draft, outcome.decision.action, outcome.decision.name)
                    rules = outcome.rules
                    if outcome.made and action != "personal":
                        self.sitting.add(outcome.made)
                    catch_up(self.workspace)
        if rules and rules not in self._delivered:
            self._delivered.add(rules)
            if made := offer_delivery(self.workspace, rules):
                self.sitting.add(made)
        return len(self._handled) > handled

    def _note(self, draft: Draft, action: str, name: str) -> None:
        self._handled.add(defer_key(draft.skill))
        self.done.setdefault(action, []).append(name)
