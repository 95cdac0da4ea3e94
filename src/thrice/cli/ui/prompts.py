"""The queue's questions. Ctrl-C always interrupts, and Enter alone never decides."""

import shutil
from typing import Any

import questionary
from questionary import Choice, Style

from thrice.cli.list import draft_facts
from thrice.review.drafts import RULE, UPDATE, Draft
from thrice.review.evidence import Evidence
from thrice.text import count, one_line, printable
from thrice.workspace.paths import RULES

BACK = "back"
_STYLE = Style(
    [
        ("pointer", "fg:ansicyan bold"),
        ("highlighted", "fg:ansicyan bold"),
        ("selected", "noreverse"),
        ("answer", "fg:ansicyan bold"),
        ("instruction", "fg:ansibrightblack"),
        ("detail", "fg:ansibrightblack"),
    ]
)


def choose_draft(drafts: list[Draft]) -> Draft | None:
    width = shutil.get_terminal_size().columns - 6
    choices = []
    for place, draft in enumerate(drafts):
        name = one_line(draft.name, width)
        facts = one_line(", ".join(draft_facts(draft)), max(width - len(name) - 1, 2))
        description = one_line(draft.skill.field("description") or draft.skill.problem, width)
        title = [("bold", name), ("class:detail", f"  {facts}\n"), ("", f"     {description}")]
        choices.append(Choice(title, str(place)))
    question = f"{count(len(drafts), 'draft')} to review"
    answer = _select(question, [*choices, Choice("Quit", BACK)], "(arrows, then Enter)", erase_when_done=True)
    return None if answer == BACK else drafts[int(answer)]


def choose_action(draft: Draft, evidence: Evidence) -> str:
    effect = {RULE: "add the rule, and commit", UPDATE: "apply these changes, and commit"}
    offered = [
        ("a", "approve", effect.get(draft.kind, "commit it as a skill, and link it for your agents")),
        ("u", "personal", "approve it as your own skill, for all repositories" if evidence.projects else ""),
        ("e", "edit", "open it in your editor, then look again"),
        ("r", "reject", "say why; it will not be offered again"),
        ("d", "defer", "leave it for later"),
        ("s", "submit", "commit the draft for a teammate to decide"),
        ("p", "provenance", "read the whole file" if evidence.provenance else ""),
        ("o", "one run", "see a real run, as it happened" if evidence.sample_run else ""),
        ("b", BACK, "to the queue, deciding nothing"),
    ]
    choices = [
        Choice(f"{action.capitalize():11} {meaning}", action, shortcut_key=key)
        for key, action, meaning in offered
        if meaning
    ]
    return _select_by_key(printable(draft.name), choices)


def choose_rule_form() -> str:
    forms = [
        Choice(f"{RULES}, which agents get at the start of a session", "rules", shortcut_key="r"),
        Choice("AGENTS.md", "agents", shortcut_key="a"),
        Choice("A skill of its own", "skill", shortcut_key="s"),
        Choice("Back", BACK, shortcut_key="b"),
    ]
    return _select_by_key("Add it to", forms, default=None)


def ask_reason() -> str:
    question = questionary.text(
        "Why?", instruction="(this is committed; leave it empty to go back)", style=_STYLE
    )
    return str(question.unsafe_ask()).strip()


def ask_message() -> str:
    question = questionary.text("Commit message:", instruction="(leave it empty to go back)", style=_STYLE)
    return str(question.unsafe_ask()).strip()


def confirm(question: str, *, default: bool = True) -> bool:
    return bool(questionary.confirm(question, default=default, auto_enter=False, style=_STYLE).unsafe_ask())


def _select_by_key(question: str, choices: list[Choice], default: str | None = BACK) -> str:
    instruction = "(a letter or arrows, then Enter)"
    return _select(question, choices, instruction, default=default, use_shortcuts=True, erase_when_done=True)


def _select(question: str, choices: list[Choice], instruction: str, **options: Any) -> str:
    prompt = questionary.select(question, choices, instruction=instruction, style=_STYLE, **options)
    return str(prompt.unsafe_ask())
