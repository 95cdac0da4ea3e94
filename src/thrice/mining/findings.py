"""The whole of mining: events in, everything that repeats out."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from thrice.mining.detectors.repeat_shapes import logged_repeats, session_repeats
from thrice.mining.detectors.repeats import Repeat
from thrice.mining.detectors.routines import Routine, find_routines
from thrice.mining.detectors.tasks import find_requests
from thrice.mining.detectors.traps import Trap, find_traps
from thrice.mining.repairs import find_repairs
from thrice.mining.steps.episodes import cut_episodes
from thrice.mining.steps.places import Roots
from thrice.mining.steps.reader import StepReader
from thrice.mining.steps.stages import tell_stages_apart
from thrice.model.events import OWN_AGENT, PROMPT, TOOL, TRAP, Event

_TELLING_TOOLS = ("mcp__", "handover")


class Windows(NamedTuple):
    """The earliest time that each detector looks at; "" for no limit."""

    repeats: str = ""
    routines: str = ""
    traps: str = ""
    repeat_hours: float = 72
    trap_days: float | None = None  # how far apart two strikes may be; None for any distance


class Work:
    """What was done in sessions, read once for every detector from events in order of time."""

    def __init__(self, events: list[Event]) -> None:
        self.events: list[Event] = []
        self.logged: list[Event] = []  # by other tools, outside any session
        self.telling: list[Event] = []  # without the half that only read or search files
        self.statements: list[Event] = []  # prompts, and traps that a person logged
        for event in events:  # one pass, since fetching an event from memory is most of its cost
            if event.agent == OWN_AGENT:
                continue
            kind = event.event
            (self.events if event.session else self.logged).append(event)
            if event.session and (kind != TOOL or event.target.startswith(_TELLING_TOOLS)):
                self.telling.append(event)
            if kind in (PROMPT, TRAP):
                self.statements.append(event)
        self.prompts = [event for event in self.statements if event.event == PROMPT and event.session]
        self.reader = StepReader(self.telling, Roots(self.events))
        self.steps = self.reader.steps
        self.episodes = cut_episodes(self.telling, self.reader.by_event)
        tell_stages_apart(self.episodes)
        self.repairs = find_repairs(self.steps)


@dataclass
class Findings:
    work: Work
    routines: list[Routine]
    repeats: list[Repeat]
    traps: list[Trap]  # with any number of strikes


def mine(
    work: Work, windows: Windows, is_rejected: Callable[[list[str]], bool] = lambda _: False
) -> Findings:
    episodes = [episode for episode in work.episodes if episode.steps[-1].event.ts >= windows.routines]
    routines = find_routines(episodes, is_rejected)
    routines += find_requests(episodes, routines)

    known = {symbol for routine in routines for symbol in routine.symbols}
    recent = work.steps[bisect_left(work.steps, windows.repeats, key=lambda step: step.event.ts) :]
    repeats = session_repeats(recent, known, windows.repeat_hours)
    repeats += logged_repeats(
        [event for event in work.logged if event.ts >= windows.repeats and event.event != TRAP]
    )

    traps = find_traps(
        (event for event in work.statements if event.ts >= windows.traps),
        (repair for repair in work.repairs if repair.failed.event.ts >= windows.traps),
    )
    return Findings(work, routines, repeats, traps)
