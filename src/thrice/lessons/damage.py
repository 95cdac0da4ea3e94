"""Warns of a damaged file in the user's store. Every project's scans read it, so they say so only once."""

import logging
from contextlib import suppress
from dataclasses import dataclass, field

from thrice.lessons.entries import fingerprint
from thrice.text import printable
from thrice.workspace.files import write_atomic
from thrice.workspace.user import user_store


@dataclass
class _Warnings:
    repeats: bool = False  # set by the commands that show the store, where a gap needs its reason
    _said: set[str] = field(default_factory=set)

    def give(self, message: str) -> None:
        if message in self._said:
            return
        self._said.add(message)
        mark = user_store() / "warned" / fingerprint(message)
        if self.repeats or not mark.exists():
            logging.getLogger("thrice").warning("Warning: %s", printable(message))
            with suppress(OSError):  # a sandbox may let the store be read only
                write_atomic(mark, "")


WARNINGS = _Warnings()
