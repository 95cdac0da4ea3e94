"""zsh history: `: <epoch>:<seconds>;<command>` with EXTENDED_HISTORY, and the bare command without."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from thrice.history import shells
from thrice.history.source import Source
from thrice.model.events import Event
from thrice.times import to_stamp
from thrice.workspace.files import decode_text

_NAMES = (".zsh_history", ".zhistory", ".histfile")
_HEADER = re.compile(rb": *(-?\d{1,12}):-?\d+;")
_ESCAPED_BYTE = re.compile(rb"\x83(.)", re.DOTALL)


def default_places() -> Iterable[Path]:
    folder = Path(os.environ.get("ZDOTDIR") or "~").expanduser()
    return shells.if_opted_in(*(folder / name for name in _NAMES))


def recognises(path: Path, head: bytes) -> bool:
    return b"\0" not in head and (_HEADER.match(head) is not None or f".{path.name.lstrip('.')}" in _NAMES)


def read(source: Source) -> Iterable[Event]:
    return shells.events_of("zsh", _entries(source), source)


def _entries(source: Source) -> Iterator[shells.Entry]:
    continued: list[bytes] = []
    for line in shells.lines(source):
        continued.append(line.removesuffix(b"\\"))
        if line.endswith(b"\\"):
            continue
        entry, continued = b"\n".join(continued), []
        header = _HEADER.match(entry)
        ts = to_stamp(int(header[1])) if header and int(header[1]) > 0 else None
        yield shells.Entry(_as_typed(entry[header.end() if header else 0 :]), ts)


def _as_typed(command: bytes) -> str:
    """zsh writes some bytes as 0x83 and the byte XOR 0x20. Tools that convert histories do not."""
    try:
        return _ESCAPED_BYTE.sub(lambda escape: bytes([escape[1][0] ^ 0x20]), command).decode()
    except UnicodeDecodeError:
        return decode_text(command)
