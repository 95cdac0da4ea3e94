"""fish history. It looks like YAML but is not: a command's colons and quotes are written bare.

fish keeps only a command's latest use, so an entry is one run and says nothing about how many there were.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from thrice.history import shells
from thrice.history.source import Source
from thrice.model.events import Event
from thrice.times import to_stamp
from thrice.workspace.client_homes import data_home
from thrice.workspace.files import decode_text

_COMMAND = b"- cmd: "
_TIME = re.compile(rb" +when: *(\d{1,12})\s*$", re.MULTILINE)
_ESCAPE = re.compile(r"\\([\\n])")


def default_places() -> Iterable[Path]:
    return shells.if_opted_in(data_home() / "fish" / "fish_history")


def recognises(path: Path, head: bytes) -> bool:
    return head.startswith(_COMMAND) and _TIME.search(head) is not None


def read(source: Source) -> Iterable[Event]:
    return shells.events_of("fish", _entries(source), source)


def _entries(source: Source) -> Iterator[shells.Entry]:
    command = ""
    for line in shells.lines(source):
        if line.startswith(_COMMAND):
            yield shells.Entry(command)  # empty, unless the entry before had no time
            written = decode_text(line.removeprefix(_COMMAND))
            command = _ESCAPE.sub(lambda escape: "\n" if escape[1] == "n" else "\\", written)
        elif time := _TIME.match(line):
            yield shells.Entry(command, to_stamp(int(time[1])))
            command = ""
        elif line and not line.startswith(b" "):
            source.damaged.append(f"{source.line}: it is not part of an entry")
