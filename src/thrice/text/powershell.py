"""Splits PowerShell into the same words and connectors as a POSIX shell's.

tree-sitter's grammar for PowerShell rejects ordinary calls of programs, such as `git diff -- x`.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

POWERSHELL = "powershell"  # the one value of a call's `payload["shell"]`

_TOKEN = re.compile(
    r"""(?xs)
      (?P<space> [ \t\r]+ | `\r?\n | (?<!\S)<\#.*?\#> | (?<!\S)\#[^\n]* )
    | (?P<connector> && | \|\| | [|;\n] )
    | (?P<open> [({] ) | (?P<close> [)}] )
    | @'\r?\n.*?\n'@ | @"\r?\n.*?\n"@ | '[^']*' | "(?:`.|\$\([^()]*\)|[^"`])*" | `. | [\w./\\:=-]+ | .
    """
)
_REDIRECT = re.compile(r"[\d*]?>>?(&\d)?")
_DISCARDED = re.compile(r"""(?i)["']?\$(?:null|env:te?mp)""")
_ASSIGNMENT = re.compile(r"(\$[\w:]+) ?\+?= ?")
_PROGRAM = re.compile(r"[A-Za-z_.\\/~?%]")
# What runs a block of statements, and is no command itself.
_BLOCK_OPENERS = re.compile(
    r"(?i)(?:if|elseif|else|foreach|for|while|do|try|catch|finally|measure-command|invoke-command|&)(?![\w-])"
)
_MOVES = ("set-location", "sl", "chdir", "push-location")
_MAX_DEPTH = 20


class Statement(NamedTuple):
    connector: str  # what stands before it
    words: list[str]  # none for an expression
    environment: list[str]
    redirects: list[str]
    assigns: str


def statements_in(script: str, depth: int = 0) -> Iterator[Statement]:
    environment: list[str] = []
    for connector, words in _split(script):
        assigned = _ASSIGNMENT.match(line := " ".join(words))
        name, line = (assigned[1][1:], line[assigned.end() :]) if assigned else ("", line)
        if name.lower().startswith("env:"):
            environment = [*environment, f"{name[4:]}={line}"]
            continue
        words = next(_split(line), ("", []))[1] if assigned else words
        blocks = [word[word.index("{") + 1 : -1] for word in words if re.fullmatch(r"(?s)\w*\{.*\}", word)]
        if blocks and _BLOCK_OPENERS.match(line) and depth < _MAX_DEPTH:
            for inner in statements_in(";".join(blocks), depth + 1):
                yield inner._replace(environment=environment + inner.environment)
        else:
            words, redirects = _without_redirects(words)
            yield Statement(connector, _as_command(words), environment, redirects, name)


def _split(script: str) -> Iterator[tuple[str, list[str]]]:
    """Each statement's words. Whatever stands in brackets stays in one word."""
    connector, words, depth = ";", [""], 0
    for token in _TOKEN.finditer(script):
        kind = token.lastgroup
        depth = max(depth + (kind == "open") - (kind == "close"), 0)
        if depth or kind not in ("space", "connector"):
            words[-1] += token[0]
        elif kind == "space":
            words.append("")
        elif any(words):
            yield connector, list(filter(None, words))
            connector, words = token[0].replace("\n", ";"), [""]
    if any(words):
        yield connector, list(filter(None, words))


def _without_redirects(words: list[str]) -> tuple[list[str], list[str]]:
    kept, redirects, rest = [], [], iter(words)
    for word in rest:
        redirect = _REDIRECT.match(word)
        if redirect is None:
            kept.append(word)
        elif not redirect[1]:
            target = word[redirect.end() :] or next(rest, "")
            if not _DISCARDED.match(target):
                redirects.append(f"{redirect[0]} {target}")
    return kept, redirects


def _as_command(words: list[str]) -> list[str]:
    if words[:1] == ["&"]:  # calls a program whose path is quoted
        return words[1:]
    if not words or not _PROGRAM.match(words[0]) or words[0].lower() in ("function", "param", "switch"):
        return []
    if words[0].lower() in (*_MOVES, "cd"):
        return ["cd", *(word.replace("\\", "/") for word in words[1:] if not word.startswith("-"))]
    return words
