"""Names in code, in any language: which a text holds, which it declares, and what a commit renamed."""

import re
import string
from collections import Counter
from collections.abc import Iterable

from thrice.workspace.agent_files import FOR_ELSEWHERE
from thrice.workspace.diffs import FileDiff

_WORD_BYTES = f"{string.ascii_letters}{string.digits}_-".encode()
_ONLY_WORDS = bytes(byte if byte in _WORD_BYTES else ord(" ") for byte in range(256))
_PROSE = re.compile(
    r"(?i)\.(?:md[cx]?|markdown|rst|adoc)(?:\.\w+)?$"
    r"|(?:^|/)(?:\.cursorrules|(?:changelog|changes|news)(?:\.txt)?)$"
)
_DEPENDENCIES = re.compile(
    r"(?:^|/)(?:package\.json|pyproject\.toml|requirements[^/]*\.txt|Cargo\.toml|go\.mod|Gemfile"
    r"|composer\.json|pom\.xml|build\.gradle[.\w]*|Package\.swift|[^/]*\.csproj|\.gitmodules)$"
)
# These set other programs' options, or list other projects' names.
_ABOUT_OTHERS = re.compile(r"(?:^|/)(?:\.github/|\.gitlab-ci|Dockerfile)|[.-]lock\b|\.min\.js$")

# How lines declare a name, which § stands for. A plain word is too common to count in any but the first two ways.
_DECLARATIONS = (
    r"\b(?:class|def|func|function|fun|fn|struct|enum|interface|type|trait|protocol|record|object|mod|module"
    r"|define|const|let|var|val|(?i:table))(?: \([^)]*\))?[ *]+§(?![\w-])",
    r"^\s*(?:export |pub |self\.|this\.)?[\"']?§[\"']?\??(?:\s*:(?!:)|\s+:?=\s|=\S*(?<!,)$)",  # a setting
    r"[\"']§[\"']|(?:\benv\.|\$\{?)§(?![\w-])",  # a key or a variable that is read
    r"^\s*(?!return|await|new|else|throw|yield|import|from|use|if|raise|assert)(?:\w[\w<>\[\],.?*&:]* +)+\**"
    r"§\s*[({=;]",  # after its type
    r"^\s*§(?:\(.*\).*\{$|\s+[\w.*\[\]]+(?:\s+`.*)?$)",  # a method; a field before its type
)
_FLAG_DECLARATIONS = (
    r"(?i:option|argument|flag|case|==|long)\b.*(?:[\"']|, )-{0,2}§(?![\w-])|Flag.*\"§\"",
    r"^\s*(?:-\w ?\| ?)?--§(?:=\*)? ?[|)]|^\s*(?:[\"']-\w[\"'], )?[\"']--§[\"'][,:]|^\s*(?:pub )?§:",
    r"(?:argv|args)\b.*[\"']--§[\"']\)|[\"']--§[\"'] in ",
)


def is_prose(path: str) -> bool:
    """A changelog or an old plan keeps a name long after the code has lost it."""
    return _PROSE.search(path) is not None


def words_in(texts: Iterable[bytes]) -> set[bytes]:
    """A word with hyphens counts whole, and in its parts."""
    words: set[bytes] = set()
    for text in texts:
        words.update(split_words(text))
    hyphenated = [word for word in words if b"-" in word]
    words.update((word.strip(b"-") for word in hyphenated), b"-".join(hyphenated).split(b"-"))
    return words


def split_words(text: bytes) -> list[bytes]:
    return text.translate(_ONLY_WORDS).split()


def spellings(name: str) -> set[bytes]:
    """Parsers make `--dry-run` from "dry-run" or `dry_run`. A flag of one word needs its dashes."""
    bare = name.removeprefix("--")
    return (
        {bare.encode(), bare.replace("-", "_").encode()} if bare != name and "-" in bare else {name.encode()}
    )


def declared_in(file: FileDiff, name: str) -> bool:
    """Whether the removed lines made it the project's own name, and did not merely use another's."""
    if _DEPENDENCIES.search(file.path) or _ABOUT_OTHERS.search(file.path) or FOR_ELSEWHERE.search(file.path):
        return False
    bare = name.removeprefix("--")
    ways = (
        _FLAG_DECLARATIONS
        if bare != name
        else _DECLARATIONS[: 2 if name.isalpha() and name.islower() else None]
    )
    # With § in the line, and not the name in the pattern, each pattern is compiled once.
    lines = _lines_with(file.removed, spellings(name) | {bare.encode()})
    return any(re.search(way, line) for line in lines for way in ways)


def new_name(files: list[FileDiff], name: str) -> str:
    """The word that took its place in two different lines, or in a hunk where nothing else changed."""
    bare = name.removeprefix("--").encode()
    hunks = [hunk for file in files for hunk in file.by_hunk()]
    pieces = {hunk.removed: 2 for hunk in hunks if bare in hunk.removed}
    pieces = {line.strip(): 1 for piece in pieces for line in piece.split(b"\n") if bare in line} | pieces
    added = {piece for hunk in hunks for piece in (hunk.added, *map(bytes.strip, hunk.added.split(b"\n")))}
    votes: Counter[bytes] = Counter()
    for piece, weight in pieces.items():
        start, _, rest = piece.partition(bare)
        for other in (other for other in added if other.startswith(start) and start + rest):
            word = re.match(rb"\w+(?:-\w+)*|", other[len(start) :])
            if word and word[0] and piece.replace(bare, word[0]) == other:
                votes[word[0]] += weight
    before = words_in(file.removed for file in files)
    found = [word.decode() for word, count in votes.items() if count > 1 and word not in before]
    return "--" * name.startswith("--") + found[0] if len(found) == 1 else ""


def lives_on(files: list[FileDiff], name: str, vanished: set[str]) -> bool:
    """Whether the commit respelled a flag, or depends on a package that is named like what `vanished`."""
    dependencies = words_in(file.added for file in files if _DEPENDENCIES.search(file.path))
    before, after = words_in(file.removed for file in files), words_in(file.added for file in files)
    is_respelled = name.startswith("--") and name[2:].encode() in after and name[2:].encode() in before
    packages = {part.replace("_", mark).encode(errors="replace") for part in vanished for mark in "_-"}
    return is_respelled or not packages.isdisjoint(dependencies)


def _lines_with(text: bytes, words: set[bytes]) -> list[str]:
    lines = [line for line in text.split(b"\n") if len(line) < 500 and any(word in line for word in words)]
    lines = [line.rstrip() for line in lines if not re.match(rb"\s*(?:#(?!define|\[)|//|/?\*|-- )", line)]
    for word in (word.lstrip(b"-") for word in words):
        lines = [line.replace(word, "§".encode()) for line in lines]
    return [line.decode(errors="replace") for line in lines]
