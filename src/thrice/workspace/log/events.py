"""The append-only event log: memory/patterns/PATTERNS.jsonl."""

import io
import json
import os
import sqlite3
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from hashlib import sha256
from itertools import islice
from operator import attrgetter
from pathlib import Path
from typing import Any

import msgspec

from thrice.errors import UserError
from thrice.model.events import (
    EDITION,
    LOG_VERSION,
    NOTICE,
    OUTCOME,
    OWN_AGENT,
    TOOL,
    TRAP,
    Event,
    content_hash,
    event_id,
)
from thrice.privacy.redact import Redactor
from thrice.times import stamp
from thrice.workspace import clock
from thrice.workspace.files import append_lines
from thrice.workspace.jsonlines import Line, open_as_utf8, read_lines
from thrice.workspace.locks import locked
from thrice.workspace.log import files as logfiles
from thrice.workspace.log.index import LAYOUT, Block, LogIndex, fingerprint
from thrice.workspace.log.later import fold, is_revised, is_taken_back, late_outcome, revision
from thrice.workspace.log.lines import OWN_ENDING, LineParser
from thrice.workspace.paths import Workspace
from thrice.workspace.progress import working

_BLOCK_LINES = 1000
_MAX_DAMAGE_NAMED = 100
_encode_lines = msgspec.json.Encoder().encode_lines
_decode_lines = msgspec.json.Decoder(Event).decode_lines
_decoded: dict[bytes, list[Event]] = {}  # by the hash of the lines, so that it can never be stale


class EventLog:
    """Open it with `open_log`, which holds its lock."""

    def __init__(self, workspace: Workspace, index: LogIndex, redact: Redactor) -> None:
        self.index = index
        self._workspace = workspace
        self._redact = redact
        self._has_grown = False
        self._files = logfiles.readable_logs(workspace)
        if not all(map(self._is_as_indexed, self._files)):
            index.clear()
        for path in self._files:
            self._index_the_rest(path)

    @cached_property
    def _file(self) -> Path:
        """Finding it runs git, which a command that only reads is spared."""
        return logfiles.writable_log(self._workspace)

    @property
    def damaged(self) -> list[str]:
        """Lines of the log that could not be read, as "file:line: cause"."""
        return list(json.loads(self.index.note("damaged") or "[]"))

    @property
    def damaged_count(self) -> int:
        return int(self.index.note("damaged count") or 0)

    def append(self, events: Iterable[Event], restorable: Container[str] = ()) -> list[Event]:
        """Logs what is new among the redacted events, and returns the records that it wrote.

        A prompt that was taken back stays so, whatever a copy of it says, unless its id is `restorable`.
        """
        fresh = self._new_among(list(events), restorable)
        for start in range(0, len(fresh), _BLOCK_LINES):
            self._write(fresh[start : start + _BLOCK_LINES])
        return fresh

    def take_back(self, stand_ins: list[Event]) -> list[Event]:
        """Revises those of the rewound prompts that are logged."""
        logged = self.index.logged([event.id for event in stand_ins])
        return self.append(event for event in stand_ins if event.id in logged)

    def read(self, since: str = "", work_since: str | None = None) -> list[Event]:
        """Events from `since` on, in order of time, each with its later records folded in.

        Work, which is sessions and logged traps, is taken from `work_since` where that is given.
        Other readers are given the same objects: do not change them.
        """
        work_since = since if work_since is None else work_since
        events: dict[str, Event] = {}
        for path in self._files:
            parser = LineParser()
            blocks = self.index.blocks(path.name)
            wanted = [block for block in blocks if block.newest >= since or block.newest_work >= work_since]
            for data in self._contents(path, wanted):
                for event in _own_events(data) or self._parse_block(data, parser):
                    if event.ts >= (work_since if event.session or event.event == TRAP else since):
                        events.setdefault(event.id, event)
        return sorted(fold(events), key=attrgetter("ts"))

    def commit(self) -> None:
        """Makes what was appended durable. The log comes first: the index must never be ahead of it."""
        if (self._has_grown or logfiles.lacks_spare(self._workspace)) and self._file.exists():
            with open(self._file, "ab") as file:
                os.fsync(file.fileno())
            logfiles.keep_spare(self._workspace, self._file)
        self._has_grown = False
        self.index.commit()

    def _write(self, events: list[Event]) -> None:
        for event in events:
            event.v, event.hash = LOG_VERSION, event.hash or content_hash(event)
        data, self._has_grown = _encode_lines(events), True
        before = self._indexed_size(self._file)
        append_lines(self._file, data, sync=False)
        repaired_tail = b"\n" * (self._file.stat().st_size - before - len(data))
        if len(repaired_tail) > 1:  # another tool appended, without our lock
            self._index_the_rest(self._file)
        else:
            lines = len(repaired_tail) + len(events)
            self.index.add_block(self._file.name, before, repaired_tail + data, lines, events)

    def _new_among(self, events: list[Event], restorable: Container[str]) -> list[Event]:
        """Events that are not logged yet, and later records for logged ones about which more is known now."""
        logged = self.index.logged([event.id for event in events])
        revisable = self.index.revisable(list(logged))
        unfinished = self.index.unfinished([*logged, *(e.target for e in events if e.event == OUTCOME)])
        taken_back = self.index.taken_back(list(logged))
        fresh = []
        for event in events:
            if event.id in logged and is_taken_back(event) != (event.id in taken_back):
                if is_taken_back(event) or event.id in restorable:
                    fresh.append(revision(event, self._file.name, self._indexed_size(self._file)))
            elif event.id in revisable and is_revised(event, revisable[event.id]):
                fresh.append(revision(event))
            elif event.id in unfinished and "outcome" in event.payload:
                fresh.append(late_outcome(event.id, event.ts, event.agent, event.payload, event.session))
            elif event.event == OUTCOME and event.session:
                fresh += [event] * (event.target in unfinished and event.id not in logged)
            elif event.id not in logged and (event.event, event.target) != (TOOL, NOTICE):
                fresh.append(event)
        return list({event.id: event for event in reversed(fresh)}.values())[::-1]

    def _indexed_size(self, path: Path) -> int:
        last = self.index.last_block(path.name)
        return last.start + last.size if last else 0

    def _is_as_indexed(self, path: Path) -> bool:
        blocks = self.index.blocks(path.name)
        ends = blocks[:1] + blocks[-1:]
        if not path.exists():
            return not blocks
        return [fingerprint(data) for data in self._contents(path, ends)] == [b.fingerprint for b in ends]

    def _contents(self, path: Path, blocks: list[Block]) -> Iterator[bytes]:
        if blocks:
            with open_as_utf8(path) as file:
                for block in blocks:
                    file.seek(block.start)
                    yield file.read(block.size)

    def _parse_block(self, data: bytes, parser: LineParser) -> list[Event]:
        events = []
        for line in read_lines(io.BytesIO(data), foreign=True):
            with suppress(ValueError):  # named when it was indexed
                events += [e if e.v else redact_event(e, self._redact) for e in parser.parse(line)]
        return events

    def _index_the_rest(self, path: Path) -> None:
        if not path.exists():
            return
        first, parser = self._indexed_size(path), LineParser()
        with open_as_utf8(path) as file:
            total = file.seek(0, os.SEEK_END) - first
            if total <= 0:
                return
            file.seek(first)
            self._has_grown = True
            lines = read_lines(file, offset=first, number=self.index.line_count(path.name), foreign=True)
            with working("Indexing the event log", total) as advance:
                while batch := list(islice(lines, _BLOCK_LINES)):
                    events = [event for line in batch for event in self._parse_line(line, parser, path)]
                    start, end = batch[0].start, batch[-1].end
                    file.seek(start)
                    data = file.read(end - start)
                    self.index.add_block(path.name, start, data, data.count(b"\n"), events)
                    advance(end - first)

    def _parse_line(self, line: Line, parser: LineParser, path: Path) -> list[Event]:
        try:
            return parser.parse(line)
        except ValueError as error:
            place = f"{self._workspace.display(path)}:{line.number}"
            self.index.set_note(
                "damaged", json.dumps([*self.damaged, f"{place}: {error}"][:_MAX_DAMAGE_NAMED])
            )
            self.index.set_note("damaged count", str(self.damaged_count + 1))
            return []


