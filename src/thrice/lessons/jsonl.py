"""A file of learnings: a header line with the version, then one entry a line.

The standard library decodes it: at this size, importing msgspec costs more than it saves.
"""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from thrice.errors import UserError
from thrice.lessons.entries import Entry, is_entry
from thrice.text import printable
from thrice.workspace.files import read_optional

VERSION = "1.0"
_SHALLOW = 100  # brackets on a line; with more, the nesting limit has to be checked
_SURROGATE_ESCAPE = re.compile(r"(?<!\\)(?:\\\\)*+\\u[dD][89a-fA-F]")
_decode = json.JSONDecoder(parse_constant=lambda _: None).decode
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class Page(NamedTuple):
    header: dict[str, Any]
    entries: list[Entry]
    damaged: list[int]  # numbers of the lines that hold no learning

    @property
    def is_current(self) -> bool:
        return self.header.get("version") == VERSION and not self.damaged


def read_page(path: Path, word: str = "") -> Page:
    page = parse_page(read_optional(path), word)
    check_version(page.header, path)
    return page


def parse_page(text: str, word: str = "") -> Page:
    """Given a case-folded `word`, it may leave out entries that lack it."""
    lines = text.split("\n")
    if page := _parse_intact(_lines_that_may_hold(word, lines) if word else lines):
        return page
    page = Page({}, [], [])
    for number, line in enumerate(lines, 1):
        for value in _values(line) if line.strip() else ():
            if isinstance(value, dict) and "description" not in value:
                value = {key.lower(): item for key, item in value.items()}
            if is_entry(value):
                page.entries.append(value)
            elif isinstance(value, dict) and "version" in value:
                page.header.update(value | page.header)
            else:
                page.damaged.append(number)
    return page


def render_page(header: dict[str, Any], entries: list[Entry], now: str) -> bytes:
    first = {"version": VERSION, "created": now} | header | {"version": VERSION}
    return ("\n".join(map(_encode, [first, *entries])) + "\n").encode(errors="replace")


def check_version(header: dict[str, Any], path: Path) -> None:
    major = str(header.get("version", "")).partition(".")[0]
    if major.isascii() and major.isdigit() and major.lstrip("0") not in ("", "1"):
        raise UserError(f"{path} was written in a newer format.", hint="Upgrade thrice.")


def warn(message: str) -> None:
    import logging  # slow to import, and rarely needed

    logging.getLogger("thrice").warning("Warning: %s", printable(message))


def _lines_that_may_hold(word: str, lines: list[str]) -> list[str]:
    """An escape may hide the word, and a line that is cut off should be reported."""
    kept = [line for line in lines[1:] if word in line.casefold() or "\\" in line or line[-1:] != "}"]
    return lines[:1] + kept


def _parse_intact(lines: list[str]) -> Page | None:
    """A file as thrice writes it is decoded in one call, which is several times faster."""
    joined = ",".join(filter(None, lines))
    if not joined:
        return Page({}, [], [])
    if _has_surrogates(joined) or any(_is_bushy(line) for line in lines if len(line) > 2 * _SHALLOW):
        return None
    try:
        header, *entries = _decode(f"[{joined}]")
        has_header = header["version"] == VERSION and "description" not in header
        whole = has_header and all(entry["description"].strip() for entry in entries)
    except (ValueError, RecursionError, LookupError, TypeError, AttributeError):
        return None
    return Page(header, entries, []) if whole else None


def _values(line: str) -> list[Any]:
    if line[0] == "{" and not (_has_surrogates(line) or _is_bushy(line)):
        with suppress(ValueError):
            return [_decode(line)]
    from thrice.workspace.jsonlines import salvage

    try:
        values = salvage(line.rstrip(", \t").encode(errors="replace"))
    except ValueError:
        return [None]
    return [item for value in values for item in (value if isinstance(value, list) else [value])]


def _has_surrogates(text: str) -> bool:
    return "\\u" in text and _SURROGATE_ESCAPE.search(text) is not None


def _is_bushy(line: str) -> bool:
    return line.count("[") + line.count("{") > _SHALLOW
