"""The queue's questions. Ctrl-C always interrupts, and Enter alone never decides."""

import shutil
import textwrap
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar, cast

import questionary
from prompt_toolkit.key_binding import KeyBindings, merge_key_bindings
from prompt_toolkit.layout import Dimension, ScrollbarMargin, Window
from questionary import Choice, Question, Style
from questionary.prompts.common import InquirerControl

from thrice.cli.ui.rows import Row

BACK = "back"
_ROOM_ABOVE = 8  # lines of the screen that the queue leaves to the report of the last decision
_MENUS_IN_A_SCREEN = 4
_QUESTION_LINES = 3
_STYLE = Style(
    [
        ("pointer", "fg:ansicyan bold"),
        ("highlighted", "fg:ansicyan bold"),
        ("selected", "noreverse fg:ansigreen"),
        ("answer", "fg:ansicyan bold"),
        ("instruction", "fg:ansibrightblack"),
        ("detail", "fg:ansibrightblack"),
        ("warning", "fg:ansiyellow"),
    ]
)

T = TypeVar("T")
Action = tuple[str, str, str]  # its key, its name and what it does; left out where that is empty


def choose_row(question: str, rows: Sequence[tuple[T, Row]], others: Sequence[Action] = ()) -> T | str:
    """A row's value, or the name of one of the other actions, which their keys choose at once; or BACK."""
    actions = [action for action in [*others, ("q", BACK, "Quit")] if action[2]]
    values: list[T | str] = [*(value for value, _ in rows), *(name for _, name, _ in actions)]
    titles: list[Row | str] = [*(row for _, row in rows), *(f"{key}) {does}" for key, _, does in actions)]
    keys = ", ".join(f"{key} {'quits' if name == BACK else name}" for key, name, _ in actions)
    prompt = _listing(questionary.select, question, titles, f"(arrows and Enter; {keys})", _ROOM_ABOVE)
    for place, (key, _, _) in enumerate(actions, len(rows)):
        _bind(prompt, key, partial(prompt.application.exit, result=place))
    return values[int(prompt.unsafe_ask())]


def tick(question: str, rows: Sequence[tuple[T, Row]]) -> list[T]:
    """None is ticked at first, so Enter alone gives none."""
    titles = [row for _, row in rows]
    prompt = _listing(questionary.checkbox, question, titles, "(Space ticks, Enter goes on)")
    for key in "ai":  # these would tick rows that are off the screen, unread
        _bind(prompt, key, lambda: None)
    return [rows[int(place)][0] for place in prompt.unsafe_ask()]


def fits_the_screen(row: Row) -> bool:
    return _height(row) + _QUESTION_LINES <= shutil.get_terminal_size().lines


def choose_action(question: str, actions: Sequence[Action], default: str | None = BACK) -> str:
    """On a short screen a long menu would push the draft off, so only the chosen action is spelt out."""
    offered = [action for action in actions if action[2]]
    choices = [
        Choice(f"{name.capitalize():11} {does}", name, shortcut_key=key) for key, name, does in offered
    ]
    size = shutil.get_terminal_size()
    is_compact = len(offered) * _MENUS_IN_A_SCREEN > size.lines
    legend = "  ".join(f"{key}) {name.capitalize()}".replace(" ", "\xa0") for key, name, _ in offered)
    legend = textwrap.fill(legend, size.columns - 1, initial_indent="   ", subsequent_indent="   ")
    prompt = questionary.select(
        question,
        choices,
        instruction="(a letter or arrows, then Enter)" + f"\n{legend}".replace("\xa0", " ") * is_compact,
        style=_STYLE,
        default=default,
        use_shortcuts=True,
        erase_when_done=True,
    )
    if is_compact:
        _choices_of(prompt).height = 1
    return str(prompt.unsafe_ask())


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


def _listing(
    kind: Any, question: str, titles: Sequence[Row | str], keys: str, room_above: int = 0
) -> Question:
    size = shutil.get_terminal_size()
    question = "\n  ".join(
        part for line in question.splitlines() for part in textwrap.wrap(line, size.columns - 3)
    )
    choices = [Choice(title, str(place)) for place, title in enumerate(titles)]
    prompt: Question = kind(question, choices, instruction=keys, style=_STYLE, erase_when_done=True)
    heights = list(map(_height, titles))
    room = max(size.lines - question.count("\n") - 1 - room_above, max(heights))
    if sum(heights) > room:
        window = _choices_of(prompt)
        window.height = Dimension(max=room)
        window.right_margins = [ScrollbarMargin(display_arrows=True)]
        window.get_vertical_scroll = partial(_scroll_to_whole_row, heights)
    return prompt


def _height(row: Row | str) -> int:
    return 1 if isinstance(row, str) else 1 + sum(text.count("\n") for _, text in row)


def _scroll_to_whole_row(heights: list[int], window: Window) -> int:
    """The cursor is on a row's first line, and the list would scroll no further than that."""
    if window.render_info is None:
        return 0
    end = sum(heights[: cast(InquirerControl, window.content).pointed_at + 1])
    return max(window.vertical_scroll, end - window.render_info.window_height)


def _choices_of(prompt: Question) -> Window:
    windows = prompt.application.layout.find_all_windows()
    return next(window for window in windows if isinstance(window.content, InquirerControl))


def _bind(prompt: Question, key: str, act: Callable[[], None]) -> None:
    added = KeyBindings()
    added.add(key, eager=True)(lambda _: act())
    application = prompt.application
    application.key_bindings = merge_key_bindings([application.key_bindings or KeyBindings(), added])
