"""A set of marks on disk, such as tombstones. Whoever changes one holds the lock of its folder."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from thrice.errors import UserError
from thrice.lessons.entries import strings
from thrice.lessons.learning_files import VERSION, check_version
from thrice.workspace.files import read_optional, write_atomic


class MarkFile(NamedTuple):
    path: Path

    def read(self) -> set[str]:
        return set(strings(self._load().get("marks")))

    def add(self, marks: Iterable[str]) -> None:
        self.write(self.read().union(marks))

    def write(self, marks: set[str]) -> None:
        content = {"version": VERSION} | self._load() | {"marks": sorted(marks)}
        write_atomic(self.path, json.dumps(content, indent=0) + "\n")

    def _load(self) -> dict[str, Any]:
        try:
            content = json.loads(read_optional(self.path) or "{}")
        except (ValueError, RecursionError):
            content = None
        if not isinstance(content, dict):
            raise UserError(f"{self.path} is damaged.", hint="Restore it from a backup, or delete it.")
        check_version(content, self.path)
        return content
