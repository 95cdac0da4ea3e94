"""The whole of mining: events in, everything that repeats out."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from thrice.mining.episodes import cut_episodes
from thrice.mining.places import Roots
from thrice.mining.repairs import find_repairs
from thrice.mining.repeats import Repeat
from thrice.mining.requests import find_requests
from thrice.mining.routines import Routine, find_routines
from thrice.mining.shapes import logged_repeats, session_repeats
from thrice.mining.stages import tell_stages_apart
from thrice.mining.steps import ParsedAhead, StepReader
from thrice.mining.traps import Trap, find_traps
from thrice.model.events import OWN_AGENT, PROMPT, TOOL, TRAP, Event

_TELLING_TOOLS = ("mcp__", "handover")


class Windows(NamedTuple):
    """The earliest time that each detector looks at; "" for no limit."""

    repeats: str = ""
    routines: str = ""
    traps: str = ""
    repeat_hours: float = 72


class Work:
    """What was done in sessions, read once for every detector."""

    def __init__(self, events: list[Event], ahead: ParsedAhead | None = None) -> None:
        self.events = [event for event in events if event.session and event.agent != OWN_AGENT]
        # Half of all events read or search files through the client's own tools, and tell nothing.
        self.telling = [
            event for event in self.events if event.event != TOOL or event.target.startswith(_TELLING_TOOLS)
        ]
        self.prompts = [event for event in self.telling if event.event == PROMPT]
        self.reader = StepReader(self.telling, ahead, Roots(self.events))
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
    events: list[Event],
    windows: Windows,
    is_rejected: Callable[[list[str]], bool] = lambda _: False,
    work: Work | None = None,
) -> Findings:
    """`events` are in order of time. Pass their `work` if it has been read already."""
    work = work or Work(events)
    episodes = [episode for episode in work.episodes if episode.steps[-1].event.ts >= windows.routines]
    routines = find_routines(episodes, is_rejected)
    routines += find_requests(episodes, routines)

    known = {symbol for routine in routines for symbol in routine.symbols}
    recent = [step for step in work.steps if step.event.ts >= windows.repeats]
    logged = [event for event in events if not event.session and event.agent != OWN_AGENT]
    repeats = session_repeats(recent, known, windows.repeat_hours)
    repeats += logged_repeats(
        [event for event in logged if event.ts >= windows.repeats and event.event != TRAP]
    )

    traps = find_traps(
        (e for e in events if e.event in (PROMPT, TRAP) and e.ts >= windows.traps and e.agent != OWN_AGENT),
        (repair for repair in work.repairs if repair.failed.event.ts >= windows.traps),
    )
    return Findings(work, routines, repeats, traps)
