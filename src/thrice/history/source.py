"""One history file, as a reader sees it: what is new in it, and a place to say what was wrong."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, Protocol, TypeVar

from msgspec.json import Decoder, encode

from thrice.model.events import Event
from thrice.workspace.jsonlines import MAX_LINE_BYTES, line_blocks, salvage
from thrice.workspace.log.files import open_as_utf8

Record = TypeVar("Record")
# Takes data, and where a line starts and ends in it. Gives where a part that nobody needs starts and ends.
Surplus = Callable[[bytes, int, int], tuple[int, int] | None]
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
        self, decoder: "Decoder[Record]", file: IO[bytes] | None = None, surplus: Surplus | None = None
    ) -> Iterator[Record]:
        """The JSON lines from `offset` on. Half a last line is left for the next scan.

        Pass `file` to read a stream that is already open, such as a decompressed one. `surplus` may point
        out what to cut from a long line; if the rest is not valid, the whole line is read.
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
                found = _decode_lines(data, start, end, decoder, surplus)
                if found is None:
                    yield from self._one_by_one(data, start, end, decoder, surplus)
                    continue
                self.offset += end - start
                for record in found:
                    self.line += 1
                    yield record

    def _one_by_one(
        self, data: bytes, start: int, end: int, decoder: "Decoder[Record]", surplus: Surplus | None
    ) -> Iterator[Record]:
        while start < end:
            stop = data.find(_NEWLINE, start) + 1 or end
            found = _decode_lines(data, start, stop, decoder, surplus)
            try:
                found = found or [decoder.decode(encode(value)) for value in salvage(data[start:stop])]
            except ValueError as error:
                if data[stop - 1] != _NEWLINE:
                    return
                self.damaged.append(f"{self.line + 1}: {error}")
            self.offset, self.line, start = self.offset + stop - start, self.line + 1, stop
            yield from found or ()


def _decode_lines(
    data: bytes, start: int, end: int, decoder: "Decoder[Record]", surplus: Surplus | None
) -> list[Record] | None:
    """A record for each line, or None if any of them needs more care."""
    view, kept, kept_from, lines = memoryview(data), [], start, 0
    while start < end:
        stop = data.find(_NEWLINE, start) + 1 or end
        if stop - start > _LONG_LINE_BYTES and surplus and (cut := surplus(data, start, stop)):
            kept.append(view[kept_from : cut[0]])
            kept_from = cut[1]
        start, lines = stop, lines + 1
    rest = view[kept_from:end]
    try:
        found = decoder.decode_lines(b"".join([*kept, rest]) if kept else rest)
    except (ValueError, RecursionError):
        return None
    return found if len(found) == lines else None


class Reader(Protocol):
    """What a reader's module provides. docs/agents.md shows how to add one."""

    def default_places(self) -> Iterable[Path]:
        """Folders or files in which the client keeps its history. They need not exist."""

    def recognises(self, path: Path, head: bytes) -> bool:
        """Whether a file that starts with `head` is in this format."""

    def read(self, source: Source) -> Iterable[Event]:
        """The events that are new in the source, each with its `cwd`. The caller redacts them."""
