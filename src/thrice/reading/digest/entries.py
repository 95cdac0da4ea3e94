"""What every entry of the digest has, and how much of it is shown."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import ClassVar, NamedTuple

from thrice.mining.finding import sessions_in
from thrice.mining.steps.forms import written_words
from thrice.mining.steps.places import is_inside
from thrice.mining.steps.reader import Step
from thrice.model.events import Event
from thrice.privacy.redact import Redactor
from thrice.text import printable

GAP = " … "


class Detail(NamedTuple):
    clean: Callable[[str], str]
    words: int  # characters of a prompt
    line: int  # characters of a command or an error
    actions: int  # of those that followed a prompt
    examples: int  # of an error, or of a command's forms

    def cut(self, text: str, limit: int = 0) -> str:
        """Redacted, on one line, and without its middle where it is too long."""
        text, limit = self.clean(text), limit or self.line
        if len(text) <= limit:
            return text
        tail = limit // 4
        return f"{text[: limit - tail - len(GAP)]}{GAP}{text[-tail:]}"

    def command(self, step: Step, limit: int = 0) -> str:
        text, remark = in_full(step)
        return self.cut(text, limit) + remark


def in_full(step: Step) -> tuple[str, str]:
    """A command, and a remark on it that is never cut."""
    folder = f"(in {step.path}) " if step.command and step.path and is_inside(step.path) else ""
    escalated = " (outside the sandbox)" * bool(step.event.payload.get("escalated"))
    return folder + " ".join(written_words(step)), escalated


# The fullest first. Below the last, prompts would lose their sense, so the history is read in several calls.
_LEVELS = (
    (4000, 240, 20, 4),
    (3000, 160, 14, 4),
    (2000, 140, 10, 3),
    (1400, 120, 8, 3),
    (1000, 120, 6, 3),
    (700, 100, 5, 2),
    (500, 100, 4, 2),
    (400, 80, 3, 2),
    (300, 80, 2, 1),
    (220, 60, 2, 1),
)


def details(redact: Redactor) -> list[Detail]:
    """The log was redacted when it was written, but the patterns may be newer than that."""
    clean = cache(lambda text: " ".join(printable(redact(text)).split()))
    return [Detail(clean, *level) for level in _LEVELS]


@dataclass(eq=False, kw_only=True)
class Entry:
    LETTER: ClassVar[str]

    key: str  # the same in every digest of this log
    events: list[Event]  # what a draft cites by citing it
    steps: list[Step] = field(default_factory=list)
    id: str = ""  # given once it is shown

    @cached_property
    def sessions(self) -> int:
        return sessions_in(self.events)

    def text(self, detail: Detail) -> str:
        """What follows its id."""
        raise NotImplementedError

    def shown(self, detail: Detail) -> str:
        return f"[{self.id}] {self.text(detail)}"


def day(event: Event) -> str:
    return event.ts[:10]


def one_a_session(steps: list[Step]) -> list[Step]:
    """The latest of each session."""
    return list({step.event.session: step for step in steps}.values())


def lines_within(lines: list[str], room: int, what: str) -> str:
    """The first that fit, and a line that counts the others."""
    kept: list[str] = []
    for line in lines:
        if (room := room - len(line) - 1) < 0:
            kept.append(f"({len(lines) - len(kept):,} {what} are left out, for lack of room.)")
            break
        kept.append(line)
    return "\n".join(kept)
