"""One line of progress on standard error, shown at a terminal once work has taken a moment."""

import sys
import time

_QUIET_SECONDS = 0.3
_REDRAW_SECONDS = 0.1
_WIDTH = 24


class ProgressLine:
    """A listener for `thrice.workspace.progress`."""

    def __init__(self) -> None:
        self._due = time.monotonic() + _QUIET_SECONDS
        self._shown = ""

    def __call__(self, task: str, done: int, total: int) -> None:
        if not task:
            if self._shown:
                self._draw("")
        elif not total:  # it will not report again, however long it takes
            self._draw(f"{task}…")
        elif time.monotonic() >= self._due:
            share = min(done / total, 1)
            self._draw(f"{task} {'█' * int(_WIDTH * share):░<{_WIDTH}} {int(100 * share)}%")
            self._due = time.monotonic() + _REDRAW_SECONDS

    def _draw(self, line: str) -> None:
        if sys.stderr.isatty():
            sys.stderr.write(f"\r{line.ljust(len(self._shown))}" + ("" if line else "\r"))
            sys.stderr.flush()
            self._shown = line
