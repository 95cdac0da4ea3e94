"""One history file, as a reader sees it: what is new in it, and a place to say what was wrong."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, Protocol, TypeVar

import msgspec

from thrice.model.events import Event
from thrice.workspace.jsonlines import MAX_LINE_BYTES, salvage, split_lines
from thrice.workspace.logfiles import open_as_utf8

Record = TypeVar("Record")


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
        self, decoder: "msgspec.json.Decoder[Record]", file: IO[bytes] | None = None
    ) -> Iterator[Record]:
        """The JSON lines from `offset` on. Half a last line is left for the next scan.

        Pass `file` to read a stream that is already open, such as a decompressed one.
        """
        decode = decoder.decode
        with file or open_as_utf8(self.path) as stream:
            if self.offset:
                stream.seek(self.offset)
            for line, size in split_lines(stream):
                try:
                    if line is None:
                        raise ValueError(f"it is over {MAX_LINE_BYTES >> 20} MB")
                    try:
                        found = [decode(line)]
                    except (ValueError, RecursionError):
                        found = [decode(msgspec.json.encode(value)) for value in salvage(line)]
                except ValueError as error:
                    if line is not None and not line.endswith(b"\n"):
                        return
                    self.damaged.append(f"{self.line + 1}: {error}")
                    found = []
                self.offset += size
                self.line += 1
                yield from found


class Reader(Protocol):
    """What a reader's module provides. docs/agents.md shows how to add one."""

    def default_places(self) -> Iterable[Path]:
        """Folders or files in which the client keeps its history. They need not exist."""

    def recognises(self, path: Path, head: bytes) -> bool:
        """Whether a file that starts with `head` is in this format."""

    def read(self, source: Source) -> Iterable[Event]:
        """The events that are new in the source, each with its `cwd`. The caller redacts them."""
