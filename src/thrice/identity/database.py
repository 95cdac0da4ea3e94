"""One profile's SQLite file: its layout, transactions, upgrades and backups.

Every change is one transaction, so SQLite's own lock and journal cover other writers, crashes and full disks.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from thrice.errors import UserError
from thrice.workspace.clock import now
from thrice.workspace.locks import LOCK_SECONDS

VERSION = 1

_MEMORY_COLUMNS = {
    "id": "INTEGER PRIMARY KEY AUTOINCREMENT",
    "content": "TEXT NOT NULL",
    "tags": "TEXT",
    "created_at": "TEXT",
    "source": "TEXT NOT NULL DEFAULT 'stated'",
    "key": "TEXT",
}
_LAYOUT = """
CREATE UNIQUE INDEX IF NOT EXISTS memories_by_key ON memories (key) WHERE key IS NOT NULL;
CREATE TABLE IF NOT EXISTS tombstones (key TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS mentions (
    pattern TEXT, stance TEXT, ts TEXT, memory_id INTEGER, weight REAL, details TEXT,
    PRIMARY KEY (pattern, stance, ts, memory_id)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS mentions_by_memory ON mentions (memory_id);
CREATE TABLE IF NOT EXISTS daily_totals (
    pattern TEXT, stance TEXT, day TEXT, mentions INTEGER, weight REAL,
    PRIMARY KEY (pattern, stance, day)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS detail_totals (
    pattern TEXT, stance TEXT, detail TEXT, mentions INTEGER,
    PRIMARY KEY (pattern, stance, detail)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS learned_patterns (
    id INTEGER PRIMARY KEY, category TEXT, pattern TEXT, confidence REAL, frequency INTEGER, last_seen TEXT,
    created_at TEXT, stance TEXT, rival_group TEXT, evidence REAL, weeks INTEGER, UNIQUE (pattern, stance))
"""


@contextmanager
def transaction(path: Path, *, write: bool) -> Iterator[sqlite3.Connection]:
    """Reading a profile that has no file yet sees an empty one, and leaves no file behind."""
    if write:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    place = path if write or path.exists() else ":memory:"
    try:
        with closing(sqlite3.connect(place, timeout=LOCK_SECONDS, isolation_level=None)) as db:
            db.execute("PRAGMA cache_spill = OFF")  # until the commit, others can read and back it up
            db.execute("BEGIN IMMEDIATE" if write or _version(db, path) < VERSION else "BEGIN")
            if _version(db, path) < VERSION:
                _upgrade(db, path)
            yield db
            db.execute("COMMIT")
    except sqlite3.DatabaseError as error:
        if isinstance(error, sqlite3.ProgrammingError):
            raise
        raise UserError(f"Could not use {path}: {error}.", hint=_remedy(error, path)) from None


def back_up(path: Path, reason: str) -> Path:
    """Call it inside a writing transaction: it copies the file as that transaction found it."""
    folder = path.parent / "backups"
    folder.mkdir(exist_ok=True)
    target = folder / f"{path.stem}.{now():%Y%m%d-%H%M%S}.{reason}.{os.urandom(3).hex()}.db"
    scratch = folder / f".{path.stem}.tmp"
    scratch.unlink(missing_ok=True)
    try:
        with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(scratch)) as copy:
            source.backup(copy)
        os.replace(scratch, target)
    finally:
        scratch.unlink(missing_ok=True)
    return target


def fact(db: sqlite3.Connection, name: str, default: str = "") -> str:
    row = db.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
    return str(row[0]) if row else default


def set_fact(db: sqlite3.Connection, name: str, value: object) -> None:
    db.execute("INSERT OR REPLACE INTO facts (name, value) VALUES (?, ?)", (name, str(value)))


def _version(db: sqlite3.Connection, path: Path) -> int:
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if version > VERSION:
        raise UserError(f"{path} was written by a newer thrice.", hint="Upgrade thrice.")
    return version


def _upgrade(db: sqlite3.Connection, path: Path) -> None:
    """Only ever adds, so that tables and columns which this version does not know are kept."""
    present = {column[1] for column in db.execute("PRAGMA table_info(memories)")}
    missing = [f"{name} {kind}" for name, kind in _MEMORY_COLUMNS.items() if name not in present]
    if present:
        back_up(path, "upgrade")
        for column in missing:
            db.execute(f"ALTER TABLE memories ADD COLUMN {column}")
    else:
        db.execute(f"CREATE TABLE memories ({', '.join(missing)})")
    for statement in _LAYOUT.split(";"):
        db.execute(statement)
    db.execute(f"PRAGMA user_version = {VERSION}")


def _remedy(error: sqlite3.DatabaseError, path: Path) -> str:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code == sqlite3.SQLITE_BUSY:
        return "Another program is writing to it. Let that finish, and try again."
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
        return f"Replace it with a copy from {path.parent / 'backups'}, or move it away to start afresh."
    return "Check free space and permissions, then run this again. Nothing in it was changed."
