"""What a commit did to a name, in any language: removed its declaration, renamed it, or moved it away."""

import posixpath
import re
from collections import Counter

from thrice.project.names import spellings, without_comments, words_in
from thrice.workspace.agent_files import FOR_ELSEWHERE
from thrice.workspace.diffs import FileDiff

_DEPENDENCIES = re.compile(
    r"(?:^|/)(?:package\.json|pyproject\.toml|requirements[^/]*\.txt|Cargo\.toml|go\.mod|Gemfile"
    r"|composer\.json|pom\.xml|build\.gradle[.\w]*|Package\.swift|[^/]*\.csproj|\.gitmodules)$"
)
# These set other programs' options, or list other projects' names.
_ABOUT_OTHERS = re.compile(
    r"(?:^|/)(?:\.github/|\.gitlab-ci|Dockerfile|\.\w+rc\b|eslint\.|tsconfig)|[.-]lock\b|\.min\.js$"
)
_TEST = re.compile(r"(?:^|/)(?:_*tests?_*/|test_)|[._](?:test|spec)\.")
_SETTINGS_FILE = re.compile(r"(?i)config|setting|default|flag")
_IMPORT = re.compile(rb"\s*(?:(?:import|from|use|using) |type \w+,$|.*= require\()")
_LONGEST_LINE = 500  # a longer one is generated

# How a line declares a name, which § stands for.
_AFTER_KEYWORD = (
    r"^\s*(?:[\w@()]+ ){0,4}(?:class|def|func|function|fun|fn|struct|enum|interface|type|trait|protocol"
    r"|record|object|mod|module|#define|const|let|var|val|table|TABLE|EXISTS)(?: \([^)]*\))?[ *]+§(?![\w-])"
)
_AT_TOP_LEVEL = rf"^(?=\S){_AFTER_KEYWORD}|^§ = "
# A key with a comma after its value may be an option that is passed to a library.
_SETTING = (
    r"^\s*(?:export |self\.|this\.)?§\??(?:\s*:(?!:).*|\s+:?=\s.*|=\S*)(?<!,)$|^\s*(?:pub §|[\"']§[\"']):"
)
_KEY = r"^\s*§\??:"
_MEMBER_THAT_IS_READ = r"(?s)\A(?=.*^\s*§(?:\??:|,$))(?=.*[.:]§(?!\w))"
_AFTER_TYPE = (
    r"^\s*(?!return|await|new|else|throw|yield|if|raise|assert)(?:\w[\w<>\[\],.?*&:]* +)+\**§(?:\(| ?[{=;])"
)
_METHOD_OR_FIELD = r"^\s*§(?:\(.*\).*\{$| +[\w.*\[\]]+(?: +`.*)?$)"
_QUOTED_OR_VARIABLE = r"[\"']§[\"']|(?:\benv\.|\$\{?)§(?![\w-])"
_FLAG = (
    r"(?i:option|argument|flag|case|==|long)\b.*(?:[\"']|, )-{0,2}§(?![\w-])|Flag.*\"§\"",
    r"^\s*(?:-\w ?\| ?)?--§(?:=\*)? ?[|)]|^\s*(?:[\"']-\w[\"'], )?[\"']--§[\"'][,:]|^\s*(?:pub )?§:",
    r"(?:argv|args)\b.*[\"']--§[\"']\)|[\"']--§[\"'] in ",
)


def declared_in(file: FileDiff, name: str) -> bool:
    """Whether the removed lines made it the project's own name, and did not merely use another's."""
    if _DEPENDENCIES.search(file.path) or _ABOUT_OTHERS.search(file.path) or FOR_ELSEWHERE.search(file.path):
        return False
    if file.is_deleted and is_called(file, name):
        return True
    words = {word.lstrip(b"-") for word in spellings(name)}
    code = b"\n".join(line for word in words for line in _lines_with(word, file.removed))
    for word in words:  # with § in the code, and not the name in the pattern, each pattern is compiled once
        code = code.replace(word, "§".encode())
    text = code.decode(errors="replace")
    return any(re.search(way, text, re.MULTILINE) for way in _ways_to_declare(name, file.path))


