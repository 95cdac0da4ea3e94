"""Shows a Markdown file for review. It is styled, not rendered: rendering would hide comments and links."""

import re
from collections.abc import Iterator
from itertools import groupby

from rich.console import Group, RenderableType
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from thrice.text import printable

_FENCE = re.compile(r"(\s*)(`{3,}|~{3,})(\w{0,12})\s*")
_HANGING = re.compile(r"\s*(?:(?:[-*]|\d+\.) )?")
_TABLE_RULE = re.compile(r"[|:\s-]+")
_DIGEST = re.compile(r"(?<=_sha256: )([0-9a-f]{12})[0-9a-f]{52}$")
_SIGNATURE = re.compile(r"(?<=^  signature: )([0-9a-f]{8})(?:,[0-9a-f]{8})+$")
_DIFF_STYLES = {"+": "green", "-": "red"}


def markdown_view(text: str) -> Group:
    """The body, and then the frontmatter."""
    lines = printable(text).expandtabs(4).strip("\n").split("\n")
    end = lines.index("---", 1) if lines[0] == "---" and "---" in lines[1:] else -1
    body = _body("\n".join(lines[end + 1 :]).strip("\n").split("\n"))
    return Group(*body, *([Rule(style="dim"), *_frontmatter(lines[1:end])] if end > 1 else []))


def plain_view(text: str) -> Text:
    return Text(printable(text).expandtabs(4).rstrip("\n"), overflow="fold")


def diff_view(diff: list[str]) -> Group:
    return Group(*map(_diff_line, map(printable, diff[2:])))


def hanging(prefix: str | Text, text: RenderableType, style: str = "") -> Table:
    """Text that wraps under itself, to the right of the prefix."""
    grid = Table.grid()
    grid.add_column(no_wrap=True, width=len(prefix) or None)
    grid.add_column(overflow="fold")
    grid.add_row(Text(prefix) if isinstance(prefix, str) else prefix, text, style=style)
    return grid


def command_text(command: str) -> Text:
    text = Text(printable(command), style="cyan")
    text.highlight_regex(r"<[A-Za-z][\w-]*>", "bold yellow")
    return text


def _diff_line(line: str) -> RenderableType:
    if line.startswith("@@"):
        return Text(line, style="dim")
    return hanging(f"{line[0]} ", Text(line[1:]), _DIFF_STYLES.get(line[0], ""))


def _frontmatter(lines: list[str]) -> Iterator[RenderableType]:
    """No agent acts on what is under `metadata`, so that is run together, to keep the body in view."""
    entries: list[list[str]] = []
    for line in lines:
        if line.startswith(" ") and entries and entries[-1][0] == "metadata:":
            entries[-1].append(_SIGNATURE.sub(r"\1,…", _DIGEST.sub(r"\1…", line)).strip())
        else:
            entries.append([line])
    for first, *nested in entries:
        yield _frontmatter_line(f"{first} {' · '.join(nested)}" if nested else first)


def _frontmatter_line(line: str) -> RenderableType:
    key, colon, value = line.partition(": ")
    style = {"name": "bold", "description": ""}.get(key, "dim")
    if not colon or len(key) > 30:
        return Text(line, style="dim", overflow="fold")
    return hanging(Text(key + colon, style="dim"), Text(value, style=style))


def _body(lines: list[str]) -> Iterator[RenderableType]:
    for kind, group in groupby(_classified(lines), key=lambda pair: pair[0]):
        block = [line for _, line in group]
        if kind == "table":
            yield _table(block)
        elif kind == "prose":
            yield from map(_prose, block)
        else:
            gutter = Text(f"{kind}┃ ", style="dim cyan")
            yield from (hanging(gutter, command_text(line.removeprefix(kind))) for line in block)


def _classified(lines: list[str]) -> Iterator[tuple[str, str]]:
    """Each line as "prose", "table" or, for code, its fence's indent. Fences and padding are left out."""
    fence = None
    previous = ""
    for line in lines:
        found = _FENCE.fullmatch(line)
        if found and (fence is None or (found[2].startswith(fence[2]) and not found[3])):
            fence = None if fence else found
        elif fence:
            yield fence[1][:12], line
        elif line.strip() or not previous.startswith("#"):
            yield "table" if line.startswith("|") else "prose", line
        previous = line


def _prose(line: str) -> RenderableType:
    if line.startswith("#"):
        return Text(line, style="bold", overflow="fold")
    lead = _HANGING.match(line)
    prefix = lead[0][:16] if lead else ""
    text = _with_code(line[len(prefix) :])
    return hanging(prefix, text) if prefix else text


def _table(rows: list[str]) -> Table:
    cells = [re.split(r"(?<!\\)\|", row.strip().strip("|")) for row in rows if not _TABLE_RULE.fullmatch(row)]
    grid = Table.grid(padding=(0, 2))
    for _ in range(max(map(len, cells), default=0)):
        grid.add_column(overflow="fold")
    for place, row in enumerate(cells):
        grid.add_row(*(_with_code(cell.strip()) for cell in row), style="" if place else "dim")
    return grid


def _with_code(line: str) -> Text:
    text = Text(line, overflow="fold")
    text.highlight_regex(r"`[^`]+`", "cyan")
    return text
