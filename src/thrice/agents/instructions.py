"""Which of a repository's instruction files each client sends to its model, with no hook of ours.

tests_clients/test_rules.py checks it against the real clients.
"""

import glob
import os
import re
import tomllib
from collections.abc import Callable, Iterator
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, NamedTuple

from thrice.agents.client import setting
from thrice.text.markdown import tokens_in
from thrice.workspace.client_homes import claude_home, codex_home, gemini_home
from thrice.workspace.files import read_optional

AGENTS_FILE, CLAUDE_FILE = "AGENTS.md", "CLAUDE.md"
CLAUDE_FILES = (CLAUDE_FILE, ".claude/CLAUDE.md")

CODEX_BYTES = 32 * 1024  # of instructions, unless its settings say otherwise

_COMMENT = re.compile(r"(?s)<!--.*?-->")
_CODE = re.compile(r"(?ms)^[ \t]*(```|~~~).*?^[ \t]*\1|`[^`\n]*`")
_SCOPED = re.compile(r"\A---\s*\n(?:(?!---).*\n)*?paths:")
_CLAUDE_IMPORT = re.compile(r"""(?<![^\s*])@([^\s\\#]+?)(?:#\S*|[.,;:!?)\]*"']*)(?!\S)""")
_COPILOT_IMPORT = re.compile(r"""(?<![^\s(\["'])@([^\s\\]+?)[.,;:!?)\]"']*(?!\S)""")
_GEMINI_IMPORT = re.compile(r"(?<!\S)@([./A-Za-z]\S*)")
_IMPORT_DEPTH = 4
_OVERRIDE, _LOCAL, _GEMINI_FILE = "AGENTS.override.md", "CLAUDE.local.md", "GEMINI.md"
_CLAUDE_RULES = ".claude/rules/"

Exists = Callable[[str], bool]


class Reader(NamedTuple):
    files: Callable[[Path, Exists], list[str]]  # those that it reads, the best place for a new line first
    imports: re.Pattern[str] | None = None  # the paths that it replaces with their text
    limit: Callable[[Path], int | None] = lambda _: None  # bytes of a file; the rest is dropped
    repeats_imports: bool = False  # it sends a file again for each other file that imports it
    plain_files: tuple[str, ...] = ()  # in which it follows no import


def _claude_files(root: Path, exists: Exists) -> list[str]:
    """It reads AGENTS.md only where it finds no file of its own, here or in a folder above."""
    settings = (claude_home() / "settings.json", *root.glob(".claude/settings*.json"))
    excluded = [pattern for file in settings for pattern in _names(setting(file, "claudeMdExcludes"))]

    def is_excluded(file: Path) -> bool:
        return any(fnmatch(file.as_posix(), pattern) for pattern in excluded)

    def counts(file: Path) -> bool:
        is_empty = os.path.isfile(file) and not os.path.getsize(file)
        return not is_empty and not is_excluded(file)

    above = (folder / name for folder in root.parents for name in (*CLAUDE_FILES, _LOCAL))
    others = [file for file in above if os.path.isfile(file) and file.parent != claude_home()]
    has_other = any(map(counts, others)) or (exists(_LOCAL) and counts(root / _LOCAL))
    own = [name for name in CLAUDE_FILES if exists(name) and counts(root / name)]
    own = own or ([CLAUDE_FILE] if has_other else [AGENTS_FILE, f".claude/{AGENTS_FILE}"])
    return [name for name in (*own, _LOCAL, *_claude_rules(root)) if not is_excluded(root / name)]


def _claude_rules(root: Path) -> list[str]:
    return [path.relative_to(root).as_posix() for path in sorted(root.glob(f"{_CLAUDE_RULES}**/*.md"))]


def _codex_files(root: Path, exists: Exists) -> list[str]:
    fallbacks = _names(_codex_setting(root, "project_doc_fallback_filenames"))
    return [next(filter(exists, (_OVERRIDE, AGENTS_FILE, *fallbacks)), AGENTS_FILE)]


def _codex_limit(root: Path) -> int:
    limit = _codex_setting(root, "project_doc_max_bytes")
    return limit if isinstance(limit, int) and limit >= 0 else CODEX_BYTES


