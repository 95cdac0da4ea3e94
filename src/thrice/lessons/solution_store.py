"""Solutions on disk: solutions/<category>/<name>.md, which people may edit, add and delete."""

import re
from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path

from thrice.errors import UserError
from thrice.lessons.damage import WARNINGS
from thrice.lessons.entries import fingerprint
from thrice.lessons.mark_files import MarkFile
from thrice.lessons.search import matcher
from thrice.lessons.solution import Solution, parse_solution, read_solution_text
from thrice.lessons.topics import CATEGORIES
from thrice.text import slug
from thrice.workspace.files import read_text, write_atomic
from thrice.workspace.locks import locked
from thrice.workspace.user import user_store


class SolutionStore:
    def __init__(self) -> None:
        self.directory = user_store() / "solutions"
        # What each solution was made from, so that a deleted one is not made again.
        self.used_evidence = MarkFile(self.directory / "evidence.json")

    def changing(self) -> AbstractContextManager[None]:
        return locked(self.directory / ".lock")

    def path(self, solution_id: str) -> Path:
        return self.directory / f"{solution_id}.md"

    def ids(self) -> list[str]:
        folders = [self.directory / category for category in CATEGORIES]
        return [
            f"{folder.name}/{path.stem}" for folder in folders for path in sorted(folder.glob("[!.]*.md"))
        ]

    def all(self) -> list[Solution]:
        return [solution for solution_id in self.ids() if (solution := self._read(solution_id))]

    def search(self, query: str) -> list[Solution]:
        matches = matcher(query)
        keys = ("title", "category", "tags", "symptoms", "root_cause", "prevention", "source_project")
        return [found for found in self.all() if matches(" ".join([*map(found.text, keys), found.body]))]

    def save(self, solutions: Iterable[Solution]) -> None:
        """Inside `changing`. A new file's path is made of a known category and a slug."""
        for solution in solutions:
            write_atomic(self.path(solution.id or self._free_id(solution)), solution.render())

    def count_applied(self, solution_ids: Iterable[str]) -> None:
        with self.changing():
            for solution_id in set(solution_ids).intersection(self.ids()):
                if solution := self._read(solution_id):
                    self.set_field(solution, "applied_count", int(solution.number("applied_count")) + 1)

    def set_field(self, solution: Solution, key: str, value: int | bool) -> None:
        """Inside `changing`. Changes that one line, so that a person's comments and layout stay."""
        line = f"{key}: {str(value).lower()}"
        text = read_text(self.path(solution.id)).removesuffix(solution.body)
        text, found = re.subn(rf"(?im)^{key}:.*$", line, text)
        if not found:
            text = re.sub(r"(?m)^(?=(?:---|\.\.\.)\s*\Z)", line + "\n", text)
        write_atomic(self.path(solution.id), text + solution.body)

    def _read(self, solution_id: str) -> Solution | None:
        path = self.path(solution_id)
        try:
            return parse_solution(read_solution_text(path), str(path))._replace(id=solution_id)
        except UserError as error:
            WARNINGS.give(f"skipped a solution. {error}")
        except OSError as error:
            WARNINGS.give(f"skipped {path}: {error.strerror}.")
        return None

    def _free_id(self, solution: Solution) -> str:
        name = slug(solution.title, 51)
        reserved = re.fullmatch(r"|con|prn|aux|nul|com\d|lpt\d", name)  # Windows refuses these names
        path = self.path(f"{solution.category}/{name}")
        if reserved or path.exists():
            name = slug(f"{name} {fingerprint(solution.title + solution.body)[:12]}")
        return f"{solution.category}/{name}"