def is_called(file: FileDiff, name: str) -> bool:
    """A component or a module may have its name from its file alone."""
    return posixpath.splitext(posixpath.basename(file.path))[0] == name and not _is_a_plain_word(name)


def _is_a_plain_word(name: str) -> bool:
    return name.isalpha() and name.islower()


def _ways_to_declare(name: str, path: str) -> tuple[str, ...]:
    if _TEST.search(path):  # its helpers are the project's, and the rest is made up for the test
        return (_AT_TOP_LEVEL,)
    if name.startswith("--"):
        return _FLAG
    if _is_a_plain_word(name):  # too common to count in any other way
        return _AFTER_KEYWORD, _SETTING
    ways = [_AFTER_KEYWORD, _SETTING, _MEMBER_THAT_IS_READ, _AFTER_TYPE, _METHOD_OR_FIELD]
    if _SETTINGS_FILE.search(path):
        ways.append(_KEY)
    if not (name.isalnum() and name[0].isupper()):  # such as "Bearer" or "PostgreSQL"
        ways.append(_QUOTED_OR_VARIABLE)
    return tuple(ways)


def new_name(files: list[FileDiff], name: str) -> str:
    """The new word that took its place in most of its lines, or in the only hunk that held it."""
    old = name.removeprefix("--").encode()
    lines = {line.strip() for file in files if old in file.hunks for line in _lines_with(old, file.removed)}
    added = b"\n".join(line.strip() for file in files for line in file.added.split(b"\n"))
    votes = Counter(word for line in lines for word in _in_place_of(old, line, added))
    likely = {word for word, count in votes.items() if count > len(lines) / 2}
    if len(lines) == 1:
        likely = {word for word in likely if _is_all_that_changed(files, old, word)}
    found = likely and likely - words_in(file.removed for file in files)
    return "--" * name.startswith("--") + found.pop().decode() if len(found) == 1 else ""


def _in_place_of(old: bytes, line: bytes, added: bytes) -> set[bytes]:
    """The words that stand for `old` in added lines that are otherwise the same."""
    first, *rest = map(re.escape, line.split(old))
    pattern = rb"\n%b(\w+(?:-\w+)*)%b(?=\n)" % (first, rb"(?:\1)".join(rest))
    return set(re.findall(pattern, b"\n%b\n" % added)) if line != old else set()


def _is_all_that_changed(files: list[FileDiff], old: bytes, new: bytes) -> bool:
    """In its hunk. One of several lines can be recognised in another place too."""
    hunks = [hunk for file in files for hunk in file.by_hunk()]
    return any(
        hunk.removed.replace(old, new) == other.added
        for hunk in hunks
        if old in hunk.removed
        for other in (hunks if b"\n" in hunk.removed else [hunk])
    )


def is_respelled(files: list[FileDiff], name: str) -> bool:
    """Whether the commit declared a flag anew, as a parameter or a field that a parser makes it from."""
    added = {word.lower() for word in words_in(file.added for file in files)}
    return name.startswith("--") and name.replace("-", "").encode() in added


def is_in_a_dependency(files: list[FileDiff], name: str, vanished: set[str]) -> bool:
    """Whether the commit depends on a package called like the name, or like a file that `vanished`."""
    packages = words_in(file.added for file in files if _DEPENDENCIES.search(file.path))
    parts = re.findall(r"[a-z]{4,}", re.sub(r"(?=[A-Z][a-z])", " ", name).lower()) if vanished else []
    called = {part.replace("_", mark) for part in (*vanished, *parts) for mark in "_-"}
    return not packages.isdisjoint(part.encode(errors="replace") for part in called)


def _lines_with(word: bytes, code: bytes) -> list[bytes]:
    lines = (
        line.rstrip()
        for line in without_comments(code).split(b"\n")
        if word in line and len(line) < _LONGEST_LINE
    )
    whole = re.compile(rb"(?<!\w)%b(?!\w)" % word)
    return [line for line in lines if whole.search(line) and not _IMPORT.match(line)]
