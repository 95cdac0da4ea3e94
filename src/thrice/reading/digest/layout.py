"""Fits the entries into one call to a model, or else into as few as will hold them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from thrice.reading.digest.catalogue import Catalogue
from thrice.reading.digest.entries import Detail, Entry, lines_within
from thrice.reading.digest.turns import TurnEntry

MAX_CHARACTERS = 150_000  # of one call, brief and all
CARRIED = 14_000  # kept free in each of several calls, for the findings so far
_FRAME = 1_500  # for headings and the closing lines
_PAGE_BYTES = 19_000  # under the limit that other clients put on a command's output
_CODEX_PAGE_BYTES = 9_500  # with a model that it does not know, Codex cuts at 10,000 bytes
# The room that each kind of record is sure of. They share whatever the prompts leave as well.
_ROOMS = {"errors": 24_000, "commands": 14_000, "files": 5_000}
_HEADINGS = {
    "errors": "# Errors, with what happened next",
    "commands": "# Commands, with their records and commonest forms",
    "files": "# Files that were edited, with what the same sessions edited or ran",
}
_TURNS = "# All that the person typed, and after → what the agent then did (✗ failed)"
_FAIR_LEVEL = 3
_SPLIT_LEVEL = -4  # once several calls are needed, prompts need not be cut to the bone


class Digest(NamedTuple):
    head: str  # the brief and what is already told, which every call has
    records: str  # likewise
    parts: list[str]  # the turns, one part for each call

    def call(self, number: int, closing: str) -> str:
        """From 1."""
        return "\n\n".join([self.head, self.parts[number - 1], self.records, closing]) + "\n"

    def pages(self, closing: str, *, is_in_codex: bool) -> list[str]:
        """All of it, for an agent that reads it in its own session. Each page ends at the end of a line."""
        text = "\n\n".join([self.head, self.parts[0], self.records, *self.parts[1:], closing])
        pages: list[list[str]] = [[]]
        size, room = 0, _CODEX_PAGE_BYTES if is_in_codex else _PAGE_BYTES
        for line in text.split("\n"):
            for piece in (line[at : at + room // 4] for at in range(0, len(line) or 1, room // 4)):
                length = len(piece.encode(errors="replace")) + 1
                if size + length > room:
                    pages.append([])
                    size = 0
                pages[-1].append(piece)
                size += length
        return ["\n".join(lines) for lines in pages]


def room_beside(catalogue: Catalogue, levels: list[Detail]) -> int:
    """The characters that one call has left, once the entries are shown in fair detail."""
    detail = levels[_FAIR_LEVEL]
    room = MAX_CHARACTERS - _FRAME
    for name, share in _ROOMS.items():
        room -= share - _left_of(share, (entry.shown(detail) for entry in getattr(catalogue, name)))
    return _left_of(room, _turn_blocks(catalogue.turns, detail))


def lay_out(head: str, catalogue: Catalogue, levels: list[Detail]) -> Digest:
    room = MAX_CHARACTERS - _FRAME - len(head)
    spare = _left_of(room - sum(_ROOMS.values()), _turn_blocks(catalogue.turns, levels[1]))
    records = "\n\n".join(
        _section(name, getattr(catalogue, name), levels, share + spare // len(_ROOMS))
        for name, share in _ROOMS.items()
    )
    room -= len(records)
    for detail in levels:
        if (blocks := _if_fitting(_turn_blocks(catalogue.turns, detail), room)) is not None:
            return Digest(head, records, ["\n".join([_TURNS, *blocks])])
    for entry in catalogue.turns:
        entry.repeats = None  # the earlier one may be in another call
    return Digest(head, records, _split(_turn_blocks(catalogue.turns, levels[_SPLIT_LEVEL]), room - CARRIED))


def _left_of(room: int, texts: Iterable[str]) -> int:
    """Like `_if_fitting`, it words no more entries once the room is full."""
    for text in texts:
        if (room := room - len(text)) <= 0:
            break
    return max(room, 0)


def _if_fitting(lines: Iterable[str], room: int) -> list[str] | None:
    kept = []
    for line in lines:
        if (room := room - len(line) - 1) < 0:
            return None
        kept.append(line)
    return kept


def _section(name: str, entries: Sequence[Entry], levels: list[Detail], room: int) -> str:
    """Shortens them all before it leaves out the least frequent."""
    fitting = (_if_fitting((entry.shown(detail) for entry in entries), room) for detail in levels[1:-3])
    texts = next(filter(None, fitting), None) or [entry.shown(levels[-3]) for entry in entries]
    return "\n".join([_HEADINGS[name], lines_within(texts, room, f"rarer {name}") or "None."])


def _turn_blocks(turns: list[TurnEntry], detail: Detail) -> Iterator[str]:
    """One for each turn, session by session. A session's first has its heading."""
    sessions: dict[str, list[TurnEntry]] = defaultdict(list)
    for entry in turns:
        sessions[entry.turn.session].append(entry)
    for number, entries in enumerate(sessions.values(), 1):
        first = entries[0].events[0]
        facts = [first.ts[:10], detail.cut(first.agent), *["run by a program"] * first.headless]
        yield f"## Session {number} ({', '.join(facts)})\n{entries[0].shown(detail)}"
        yield from (entry.shown(detail) for entry in entries[1:])


def _split(blocks: Iterable[str], room: int) -> list[str]:
    parts: list[list[str]] = [[]]
    size, heading = 0, ""
    for block in blocks:
        is_opening = block.startswith("## ")
        heading = block.partition("\n")[0] if is_opening else heading
        if parts[-1] and size + len(block) >= room:
            parts.append([] if is_opening else [f"{heading}, continued"])
            size = 0
        parts[-1].append(block)
        size += len(block) + 1
    total = len(parts)
    return ["\n".join([f"{_TURNS}: part {n} of {total}", *part]) for n, part in enumerate(parts, 1)]
