"""Finds history files, and reads what is new in one of them into storable events."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from thrice.errors import UserError
from thrice.history.edited_paths import is_scratch, project_folders, project_path
from thrice.history.excerpts import make_storable
from thrice.history.readers import READERS
from thrice.history.source import Source
from thrice.model.events import EDIT, PROMPT, TAKEN_BACK, Event
from thrice.privacy.redact import Redactor
from thrice.workspace.files import decode_text, read_part
from thrice.workspace.projects import Place, Project

UNREADABLE = (OSError, ValueError, EOFError, RecursionError, UserError)  # what a bad file can raise
_SHORT_HEAD, _LONG_HEAD = 2**12, 2**16  # bytes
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
    folders: list[str] = []  # in which they happened, from the first on
    elsewhere: dict[str, list[str]] = {}  # those of other projects, each with the sessions that began there
    clues: list[str] = []  # to the repository of the first folder: see `thrice.workspace.projects.clue`
    taken_back: set[str] = set()  # the prompts that it has rewound, and which it alone can bring back


class FileReading(msgspec.Struct):
    path: str
    cursor: Cursor
    events: list[Event] = []
    damaged: list[str] = []
    unknown: dict[str, int] = {}
    problem: str = ""
    taken_back: list[Event] = []  # see `Source.taken_back`


class Job(NamedTuple):
    path: str
    version: str
    cursor: Cursor
    unread: int  # bytes


class Scope(NamedTuple):
    project: Project
    all_projects: bool
    redact: tuple[str, ...] = ()
    keeps_prose: bool = True


def default_places() -> list[Path]:
    return [place for reader in READERS.values() for place in reader.default_places()]


def files_in(places: Iterable[Path]) -> Iterator[tuple[str, str, int]]:
    """Each file's path, version and size, in a fixed order."""
    for place in places:
        paths = _walk(os.path.abspath(place)) if place.is_dir() else [os.path.abspath(place)]
        for path in sorted(paths):
            if os.path.isfile(path) and (status := os.stat(path)).st_size:
                version = f"{status.st_size}/{status.st_mtime_ns}"
                if not path.endswith(".jsonl") and os.path.exists(path + "-wal"):
                    journal = os.stat(path + "-wal")
                    version += f"/{journal.st_size}/{journal.st_mtime_ns}"
                yield path, version, status.st_size


def _walk(top: str) -> Iterator[str]:
    """Follows links, as the clients do, but enters no folder twice."""
    entered = set()
    for folder, inner, names in os.walk(top, followlinks=True):
        if (real := os.path.realpath(folder)) in entered:
            inner.clear()
            continue
        entered.add(real)
        inner[:] = sorted(name for name in inner if name not in _SKIPPED_FOLDERS)
        yield from (os.path.join(folder, name) for name in names)


def read_new(path: str, version: str, before: Cursor, scope: Scope) -> FileReading:
    """Never raises for a bad file: one file must not stop a scan."""
    try:
        return _read_new(Path(path), version, before, scope)
    except UNREADABLE as error:
        cause = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
        return FileReading(path, before, problem=f"could not be read: {cause}")


def _read_new(path: Path, version: str, before: Cursor, scope: Scope) -> FileReading:
    old_state = {}
    if before.offset and _anchor(path, before.offset) != before.anchor:
        before, old_state = Cursor(taken_back=before.taken_back), before.state
    name = before.reader or recognise(path)
    if not name:
        return FileReading(str(path), Cursor(version))
    source = Source(path, before.offset, before.line, before.state, old_state=old_state)
    found = list(READERS[name].read(source))
    rewound = {event.id for event in (*found, *source.taken_back) if TAKEN_BACK in event.payload}
    cursor = msgspec.structs.replace(
        before,
        version=version,
        reader=name,
        offset=source.offset,
        line=source.line,
        state=source.state,
        anchor=_anchor(path, source.offset),
        events=before.events + len(found),
        clues=source.state.get("clues", []),
        taken_back=before.taken_back - {event.id for event in found if event.event == PROMPT} | rewound,
    )
    events = _storable(found, cursor, scope)
    stand_ins = _storable(source.taken_back, Cursor(), scope._replace(all_projects=True))
    return FileReading(str(path), cursor, events, source.damaged, dict(source.unknown), taken_back=stand_ins)


def _storable(events: list[Event], cursor: Cursor, scope: Scope) -> list[Event]:
    """Places the events, and redacts and cuts those in scope. Notes their folders in the cursor."""
    redact, place_of = _redactor(scope.redact), cache(scope.project.place_of)
    unplaced = [event for event in events if not event.v]
    _note_folders(unplaced, cursor, place_of)
    for event in unplaced:
        place = place_of(event.cwd)
        if event.event == EDIT and event.edition:
            _add_path(event, _root_of_file(event.target, place, place_of), cursor.folders)
        event.cwd, event.root, event.project = map(redact.remembering, (event.cwd, *place))
    kept = [event for event in events if scope.all_projects or not event.project]
    for event in kept:
        make_storable(event, redact, keeps_prose=scope.keeps_prose)
    return kept


def _note_folders(events: list[Event], cursor: Cursor, place_of: Callable[[str], Place]) -> None:
    is_start = not cursor.folders
    folders = dict.fromkeys(event.cwd for event in events if event.cwd)
    cursor.folders = list(dict.fromkeys([*cursor.folders, *folders]))
    cursor.elsewhere = {folder: [] for folder in folders if place_of(folder).project} | cursor.elsewhere
    # A subagent may start anywhere, and a file that is resumed has had its start.
    beginnings = {event.session: event.cwd for event in reversed(events) if not event.subagent}
    for session, folder in beginnings.items() if is_start or not cursor.offset else ():
        if folder in cursor.elsewhere:
            cursor.elsewhere[folder] = sorted({*cursor.elsewhere[folder], session})


def _root_of_file(file: str, place: Place, place_of: Callable[[str], Place]) -> str:
    """The worktree that holds a file, which need not be the one in which the agent stands."""
    own = place_of(os.path.dirname(file)) if place.root else place
    return own.root if own.root and own.project == place.project else place.root


def _add_path(edit: Event, root: str, folders: list[str]) -> None:
    """Adds the file's path in the project. Where no repository is found, the session's folders stand in."""
    if path := project_path(edit.target, [root] if root else project_folders(folders)):
        edit.payload["path"] = path
    if not is_scratch(path or edit.target):
        edit.payload.pop("content", None)


_redactor = cache(Redactor)


def recognise(path: Path) -> str:
    """The name of the file's reader, if it has one."""
    for head in _heads(path):
        if found := next((name for name, reader in READERS.items() if reader.recognises(path, head)), ""):
            return found
    return ""


def _heads(path: Path) -> Iterator[bytes]:
    """A file's start: a little, which is nearly always enough; then more; then that as UTF-8."""
    yield read_part(path, 0, _SHORT_HEAD)
    yield (head := read_part(path, 0, _LONG_HEAD))
    yield decode_text(head).encode()


def _anchor(path: Path, offset: int) -> str:
    return sha256(read_part(path, max(offset - 256, 0), min(offset, 256))).hexdigest()[:16]
