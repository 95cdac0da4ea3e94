"""Finds the parts of a person's Markdown file that are marked off, as tools mark what they write again."""

import re
from typing import NamedTuple

_MARKER = re.compile(
    r"<!--|\{[/#]|/\*|%%|\[(?://|comment)\]:"  # a comment
    r"|(?:#|//) *(?:[<>=-]{3}|(?:BEGIN|START|END)\b)|[=-]{3,} *\w"  # a banner
    r"|\[[^\]]+\]$|(?:BEGIN|START|END)\b[^a-z]*$"
)
_TAG = re.compile(r"<([A-Za-z][\w:-]*)(?:\s[^>]*)?>")
_FENCE = re.compile(r"`{3,}|~{3,}")
_OPENS = re.compile(r"(?i)(?<![a-z])(?:begins?|starts?|below|region)(?![a-z])|>>>")
_CLOSES = re.compile(r"(?i)(?<![a-z])(?:ends?|stop|endregion)(?![a-z])|<<<|<!--\s*/")
_CLAIMS = re.compile(r"(?i)generated|managed|overwrit|synced|(?:do not|don't) (?:edit|modify)|<!--\s*source:")
_SIDE = re.compile(r"(?i)^(?!- ).*\b(?:(above)|below) this (?:line|point)\b")
_GENERATED = r"(?:auto(?:matically)?[- ]?)?generated"
_SIGNED = rf"this (?:file|document) (?:is|was|has been) (?:{_GENERATED}|managed|synced)"
_HEADER = re.compile(
    rf"(?i)^(?!- )\W*(?:(?:warning|note)\W+)?(?:{_SIGNED}"
    rf"|{_GENERATED}(?:[ _]by| from| automatically| file\b|: true|\W+do not edit|\W*$)"
    r"|do not edit(?: this file| by hand| manually| directly|[.!*_ >-]*$))"
)
_FOOTER = re.compile(rf"(?i)^(?:<!--|[*_>])\W*{_SIGNED}")
_OF_A_FORMATTER = re.compile(r"(?i)prettier-|markdownlint-|thrice[:/]")
_HEADER_LINES = 5


class Region(NamedTuple):
    lines: range
    stays_last: bool  # where it ends the file, new text goes before it
    is_claimed: bool = False  # it has both markers, or says that a tool writes it


def marked_regions(lines: list[str]) -> list[Region]:
    """Those that start inside no other. One that lacks a marker runs to that end of the file."""
    texts = [line.strip() for line in lines]
    if is_generated(texts):
        return [Region(range(len(texts)), True, True)]
    regions: list[Region] = []
    for start in range(len(texts)):
        if not (regions and start in regions[-1].lines) and (region := _region_from(texts, start)):
            regions.append(region)
    return regions


def is_generated(lines: list[str]) -> bool:
    """Whether the file's opening, or its last line, says that a tool writes all of it."""
    texts = [line.strip() for line in lines if line.strip()]
    body = _closed_by(texts, 0, "---") if texts[:1] == ["---"] else 0
    for number, text in enumerate(texts[: body + _HEADER_LINES]):
        if number >= body and _MARKER.match(text):
            comment, after = _comment_at(texts, number)
            if _OPENS.search(comment) or _SIDE.search(comment) or _end_marker(texts, after, comment):
                break  # any claim is for a block
            if _CLAIMS.search(comment):
                return True
        elif _HEADER.search(text) and not _SIDE.search(text):
            return True
    return any(map(_FOOTER.match, texts[-1:]))


def _region_from(texts: list[str], start: int) -> Region | None:
    text = texts[start]
    if fence := _FENCE.match(text):
        is_inline = fence[0] in text[fence.end() :]
        end = start + 1 if is_inline else _closed_by(texts, start, fence[0])
        return Region(range(start, end or len(texts)), not end)  # nothing can safely follow an open one
    if tag := _TAG.fullmatch(text):
        return Region(range(start, _closed_by(texts, start, f"</{tag[1]}>") or start + 1), False)
    if (start, text) == (0, "---"):
        return Region(range(_closed_by(texts, 0, "---") or 1), False)
    comment, after = _comment_at(texts, start)
    claims, side = bool(_CLAIMS.search(comment)), _SIDE.search(comment)
    if _MARKER.match(text) or (claims and side):
        is_a_tools = not _OF_A_FORMATTER.search(comment)
        if end := _end_marker(texts, after, comment):
            return Region(range(start, end), is_a_tools, is_a_tools)
        if (claims and side and side[1]) or (_CLOSES.search(comment) and not _OPENS.search(comment)):
            return Region(range(after), False, is_a_tools and claims)
        if claims or _OPENS.search(comment):
            return Region(range(start, len(texts)), is_a_tools, is_a_tools and claims)
        return Region(range(start, after), False)
    if claims and text.startswith("##"):  # the section may be a tool's, or only be about generated files
        level = f"{text.split()[0]} "
        ends = (n for n in range(after, len(texts)) if texts[n].startswith(level) or _MARKER.match(texts[n]))
        return Region(range(start, next(ends, len(texts))), True)
    return None


def _comment_at(texts: list[str], start: int) -> tuple[str, int]:
    """Its text, and the number of the line after it."""
    ends = (number + 1 for number in range(start, len(texts)) if "-->" in texts[number])
    after = next(ends, len(texts)) if texts[start].startswith("<!--") else start + 1
    return " ".join(texts[start:after]), after


def _end_marker(texts: list[str], after: int, opening: str) -> int:
    """The line after the marker that closes `opening`: the one that shares most words with it. Or 0."""
    if _CLOSES.search(opening) and not _OPENS.search(opening):
        return 0
    words = _words(opening)
    shared = {
        number + 1: len(words & _words(text))
        for number, text in enumerate(texts[after:], after)
        if _MARKER.match(text) and (_CLOSES.search(text) or (text == opening and not _OPENS.search(text)))
    }
    best = max(shared, key=shared.__getitem__, default=0)
    return best if best and (shared[best] or _OPENS.search(opening)) else 0


def _words(marker: str) -> set[str]:
    return set(re.findall(r"[a-z0-9]+", marker.lower()))


def _closed_by(texts: list[str], start: int, closing: str) -> int:
    return next(
        (number + 1 for number in range(start + 1, len(texts)) if texts[number].startswith(closing)), 0
    )
