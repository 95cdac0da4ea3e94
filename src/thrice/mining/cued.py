"""Patterns that are slow to run and seldom match."""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache

from ahocorasick_rs import BytesAhoCorasick, Implementation

_REMEMBERED = 4096  # several detectors ask about the same output


class CuedPattern:
    """Runs only on text that holds one of `cues`: lower-case words, of which every match contains one."""

    def __init__(self, pattern: str, cues: Iterable[str]) -> None:
        self.pattern, self.cues = pattern, tuple(sorted(cues))
        self._finder = BytesAhoCorasick(map(str.encode, self.cues), implementation=Implementation.DFA)
        self.search = lru_cache(_REMEMBERED)(self._search)

    def is_cued(self, text: str) -> bool:
        return bool(self._finder.find_matches_as_indexes(text.encode(errors="replace").lower()))

    def _search(self, text: str) -> re.Match[str] | None:
        return self._compiled.search(text) if self.is_cued(text) else None

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern)
