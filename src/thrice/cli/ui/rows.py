"""The text of each row in the queue's lists, fitted to the terminal. Each leads with why it matters."""

import shutil

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from thrice.cli.list import draft_facts
from thrice.review.queue.drafts import Draft, side_files
from thrice.review.queue.evidence import Evidence
from thrice.review.queue.numbered_steps import NumberedStep
from thrice.review.queue.window import Lapse
from thrice.text import one_line, printable
from thrice.times import local_day
from thrice.workspace.files import read_text

Row = list[tuple[str, str]]  # styles and texts
Line = tuple[str, str]

_BOLD, _PLAIN, _DIM, _WARNING = "bold", "", "class:detail", "class:warning"
_POINTER, _TICK = 3, 2  # columns that the prompt draws before a row
_WIDEST = 110


def heading(question: str, lapses: list[Lapse | None]) -> str:
    """Says first that evidence lies outside the window."""
    old = [lapse for lapse in lapses if lapse]
    if not old:
        return question
    which = "these" if len(old) == len(lapses) > 1 else "this" if len(lapses) == 1 else f"{len(old)} of these"
    extent = "The" if all(lapse.is_whole for lapse in old) else "Some"
    return f"{extent} evidence for {which} is older than the window that a scan looks at.\n{question}"


def draft_row(draft: Draft, lapse: Lapse | None) -> Row:
    description = draft.skill.field("description") or draft.skill.problem
    return _summary_row(_why(draft.why, lapse), description, draft.name, draft_facts(draft))


def rule_row(draft: Draft, evidence: Evidence, lapse: Lapse | None) -> Row:
    """All that the draft says, and all that the person should know before approving it."""
    skill = draft.skill
    said = [line for line in skill.body.splitlines() if line.strip() not in ("", "## Rule")]
    said = said[1:] if said and said[0].startswith("# ") else said
    for path in side_files(skill):
        said += [f"{path.relative_to(skill.folder).as_posix()}:", *read_text(path).splitlines()]
    lines = [
        (_BOLD, _why(evidence.why, lapse)),
        *((_PLAIN, line) for line in said),
        *((_DIM, _cut(f"{local_day(e.ts)} {one_line(e.text)}", _POINTER + _TICK)) for e in evidence.examples),
        *((_WARNING, f"! {note}") for note in evidence.notes),
        (_DIM, f"{draft.name} ({', '.join(draft_facts(draft))})"),
    ]
    return [*_row(lines, _POINTER + _TICK), (_PLAIN, "\n")]


def step_row(step: NumberedStep) -> Row:
    details = [line.strip() for line in step.text.splitlines()[1:] if not line.strip().startswith("```")]
    lines = [(_PLAIN, f"{step.number}. {step.title}"), *((_DIM, f"   {line}") for line in details[:2])]
    return _row([(style, _cut(text, _POINTER + _TICK)) for style, text in lines], _POINTER + _TICK)


def tick_row(text: str, *details: str) -> Row:
    return _row([(_PLAIN, text), *((_DIM, line) for line in details)], _POINTER + _TICK)


def _why(why: str, lapse: Lapse | None) -> str:
    return f"{why} Last seen {lapse.last_seen}.".strip() if lapse and lapse.is_whole else why


def _summary_row(why: str, description: str, name: str, facts: list[str]) -> Row:
    listed = f" ({', '.join(facts)})"
    lines = [
        (_BOLD, why),
        (_PLAIN, _cut(" ".join(description.split()), _POINTER)),
        (_DIM, _cut(name, _POINTER + cell_len(listed)) + listed),
    ]
    return [*_row(lines, _POINTER), (_PLAIN, "\n")]


def _row(lines: list[Line], indent: int) -> Row:
    """Wraps each line under the first, as the prompt would cut a long one off."""
    console = Console()
    wrapped = [
        (style, part.plain.rstrip())
        for style, text in lines
        if text.strip()
        for part in Text(printable(text)).wrap(console, _room(indent), overflow="fold")
    ]
    margin = "\n" + " " * indent
    return [(style, margin * bool(place) + text) for place, (style, text) in enumerate(wrapped)]


def _cut(text: str, indent: int) -> str:
    line = Text(printable(text))
    line.truncate(_room(indent), overflow="ellipsis")
    return line.plain


def _room(indent: int) -> int:
    return max(min(shutil.get_terminal_size().columns - 2, _WIDEST) - indent, 12)
