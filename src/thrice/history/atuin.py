"""Atuin's history database: the one shell history with folders and exit codes."""

import os
import tomllib
from collections.abc import Iterable
from pathlib import Path

from thrice.history import shells
from thrice.history.calls import Transcript
from thrice.history.database import has_columns, query
from thrice.history.fields import outcome_of, text_at
from thrice.history.source import Source
from thrice.model.events import Event
from thrice.times import to_stamp
from thrice.workspace.client_homes import config_home, data_home

_COLUMNS = {"id", "timestamp", "duration", "exit", "command", "cwd", "session"}
_ROWS = "SELECT rowid AS row, * FROM history WHERE typeof(timestamp) = 'integer' ORDER BY timestamp"
_NANOSECONDS = 10**9
_UNKNOWN_EXIT = -1  # still running, or imported from a shell's own file
_REREAD_ROWS = 200  # a row is written when its command starts, and updated when it ends
_AGENTS = ("claude-code", "codex", "gemini", "opencode")  # their own histories have these commands


def default_places() -> Iterable[Path]:
    chosen = os.environ.get("ATUIN_DB_PATH") or _configured_path()
    return shells.if_opted_in(Path(chosen).expanduser() if chosen else data_home() / "atuin" / "history.db")


def _configured_path() -> str:
    folder = Path(os.environ.get("ATUIN_CONFIG_DIR") or config_home() / "atuin")
    try:
        return text_at(tomllib.loads((folder / "config.toml").read_text(encoding="utf-8")), "db_path")
    except (OSError, ValueError):
        return ""


def recognises(path: Path, head: bytes) -> bool:
    return has_columns(path, head, "history", _COLUMNS)


def read(source: Source) -> Iterable[Event]:
    transcript = Transcript("atuin")
    read_up_to = source.state.get("row", 0) - _REREAD_ROWS
    terminals: dict[str, tuple[float, str]] = {}  # when each was last used, and its current session
    for row in query(source, _ROWS):
        key, terminal, moment = str(row["id"]), text_at(row, "session"), row["timestamp"] / _NANOSECONDS
        used, session = terminals.get(terminal, (0.0, ""))
        if not session or moment - used > shells.SESSION_GAP_SECONDS:
            session = f"atuin-{key}"
        terminals[terminal] = (moment, session)
        source.state["row"] = max(source.state.get("row", 0), row["row"])
        if row["row"] <= read_up_to or row.get("deleted_at") or row.get("author") in _AGENTS:
            continue
        if (command := text_at(row, "command")) and (ts := to_stamp(moment)):
            transcript.ts, transcript.session = ts, session
            transcript.cwd = "" if row["cwd"] == "unknown" else text_at(row, "cwd")
            transcript.shell(key, command, by_person=True)
            if row["exit"] != _UNKNOWN_EXIT:
                transcript.result(key, outcome_of(row["exit"]))
    return transcript.events
