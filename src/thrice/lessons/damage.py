"""Warns of a damaged file in the user's store. Every project's scans read it, so they say so only once."""

import logging
from contextlib import suppress
from dataclasses import dataclass, field

from thrice.text import printable


@dataclass
class _Warnings:
    repeats: bool = False  # set by the commands that show the store, where a gap needs its reason
    _said: set[str] = field(default_factory=set)

    def give(self, message: str) -> None:
        if message in self._said:
            return
        self._said.add(message)
        from thrice.workspace.warnings import not_yet_warned_of  # slow to import, and seldom needed

        is_new = True
        with suppress(OSError):  # a sandbox may let the store be read only
            is_new = bool(not_yet_warned_of(None, [message]))
        if is_new or self.repeats:
            logging.getLogger("thrice").warning("Warning: %s", printable(message))


WARNINGS = _Warnings()