def _own_events(data: bytes) -> list[Event]:
    """A block's events, if thrice wrote them all. One command reads them to mine, to learn and to audit."""
    key = sha256(data).digest()
    if key not in _decoded and data.count(OWN_ENDING + b"\n") == data.count(b"\n") and data.endswith(b"\n"):
        with suppress(ValueError, RecursionError):
            _decoded[key] = _decode_lines(data)
    return _decoded.get(key, [])


@contextmanager
def open_log(
    workspace: Workspace, redact: Redactor | None = None, *, create: bool = False
) -> Iterator[EventLog]:
    """Locks the log, and commits on leaving. Take the workspace lock first, if you need both."""
    cache = workspace.state / "cache" / f"index-{EDITION}.{LAYOUT}.sqlite"  # so new readers start afresh
    with locked(workspace.log_lock_file):
        logfiles.restore_logs(workspace, create=create)
        try:
            index = LogIndex(cache)
            try:
                log = EventLog(workspace, index, redact or Redactor())
                yield log
                log.commit()
            finally:
                index.close()
        except sqlite3.Error as error:
            raise UserError(
                f"The cache {cache} cannot be used: {error}.",
                hint="Free some disk space, or delete that file.",
            ) from None


def log_own_event(
    workspace: Workspace, event: str, target: str, payload: dict[str, Any], key: str = ""
) -> None:
    """Records something that thrice did, such as a decision. Events with the same `key` are logged once."""
    identity = event_id(key) if key else os.urandom(8).hex()
    own = Event(stamp(clock.now()), OWN_AGENT, event, target, Redactor().value(payload), id=identity)
    with open_log(workspace) as log:
        log.append([own])


def redact_event(event: Event, redact: Redactor) -> Event:
    event.payload = redact.value(event.payload)
    for field in ("agent", "event", "target", "hash", "session", "cwd", "root", "project"):
        if getattr(event, field):
            setattr(event, field, redact(getattr(event, field)))
    return event
