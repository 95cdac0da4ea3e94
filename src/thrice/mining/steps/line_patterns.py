"""Patterns that are slow to run and seldom match."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache

from thrice.cues import cue_finder

_MAX_LINE = 1000  # a longer line is data, and would make the patterns slow
_REMEMBERED = 4096  # several detectors ask about the same output


class CuedPattern:
    """Runs only on lines that hold one of `cues`: lower-case words, listed with commas."""

    def __init__(self, pattern: str, cues: str) -> None:
        self.pattern, self.cues = pattern, tuple(sorted(cues.split(", ")))
        self._find = cue_finder(map(str.encode, self.cues))
        self.search = lru_cache(_REMEMBERED)(self._search)

    def lines_in(self, text: str) -> Iterator[str]:
        """The lines that match."""
        data, end = text.encode(errors="replace"), -1
        for cue, _ in self._find(data.lower()):
            if cue > end:
                start, end = data.rfind(b"\n", 0, cue) + 1, data.find(b"\n", cue) % (len(data) + 1)
                if self._compiled.search((line := data[start:end].decode().rstrip())[:_MAX_LINE]):
                    yield line

    def _search(self, text: str) -> str:
        """The first line that matches, or ""."""
        return next(self.lines_in(text), "")

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern)
