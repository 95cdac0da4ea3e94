"""One history file, as a reader sees it: what is new in it, and a place to say what was wrong."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, Protocol, TypeVar

import msgspec

from thrice.model.events import Event
from thrice.workspace.jsonlines import MAX_LINE_BYTES, line_blocks, salvage
from thrice.workspace.logfiles import open_as_utf8

Record = TypeVar("Record")
Buffer = bytes | memoryview
Abridge = Callable[[bytes, int, int], bytes | None]  # takes data, and where a line starts and ends in it
_LONG_LINE_BYTES = 6000
_BLOCK_BYTES = 2**19
_NEWLINE = ord("\n")


@dataclass
class Source:
    """`offset`, `line` and `state` are kept between scans, so that a reader resumes where it stopped."""

    path: Path
    offset: int = 0
    line: int = 0
    state: dict[str, Any] = field(default_factory=dict)  # JSON; never history text, as it is not redacted
    damaged: list[str] = field(default_factory=list)  # "line: cause"
    unknown: Counter[str] = field(default_factory=Counter)  # record types that the reader does not know

    def restart(self) -> None:
        """For formats in which later records change earlier ones. Ids keep events from doubling."""
        self.offset = self.line = 0
        self.state.clear()

    def records(
        self,
        decoder: "msgspec.json.Decoder[Record]",
        file: IO[bytes] | None = None,
        abridge: Abridge | None = None,
    ) -> Iterator[Record]:
        """The JSON lines from `offset` on. Half a last line is left for the next scan.

        Pass `file` to read a stream that is already open, such as a decompressed one. `abridge` may cut
        what the decoder would skip out of a long line; if the rest is not valid, the whole line is read.
        """
        with file or open_as_utf8(self.path) as stream:
            if self.offset:
                stream.seek(self.offset)
            # A stream that breaks takes its last block with it, so those are kept small.
            for data, start, end in line_blocks(stream, 2**13 if file else _BLOCK_BYTES):
                if data is None:
                    self.offset, self.line = self.offset + end, self.line + 1
                    self.damaged.append(f"{self.line}: it is over {MAX_LINE_BYTES >> 20} MB")
                    continue
                while start < end:
                    found, stop = _decode_some(data, start, end, decoder.decode, abridge)
                    if not found:
                        stop = data.find(b"\n", start) + 1 or end
                        yield from self._salvaged(data[start:stop], decoder.decode)
                    else:
                        self.offset += stop - start
                    for record in found:
                        self.line += 1
                        yield record
                    start = stop

    def _salvaged(self, line: bytes, decode: Callable[[Buffer], Record]) -> list[Record]:
        found = []
        try:
            found = [decode(msgspec.json.encode(value)) for value in salvage(line)]
        except ValueError as error:
            if not line.endswith(b"\n"):
                return []
            self.damaged.append(f"{self.line + 1}: {error}")
        self.offset += len(line)
        self.line += 1
        return found


def _decode_some(
    data: bytes, start: int, end: int, decode: Callable[[Buffer], Record], abridge: Abridge | None
) -> tuple[list[Record], int]:
    """A record for each line up to the first that needs more care, and where that one starts."""
    found, view = [], memoryview(data)
    with suppress(ValueError, RecursionError):
        while start < end:
            stop = data.find(_NEWLINE, start) + 1 or end
            shorter = abridge(data, start, stop) if abridge and stop - start > _LONG_LINE_BYTES else None
            found.append(decode(shorter or view[start:stop]))
            start = stop
    return found, start


class Reader(Protocol):
    """What a reader's module provides. docs/agents.md shows how to add one."""

    def default_places(self) -> Iterable[Path]:
        """Folders or files in which the client keeps its history. They need not exist."""

    def recognises(self, path: Path, head: bytes) -> bool:
        """Whether a file that starts with `head` is in this format."""

    def read(self, source: Source) -> Iterable[Event]:
        """The events that are new in the source, each with its `cwd`. The caller redacts them."""
