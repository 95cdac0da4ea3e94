"""A cache beside the event log, so that a scan's cost follows what is new. Deleting it changes no result."""

import json
import sqlite3
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from thrice.model.events import EDIT, OWN_AGENT, REVISION, SHELL, TOOL, TRAP, Event
from thrice.workspace.log.later import is_later_record, is_taken_back, standing

LAYOUT = 2  # raise it when a table changes, so that the log is indexed and the history read afresh
_SCHEMA = """
PRAGMA synchronous = OFF;
PRAGMA cache_size = -32000;  -- KiB: ids arrive in random order, so every page is in use
PRAGMA journal_mode = TRUNCATE;
CREATE TABLE IF NOT EXISTS ids (id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS unfinished (id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS revisable (id TEXT PRIMARY KEY, standing) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS taken_back (id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS blocks
    (file, start, size, lines, newest, newest_work, fingerprint, oldest, observed);
CREATE TABLE IF NOT EXISTS sessions (id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS derived (id TEXT PRIMARY KEY, value);
CREATE TABLE IF NOT EXISTS notes (key TEXT PRIMARY KEY, value);
"""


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

    def commit(self) -> None:
        self._db.commit()

    def close(self) -> None:
        self._db.close()

    def clear(self) -> None:
        for table in ("ids", "unfinished", "revisable", "taken_back", "blocks", "sessions", "notes"):
            self._db.execute(f"DELETE FROM {table}")
        self.forget_derived()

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
        firsts = [event for event in events if not is_later_record(event)]
        times = [event.ts for event in firsts if event.agent != OWN_AGENT]
        newest = max([event.ts for event in events], default="")
        work = max([event.ts for event in events if event.session or event.event == TRAP], default="")
        extent = (file, start, len(data), lines)
        block = Block(*extent, newest, work, fingerprint(data), min(times, default=""), len(times))
        self._db.execute("INSERT INTO blocks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", block)
        self._insert("ids", [event.id for event in events])
        self._note_standing(firsts)
        for later in filter(is_later_record, events):
            self._db.execute("DELETE FROM unfinished WHERE id = ?", (later.target,))
            if later.event == REVISION:
                self._note_revision(later)
        self._insert("sessions", list({event.session for event in events} - {""}))
        if any(event.agent != OWN_AGENT for event in events):
            self.set_note("observed", f"{file}:{start + len(data)}")

    def _note_standing(self, firsts: list[Event]) -> None:
        """Notes which calls have not ended, and which events may be revised."""
        calls = [e.id for e in firsts if e.event in (SHELL, EDIT, TOOL) and "outcome" not in e.payload]
        self._insert("unfinished", calls)
        self._insert("taken_back", [event.id for event in firsts if is_taken_back(event)])
        revisable = {event.id: found for event in reversed(firsts) if (found := standing(event)) is not None}
        query = "INSERT OR IGNORE INTO revisable SELECT key, value FROM json_each(?)"
        self._db.execute(query, (json.dumps(revisable),))

    def _note_revision(self, revision: Event) -> None:
        self._db.execute("DELETE FROM revisable WHERE id = ?", (revision.target,))
        self._db.execute("DELETE FROM taken_back WHERE id = ?", (revision.target,))
        if is_taken_back(revision):
            self._db.execute("INSERT INTO taken_back VALUES (?)", (revision.target,))
        if (found := standing(revision)) is not None:
            self._db.execute("INSERT INTO revisable VALUES (?, ?)", (revision.target, found))
        if "outcome" not in revision.payload.get("payload", {}):
            self._db.execute("INSERT INTO unfinished VALUES (?)", (revision.target,))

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
        return {row[0] for row in self._rows("ids", ids)}

    def unfinished(self, ids: list[str]) -> set[str]:
        return {row[0] for row in self._rows("unfinished", ids)}

    def taken_back(self, ids: list[str]) -> set[str]:
        return {row[0] for row in self._rows("taken_back", ids)}

    def revisable(self, ids: list[str]) -> dict[str, str]:
        """The `standing` of those that have one."""
        return dict(self._rows("revisable", ids))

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

    def derived(self, keys: list[str]) -> dict[str, bytes]:
        return dict(self._rows("derived", keys))

    def keep_derived(self, values: dict[str, bytes]) -> None:
        self._db.executemany("INSERT OR REPLACE INTO derived VALUES (?, ?)", values.items())

    def forget_derived(self) -> None:
        self._db.execute("DELETE FROM derived")

    def _insert(self, table: str, ids: list[str]) -> None:
        self._db.execute(f"INSERT OR IGNORE INTO {table} SELECT value FROM json_each(?)", (json.dumps(ids),))

    def _rows(self, table: str, ids: list[str]) -> list[Any]:
        if not ids:
            return []
        query = f"SELECT t.* FROM json_each(?) AS given CROSS JOIN {table} AS t ON t.id = given.value"
        return self._db.execute(query, (json.dumps(ids),)).fetchall()
