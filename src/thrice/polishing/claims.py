"""Finds what a text claims to exist: the commands, flags, paths and URLs in its blocks, code and prose."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt
from tree_sitter import Node

from thrice.mining import knowledge
from thrice.mining.steps.powershell import statements_in
from thrice.mining.steps.shell import _PARSER, _TO_ASCII, unquote

# Kinds of claim
COMMAND, FLAG, PATH, URL = "command", "flag", "path", "URL"
BROKEN = "broken command"  # a shell block that does not parse
CODE = "code"  # inline code of several words: a quotation, or else commands
NAME = "name"  # one word that could be a program
SLASHED = "slashed"  # a path, or words of prose with a slash between them
SPOKEN = "spoken"  # words of prose that may be a program and its subcommand

ANY = "…"  # stands for a placeholder, a variable or a wildcard

_SHELLS = ("sh", "bash", "zsh", "shell")
_POWERSHELLS = ("powershell", "pwsh", "ps1")
_SOURCE_LANGUAGES = re.compile(
    r"jsonc?|ya?ml|toml|ini|xml|html|css|sql|graphql|diff|md|markdown|py(?:thon)?|[jt]sx?|(?:java|type)script"
    r"|go|rust|java|kotlin|swift|ruby|php|c|cpp|cs|csharp"
)
_PLACEHOLDER = re.compile(
    r"<[^\W\d][\w.|/,:'#-]*(?: [\w./,:'#-]+){0,7}>|(?<![$\w])\{[A-Za-z][\w-]*\}|(?<![\w./])\.\.\."
    r"|(?<![A-Za-z])(?:YYYY(?:-?MM(?:-?DD)?)?|N{3,}|X\.Y\.Z)(?![A-Za-z])"
)
_ASSIGNMENT = re.compile(r"[\w.]+(?:, \w+)* (?::=|[!=+]?=) ")  # of a programming language, not the shell
_VARIABLE = re.compile(r"\$\{\w+\}|\$\w+|\$\(.*\)|\*+")
_CODE_SPAN = re.compile(r"(?<![`\\])(`+)(?!`)((?:(?!\n\s*\n).)+?)(?<!`)\1(?!`)", re.S)
_URL = re.compile(
    r"\b(?:[a-z][a-z0-9+]*://|www\.)[^\s\"'`<>)\]]+|\b(?:[a-z0-9-]+\.)+(?:com|org|io|dev)\b[\w/.…-]*"
)
_FLAG = re.compile(r"(?<![\w….-])--?[A-Za-z][A-Za-z0-9_-]*(?<!-)")
_PATH_CHARACTERS = re.compile(r"[A-Za-z0-9_.~@+…*/\\-]+")
_FILE = re.compile(
    r"(?![A-Z][a-z]+\.js$)[\w.…*-]*[\w…*]\.(?:mdx?|txt|jsonl?|ya?ml|toml|ini|cfg|conf|env|lock|xml|csv|sql|log|html|s?css"
    r"|sh|bash|ps1|bat|exe|py|rb|php|[cm]?[jt]sx?|go|mod|rs|java|kt|swift|cs|csproj|sln|cpp|proto|tf|pem|key)"
    r"|\.[a-z][\w.-]{2,}"
)
_PROGRAM = re.compile(
    r"(?:\w+=\S*\s+)*(?:[a-z][\w.+-]*|[\w.~…-]*[/\\][\w./\\…-]+|[A-Z][a-z]+-[A-Z]\w+)(?: |$)"
)
_ORDERED = re.compile(
    r"(?i:\b(?:(?:re-?)?run|running|execute|invoke))\s+(?=([a-z][\w.-]*\w)(?: ([a-z][\w:-]*))?)"
)
# "and/or", ".md/.mdx", and what is left of "C#/.NET"
_ALTERNATIVES = re.compile(r"[\w+…-]+(?:/[\w+…-]+)+|\.\w+(?:/\.\w+)+|/\.[A-Z]+")
_WORD_PAIR = re.compile(r"(?<![\w./-])(?=([a-z][\w-]*) ([a-z][\w-]*))")


class Claim(NamedTuple):
    kind: str
    words: tuple[str, ...]
    line: int = 0  # from 1
    is_ordered: bool = False  # prose said to run it

    @property
    def text(self) -> str:
        return " ".join(self.words)


def claims_in(markdown: str) -> list[Claim]:
    lines, claims = markdown.split("\n"), []
    for token in MarkdownIt().parse(markdown):
        if token.type in ("fence", "code_block") and token.map:
            start, end = token.map
            first = start + 1 + (token.type == "fence")
            claims += _placed(_in_block(token.content, token.info.strip().lower()), first)
            lines[start:end] = [""] * (end - start)
    prose = "\n".join(lines)
    for span in _CODE_SPAN.finditer(prose):
        claims += _placed(_in_code(span[2]), prose.count("\n", 0, span.start()) + 1)
    prose = _CODE_SPAN.sub(lambda span: "`" + "\n" * span[0].count("\n"), prose).replace("`/", "` ")
    for number, line in enumerate(prose.split("\n"), 1):
        line = _PLACEHOLDER.sub(ANY, line)
        claims += _placed([*mentions_in(line), *_spoken(line)], number)
    return sorted(claims, key=lambda claim: claim.line)


def commands_in(script: str) -> list[Claim] | None:
    """Each command of a script, with the files that it redirects to; None when it does not parse."""
    source = _PLACEHOLDER.sub(ANY, script).encode(errors="replace")
    root = _PARSER.parse(source.translate(_TO_ASCII)).root_node
    if root.has_error:
        return None

    def text(node: Node) -> str:
        return source[node.start_byte : node.end_byte].decode(errors="replace")

    claims, nodes = [], [root]
    while nodes:
        node = nodes.pop()
        nodes += reversed(node.children)
        line = source.count(b"\n", 0, node.start_byte)
        if node.type == "command":
            words = [
                text(part) for part in node.children if not part.type.endswith(("_redirect", "_assignment"))
            ]
            claims.append(Claim(COMMAND, tuple(words), line))
        elif node.type == "variable_assignment" and node.parent and node.parent.type == "command":
            claims.append(Claim(NAME, (text(node).partition("=")[0],), line))
        if node.type in ("file_redirect", "variable_assignment", "comment") and "$(" not in text(node):
            claims += _placed(mentions_in(text(node).replace("/dev/null", "")), line)
        elif node.type == "heredoc_body":
            claims += _placed(urls_in(text(node)), line)
    return claims


def mentions_in(text: str) -> Iterator[Claim]:
    """The URLs, flags and paths in text that is not a command."""
    yield from urls_in(text)
    text = _URL.sub(" ", text)
    yield from (Claim(FLAG, (flag,)) for flag in _FLAG.findall(text))
    for word in _PATH_CHARACTERS.findall(text):
        word = word.strip("*_").rstrip(".\\") if not word.endswith("/...") else word
        if is_path(word):
            yield Claim(SLASHED if _ALTERNATIVES.fullmatch(word) else PATH, (with_wildcards(word),))


def urls_in(text: str) -> Iterator[Claim]:
    return (Claim(URL, (with_wildcards(url.rstrip(".,;:!?*")),)) for url in _URL.findall(text))


def is_path(word: str) -> bool:
    has_folder = re.search(r"/|[\w.]\\\w", word) and re.search("[A-Za-z]", word)
    return bool(_PATH_CHARACTERS.fullmatch(word) and (has_folder or _FILE.fullmatch(word)))


def with_wildcards(word: str) -> str:
    return _VARIABLE.sub(ANY, unquote(word))


def _in_block(content: str, language: str) -> list[Claim]:
    if language in _SHELLS:
        commands = commands_in(re.sub(r"(?m)^\$ ", "", content))
        return [Claim(BROKEN, (content.split("\n")[0],))] if commands is None else commands
    lines = list(enumerate(content.split("\n")))
    if language in _POWERSHELLS:
        return [
            Claim(COMMAND, tuple(statement.words), number)
            for number, line in lines
            for statement in statements_in(_PLACEHOLDER.sub(ANY, line))
            if statement.words
        ]
    if _SOURCE_LANGUAGES.fullmatch(language):
        return [
            claim
            for number, line in lines
            for claim in _placed(mentions_in(_PLACEHOLDER.sub(ANY, line)), number)
        ]
    return [claim for number, line in lines for claim in _placed(_in_code(line), number)]


def _in_code(code: str) -> list[Claim]:
    code = " ".join(_PLACEHOLDER.sub(ANY, code).split()).removeprefix("$ ")
    if " " in code and _PROGRAM.match(code) and not _ASSIGNMENT.match(code):
        return [Claim(CODE, (code,))]
    if _PATH_CHARACTERS.fullmatch(code) and is_path(code):
        return [Claim(PATH, (with_wildcards(code),))]
    mentions = list(mentions_in(code))
    return [Claim(NAME, (code,))] if not mentions and re.fullmatch(r"[a-z][a-z0-9_:-]*", code) else mentions


def _spoken(line: str) -> Iterator[Claim]:
    for program, subcommand in _ORDERED.findall(line):
        if program not in knowledge.STOP_WORDS:
            yield Claim(SPOKEN, (program, subcommand), is_ordered=True)
    yield from (Claim(SPOKEN, pair) for pair in _WORD_PAIR.findall(line))


def _placed(claims: Iterator[Claim] | list[Claim], first_line: int) -> list[Claim]:
    return [claim._replace(line=first_line + claim.line) for claim in claims]
