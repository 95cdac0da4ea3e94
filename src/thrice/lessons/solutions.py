"""Solutions on disk: solutions/<category>/<name>.md, which people may edit, add and delete."""

import json
import re
from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, NamedTuple

from thrice.errors import UserError
from thrice.lessons.entries import fingerprint, strings
from thrice.lessons.jsonl import warn
from thrice.lessons.ledger import Ledger
from thrice.lessons.search import matcher
from thrice.lessons.words import CATEGORIES, GENERAL, known_category
from thrice.text import slug
from thrice.workspace.files import locked, read_text, write_atomic
from thrice.workspace.user import user_store
from thrice.workspace.yamltext import join_frontmatter, split_frontmatter

MAX_SOLUTION_BYTES = 2**20
_SECTION = r"(?ims)^##[ \t]*{}[ \t]*$(.*?)(?=^##[ \t]|\Z)"


class Solution(NamedTuple):
    fields: dict[str, Any]  # the frontmatter
    body: str
    id: str = ""  # "<category>/<file name without .md>", once it is stored

    def text(self, key: str) -> str:
        return "; ".join(strings(self.fields.get(key)))

    def items(self, key: str) -> list[str]:
        value = self.fields.get(key)
        if key == "tags" and isinstance(value, str):
            value = [tag.strip() for tag in value.split(",")]
        return strings(value)

    def number(self, key: str) -> float:
        text = self.text(key)
        return float(text) if re.fullmatch(r"[0-9]{1,9}(?:\.[0-9]+)?", text) else 0

    def section(self, heading: str) -> str:
        match = re.search(_SECTION.format(heading), self.body)
        return match[1].strip() if match else ""

    def with_lines_added(self, heading: str, lines: str) -> "Solution":
        match = re.search(_SECTION.format(heading), self.body)
        end = match.start(1) + len(match[1].rstrip()) if match else len(self.body.rstrip())
        return self._replace(body=f"{self.body[:end]}\n{lines}{self.body[end:]}")

    @property
    def title(self) -> str:
        return self.text("title") or self.id.partition("/")[2]

    @property
    def category(self) -> str:
        return known_category(self.id.partition("/")[0] or self.text("category")) or GENERAL

    @property
    def projects(self) -> list[str]:
        return self.items("source_project") + self.items("projects")

    @property
    def summary(self) -> str:
        """The problem and its cure, on one line."""
        cure = re.sub(r"(?m)^\s*[-*] ", "· ", self.section("Solution")) or self.text("prevention")
        symptom = next(iter(self.items("symptoms")), "")
        shown = f" ({symptom})" if symptom.rstrip("…")[:40] not in self.title + cure else ""
        prevention = (
            "" if self.items("evidence") or cure == self.text("prevention") else self.text("prevention")
        )
        return " ".join(f"{self.title}{shown}. {prevention and prevention.rstrip('.') + '.'} {cure}".split())

    def as_json(self) -> dict[str, Any]:
        sections = {"solution": self.section("Solution"), "context": self.section("Context")}
        return self.fields | {"id": self.id, "title": self.title, "category": self.category} | sections


def read_solution(path: Path) -> Solution:
    if path.stat().st_size > MAX_SOLUTION_BYTES:
        raise UserError(f"{path} is over 1 MB.", hint="Shorten it.")
    return parse_solution(read_text(path), str(path))


def parse_solution(text: str, name: str) -> Solution:
    try:
        fields, body = split_frontmatter(text, name)
    except UserError:
        fields, body = split_frontmatter(_requoted(text), name)[0], _after_frontmatter(text)
    if fields is None:
        raise UserError(f"{name} has no frontmatter.", hint="Start it with `---`, a `title:` line and `---`.")
    return Solution({key.lower(): _plain(value) for key, value in fields.items()}, body)


class SolutionStore:
    def __init__(self) -> None:
        self.directory = user_store() / "solutions"
        # What each solution was made from, so that a deleted one is not made again.
        self.used_evidence = Ledger(self.directory / "evidence.json")

    def locked(self) -> AbstractContextManager[None]:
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

    def save(self, solution: Solution) -> None:
        """The caller holds the lock. A new file's path is made of a known category and a slug."""
        solution_id = solution.id or self._free_id(solution)
        write_atomic(self.path(solution_id), join_frontmatter(solution.fields, solution.body))

    def count_applied(self, solution_ids: Iterable[str]) -> None:
        """Changes that one line, so that a person's comments and layout stay."""
        with self.locked():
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
            return read_solution(self.path(solution_id))._replace(id=solution_id)
        except UserError as error:
            warn(f"skipped a solution. {error}")
        except OSError as error:
            warn(f"skipped {self.path(solution_id)}: {error.strerror}.")
        return None

    def _free_id(self, solution: Solution) -> str:
        name = slug(solution.title, 56)
        reserved = re.fullmatch(r"|con|prn|aux|nul|com\d|lpt\d", name)  # Windows refuses these names
        if reserved or self.path(f"{solution.category}/{name}").exists():
            name = slug(f"{name} {fingerprint(solution.title + solution.body)[:6]}")
        return f"{solution.category}/{name}"


def _requoted(text: str) -> str:
    """Loki Mode puts double quotes round a value without escaping those inside it."""
    quoted = r'(?m)^(\w+: +| *- +)"(.*)" *$'
    return re.sub(quoted, lambda line: line[1] + json.dumps(line[2], ensure_ascii=False), text)


def _after_frontmatter(text: str) -> str:
    return re.split(r"(?m)^(?:---|\.\.\.)[ \t]*$\n?", text, maxsplit=2)[-1]


def _plain(value: Any) -> Any:
    """YAML's dates, sets and bytes as values that JSON can hold."""
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if hasattr(value, "isoformat"):
        return value.isoformat().replace("+00:00", "Z")
    return value if value is None or isinstance(value, str | int | float) else str(value)
