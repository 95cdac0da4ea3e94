"""Finds a skill's numbered steps, and takes some out with whatever spoke only of them."""

import re
from collections.abc import Collection
from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode

from thrice.review.queue.step_references import Numbers, is_about_dropped_steps, renumbered
from thrice.text.markdown import blocks_of

DROPPED = "a step that was dropped"
NO_RISK = "- No step is known to publish or delete anything."
_MARKER = re.compile(r" *\d+[.)] *")
_INPUT_ROW = re.compile(r"\| *`(<[\w-]+>)`")
_SIDE_SECTION = re.compile(r"^## Step (\d+)$")

Edited = list[str | None]  # by line; None for one that is taken out


class NumberedStep(NamedTuple):
    number: int
    lines: range
    text: str

    @property
    def title(self) -> str:
        return _MARKER.sub("", self.text.partition("\n")[0], count=1)


def numbered_steps(body: str) -> list[NumberedStep]:
    """The first numbered list under Operations, or else anywhere, with the lists that carry its count on."""
    blocks, lines = blocks_of(body), body.split("\n")
    start = next((place for place, block in enumerate(blocks) if _heading(block) == "Operations"), 0)
    items: list[SyntaxTreeNode] = []
    for block in blocks[start:]:
        if block.type == "ordered_list" and block.attrs.get("start", 1) == len(items) + 1:
            items += block.children
    spans = [_span(item, lines) for item in items]
    return [
        NumberedStep(n, span, "\n".join(lines[span.start : span.stop])) for n, span in enumerate(spans, 1)
    ]


def without_steps(body: str, side_file: str, dropped: Collection[int]) -> tuple[str, str]:
    """The body, and the side file that holds some steps' commands."""
    steps, lines = numbered_steps(body), body.split("\n")
    kept = [step for step in steps if step.number not in dropped]
    numbers = dict.fromkeys(dropped, 0) | {step.number: new for new, step in enumerate(kept, 1)}
    side_file = _side_file_without(side_file, numbers)
    in_use = "\n".join([*(step.text for step in kept), side_file])
    blocks, edited = blocks_of(body), Edited(lines)
    for block in blocks:
        if block.type == "table":
            _revise_table(edited, block, numbers, in_use)
        else:
            _revise_prose(edited, lines, block, numbers)
    for step in steps:
        if numbers[step.number]:
            _renumber(edited, step, numbers[step.number])
        else:
            _take_out(edited, step.lines)
    _tidy_sections(edited, blocks)
    return _joined(edited), side_file


def _heading(block: SyntaxTreeNode) -> str:
    return block.children[0].content if block.type == "heading" else ""


def _span(node: SyntaxTreeNode, lines: list[str] | Edited) -> range:
    """Its lines, without the blank ones that end it."""
    start, stop = node.map or (0, 0)
    while stop > start and lines[stop - 1] == "":
        stop -= 1
    return range(start, stop)


def _take_out(edited: Edited, span: range) -> None:
    edited[span.start : span.stop] = [None] * len(span)


def _revise_prose(edited: Edited, lines: list[str], block: SyntaxTreeNode, numbers: Numbers) -> None:
    for part in block.children if block.type == "bullet_list" else [block]:
        whole = _span(part, lines)
        is_remark = part.type in ("list_item", "paragraph")
        if is_remark and is_about_dropped_steps("\n".join(lines[whole.start : whole.stop]), numbers):
            _take_out(edited, whole)
            continue
        for span in (_span(node, lines) for node in part.walk() if node.type == "paragraph"):
            revised = renumbered("\n".join(lines[span.start : span.stop]), numbers, DROPPED).split("\n")
            _take_out(edited, span)
            edited[span.start : span.start + len(revised)] = revised


def _revise_table(edited: Edited, table: SyntaxTreeNode, numbers: Numbers, in_use: str) -> None:
    """An input that no step uses goes. One that a dropped step printed has to come from the task."""
    span = _span(table, edited)
    for place in span[2:]:
        row = edited[place] or ""
        named = _INPUT_ROW.match(row)
        is_unused = named and named[1] not in in_use
        edited[place] = None if is_unused else renumbered(row, numbers, "the task" if named else DROPPED)
    if not any(edited[place] for place in span[2:]):
        _take_out(edited, span)


def _renumber(edited: Edited, step: NumberedStep, number: int) -> None:
    """From 10 to 9, the step's other lines move left with its text."""
    first, *others = step.lines
    before = edited[first] or ""
    after = edited[first] = re.sub(r"\d+", str(number), before, count=1)
    for place in others:
        if line := edited[place]:
            edited[place] = line.removeprefix(" " * (len(before) - len(after)))


def _tidy_sections(edited: Edited, blocks: list[SyntaxTreeNode]) -> None:
    headings = [block for block in blocks if block.type == "heading"]
    starts = [_span(heading, edited).start for heading in headings]
    for heading, start, stop in zip(headings, starts, [*starts[1:], len(edited)], strict=False):
        content = edited[start + 1 : stop]
        if None in content and not any(content):
            if _heading(heading) == "Safety":
                edited[start + 1 + content.index(None)] = NO_RISK
            else:
                _take_out(edited, range(start, stop))


def _joined(edited: Edited) -> str:
    """Leaves no second blank line where something was taken out."""
    lines: list[str] = []
    for before, line in zip(["", *edited], edited, strict=False):
        if line is not None and not (before is None and not line and lines[-1:] == [""]):
            lines.append(line)
    return "\n".join(lines)


def _side_file_without(text: str, numbers: Numbers) -> str:
    lines = text.split("\n")
    edited = Edited(lines)
    starts = [_span(block, lines).start for block in blocks_of(text) if block.type == "heading"]
    for start, stop in zip(starts, [*starts[1:], len(lines)], strict=False):
        if section := _SIDE_SECTION.match(lines[start]):
            number = numbers.get(int(section[1]), int(section[1]))
            edited[start] = f"## Step {number}"
            if not number:
                _take_out(edited, range(start, stop))
    return _joined(edited)
