"""Adds and removes whole lines in a person's own file, keeping its encoding and line ends."""

import re
from pathlib import Path
from typing import NamedTuple

from thrice.review.decisions.marked_text import marked_regions
from thrice.workspace.files import decode_exactly


class Lines(NamedTuple):
    lines: list[str]
    encoding: str
    newline: str
    mark: str = ""  # the byte order mark

    @classmethod
    def of(cls, data: bytes) -> "Lines":
        text, encoding = decode_exactly(data)
        mark = "\ufeff" * text.startswith("\ufeff")
        lines = re.split(r"\r?\n", text.removeprefix(mark))
        return cls(lines if lines[-1] else lines[:-1], encoding, "\r\n" if "\r\n" in text else "\n", mark)

    @classmethod
    def at(cls, path: Path) -> "Lines":
        """A missing file has none."""
        return cls.of(path.read_bytes() if path.is_file() else b"")

    def encode(self) -> bytes:
        return self.mark.encode(self.encoding) + b"".join(map(self._encoded, self.lines))

    def add(self, line: str, heading: str = "") -> None:
        """Puts the line last under `heading`, which is added if it is new, and never in marked text."""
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
        ends = (n for n in range(start, len(self.lines)) if n in marked or self.lines[n].startswith("#"))
        end = self._before_blanks(next(ends, len(self.lines)))
        self._insert(end, ["", line] if end == start else [line])

    def add_paragraph(self, lines: list[str], *, first: bool = False) -> None:
        """Puts the lines after the person's own text, or else `first`, and never in marked text."""
        marked, end = self._marked(), len(self.lines)
        regions = [region for region in marked_regions(self.lines) if region.is_a_tools]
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

    def _encoded(self, line: str) -> bytes:
        """A new line that an old encoding cannot hold is written as UTF-8, which is what agents expect."""
        try:
            return (line + self.newline).encode(self.encoding)
        except UnicodeEncodeError:
            return (line + self.newline).encode(errors="replace")

    def _marked(self) -> set[int]:
        return {number for region in marked_regions(self.lines) for number in region.lines}

    def _before_blanks(self, end: int) -> int:
        while end and not self.lines[end - 1].strip():
            end -= 1
        return end

    def _insert(self, place: int, lines: list[str]) -> None:
        is_followed = any(text.strip() for text in self.lines[place : place + 1])
        self.lines[place:place] = lines + [""] * is_followed
