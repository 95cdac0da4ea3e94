"""A file of learnings: a header line with the version, then one entry a line."""

from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from thrice.errors import UserError
from thrice.lessons.entries import Entry, is_entry
from thrice.text import printable
from thrice.workspace.files import read_optional
from thrice.workspace.jsonlines import MAX_NESTING, salvage

VERSION = "1.0"
_decode = msgspec.json.Decoder().decode
_encoder = msgspec.json.Encoder()


class Page(NamedTuple):
    header: dict[str, Any]
    entries: list[Entry]
    damaged: list[int]  # numbers of the lines that hold no learning

    @property
    def is_current(self) -> bool:
        return self.header.get("version") == VERSION and not self.damaged


def read_page(path: Path) -> Page:
    page = parse_page(read_optional(path))
    check_version(page.header, path)
    return page


def parse_page(text: str) -> Page:
    page = Page({}, [], [])
    for number, line in enumerate(text.split("\n"), 1):
        for value in _values(line) if line and not line.isspace() else ():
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
    return _encoder.encode_lines([first, *entries])


def check_version(header: dict[str, Any], path: Path) -> None:
    major = str(header.get("version", "")).partition(".")[0]
    if major.isascii() and major.isdigit() and major.lstrip("0") not in ("", "1"):
        raise UserError(f"{path} was written in a newer format.", hint="Upgrade thrice.")


def warn(message: str) -> None:
    import logging  # slow to import, and rarely needed

    logging.getLogger("thrice").warning("Warning: %s", printable(message))


def _values(line: str) -> list[Any]:
    try:
        if len(line) < 2 * MAX_NESTING or line.count("[") + line.count("{") <= MAX_NESTING:
            return [_decode(line)]
    except ValueError:
        pass
    try:
        return salvage(line.encode(errors="replace"))
    except ValueError:
        return [None]
