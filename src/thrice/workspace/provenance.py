"""Reads a PROVENANCE.md back. Its frontmatter and citation lines are fixed; a template may add the rest."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from thrice.workspace.files import read_text
from thrice.workspace.yamltext import split_frontmatter

PROVENANCE_VERSION = 1
_FILE_NAME = re.compile(r"PROVENANCE(?:\.(\d+))?\.md")
_CITATION = re.compile(r"^- `([^`\s]*)`(?: id `(\w+)`)?(?: logged `[^`]*`)? at (\S+)", re.MULTILINE)


class Citation(NamedTuple):
    event_hash: str  # `content_hash` of the event; for a Zeref candidate, whatever that file gave
    id: str  # empty for a member of a Zeref candidate
    ts: str


class Provenance(NamedTuple):
    # format, cluster_id, kind, events, sessions, first_seen, last_seen, why, signature (step keys),
    # and steps (the command templates as first drafted)
    facts: dict[str, Any]
    citations: list[Citation]


def read_provenance(path: Path) -> Provenance:
    facts, body = split_frontmatter(read_text(path), path.name)
    return Provenance(facts or {}, [Citation(*found) for found in _CITATION.findall(body)])


def provenance_files(folder: Path) -> list[Path]:
    """PROVENANCE.md, then PROVENANCE.2.md and so on: one for each approved update."""
    matches = [(_FILE_NAME.fullmatch(path.name), path) for path in folder.glob("PROVENANCE*.md")]
    return [path for _, path in sorted((int(match[1] or 1), path) for match, path in matches if match)]
