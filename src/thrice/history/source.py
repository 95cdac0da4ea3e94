"""One history file, as a reader sees it: what is new in it, and a place to say what was wrong."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, Protocol, TypeVar

import msgspec

from thrice.model.events import Event
from thrice.workspace.jsonlines import MAX_LINE_BYTES, salvage, skip_excess
from thrice.workspace.logfiles import open_as_utf8

Record = TypeVar("Record")
_LONG_LINE_BYTES = 6000
_BATCH_BYTES = 2**19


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
        abridge: Callable[[bytes], bytes] = bytes,
    ) -> Iterator[Record]:
        """The JSON lines from `offset` on. Half a last line is left for the next scan.

        Pass `file` to read a stream that is already open, such as a decompressed one. `abridge` may cut
        what the decoder would skip out of a long line; if the rest is not valid, the whole line is read.
        """
        batch_bytes = 1 if file else _BATCH_BYTES  # a stream that breaks must not take a batch with it
        with file or open_as_utf8(self.path) as stream:
            if self.offset:
                stream.seek(self.offset)
            while True:
                found, size, odd = _decode_batch(stream, decoder.decode, abridge, batch_bytes)
                self.offset += size
                for record in found:
                    self.line += 1
                    yield record
                if odd:
                    yield from self._salvaged(odd, stream, decoder.decode)
                # What an agent appends to half a line must not be taken for a line of its own.
                if not (found or odd) or (0 < len(odd) < MAX_LINE_BYTES and not odd.endswith(b"\n")):
                    return

    def _salvaged(self, line: bytes, stream: IO[bytes], decode: Callable[[bytes], Record]) -> list[Record]:
        found, excess = [], skip_excess(line, stream)
        try:
            if excess is not None:
                raise ValueError(f"it is over {MAX_LINE_BYTES >> 20} MB")
            found = [decode(msgspec.json.encode(value)) for value in salvage(line)]
        except ValueError as error:
            if excess is None and not line.endswith(b"\n"):
                return []
            self.damaged.append(f"{self.line + 1}: {error}")
        self.offset += len(line) + (excess or 0)
        self.line += 1
        return found


def _decode_batch(
    stream: IO[bytes], decode: Callable[[bytes], Record], abridge: Callable[[bytes], bytes], wanted: int
) -> tuple[list[Record], int, bytes]:
    """A record for each of the next lines, their size, and the line after them if it needs more care.

    Decoding many lines and then reading them is quicker than taking turns.
    """
    found: list[Record] = []
    total = 0
    while total < wanted and (line := stream.readline(MAX_LINE_BYTES)):
        size = len(line)
        if size == MAX_LINE_BYTES:
            return found, total, line
        try:
            found.append(decode(line if size < _LONG_LINE_BYTES else abridge(line)))
        except (ValueError, RecursionError):
            return found, total, line
        total += size
    return found, total, b""


class Reader(Protocol):
    """What a reader's module provides. docs/agents.md shows how to add one."""

    def default_places(self) -> Iterable[Path]:
        """Folders or files in which the client keeps its history. They need not exist."""

    def recognises(self, path: Path, head: bytes) -> bool:
        """Whether a file that starts with `head` is in this format."""

    def read(self, source: Source) -> Iterable[Event]:
        """The events that are new in the source, each with its `cwd`. The caller redacts them."""
