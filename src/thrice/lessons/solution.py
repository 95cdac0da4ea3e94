"""One solution: Markdown with frontmatter, as thrice, Loki Mode or a person wrote it."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from thrice.errors import UserError
from thrice.lessons.entries import strings
from thrice.lessons.topics import GENERAL, known_category
from thrice.text.markdown import section_in
from thrice.workspace.files import read_text
from thrice.workspace.yamltext import join_frontmatter, split_frontmatter

MAX_SOLUTION_BYTES = 2**20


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
        place = section_in(self.body, f"## {heading}")
        return self.body[place].strip() if place else ""

    def with_lines_added(self, heading: str, lines: str) -> "Solution":
        place = section_in(self.body, f"## {heading}")
        end = len(self.body[: place.stop if place else None].rstrip())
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
        if self.items("evidence"):  # thrice wrote it, and its cure says it all
            return " ".join(cure.split())
        symptom, prevention = next(iter(self.items("symptoms")), ""), self.text("prevention").rstrip(".")
        shown = f" ({symptom})" if symptom.rstrip("…")[:40] not in self.title + cure else ""
        return " ".join(
            f"{self.title}{shown}. {'' if prevention in cure else prevention + '.'} {cure}".split()
        )

    @property
    def in_full(self) -> str:
        """All that an agent can be given of it, each line once."""
        parts = [self.title, *self.items("symptoms"), self.text("root_cause"), self.text("prevention")]
        body = f"{self.section('Solution')}\n{self.section('Context')}"
        lines = [*(part for part in parts if part not in body), *body.splitlines()]
        return "\n".join(dict.fromkeys(filter(str.strip, lines))) or self.title

    def render(self) -> str:
        return join_frontmatter(self.fields, self.body)

    def as_json(self) -> dict[str, Any]:
        sections = {"solution": self.section("Solution"), "context": self.section("Context")}
        return self.fields | {"id": self.id, "title": self.title, "category": self.category} | sections


def read_solution_text(path: Path) -> str:
    if path.stat().st_size > MAX_SOLUTION_BYTES:
        raise UserError(f"{path} is over 1 MB.", hint="Shorten it.")
    return read_text(path)


def parse_solution(text: str, name: str) -> Solution:
    try:
        fields, body = split_frontmatter(text, name)
    except UserError:
        fields, body = split_frontmatter(_requoted(text), name)[0], _after_frontmatter(text)
    if fields is None:
        raise UserError(f"{name} has no frontmatter.", hint="Start it with `---`, a `title:` line and `---`.")
    return Solution({key.lower(): _plain(value) for key, value in fields.items()}, body)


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
