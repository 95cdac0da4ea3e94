"""OpenCode's database, and the JSON files that it exports.

The database also holds credentials, so only its tables of sessions and messages are read. OpenCode 2
keeps the tables of OpenCode 1, and copies their messages into its own under the same ids.
"""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from thrice.history.database import has_columns, query
from thrice.history.fields import Fields, mapping, mappings, text_at
from thrice.history.opencode_sessions import Sessions
from thrice.history.opencode_undo import take_back_undone, undo_marks
from thrice.history.source import Source
from thrice.model.events import Event
from thrice.workspace.client_homes import data_home
from thrice.workspace.jsonlines import open_as_utf8, parse_json

_CHANGED_PARTS = """
    SELECT part.id, part.session_id, part.message_id, part.time_created, part.time_updated,
           part.data AS part, message.data AS message
    FROM part JOIN message ON message.id = part.message_id
    WHERE part.rowid IN (SELECT rowid FROM part WHERE time_updated >= ?) ORDER BY part.rowid
"""
_CHANGED_MESSAGES = "SELECT * FROM session_message WHERE time_updated >= ? {} ORDER BY rowid"
_NOT_COPIED = "AND id NOT IN (SELECT id FROM message)"
_LATE_COMMIT_MILLISECONDS = 60_000  # a row's time is taken before its transaction ends
_EXPORT = re.compile(rb'\A\W*"info":\s*\{.*?"id":\s*"ses_', re.DOTALL)


def default_places() -> Iterable[Path]:
    folder = data_home() / "opencode"
    if chosen := os.environ.get("OPENCODE_DB"):
        return [folder / chosen]
    return sorted({folder / "opencode.db", *folder.glob("opencode-*.db")})


def recognises(path: Path, head: bytes) -> bool:
    return (
        path.name == "opencode.db"
        or _EXPORT.match(head) is not None
        or has_columns(path, head, "part", {"message_id", "session_id", "data"})
        or has_columns(path, head, "session_message", {"session_id", "type", "data"})
    )


def read(source: Source) -> Iterable[Event]:
    with open_as_utf8(source.path) as file:
        is_export = _EXPORT.match(head := file.read(2**16))
        export = mapping(parse_json(head + file.read())) if is_export else None
    return (_read_database(source) if export is None else _read_export(source, export)).finish()


def _read_database(source: Source) -> Sessions:
    tables = {row["name"] for row in query(source, "SELECT name FROM sqlite_master")}
    sessions = Sessions(source)
    for table in sorted(tables & {"session", "session_v2"}):
        sessions.known |= {row["id"]: row for row in query(source, f"SELECT * FROM {table}")}
    if source.state.get("marks", {}).items() - undo_marks(sessions).items():
        source.state |= {"updated": 0, "updated_v2": 0}  # a redo brings back rows without changing them
    if "session" in tables:
        for row in _changed_rows(source, _CHANGED_PARTS, "updated"):
            message = {"time": {"created": row["time_created"]}, "id": row["message_id"]}
            message |= mapping(row["message"])
            sessions.add_part(str(row["session_id"]), str(row["id"]), mapping(row["part"]), message)
    if "session_v2" in tables:
        statement = _CHANGED_MESSAGES.format(_NOT_COPIED if "message" in tables else "")
        for row in _changed_rows(source, statement, "updated_v2"):
            message = mapping(row["data"]) | {"id": row.get("id"), "type": row.get("type")}
            sessions.add_message(str(row.get("session_id")), message)
    if sessions.known:
        take_back_undone(source, sessions, lambda messages: _deleted_among(messages, source, tables))
    return sessions


def _deleted_among(messages: list[str], source: Source, tables: set[str]) -> set[str]:
    missing, damage = set(messages), len(source.damaged)
    for table in tables & {"message", "session_message"}:
        statement = f"SELECT id FROM {table} WHERE id IN (SELECT value FROM json_each(?))"
        missing -= {row["id"] for row in query(source, statement, msgspec.json.encode(messages).decode())}
    return missing if len(source.damaged) == damage else set()


def _changed_rows(source: Source, statement: str, mark: str) -> Iterator[Fields]:
    """The rows that changed since the time kept under `mark`, which moves on if none was damaged."""
    newest = source.state.get(mark, 0)
    for row in query(source, statement, newest - _LATE_COMMIT_MILLISECONDS):
        if isinstance(row["time_updated"], int):
            newest = max(newest, row["time_updated"])
        yield row
    if not source.damaged:
        source.state[mark] = newest


def _read_export(source: Source, export: Fields) -> Sessions:
    source.restart()
    sessions, about = Sessions(source), mapping(export.get("info"))
    session = text_at(about, "id") or source.path.stem
    sessions.known[session] = {
        "parent_id": about.get("parentID"),
        "directory": about.get("directory") or mapping(about.get("location")).get("directory"),
        "permission": msgspec.json.encode(about.get("permission")).decode(),
        "revert": about.get("revert"),
    }
    for message in mappings(export.get("messages")):
        if "parts" not in message:
            sessions.add_message(session, message)
        for part in mappings(message.get("parts")):
            sessions.add_part(session, text_at(part, "id"), part, mapping(message.get("info")))
    take_back_undone(source, sessions, lambda _: ())
    return sessions
