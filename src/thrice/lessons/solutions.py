"""Solutions on disk: solutions/<category>/<name>.md, which people may edit, add and delete."""

import re
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any

from thrice.errors import UserError
from thrice.lessons.cache import read_cache, write_cache
from thrice.lessons.entries import fingerprint
from thrice.lessons.jsonl import warn
from thrice.lessons.ledger import Ledger
from thrice.lessons.search import query_words
from thrice.lessons.solution import Solution, parse_solution, read_solution_text
from thrice.lessons.topics import CATEGORIES
from thrice.text import slug
from thrice.workspace.files import read_text, write_all, write_atomic
from thrice.workspace.locks import locked
from thrice.workspace.user import user_store

CACHE_FROM = 25  # solutions


class SolutionStore:
    def __init__(self) -> None:
        self.directory = user_store() / "solutions"
        # What each solution was made from, so that a deleted one is not made again.
        self.used_evidence = Ledger(self.directory / "evidence.json")
        # YAML is slow to parse, so the result is kept under the digest of each file's text.
        self._cache_file = self.directory / ".cache.json"
        self._parsed = read_cache(self._cache_file)
        self._in_use: dict[str, Any] = {}

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Holds the lock. Afterwards it brings the cache up to date, since readers never write."""
        with locked(self.directory / ".lock"):
            yield
            if len(self.ids()) >= CACHE_FROM or self._cache_file.exists():
                self._parsed, self._in_use = self._parsed | self._in_use, {}
                self.all()
                write_cache(self._cache_file, self._in_use)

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
        words = query_words(query)
        keys = ("title", "category", "tags", "symptoms", "root_cause", "prevention", "source_project")
        texts = ((found, " ".join([*map(found.text, keys), found.body]).casefold()) for found in self.all())
        return [found for found, text in texts if all(word in text for word in words)]

    def save(self, solutions: Iterable[Solution]) -> None:
        """Inside `changing`. A new file's path is made of a known category and a slug."""
        texts: dict[Path, str] = {}
        for solution in solutions:
            text = texts[self.path(solution.id or self._free_id(solution, texts))] = solution.render()
            self._in_use[_digest(text)] = [solution.fields, solution.body]
        write_all(texts)

    def count_applied(self, solution_ids: Iterable[str]) -> None:
        """Changes that one line, so that a person's comments and layout stay."""
        with self.changing():
            for solution_id in set(solution_ids).intersection(self.ids()):
                if solution := self._read(solution_id):
                    line = f"applied_count: {int(solution.number('applied_count')) + 1}"
                    text = read_text(self.path(solution_id)).removesuffix(solution.body)
                    text, found = re.subn(r"(?im)^applied_count:.*$", line, text)
                    if not found:
                        text = re.sub(r"(?m)^(?=(?:---|\.\.\.)\s*\Z)", line + "\n", text)
                    write_atomic(self.path(solution_id), text + solution.body)

    def _read(self, solution_id: str) -> Solution | None:
        try:
            return self._parse(self.path(solution_id))._replace(id=solution_id)
        except UserError as error:
            warn(f"skipped a solution. {error}")
        except OSError as error:
            warn(f"skipped {self.path(solution_id)}: {error.strerror}.")
        return None

    def _parse(self, path: Path) -> Solution:
        text = read_solution_text(path)
        digest = _digest(text)
        match self._parsed.get(digest):
            case [dict(fields), str(body)]:
                solution = Solution(fields, body)
            case _:
                solution = parse_solution(text, str(path))
        self._in_use[digest] = [solution.fields, solution.body]
        return solution

    def _free_id(self, solution: Solution, taken: Container[Path]) -> str:
        name = slug(solution.title, 51)
        reserved = re.fullmatch(r"|con|prn|aux|nul|com\d|lpt\d", name)  # Windows refuses these names
        path = self.path(f"{solution.category}/{name}")
        if reserved or path in taken or path.exists():
            name = slug(f"{name} {fingerprint(solution.title + solution.body)[:12]}")
        return f"{solution.category}/{name}"


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:24]
