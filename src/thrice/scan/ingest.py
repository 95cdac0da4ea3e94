"""Brings new history into the event log."""

import marshal
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import starmap
from pathlib import Path

import msgspec

from thrice.errors import UserError
from thrice.history.files import Cursor, Reading, Scope, default_places, files_in, read_new
from thrice.model.events import Event
from thrice.workspace.log.events import EventLog
from thrice.workspace.progress import working
from thrice.workspace.workers import in_workers, usable_cores

_Job = tuple[str, str, Cursor, Scope]

_PARALLEL_FROM_BYTES = 24 * 2**20
_MAX_WORKERS = 4
_EVENTS_PER_BATCH = 2000


@dataclass
class Intake:
    places: list[Path]
    files: Counter[str] = field(default_factory=Counter)  # by reader, whether new or not
    new_events: int = 0
    files_elsewhere: int = 0
    damaged: list[str] = field(default_factory=list)  # "file:line: cause"
    unknown: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)
    unnamed_damage: int = 0  # damaged lines beyond those listed

    def note_log(self, log: EventLog) -> None:
        self.damaged += log.damaged
        self.unnamed_damage += log.damaged_count - len(log.damaged)


def ingest(log: EventLog, sources: tuple[Path, ...], scope: Scope) -> Intake:
    """The caller commits the log."""
    for source in sources:
        if not source.exists():
            raise UserError(f"{source} does not exist.", hint="Give `--from` a history file or folder.")
    intake = Intake(list(sources) or default_places())
    prefix = f"cursor/{'all' if scope.all_projects else 'here'}/"
    cursors = {path: msgspec.json.decode(note, type=Cursor) for path, note in log.index.notes(prefix).items()}
    jobs: list[_Job] = []
    sizes = {}
    for path, version, size in dict.fromkeys(files_in(intake.places)):
        cursor = cursors.get(_key(path), Cursor())
        if cursor.version != version:
            jobs.append((path, version, cursor, scope))
            sizes[path] = max(size - cursor.offset, 1)
        elif cursor.reader:
            intake.files[cursor.reader] += 1
            intake.files_elsewhere += cursor.is_elsewhere

    log.commit()  # opening it may have indexed much
    if not jobs:
        return intake

    waiting: list[Event] = []
    done, total = 0, sum(sizes.values())
    workers = min(usable_cores(), _MAX_WORKERS, len(jobs)) if total >= _PARALLEL_FROM_BYTES else 1
    with _read_all(jobs, workers) as readings, working("Reading history", total) as advance:
        for reading in readings:
            _report(reading, intake, named=bool(sources))
            log.index.set_note(prefix + _key(reading.path), msgspec.json.encode(reading.cursor).decode())
            waiting += reading.events
            done += sizes[reading.path]
            if len(waiting) >= _EVENTS_PER_BATCH or done == total:
                intake.new_events += len(log.hold(waiting))
                _note_unlearned(log, waiting)  # new or not: a scan may have logged them and then crashed
                waiting = []
            advance(done)
    return intake


def unlearned_sessions(log: EventLog) -> dict[str, str]:
    """Sessions that have grown since lessons were last drawn, each with the time of its first new event."""
    return dict(msgspec.json.decode(log.index.note("unlearned") or "{}"))


def _note_unlearned(log: EventLog, events: list[Event]) -> None:
    sessions = {event.session: event.ts for event in reversed(events) if event.session}
    log.index.set_note("unlearned", msgspec.json.encode(sessions | unlearned_sessions(log)).decode())


def _report(reading: Reading, intake: Intake, *, named: bool) -> None:
    cursor = reading.cursor
    intake.damaged += [f"{reading.path}:{line}" for line in reading.damaged]
    intake.unknown.update(reading.unknown)
    intake.files_elsewhere += cursor.is_elsewhere
    if cursor.reader:
        intake.files[cursor.reader] += 1
    if reading.problem:
        intake.problems.append(f"{reading.path} {reading.problem}")
    elif cursor.reader and not cursor.events:
        intake.problems.append(f"{reading.path} gave no events")
    elif not cursor.reader and (
        ".jsonl" in reading.path or (named and Path(reading.path) in map(Path.absolute, intake.places))
    ):
        intake.problems.append(f"{reading.path} is in no format that thrice reads, and gave no events")


@contextmanager
def _read_all(jobs: list[_Job], workers: int) -> Iterator[Iterator[Reading]]:
    # Once glibc has freed a block this large, it keeps smaller ones for reuse rather than give them back.
    bytes(2**22)
    if workers < 2:
        yield (read_new(*job) for job in jobs)
        return
    early: dict[int, Reading] = {}

    def read_early(place: int) -> None:
        early[place] = read_new(*jobs[place])

    def reading_at(place: int, packed: bytes) -> Reading:
        if place in early:
            return early.pop(place)
        return _unpacked(packed) if packed else read_new(*jobs[place])

    with in_workers(_read_packed, jobs, workers, read_early) as results:
        yield starmap(reading_at, enumerate(results))


def _read_packed(job: _Job) -> bytes:
    """Marshal is several times faster than pickle, and unlike msgpack keeps shared texts shared."""
    reading = read_new(*job)
    rows, reading.events = list(map(msgspec.structs.astuple, reading.events)), []
    return marshal.dumps((msgspec.json.encode(reading), rows))


def _unpacked(packed: bytes) -> Reading:
    rest, rows = marshal.loads(packed)
    reading = msgspec.json.decode(rest, type=Reading)
    reading.events = list(starmap(Event, rows))
    return reading


def _key(path: str) -> str:
    return os.fsencode(path).decode(errors="replace")
