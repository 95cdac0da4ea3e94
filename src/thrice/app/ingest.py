"""Brings new history into the event log."""

import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from thrice.errors import UserError
from thrice.history.files import Cursor, Reading, Scope, default_places, files_in, read_new
from thrice.model.events import Event
from thrice.workspace.eventlog import EventLog

Progress = Callable[[str, int, int], None]  # what is being done, how much of it is done, and of how much
_Job = tuple[str, str, Cursor, Scope]

_PARALLEL_FROM_BYTES = 24 * 2**20
_MAX_WORKERS = 4
_EVENTS_PER_WRITE = 2000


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


def ingest(log: EventLog, sources: tuple[Path, ...], scope: Scope, progress: Progress) -> Intake:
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

    waiting: list[Event] = []
    done, total = 0, sum(sizes.values())
    for reading in _read_all(jobs, total):
        _report(reading, intake, named=bool(sources))
        log.index.set_note(prefix + _key(reading.path), msgspec.json.encode(reading.cursor).decode())
        waiting += reading.events
        done += sizes[reading.path]
        if len(waiting) >= _EVENTS_PER_WRITE or done == total:
            fresh = log.append(waiting)
            intake.new_events += len(fresh)
            _note_unlearned(log, fresh)
            waiting = []
        progress("Reading history", done, total)
    return intake


def unlearned_sessions(log: EventLog) -> dict[str, str]:
    """Sessions that have grown since lessons were last drawn, each with the time of its first new event."""
    return dict(msgspec.json.decode(log.index.note("unlearned") or "{}"))


def _note_unlearned(log: EventLog, fresh: list[Event]) -> None:
    sessions = {event.session: event.ts for event in reversed(fresh) if event.session}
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


def _read_all(jobs: list[_Job], total_bytes: int) -> Iterator[Reading]:
    workers = min(os.cpu_count() or 1, _MAX_WORKERS, len(jobs))
    if total_bytes < _PARALLEL_FROM_BYTES or workers < 2:
        yield from (read_new(*job) for job in jobs)
        return
    import multiprocessing
    import signal

    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    with context.Pool(workers, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        for packed in pool.imap(_read_packed, jobs, chunksize=4):
            yield msgspec.msgpack.decode(packed, type=Reading)


def _read_packed(job: _Job) -> bytes:
    return msgspec.msgpack.encode(read_new(*job))  # several times faster than pickling events


def _key(path: str) -> str:
    return os.fsencode(path).decode(errors="replace")
