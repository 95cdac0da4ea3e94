"""A cache beside the event log, so that a scan's cost follows what is new. Deleting it changes no result."""

import sqlite3
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from thrice.model.events import EDIT, OUTCOME, OWN_AGENT, SHELL, TOOL, TRAP, Event

_SCHEMA = """
PRAGMA synchronous = OFF;
PRAGMA cache_size = -32000;  -- KiB: ids arrive in random order, so every page is in use
PRAGMA journal_mode = TRUNCATE;
CREATE TABLE IF NOT EXISTS ids (id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS unfinished (id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS blocks
    (file, start, size, lines, newest, newest_work, fingerprint, oldest, observed);
CREATE TABLE IF NOT EXISTS sessions (id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS notes (key TEXT PRIMARY KEY, value);
"""
_BATCH = 100
_MAX_IDS_HELD = 100_000


class Block(NamedTuple):
    """A stretch of whole lines. One that holds nothing recent enough is never read."""

    file: str
    start: int
    size: int
    lines: int
    newest: str
    newest_work: str
    fingerprint: str
    oldest: str
    observed: int  # events that are not the tool's own


def fingerprint(data: bytes) -> str:
    return sha256(data[:256] + data[-256:]).hexdigest()[:16]


class LogIndex:
    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._db = sqlite3.connect(path)
        try:
            self._db.executescript(_SCHEMA)
        except sqlite3.OperationalError:
            raise
        except sqlite3.DatabaseError:
            self._db.close()
            path.unlink()
            self._db = sqlite3.connect(path)
            self._db.executescript(_SCHEMA)
        self._new_ids: set[str] = set()  # they enter the table together, which is quicker

    def commit(self) -> None:
        self._save_ids()
        self._db.commit()

    def close(self) -> None:
        self._db.close()

    def clear(self) -> None:
        self._new_ids.clear()
        for table in ("ids", "unfinished", "blocks", "sessions", "notes"):
            self._db.execute(f"DELETE FROM {table}")

    def blocks(self, file: str) -> list[Block]:
        rows = self._db.execute("SELECT * FROM blocks WHERE file = ? ORDER BY start", (file,))
        return [Block(*row) for row in rows]

    def last_block(self, file: str) -> Block | None:
        query = "SELECT * FROM blocks WHERE file = ? ORDER BY rowid DESC LIMIT 1"
        row = self._db.execute(query, (file,)).fetchone()
        return Block(*row) if row else None

    def line_count(self, file: str) -> int:
        return int(self._db.execute("SELECT total(lines) FROM blocks WHERE file = ?", (file,)).fetchone()[0])

    def add_block(self, file: str, start: int, data: bytes, lines: int, events: list[Event]) -> None:
        """Notes that `data`, which holds `events` and so many line ends, stands at `start` in the file."""
        times = [event.ts for event in events if event.agent != OWN_AGENT and event.event != OUTCOME]
        newest = max([event.ts for event in events], default="")
        work = max([event.ts for event in events if event.session or event.event == TRAP], default="")
        extent = (file, start, len(data), lines)
        block = Block(*extent, newest, work, fingerprint(data), min(times, default=""), len(times))
        self._db.execute("INSERT INTO blocks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", block)
        sessions = [(session,) for session in {event.session for event in events} if session]
        self._db.executemany("INSERT OR IGNORE INTO sessions VALUES (?)", sessions)
        if any(event.agent != OWN_AGENT for event in events):
            self.set_note("observed", f"{file}:{start + len(data)}")

    def add_ids(self, events: list[Event]) -> None:
        """Notes that these are logged, and which of their calls have not ended."""
        self._new_ids.update([event.id for event in events])
        if len(self._new_ids) > _MAX_IDS_HELD:
            self._save_ids()
        calls = [(e.id,) for e in events if e.event in (SHELL, EDIT, TOOL) and "outcome" not in e.payload]
        self._db.executemany("INSERT OR IGNORE INTO unfinished VALUES (?)", calls)
        ended = [(event.target,) for event in events if event.event == OUTCOME]
        self._db.executemany("DELETE FROM unfinished WHERE id = ?", ended)

    def extent(self) -> tuple[int, str, str, int]:
        """The number of events observed, their first and last time, and the number of sessions."""
        query = "SELECT total(observed), min(oldest), max(newest) FROM blocks WHERE observed"
        events, first, last = self._db.execute(query).fetchone()
        return (
            int(events),
            first or "",
            last or "",
            self._db.execute("SELECT count(*) FROM sessions").fetchone()[0],
        )

    def logged(self, ids: list[str]) -> set[str]:
        return self._new_ids.intersection(ids) | self._among("ids", ids)

    def unfinished(self, ids: list[str]) -> set[str]:
        return self._among("unfinished", ids)

    def note(self, key: str) -> str:
        row = self._db.execute("SELECT value FROM notes WHERE key = ?", (key,)).fetchone()
        return str(row[0]) if row else ""

    def notes(self, prefix: str) -> dict[str, str]:
        rows = self._db.execute(
            "SELECT key, value FROM notes WHERE substr(key, 1, ?) = ?", (len(prefix), prefix)
        )
        return {key[len(prefix) :]: value for key, value in rows}

    def set_note(self, key: str, value: str) -> None:
        self._db.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (key, value))

    def _save_ids(self) -> None:
        for batch in _batches(sorted(self._new_ids)):
            self._db.execute(f"INSERT OR IGNORE INTO ids VALUES {','.join(['(?)'] * _BATCH)}", batch)
        self._new_ids.clear()

    def _among(self, table: str, ids: list[str]) -> set[str]:
        found: set[str] = set()
        if self._db.execute(f"SELECT 1 FROM {table} LIMIT 1").fetchone() is None:  # as in a first scan
            return found
        query = f"SELECT id FROM {table} WHERE id IN ({','.join('?' * _BATCH)})"
        for batch in _batches(sorted(ids)):
            found.update(row[0] for row in self._db.execute(query, batch))
        return found


def _batches(ids: list[str]) -> Iterator[list[str]]:
    """The last is filled up with repeats, so that one prepared statement serves for all."""
    for start in range(0, len(ids), _BATCH):
        batch = ids[start : start + _BATCH]
        yield batch + batch[-1:] * (_BATCH - len(batch))
