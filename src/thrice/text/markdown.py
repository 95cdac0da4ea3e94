"""Reads Markdown: its blocks, and its code, links and sentences, each with its line."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token
    from markdown_it.tree import SyntaxTreeNode

SPAN, BLOCK, LINK, SENTENCE = "span", "block", "link", "sentence"

_NOT_FOR_AGENTS = re.compile(r"\A---[ \t]*\n.*?\n---[ \t]*$|<!--.*?-->", re.DOTALL | re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<=[.!?])\s+(?=[A-Z*`])|(?<=。)")
# An escape or a code span comes first, and is kept: a comment cannot start inside one.
_HIDES_BULLETS = re.compile(
    r"(?ms)\A---\n.*?^---$|^(```|~~~).*?^\1|(?P<kept>\\.|(`++)[^\n]+?(?<!`)\3(?!`))|<!--.*?-->"
)
_BULLET = re.compile(r"(?m)^[-*+][ \t]+(\S.*(?:\n[ \t]+\S.*)*)")
_SECTION_START = re.compile(r"\n(?=#{1,2} )")
_PARAGRAPH_START = re.compile(r"\n\s*\n(?!\s*```)|\n(?=[-*#|] )")
_CODE = re.compile(r"```.*?```|`([^`\n]*)`", re.DOTALL)
_HEADING = re.compile(r"(?ms)^[ \t]*(```|~~~).*?^[ \t]*\1|^(?P<marks>#{2,6})[ \t]*(?P<title>[^\n]*)\n?")
_SHELLS = ("", "sh", "bash", "zsh", "fish", "shell", "console", "powershell", "pwsh")


class Part(NamedTuple):
    kind: str
    line: int  # from 1
    text: str  # a code span, one line of a shell block, a link's target or a sentence
    context: str  # the sentence that holds it, or that leads into its block
    heading: str


def parts_of(text: str) -> list[Part]:
    """Frontmatter, comments and blocks in other languages than a shell's are left out."""
    text = _NOT_FOR_AGENTS.sub(lambda hidden: "\n" * hidden[0].count("\n"), text)
    parts: list[Part] = []
    heading = lead_in = ""
    tokens = tokens_in(text)
    for place, token in enumerate(tokens):
        if token.type == "fence" and token.info.strip().partition(" ")[0].lower() in _SHELLS:
            parts += _block_lines(token, lead_in, heading)
        elif token.type == "inline" and tokens[place - 1].type == "heading_open":
            heading, lead_in = token.content, ""
        elif token.type == "inline":
            found = list(_inline_parts(token, heading))
            lead_in = next((part.text for part in reversed(found) if part.kind == SENTENCE), "")
            parts += found
    return parts


def tokens_in(text: str, *, html: bool = False) -> list["Token"]:
    """Without `html`, what stands inside a tag such as <important> is read like any other text."""
    return _parser(html).parse(text)


def blocks_of(text: str) -> list["SyntaxTreeNode"]:
    from markdown_it.tree import SyntaxTreeNode

    return SyntaxTreeNode(tokens_in(text)).children


# These run in every scan or search, where importing the parser would take longer than they do.


def bullets_in(text: str) -> list[str]:
    """Each outer bullet on one line, apart from those in frontmatter, code blocks and comments."""
    return [" ".join(bullet.split()) for bullet in _BULLET.findall(_HIDES_BULLETS.sub(r"\g<kept>", text))]


def sections_of(text: str) -> list[str]:
    return _SECTION_START.split(text)


def paragraphs_of(text: str) -> list[str]:
    """A bullet or a table's row is one, and a code block stays with the text that leads into it."""
    return _PARAGRAPH_START.split(text)


def section_in(text: str, heading: str) -> slice | None:
    """Where the text under a heading such as "## Safety" stands, up to the next of its level or above.

    A single `#` ends nothing: below a file's title, it is more often a comment in a command.
    """
    marks, _, title = heading.partition(" ")
    headings = (found for found in _HEADING.finditer(text) if 0 < len(found["marks"] or "") <= len(marks))
    for found in headings:
        if (found["marks"], found["title"].strip().lower()) == (marks, title.lower()):
            return slice(found.end(), next((later.start() for later in headings), len(text)))
    return None


def spans_in(text: str) -> list[str]:
    """What stands in backticks, outside code blocks."""
    return list(filter(None, _CODE.findall(text)))


def without_code(text: str) -> str:
    return _CODE.sub("", text)


@cache
def _parser(html: bool = False) -> "MarkdownIt":
    from markdown_it import MarkdownIt  # slow to import, and most scans read no Markdown

    return MarkdownIt("commonmark", {"html": html}).enable("table")


def _block_lines(fence: "Token", lead_in: str, heading: str) -> Iterator[Part]:
    for number, line in enumerate(fence.content.splitlines(), _first_line(fence) + 1):
        if line.strip() and not line.lstrip().startswith("#"):
            yield Part(BLOCK, number, line.strip().removeprefix("$ "), f"{lead_in}\n{line}", heading)


def _inline_parts(inline: "Token", heading: str) -> Iterator[Part]:
    source = inline.content
    starts = [0, *(end.end() for end in _SENTENCE_END.finditer(source))]
    sentences = {start: source[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)}

    def part(kind: str, text: str, offset: int) -> Part:
        sentence = sentences[max(start for start in starts if start <= offset)]
        return Part(kind, _first_line(inline) + source.count("\n", 0, offset), text, sentence, heading)

    yield from (part(SENTENCE, " ".join(text.split()), start) for start, text in sentences.items())
    offset = links_end = 0
    for child in inline.children or []:
        target = str(child.attrs.get("href") or child.attrs.get("src") or "")
        if child.type == "code_inline":
            offset = max(source.find(f"`{child.content}", offset), offset)
            yield part(SPAN, child.content, offset)
            offset += 1
        elif target:
            start = max(source.find(f"]({target}", links_end), offset, links_end - 1)
            yield part(LINK, _parser().normalizeLinkText(target), start)
            links_end = start + 1


def _first_line(token: "Token") -> int:
    return token.map[0] + 1 if token.map else 1
