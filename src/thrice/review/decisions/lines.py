"""Adds and removes whole lines in a person's own file, keeping its encoding and line ends."""

import re
from pathlib import Path
from typing import NamedTuple

from thrice.errors import UserError
from thrice.review.decisions.marked_text import marked_regions
from thrice.workspace.files import decode_exactly

LIST_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+")


class Lines(NamedTuple):
    lines: list[str]
    encoding: str
    newline: str
    mark: str = ""  # the byte order mark

    @classmethod
    def of(cls, data: bytes) -> "Lines":
        text, encoding = decode_exactly(data)
        mark = "\ufeff" * text.startswith("\ufeff")
        # Where line ends are mixed, a line keeps its own "\r".
        newline = "\r\n" if text.count("\r\n") == text.count("\n") > 0 else "\n"
        lines = text.removeprefix(mark).split(newline)
        return cls(lines if lines[-1] else lines[:-1], encoding, newline, mark)

    @classmethod
    def at(cls, path: Path) -> "Lines":
        """A missing file has none."""
        return cls.of(path.read_bytes() if path.is_file() else b"")

    def encode(self) -> bytes:
        try:
            return (self.mark + "".join(line + self.newline for line in self.lines)).encode(self.encoding)
        except UnicodeEncodeError as error:
            raise UserError(
                f"This would add {error.object[error.start]!r} to a file that is saved as {self.encoding}.",
                hint="Save that file as UTF-8, which agents expect, and commit it.",
            ) from None

    def add(self, line: str, heading: str = "") -> None:
        """Puts the line last in the list under `heading`, which may be new, and never in marked text."""
        marked = self._marked()
        if not heading:
            if self._before_blanks(len(self.lines)) - 1 in marked:
                self.add_paragraph([line])
            else:
                self.lines.append(line)
            return
        free = (number for number, text in enumerate(self.lines) if number not in marked)
        start = next((number + 1 for number in free if self.lines[number].strip() == heading), 0)
        if not start:
            self.add_paragraph([heading, "", line])
            return
        end = self._before_blanks(self._end_of_list(start))
        self._insert(end, [line] if any(map(LIST_ITEM.match, self.lines[start:end])) else ["", line])

    def add_paragraph(self, lines: list[str], *, first: bool = False) -> None:
        """Puts the lines after the person's own text, or else `first`, and never in marked text."""
        marked, end = self._marked(), len(self.lines)
        regions = [region for region in marked_regions(self.lines) if region.stays_last]
        own = [number for number, text in enumerate(self.lines) if text.strip() and number not in marked]
        if first:
            end = own[0] if own else 0
        elif regions and (not own or own[-1] < regions[-1].lines.start):
            end = next(region.lines.start for region in regions if region.lines.start > max(own, default=-1))
        end = self._before_blanks(end)
        self._insert(end, [""] * bool(end) + lines)

    def drop(self, line: str) -> bool:
        """Removes the last copy of the line, and says whether there was one."""
        places = [number for number, found in enumerate(self.lines) if found.rstrip() == line]
        if places:
            del self.lines[places[-1]]
        return bool(places)

    def _end_of_list(self, start: int) -> int:
        """Where the first list after a heading ends, or with none, the section."""
        regions = {region.lines.start: region for region in marked_regions(self.lines)}
        number, is_in_list = start, False
        while number < len(self.lines):
            text, region = self.lines[number], regions.get(number)
            is_outer, is_item = bool(text[:1].strip()), bool(LIST_ITEM.match(text))
            is_after_list = is_in_list and is_outer and not is_item and not self.lines[number - 1].strip()
            if is_after_list or text.startswith("#") or (region and (is_outer or region.stays_last)):
                break
            number, is_in_list = region.lines.stop if region else number + 1, is_in_list or is_item
        return number

    def _marked(self) -> set[int]:
        return {number for region in marked_regions(self.lines) for number in region.lines}

    def _before_blanks(self, end: int) -> int:
        while end and not self.lines[end - 1].strip():
            end -= 1
        return end

    def _insert(self, place: int, lines: list[str]) -> None:
        is_followed = any(text.strip() for text in self.lines[place : place + 1])
        self.lines[place:place] = lines + [""] * is_followed
