"""Brings new history into the event log."""

import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from thrice.errors import UserError
from thrice.history.files import Cursor, FileReading, Job, Scope, default_places, files_in
from thrice.history.pool import read_all
from thrice.model.events import REVISION, Event
from thrice.workspace.log.events import EventLog
from thrice.workspace.paths import Workspace
from thrice.workspace.progress import working
from thrice.workspace.projects import is_gone, is_recognised, is_within, known_project, repository_clues
from thrice.workspace.settings import load_settings


@dataclass
class Intake:
    places: list[Path]
    files: Counter[str] = field(default_factory=Counter)  # by reader, whether new or not
    new_events: int = 0
    revised_events: int = 0
    sessions_elsewhere: int = 0  # left out, as they belong to other projects or to lost folders
    lost_folders: dict[str, int] = field(default_factory=dict)  # gone and unrecognised; with their sessions
    damaged: list[str] = field(default_factory=list)  # "file:line: cause"
    unknown: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)
    unnamed_damage: int = 0  # damaged lines beyond those listed

    def note_log(self, log: EventLog) -> None:
        self.damaged += log.damaged
        self.unnamed_damage += log.damaged_count - len(log.damaged)


def ingest(workspace: Workspace, log: EventLog, sources: tuple[Path, ...], *, all_projects: bool) -> Intake:
    """Logs what is new in `sources`, or else in the clients' own folders. The caller commits the log."""
    for source in sources:
        if not source.exists():
            raise UserError(f"{source} does not exist.", hint="Give `--from` a history file or folder.")
    log.commit()  # opening it may have indexed much
    settings, intake = load_settings(workspace), Intake(list(sources) or default_places())
    scope = Scope(known_project(workspace), all_projects, settings.redact, settings.explanations)
    history = _History(log, intake, all_projects=all_projects)

    readings = history.read(history.unread(scope), scope)
    if found := _recognised_folders(workspace, [reading.cursor for reading in readings.values()]):
        scope = scope._replace(project=known_project(workspace, found))
        readings |= history.read(history.unread(scope, only_reclaimed=True), scope)

    for reading in readings.values():
        _report(reading, intake, named=bool(sources))
    intake.files.update(cursor.reader for cursor in history.cursors.values() if cursor.reader)
    if not all_projects:
        _count_skipped(history.cursors.values(), intake)
    return intake


def unlearned_sessions(log: EventLog) -> dict[str, str]:
    """Sessions that have grown since lessons were last drawn, each with the time of its first new event."""
    return dict(msgspec.json.decode(log.index.note("unlearned") or "{}"))


class _History:
    """The history files, and how far each has been read into the log."""

    def __init__(self, log: EventLog, intake: Intake, *, all_projects: bool) -> None:
        self._log, self._intake = log, intake
        self._prefix = f"cursor/{'all' if all_projects else 'here'}/"
        self._files = list(dict.fromkeys(files_in(intake.places)))
        notes = log.index.notes(self._prefix)
        self.cursors = {
            path: msgspec.json.decode(notes.get(_key(path), "{}"), type=Cursor) for path, _, _ in self._files
        }

    def unread(self, scope: Scope, *, only_reclaimed: bool = False) -> list[Job]:
        """Files that have changed, and from their start, those with work in a folder that is now ours."""
        foreign = {folder for cursor in self.cursors.values() for folder in cursor.elsewhere}
        reclaimed = {folder for folder in foreign if not scope.project.place_of(folder).project}
        jobs = []
        for path, version, size in self._files:
            cursor = self.cursors[path]
            if not reclaimed.isdisjoint(cursor.elsewhere):
                jobs.append(Job(path, version, Cursor(taken_back=cursor.taken_back), size))
            elif cursor.version != version and not only_reclaimed:
                jobs.append(Job(path, version, cursor, max(size - cursor.offset, 1)))
        return jobs

    def read(self, jobs: list[Job], scope: Scope) -> dict[str, FileReading]:
        """Logs the jobs' events, and gives the readings without them."""
        if not jobs:
            return {}
        readings, done, unlearned = {}, 0, unlearned_sessions(self._log)
        with working("Reading history", sum(job.unread for job in jobs)) as advance:
            for job, reading in zip(jobs, read_all(jobs, scope), strict=True):
                # New or not: a scan may have logged them and then crashed.
                changed = [*reading.events, *reading.taken_back]
                unlearned = {e.session: e.ts for e in reversed(changed) if e.session} | unlearned
                self._count(self._log.append(reading.events, job.cursor.taken_back))
                self.cursors[job.path] = reading.cursor
                self._log.index.set_note(self._prefix + _key(job.path), _json(reading.cursor))
                readings[job.path] = msgspec.structs.replace(reading, events=[])
                advance(done := done + job.unread)
        # Last, because one file can take back the prompts of another.
        self._count(self._log.take_back([e for reading in readings.values() for e in reading.taken_back]))
        self._log.index.set_note("unlearned", _json(unlearned))
        return readings

    def _count(self, logged: list[Event]) -> None:
        revised = sum(event.event == REVISION for event in logged)
        self._intake.new_events += len(logged) - revised
        self._intake.revised_events += revised


def _recognised_folders(workspace: Workspace, cursors: list[Cursor]) -> list[str]:
    """Folders that are gone, and whose sessions name a branch, commit or remote of this repository."""
    lost = [c for c in cursors if c.clues and c.folders and c.folders[0] in c.elsewhere]
    lost = [cursor for cursor in lost if is_gone(cursor.folders[0])]
    ours = repository_clues(workspace) if lost else set()
    return _outermost(cursor.folders[0] for cursor in lost if is_recognised(cursor.clues, ours))


def _count_skipped(cursors: Iterable[Cursor], intake: Intake) -> None:
    """Counts the sessions that began in a folder that is not this project's."""
    sessions: dict[str, set[str]] = {}
    for cursor in cursors:
        for folder, started_there in cursor.elsewhere.items():
            sessions.setdefault(folder, set()).update(started_there)
    intake.sessions_elsewhere = len(set().union(*sessions.values()))
    for lost in _outermost(folder for folder in sessions if sessions[folder] and is_gone(folder)):
        below = [sessions[folder] for folder in sessions if is_within(folder, lost)]
        intake.lost_folders[lost] = len(set().union(*below))


def _outermost(folders: Iterable[str]) -> list[str]:
    kept: list[str] = []
    for folder in sorted(set(folders)):
        if not any(is_within(folder, outer) for outer in kept):
            kept.append(folder)
    return kept


def _report(reading: FileReading, intake: Intake, *, named: bool) -> None:
    cursor = reading.cursor
    intake.damaged += [f"{reading.path}:{line}" for line in reading.damaged]
    intake.unknown.update(reading.unknown)
    if reading.problem:
        intake.problems.append(f"{reading.path} {reading.problem}")
    elif cursor.reader and not cursor.events:
        intake.problems.append(f"{reading.path} gave no events")
    elif not cursor.reader and (
        ".jsonl" in reading.path or (named and Path(reading.path) in map(Path.absolute, intake.places))
    ):
        intake.problems.append(f"{reading.path} is in no format that thrice reads, and gave no events")


def _key(path: str) -> str:
    return os.fsencode(path).decode(errors="replace")


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
