"""Every entry that a history gives, and the part of them that a request is about."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, TypeVar

from thrice.errors import UserError
from thrice.mining.steps.roles import Role
from thrice.mining.steps.turns import Turn
from thrice.mining.thresholds import MIN_SESSIONS, MIN_STRIKES
from thrice.mining.work import Work
from thrice.reading.digest.commands import CommandEntry, command_entries
from thrice.reading.digest.entries import Entry
from thrice.reading.digest.errors import ErrorEntry, error_entries
from thrice.reading.digest.files import FileEntry, file_entries
from thrice.reading.digest.turns import TurnEntry, turn_entries
from thrice.text import count, one_line
from thrice.text.words import content_stems
from thrice.times import local_day

LAST = "last"
_MAX_LISTED = 5
Kind = TypeVar("Kind", bound=Entry)


class Catalogue(NamedTuple):
    turns: list[TurnEntry]
    errors: list[ErrorEntry]
    commands: list[CommandEntry]
    files: list[FileEntry]

    @classmethod
    def of(cls, work: Work) -> "Catalogue":
        return cls(turn_entries(work), error_entries(work), command_entries(work), file_entries(work))

    @property
    def entries(self) -> list[Entry]:
        return [*self.turns, *self.errors, *self.commands, *self.files]

    def recurring(self) -> "Catalogue":
        """All that was typed, and what happened in enough sessions to matter."""
        return self._replace(
            errors=[entry for entry in self.errors if entry.sessions >= MIN_STRIKES],
            commands=[entry for entry in self.commands if entry.sessions >= MIN_STRIKES],
            files=[entry for entry in self.files if entry.sessions >= MIN_SESSIONS],
        )

    def within(self, sessions: Collection[str]) -> "Catalogue":
        """All that these sessions did, however seldom. An entry still counts the whole history."""

        def touching(entries: Sequence[Kind]) -> list[Kind]:
            return [entry for entry in entries if any(event.session in sessions for event in entry.events)]

        return Catalogue(*map(touching, self))  # type: ignore[arg-type]


def sessions_about(topic: str, work: Work) -> set[str]:
    """The sessions whose prompts, commands or files hold a word of the topic. The reader judges the rest."""
    wanted = set(content_stems(topic))
    # Scripts with no spaces have no words to stem, so the topic is also looked for as it stands.
    texts = {turn: _searchable(turn) for turn in work.turns}
    return {
        turn.session
        for turn, text in texts.items()
        if topic.lower() in text.lower() or not wanted.isdisjoint(content_stems(text))
    }


def session_named(reference: str, work: Work) -> str:
    """By its id or part of it. `last` is the one that worked most recently."""
    working = {step.event.session: step.event.ts for step in work.steps if step.role is not Role.LOOKING}
    latest = sorted(working, key=working.__getitem__, reverse=True)
    everyone = {turn.session for turn in work.turns}
    found = [s for s in everyone if s == reference] or [s for s in everyone if reference and reference in s]
    found = latest[:1] if reference == LAST else found
    if len(found) != 1:
        openings = {turn.session: turn.text for turn in reversed(work.turns) if turn.text}
        listed = [s for s in latest if s in found or not found][:_MAX_LISTED]
        rows = (f"\n  {s}  {local_day(working[s])}  {one_line(openings.get(s, ''), 50)}" for s in listed)
        problem = count(len(found), "session") + " match" if found else "No session with work in it matches"
        raise UserError(f"{problem} {reference!r}.", hint=f"Give `last`, or one of these:{''.join(rows)}")
    return found[0]


def _searchable(turn: Turn) -> str:
    done = (f"{step.text[:200]} {step.event.payload.get('description', '')}" for step in turn.steps)
    return " ".join([turn.text, *done])
