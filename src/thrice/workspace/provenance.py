"""The fixed parts of a PROVENANCE.md: its frontmatter and citations. A template may add the rest."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from thrice.workspace.files import read_text
from thrice.workspace.yamltext import split_frontmatter

PROVENANCE_VERSION = 2  # gives days, in UTC, where 1 gave times and quoted each event
_FILE_NAME = re.compile(r"PROVENANCE(?:\.(\d+))?\.md")
_CITATION = re.compile(r"^- `([^`\s]*)`(?: id `(\w+)`)?(?: logged `[^`]*`)? (?:at|on) (\S+)", re.MULTILINE)
_SHORT_CITATIONS = re.compile(
    r"^- [\d,]+ more events? from (\S+) to \S+ by hash:((?:\s+[0-9a-f]{12}\b)+)", re.M
)
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
HASH_PREFIX = "sha256:"
SHORT_HASH_LENGTH = 12


class _Dumper(yaml.SafeDumper):
    """Indents lists as formatters do, and uses no quotes, on which their settings differ."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def choose_scalar_style(self) -> str:
        style = str(super().choose_scalar_style())
        return (
            "|"
            if style and self.analysis and self.analysis.allow_block and not self.simple_key_context
            else style
        )


class Citation(NamedTuple):
    event_hash: str  # `content_hash` of the event; for a Zeref candidate, whatever that file gave
    id: str  # empty for a member of a Zeref candidate, and where only the start of the hash is cited
    ts: str  # or only the day


class Provenance(NamedTuple):
    # format, cluster_id, kind, events, sessions, first_seen, last_seen, why, signature (step keys),
    # and steps (the command templates as first drafted)
    facts: dict[str, Any]
    citations: list[Citation]


def read_provenance(path: Path) -> Provenance:
    facts, body = split_frontmatter(read_text(path), path.name)
    citations = [Citation(*found) for found in _CITATION.findall(body)]
    for earliest, hashes in _SHORT_CITATIONS.findall(body):
        citations += [Citation(HASH_PREFIX + start, "", earliest) for start in hashes.split()]
    facts = facts or {}
    # Readers compare these with the times of events, so a day stands for the whole of it.
    for key, time in (("first_seen", "T00:00:00.000Z"), ("last_seen", "T23:59:59.999Z")):
        if _DAY.fullmatch(str(facts.get(key))):
            facts[key] = f"{facts[key]}{time}"
    return Provenance(facts, citations)


def provenance_frontmatter(facts: dict[str, Any]) -> str:
    """The frontmatter with its fences, as prettier would leave it."""
    tidy = {
        key: list(map(_tidied, item)) if isinstance(item, list) else _tidied(item)
        for key, item in facts.items()
    }
    return (
        f"---\n{yaml.dump(tidy, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1_000_000)}---\n"
    )


def _tidied(value: Any) -> Any:
    """Without tabs and spaces at the ends of lines, which YAML could only write in quotes."""
    if not isinstance(value, str):
        return value
    return "\n".join(line.rstrip() for line in value.strip().expandtabs(4).split("\n"))


def provenance_files(folder: Path) -> list[Path]:
    """PROVENANCE.md, then PROVENANCE.2.md and so on: one for each approved update."""
    matches = [(_FILE_NAME.fullmatch(path.name), path) for path in folder.glob("PROVENANCE*.md")]
    return [path for _, path in sorted((int(match[1] or 1), path) for match, path in matches if match)]