def _codex_setting(root: Path, key: str) -> Any:
    """The project's settings outrank the user's, unless the user distrusts the project."""
    user, project = (_toml(folder / "config.toml") for folder in (codex_home(), root / ".codex"))
    with suppress(KeyError, TypeError):
        if user["projects"][str(root)]["trust_level"] == "untrusted":
            project = {}
    return (user | project).get(key)


def _toml(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_optional(file))
    except (ValueError, OSError):
        return {}


def _pi_files(_: Path, exists: Exists) -> list[str]:
    return [next(filter(exists, (_OVERRIDE, AGENTS_FILE, CLAUDE_FILE)), AGENTS_FILE)]


def _copilot_files(root: Path, exists: Exists) -> list[str]:
    own = list(filter(exists, (AGENTS_FILE, CLAUDE_FILE, ".github/copilot-instructions.md")))
    return [*(own or [AGENTS_FILE]), _GEMINI_FILE, *_claude_rules(root)]


def _gemini_files(root: Path, _: Exists) -> list[str]:
    named = (
        setting(folder / "settings.json", "context", "fileName")
        for folder in (root / ".gemini", gemini_home())
    )
    return [*_names(next(filter(None, named), None)), _GEMINI_FILE]


def _opencode_files(root: Path, _: Exists) -> list[str]:
    """Version 1 falls back on CLAUDE.md. Version 2 does not, so that is not counted on."""
    listed = [setting(root / name, "instructions") for name in ("opencode.json", "opencode.jsonc")]
    patterns = [name for value in listed for name in _names(value)]
    matches = (sorted(glob.glob(pattern, root_dir=root, recursive=True)) or [pattern] for pattern in patterns)
    return [AGENTS_FILE, *(Path(name).as_posix() for names in matches for name in names)]


READERS = {
    "claude": Reader(_claude_files, _CLAUDE_IMPORT),
    "codex": Reader(_codex_files, limit=_codex_limit),
    "gemini": Reader(_gemini_files, _GEMINI_IMPORT),
    "opencode": Reader(_opencode_files),
    "copilot": Reader(_copilot_files, _COPILOT_IMPORT, repeats_imports=True, plain_files=(_GEMINI_FILE,)),
    "pi": Reader(_pi_files),
}


def loaded_files(root: Path, reader: Reader, exists: Exists) -> Iterator[list[str]]:
    """Each file whose text the client sends in every session, as the chain of imports that leads to it."""
    chains, seen = [[name] for name in reader.files(root, exists)], set()
    for chain in chains:  # it grows as imports are found
        name = chain[-1]
        if not exists(name):
            continue
        key = tuple(
            os.path.realpath(root / one) for one in (chain[0] if reader.repeats_imports else name, name)
        )
        if key in seen:
            continue
        seen.add(key)
        text = sent_text(root, name, reader)
        # A rule for some paths waits for one of them. Claude Code loads its imports at once all the same.
        is_scoped = name.startswith(_CLAUDE_RULES) and _SCOPED.match(text)
        if not is_scoped:
            yield chain
        follows = name not in reader.plain_files and not (is_scoped and reader.repeats_imports)
        if reader.imports and follows and len(chain) <= _IMPORT_DEPTH:
            paths = (Path(os.path.dirname(name), path) for path in _imports_in(text, reader.imports))
            chains += [[*chain, Path(os.path.normpath(path)).as_posix()] for path in paths]


def _imports_in(text: str, imports: re.Pattern[str]) -> list[str]:
    if imports is _CLAUDE_IMPORT and "@" in text:  # it parses the Markdown, so indented code holds none
        text = "\n".join(token.content for token in tokens_in(text) if token.type == "inline")
    return imports.findall(_CODE.sub("", text))


def sent_text(root: Path, name: str, reader: Reader) -> str:
    """A file as far as the client reads it, without comments."""
    text = read_optional(root / name).encode(errors="replace")[: reader.limit(root)].decode(errors="ignore")
    return _COMMENT.sub("", text)


def _names(value: object) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [name.removeprefix("./") for name in values if isinstance(name, str) and name]
