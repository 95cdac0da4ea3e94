"""One line of progress on standard error, shown at a terminal once work has taken a moment."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_QUIET_SECONDS = 0.3
_REDRAW_SECONDS = 0.1
_WIDTH = 24


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """Gives a function that takes the task, the amount done and the total, which is 0 when unknown."""
    due = time.monotonic() + _QUIET_SECONDS
    shown = ""

    def draw(line: str) -> None:
        nonlocal shown
        sys.stderr.write(f"\r{line:{len(shown)}}" + ("" if line else "\r"))
        sys.stderr.flush()
        shown = line

    def update(task: str, done: int, total: int) -> None:
        nonlocal due
        if sys.stderr.isatty() and (not total or time.monotonic() >= due):
            filled = _WIDTH * done // total if total else 0
            draw(
                f"{task} {'█' * filled}{'░' * (_WIDTH - filled)} {100 * done // total}%"
                if total
                else f"{task}…"
            )
            due = time.monotonic() + _REDRAW_SECONDS

    try:
        yield update
    finally:
        if shown:
            draw("")
