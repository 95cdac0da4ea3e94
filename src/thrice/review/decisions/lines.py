"""Adds and removes whole lines in a person's own file, keeping its encoding and line ends."""

import codecs
import json
import re
from typing import NamedTuple


class Lines(NamedTuple):
    lines: list[str]
    encoding: str
    newline: str

    @classmethod
    def of(cls, data: bytes) -> "Lines":
        encoding: str = json.detect_encoding(data)
        if encoding == "utf-16":  # named by its order, the codec leaves the BOM in place
            encoding += "-le" if data.startswith(codecs.BOM_UTF16_LE) else "-be"
        text = data.decode(encoding, _errors(encoding))
        lines = re.split(r"\r?\n", text)
        return cls(lines if lines[-1] else lines[:-1], encoding, "\r\n" if "\r\n" in text else "\n")

    def encode(self) -> bytes:
        return "".join(line + self.newline for line in self.lines).encode(
            self.encoding, _errors(self.encoding)
        )

    def add(self, line: str, heading: str = "") -> None:
        """Puts the line last in the file, or last under `heading`, which is added if it is new."""
        if heading and heading not in self.lines:
            self.lines.extend(["", heading, ""] if self.lines and self.lines[-1] else [heading, ""])
        end = len(self.lines)
        if heading:
            start = self.lines.index(heading) + 1
            end = next((n for n in range(start, end) if self.lines[n].startswith("#")), end)
            while end > start + 1 and not self.lines[end - 1]:
                end -= 1
        self.lines.insert(end, line)

    def drop(self, line: str) -> bool:
        """Removes the last copy of the line, and says whether there was one."""
        places = [number for number, found in enumerate(self.lines) if found.rstrip() == line]
        if places:
            del self.lines[places[-1]]
        return bool(places)


def _errors(encoding: str) -> str:
    return "surrogateescape" if encoding.startswith("utf-8") else "replace"
