"""Finds documents that are longer than a client reads, alone or together."""

import posixpath
from collections.abc import Iterator
from pathlib import PurePosixPath

from thrice.agents.instructions import CODEX_BYTES
from thrice.project.documents import Document
from thrice.text import join_words
from thrice.text.inert import code
from thrice.upkeep.audit.finding import TOO_LONG, Finding

_MAX_SKILL_LINES = 500  # as the Agent Skills specification advises
_CODEX_FILES = ("AGENTS.md", "AGENTS.override.md")  # in a folder with both, it reads the second
_CLAUDE_CHARACTERS = 40_000
_CLAUDE_LISTING = 8_000  # 1% of a context of 200,000 tokens
_CLAUDE_DESCRIPTION = 1_536


def check_limits(documents: list[Document]) -> Iterator[Finding]:
    for document in documents:
        text = document.text
        if document.is_skill and (lines := len(text.splitlines())) > _MAX_SKILL_LINES:
            message = (
                f"It has {lines:,} lines. Keep a skill under {_MAX_SKILL_LINES}, with the details beside it."
            )
            yield Finding(document.path, _MAX_SKILL_LINES + 1, TOO_LONG, message)
        elif "CLAUDE.md" in map(posixpath.basename, document.spellings) and len(text) > _CLAUDE_CHARACTERS:
            message = f"It has {len(text):,} characters, and Claude Code warns from {_CLAUDE_CHARACTERS:,}."
            yield Finding(document.path, document.line_at(_CLAUDE_CHARACTERS), TOO_LONG, message)
    yield from _codex_chains(documents)
    yield from _claude_listing(documents)


def _codex_chains(documents: list[Document]) -> Iterator[Finding]:
    """Codex joins one file from each folder, from the root down to where it works."""
    spelled = [(PurePosixPath(path), document) for document in documents for path in document.spellings]
    by_folder = {path.parent: d for name in _CODEX_FILES for path, d in spelled if path.name == name}
    for folder, document in by_folder.items():
        above = [by_folder[parent] for parent in reversed(folder.parents) if parent in by_folder]
        left, data = CODEX_BYTES - sum(len(other.text.encode()) for other in above), document.text.encode()
        if 0 <= left < len(data):
            together = f", counting {join_words([code(other.path) for other in above])}" if above else ""
            message = f"By default Codex reads only 32 KiB of AGENTS.md{together}, which end on this line."
            yield Finding(document.path, data.count(b"\n", 0, left) + 1, TOO_LONG, message)


def _claude_listing(documents: list[Document]) -> Iterator[Finding]:
    listed = [
        d for d in documents if d.loads_by_itself and any(p.startswith(".claude/") for p in d.spellings)
    ]
    size = sum(len(d.name) + len(d.description[:_CLAUDE_DESCRIPTION]) for d in listed)
    if size > _CLAUDE_LISTING:
        longest = max(listed, key=lambda document: len(document.description))
        message = (
            f"The descriptions of {len(listed):,} skills have {size:,} characters, and this is the longest."
            f" With a context of 200,000 tokens, Claude Code drops some from about {_CLAUDE_LISTING:,}."
        )
        yield Finding(longest.path, longest.description_line, TOO_LONG, message)
