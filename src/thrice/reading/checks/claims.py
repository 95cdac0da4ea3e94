"""Finds what a text claims to exist: the commands in its code, and the flags, paths and URLs anywhere."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from thrice.text.markdown import BLOCK, SPAN, parts_of
from thrice.text.powershell import POWERSHELL
from thrice.text.shell import Command, is_well_formed, parse_commands, unquote

FLAG, PATH, URL, NAME = "flag", "path", "URL", "name"
SLASHED = "slashed"  # a path, or words of prose with a slash between them
ANY = "…"  # stands for a placeholder, a variable or a wildcard

_PLACEHOLDER = re.compile(
    r"<[^\W\d][\w.|/,:'#-]*(?: [\w./,:'#-]+){0,7}>|(?<![$\w])\{[A-Za-z][\w-]*\}|(?<![\w./])\.\.\."
    r"|(?<![A-Za-z])(?:YYYY(?:-?MM(?:-?DD)?)?|N{3,}|X\.Y\.Z)(?![A-Za-z])"
)
_VARIABLE = re.compile(r"\$\{\w+\}|\$\w+|\$\(.*\)|\*+|\{[^{}]*,[^{}]*\}")
_SUBSTITUTION = re.compile(r"\$\(([^()]+)\)")
_CODE = re.compile(r"(`+).+?\1", re.DOTALL)
_URL = re.compile(r"\b(?:[a-z][a-z0-9+]*://|www\.)[^\s\"'`<>)\]]+")
_FLAG = re.compile(r"(?<![\w….-])--[A-Za-z][A-Za-z0-9_-]*(?<!-)")
_PATH_CHARACTERS = re.compile(r"[A-Za-z0-9\u00c0-\u024f_.~@+…*/\\-]+")
_FILE = re.compile(
    r"(?![A-Z][a-z]+\.js$)[\w.…*-]*[\w…*]\.(?:mdx?|txt|jsonl?|ya?ml|toml|ini|cfg|conf|env|lock|xml|csv"
    r"|sql|log|html|s?css|sh|bash|ps1|bat|exe|py|rb|php|[cm]?[jt]sx?|go|mod|rs|java|kt|swift|cs|csproj|sln"
    r"|cpp|proto|tf|pem|key)|\.[a-z][\w.-]{2,}"
)
# A program's name, then no sign of a programming language such as `x = 1` or `f(x)`.
_COMMAND_LINE = re.compile(
    r"\(?(?:\w+=\S*\s+)*(?:[a-z…][\w.+-]*|[\w.~…-]*[/\\][\w./\\…-]+|[A-Z][a-z]+-[A-Z]\w+)"
    r" (?![!:=+]?= |[\w.]+\()"
)
_CMDLET = re.compile(r"\$env:|(?:^|[;|] *)[A-Z][a-z]+-[A-Z][a-z]")
_ALTERNATIVES = re.compile(r"[\w+…-]+(?:/[\w+…-]+)+/?|\.\w+(?:/\.\w+)+|/\.[A-Z]+")  # "and/or", ".md/.mdx"


class Mention(NamedTuple):
    kind: str
    text: str


def code_in(markdown: str) -> list[str]:
    """Its code spans, and the lines of its shell blocks."""
    text = markdown.replace("\\\n", " ").replace("```text\n", "```\n")
    return [with_placeholders(part.text) for part in parts_of(text) if part.kind in (SPAN, BLOCK)]


def prose_in(markdown: str) -> str:
    return with_placeholders(_CODE.sub(" ` ", markdown))


def with_placeholders(text: str) -> str:
    return _PLACEHOLDER.sub(ANY, text)


def language_of(script: str) -> str:
    return POWERSHELL if _CMDLET.search(script) else "sh"


def commands_in(script: str) -> list[Command] | None:
    """With those whose output it substitutes. None where it does not parse."""
    script, language = with_placeholders(script), language_of(script)
    if language != POWERSHELL and not is_well_formed(script):
        return None
    commands = parse_commands(script, language)
    pipes = (pipe for command in commands for pipe in (command.fed_by, command.feeds) if pipe)
    inner = (found for command in commands for found in _SUBSTITUTION.findall(command.line()))
    stages = [stage for text in (*pipes, *inner) for stage in text.split(" | ")]
    return commands + [command for stage in stages for command in parse_commands(stage, language)]


def is_command_line(code: str) -> bool:
    return _COMMAND_LINE.match(code) is not None


def mentions_in(text: str, *, is_code: bool = False) -> Iterator[Mention]:
    """The URLs, flags and paths in text that is not a command."""
    yield from (Mention(URL, with_wildcards(url.rstrip(".,;:!?*"))) for url in _URL.findall(text))
    text = _URL.sub(" ", text)
    yield from (Mention(FLAG, flag) for flag in _FLAG.findall(text))
    for word in _PATH_CHARACTERS.findall(_VARIABLE.sub(ANY, text) if is_code else text):
        word = word if word.endswith("/...") else word.strip("*").rstrip(".\\")
        if is_path(word):
            is_sure = (is_code and word == text) or not _ALTERNATIVES.fullmatch(word)
            yield Mention(PATH if is_sure else SLASHED, with_wildcards(word))
    if is_code and re.fullmatch(r"[a-z][a-z0-9_:-]*|-[A-Za-z]+", text):
        yield Mention(NAME, text)


def is_path(word: str) -> bool:
    has_folder = re.search(r"/|[\w.]\\\w", word) and re.search("[A-Za-z]", word)
    return bool(_PATH_CHARACTERS.fullmatch(word) and (has_folder or _FILE.fullmatch(word)))


def with_wildcards(word: str) -> str:
    return _VARIABLE.sub(ANY, unquote(word))
