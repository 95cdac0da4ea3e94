"""Which of a repository's instruction files each client sends to its model, with no hook of ours.

tests_clients/test_rules.py checks it against the real clients.
"""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from thrice.agents.client import setting
from thrice.workspace.files import read_optional

AGENTS_FILE, CLAUDE_FILE = "AGENTS.md", "CLAUDE.md"
CODEX_LIMIT = 32 * 1024  # bytes of its instructions; the rest is dropped

_COMMENT = re.compile(r"(?s)<!--.*?-->")
_CODE = re.compile(r"(?ms)^[ \t]*(```|~~~).*?^[ \t]*\1|`[^`\n]*`")
_IMPORT = re.compile(r"(?<!\S)@([^\s\\]+?)[.,;:]?(?!\S)")
_IMPORT_DEPTH = 4
_OVERRIDE = "AGENTS.override.md"

Exists = Callable[[str], bool]


class Reader(NamedTuple):
    files: Callable[[Path, Exists], list[str]]  # those that it reads, the best place for a new line first
    imports: re.Pattern[str] | None = None  # the paths that it replaces with their text
    limit: int | None = None


def _claude_files(root: Path, exists: Exists) -> list[str]:
    own = list(filter(exists, (CLAUDE_FILE, ".claude/CLAUDE.md")))
    local = list(filter(exists, ["CLAUDE.local.md"]))
    rules = [path.relative_to(root).as_posix() for path in sorted(root.glob(".claude/rules/**/*.md"))]
    return [*(own or [CLAUDE_FILE if local else AGENTS_FILE]), *local, *rules]


def _first_of(*names: str) -> Callable[[Path, Exists], list[str]]:
    return lambda _, exists: [next(filter(exists, names), AGENTS_FILE)]


def _copilot_files(_: Path, exists: Exists) -> list[str]:
    """It also reads GEMINI.md, but follows no import there."""
    return list(filter(exists, (AGENTS_FILE, CLAUDE_FILE, ".github/copilot-instructions.md"))) or [
        AGENTS_FILE
    ]


def _gemini_files(root: Path, _: Exists) -> list[str]:
    return [*_names(setting(root / ".gemini/settings.json", "context", "fileName")), "GEMINI.md"]


def _opencode_files(root: Path, _: Exists) -> list[str]:
    """Version 1 falls back on CLAUDE.md. Version 2 does not, so that is not counted on."""
    listed = [setting(root / name, "instructions") for name in ("opencode.json", "opencode.jsonc")]
    return [AGENTS_FILE, *(name for value in listed for name in _names(value))]


READERS = {
    "claude": Reader(_claude_files, _IMPORT),
    "codex": Reader(_first_of(_OVERRIDE), limit=CODEX_LIMIT),
    "gemini": Reader(_gemini_files, re.compile(r"(?<!\S)@([./A-Za-z]\S*)")),
    "opencode": Reader(_opencode_files),
    "copilot": Reader(_copilot_files, _IMPORT),
    "pi": Reader(_first_of(_OVERRIDE, AGENTS_FILE, CLAUDE_FILE)),
}


def loaded_files(root: Path, reader: Reader, exists: Exists) -> Iterator[list[str]]:
    """Each file whose text the client sends, as the chain of imports that leads to it."""
    chains, seen = [[name] for name in reader.files(root, exists)], set()
    for chain in chains:  # it grows as imports are found
        if chain[-1] in seen or not exists(chain[-1]):
            continue
        seen.add(chain[-1])
        yield chain
        if reader.imports and len(chain) <= _IMPORT_DEPTH:
            folder = os.path.dirname(chain[-1])
            paths = reader.imports.findall(_CODE.sub("", sent_text(root, chain[-1], reader)))
            chains += [[*chain, Path(os.path.normpath(Path(folder, path))).as_posix()] for path in paths]


def sent_text(root: Path, name: str, reader: Reader) -> str:
    """A file as far as the client reads it, without comments."""
    text = read_optional(root / name).encode(errors="replace")[: reader.limit].decode(errors="ignore")
    return _COMMENT.sub("", text)


def _names(value: object) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [name.removeprefix("./") for name in values if isinstance(name, str) and name]
