"""Finds history files, and reads what is new in one of them into storable events."""

import os
from collections.abc import Iterable, Iterator
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from thrice.errors import UserError
from thrice.history.edited_paths import is_scratch, project_path
from thrice.history.excerpts import make_storable
from thrice.history.readers import READERS
from thrice.history.source import Source
from thrice.model.events import EDIT, Event
from thrice.privacy.redact import Redactor
from thrice.workspace.files import declared_encoding, read_part
from thrice.workspace.projects import place_of

_HEAD_BYTES = (2**12, 2**16)  # the first is nearly always enough
_SKIPPED_FOLDERS = (".git", "node_modules", "tool-results")


class Cursor(msgspec.Struct):
    """How far a file has been read."""

    version: str = ""  # size and modification time when it was read
    reader: str = ""
    offset: int = 0
    line: int = 0
    state: dict[str, Any] = {}
    anchor: str = ""  # a hash of the bytes before `offset`, which tells a rewritten file from a longer one
    events: int = 0  # found so far, in any project
    is_elsewhere: bool = False  # some were left out, since they belong to another project
    folders: list[str] = []  # in which its events happened; redacted


class Reading(msgspec.Struct):
    path: str
    cursor: Cursor
    events: list[Event] = []
    damaged: list[str] = []
    unknown: dict[str, int] = {}
    problem: str = ""


class Scope(NamedTuple):
    common_dir: str
    worktrees: tuple[str, ...]
    all_projects: bool
    redact: tuple[str, ...]
    keeps_prose: bool = True


def default_places() -> list[Path]:
    return [place for reader in READERS.values() for place in reader.default_places()]


def files_in(places: Iterable[Path]) -> Iterator[tuple[str, str, int]]:
    """Each file's path, version and size, in a fixed order."""
    for place in places:
        paths = [os.path.abspath(place)]
        if place.is_dir():
            paths = []
            for folder, inner, names in os.walk(os.path.abspath(place)):
                inner[:] = [name for name in inner if name not in _SKIPPED_FOLDERS]
                paths += [os.path.join(folder, name) for name in names]
        for path in sorted(paths):
            if os.path.isfile(path) and (status := os.stat(path)).st_size:
                version = f"{status.st_size}/{status.st_mtime_ns}"
                if not path.endswith(".jsonl") and os.path.exists(path + "-wal"):
                    journal = os.stat(path + "-wal")
                    version += f"/{journal.st_size}/{journal.st_mtime_ns}"
                yield path, version, status.st_size


def read_new(path: str, version: str, before: Cursor, scope: Scope) -> Reading:
    """Never raises for a bad file: one file must not stop a scan."""
    try:
        return _read_new(Path(path), version, before, scope)
    except (OSError, ValueError, EOFError, RecursionError, UserError) as error:
        cause = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
        return Reading(path, before, problem=f"could not be read: {cause}")


def _read_new(path: Path, version: str, before: Cursor, scope: Scope) -> Reading:
    if before.offset and _anchor(path, before.offset) != before.anchor:
        before = Cursor()
    name = before.reader or _recognise(path)
    if not name:
        return Reading(str(path), Cursor(version))
    source = Source(path, before.offset, before.line, before.state)
    found = list(READERS[name].read(source))
    anchor = _anchor(path, source.offset)
    cursor = Cursor(
        version, name, source.offset, source.line, source.state, anchor, before.events + len(found)
    )
    cursor.is_elsewhere, cursor.folders = before.is_elsewhere, before.folders
    reading = Reading(str(path), cursor, damaged=source.damaged, unknown=dict(source.unknown))
    _keep(found, reading, scope)
    return reading


def _keep(events: list[Event], reading: Reading, scope: Scope) -> None:
    redact = _redactor(scope.redact)
    places = {cwd: _redacted_place(cwd, scope) for cwd in {event.cwd for event in events if not event.v}}
    for event in events:
        if not event.v:
            event.cwd, event.root, event.project = places[event.cwd]
    reading.cursor.folders = sorted({*reading.cursor.folders, *(cwd for cwd, _, _ in places.values())})
    reading.events = [event for event in events if scope.all_projects or not event.project]
    reading.cursor.is_elsewhere |= len(reading.events) < len(events)
    for event in reading.events:
        if event.event == EDIT and event.edition and not event.v:
            _place_edit(event, reading.cursor.folders, scope)
        make_storable(event, redact, keeps_prose=scope.keeps_prose)


def _place_edit(edit: Event, folders: list[str], scope: Scope) -> None:
    """Adds the file's path in the project. Where no repository is found, the session's folders stand in."""
    file = _redactor(scope.redact).remembering(edit.target)
    _, root, project = _redacted_place(os.path.dirname(edit.target), scope)
    roots = [root] if root and project == edit.project else [edit.root] if edit.root else folders
    if path := project_path(file, roots):
        edit.payload["path"] = path
    if not is_scratch(path or file):
        edit.payload.pop("content", None)


_redactor = cache(Redactor)


@cache
def _redacted_place(cwd: str, scope: Scope) -> tuple[str, str, str]:
    redact = _redactor(scope.redact)
    root, project = place_of(cwd, scope.common_dir, list(scope.worktrees))
    return redact(cwd), redact(root), redact(project)


def _recognise(path: Path) -> str:
    for size in _HEAD_BYTES:
        head = read_part(path, 0, size)
        if encoding := declared_encoding(head):
            head = head.decode(encoding, errors="replace").encode()
        if found := next((name for name, reader in READERS.items() if reader.recognises(path, head)), ""):
            return found
    return ""


def _anchor(path: Path, offset: int) -> str:
    return sha256(read_part(path, max(offset - 256, 0), min(offset, 256))).hexdigest()[:16]
