"""bash history: a command per line, after a `#<epoch>` line where HISTTIMEFORMAT is set."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from thrice.history import shells
from thrice.history.source import Source
from thrice.model.events import Event
from thrice.times import to_stamp
from thrice.workspace.files import decode_text

_NAME = re.compile(r"(?:^|[._-])(?:ba|k|a|da)?sh[._-]?history(?:$|[._-])", re.IGNORECASE)
_NOT_HISTORY = (".md", ".py", ".rs", ".js", ".ts", ".go", ".sh", ".json", ".jsonl", ".html", ".rst")
_TIME = re.compile(rb"^#(\d{9,11})\r?$", re.MULTILINE)


def default_places() -> Iterable[Path]:
    return shells.if_opted_in(Path.home() / ".bash_history", *_exported_file())


def recognises(path: Path, head: bytes) -> bool:
    """Any text could be a list of commands, so it takes time lines or the name of a history file."""
    if b"\0" in head or path.suffix in _NOT_HISTORY:
        return False
    is_timed = _TIME.match(head) or len(_TIME.findall(head)) >= max(2, head.count(b"\n") / 4)
    return bool(is_timed or _NAME.search(path.name) or path in _exported_file())


def read(source: Source) -> Iterable[Event]:
    return shells.events_of("bash", _entries(source), source)


def _entries(source: Source) -> Iterator[shells.Entry]:
    ts: str | None = None
    continued: list[bytes] = []
    for line in shells.lines(source):
        time = _TIME.match(line)
        if not time:
            continued.append(line)
            if (len(line) - len(line.rstrip(b"\\"))) % 2:
                continue
        if continued:
            yield shells.Entry(decode_text(b"\n".join(continued)), ts)
        ts, continued = to_stamp(int(time[1])) if time else None, []


def _exported_file() -> list[Path]:
    chosen = os.environ.get("HISTFILE")
    return [Path(chosen).expanduser()] if chosen else []
