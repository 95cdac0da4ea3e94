"""One history file, as a reader sees it: what is new in it, and a place to say what was wrong."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, Protocol, TypeVar

from msgspec.json import Decoder

from thrice.model.events import Event
from thrice.workspace.jsonlines import open_as_utf8, read_lines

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
    old_state: dict[str, Any] = field(default_factory=dict)  # `state` as it was, if the file was rewritten
    taken_back: list[Event] = field(default_factory=list)  # stand-ins for prompts that may have been logged

    def restart(self) -> None:
        """For formats in which later records change earlier ones. Ids keep events from doubling."""
        self.offset = self.line = 0
        for noted in (self.state, self.damaged, self.unknown):
            noted.clear()

    def records(self, decoder: "Decoder[Record]", file: IO[bytes] | None = None) -> Iterator[Record]:
        """The JSON lines from `offset` on, as the decoder's type. Half a last line is left for the next scan.

        Pass `file` to read a stream that is already open, such as a decompressed one.
        """
        with file or open_as_utf8(self.path) as stream:
            for line in read_lines(stream, decoder.type, offset=self.offset, number=self.line, foreign=True):
                if line.problem:
                    if line.is_unfinished:
                        return
                    self.damaged.append(f"{line.number}: {line.problem}")
                self.offset, self.line = line.end, line.number
                yield from line.values


class Reader(Protocol):
    """What a reader's module provides. docs/agents.md shows how to add one."""

    def default_places(self) -> Iterable[Path]:
        """Folders or files in which the client keeps its history. They need not exist."""

    def recognises(self, path: Path, head: bytes) -> bool:
        """Whether a file that starts with `head` is in this format."""

    def read(self, source: Source) -> Iterable[Event]:
        """The events that are new in the source, each with its `cwd`. The caller redacts them."""
