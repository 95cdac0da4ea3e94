"""The learnings of one type on disk: a file of those in use, and an archive of their overflow.

Each file is UTF-8: a header line with the version, then one learning a line.
"""

import json
import re
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

from thrice.errors import UserError
from thrice.lessons.damage import WARNINGS
from thrice.lessons.entries import Entry, is_entry
from thrice.text import count
from thrice.times import stamp
from thrice.workspace.clock import now
from thrice.workspace.files import write_atomic
from thrice.workspace.jsonlines import open_as_utf8, read_lines

VERSION = "1.0"


class Contents(NamedTuple):
    header: dict[str, Any]
    entries: list[Entry]
    damaged: dict[int, bytes]  # the lines that hold no learning, by number


class LearningFiles:
    """Change `active` and `archived`, then `save`. Only a writer needs the store's lock."""

    def __init__(self, directory: Path, kind: str) -> None:
        self._directory = directory
        self._kind = kind
        self._file = directory / f"{kind}.jsonl"
        self._archive_file = directory / "archive" / f"{kind}.jsonl"
        # Read in the opposite order to `save`, so that an entry on its way to the archive is never missed.
        self._in_use = _read(self._file)
        self._archive = _read(self._archive_file)
        self.archived = list(self._archive.entries)
        moved = set(map(_sighting, self.archived))
        self.active = [entry for entry in self._in_use.entries if _sighting(entry) not in moved]

    @property
    def everything(self) -> list[Entry]:
        return self.archived + self.active

    def save(self, limit: int) -> None:
        """Each file is replaced whole. A crash between the two leaves copies, which reading drops."""
        if len(self.active) > limit:
            self.active.sort(key=lambda entry: str(entry.get("timestamp", "")))
            self.archived += self.active[:-limit]
            self.active = self.active[-limit:]
        if self.archived or self._archive.entries:
            self._write(self._archive_file, self._archive._replace(entries=self.archived))
        self._write(self._file, self._in_use._replace(entries=self.active))

    def back_up(self, content: bytes, suffix: str) -> Path:
        """Named by content, so that a rerun after a crash makes no second copy."""
        name = f"{self._kind}-{now():%Y%m%d}-{sha256(content).hexdigest()[:8]}{suffix}"
        write_atomic(self._directory / "backups" / name, content)
        return self._directory / "backups" / name

    def _write(self, path: Path, contents: Contents) -> None:
        if contents.header.get("version") != VERSION and path.exists() and (before := path.read_bytes()):
            self.back_up(before, ".jsonl")
        for abandoned in path.parent.glob(f".{path.name}.*.tmp"):
            abandoned.unlink(missing_ok=True)
        write_atomic(path, render_learnings(contents, stamp(now())))


def read_learnings(path: Path, *, foreign: bool = False) -> Contents:
    with open_as_utf8(path) as file:
        contents = parse_learnings(file.read(), foreign=foreign)
    check_version(contents.header, path)
    return contents


def parse_learnings(data: bytes, *, foreign: bool = False) -> Contents:
    """Reads line by line, so that a bad byte costs only its own line."""
    if foreign:  # a list that was cut into lines keeps its commas
        data = re.sub(rb"(?m)(?<=\}),[ \t\r]*$", b"", data)
    contents = Contents({}, [], {})
    for line in read_lines(BytesIO(data), dict[str, Any] | list[dict[str, Any]], foreign=foreign):
        is_whole = not line.problem
        for value in (item for one in line.values for item in (one if isinstance(one, list) else [one])):
            if "description" not in value:
                value = {key.lower(): item for key, item in value.items()}
            if is_entry(value):
                contents.entries.append(value)
            elif "version" in value:
                contents.header.update(value | contents.header)
            else:
                is_whole = False
        if not is_whole:
            contents.damaged[line.number] = data[line.start : line.end].rstrip(b"\n")
    return contents


def render_learnings(contents: Contents, now: str) -> bytes:
    """Damaged lines go last, byte for byte."""
    header = {"version": VERSION, "created": now} | contents.header | {"version": VERSION}
    texts = (
        json.dumps(value, ensure_ascii=False, separators=(",", ":")) for value in (header, *contents.entries)
    )
    return b"\n".join([*(text.encode(errors="replace") for text in texts), *contents.damaged.values(), b""])


def check_version(header: dict[str, Any], path: Path) -> None:
    major = str(header.get("version", "")).partition(".")[0]
    if major.isascii() and major.isdigit() and major.lstrip("0") not in ("", "1"):
        raise UserError(f"{path} was written in a newer format.", hint="Upgrade thrice.")


def _read(path: Path) -> Contents:
    contents = read_learnings(path) if path.exists() else Contents({}, [], {})
    if contents.damaged:
        lines = count(len(contents.damaged), "damaged line")
        WARNINGS.give(
            f"skipped {lines} of {path}, from line {min(contents.damaged)}. Correct or remove that line."
        )
    return contents


def _sighting(entry: Entry) -> tuple[str, str, str]:
    return entry["description"], str(entry.get("timestamp")), str(entry.get("project"))
