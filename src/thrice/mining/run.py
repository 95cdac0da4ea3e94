"""The whole of mining: work in, and out comes what repeats exactly enough to be stated with no model."""

from dataclasses import dataclass, field
from typing import NamedTuple

from thrice.mining.detectors.repeat_shapes import logged_repeats, session_repeats
from thrice.mining.detectors.repeats import Repeat
from thrice.mining.detectors.routines import Routine, find_routines
from thrice.mining.detectors.stated_traps import StatedTrap, find_stated_traps
from thrice.mining.detectors.traps import Trap, find_traps, has_struck_twice
from thrice.mining.work import Work
from thrice.mishaps import surviving
from thrice.model.events import REFUSED, TRAP, Event


class Windows(NamedTuple):
    """The earliest time that each detector looks at; "" for no limit."""

    repeats: str = ""
    routines: str = ""
    traps: str = ""
    repeat_hours: float = 72
    trap_days: float | None = None  # how far apart two strikes may be; None for any distance


@dataclass
class Findings:
    routines: list[Routine] = field(default_factory=list)
    repeats: list[Repeat] = field(default_factory=list)
    traps: list[Trap] = field(default_factory=list)  # with any number of strikes, mended or not
    rules: list[Trap | StatedTrap] = field(default_factory=list)  # struck twice, and can be stated
    first_strikes: list[Trap | StatedTrap] = field(default_factory=list)


def mine(work: Work, windows: Windows) -> Findings:
    found = Findings()
    with surviving("the search for routines"):
        found.routines = find_routines([e for e in work.episodes if e.steps[-1].event.ts >= windows.routines])
    with surviving("the search for traps"):
        found.traps = traps_since(work, windows.traps)
        for trap in (trap for trap in found.traps if trap.fix):
            if not has_struck_twice(trap.occasions, windows.trap_days):
                found.first_strikes.append(trap)
            elif trap.is_exact:
                found.rules.append(trap)
    with surviving("the traps that you logged"):
        for stated in find_stated_traps(event for event in work.stated_traps if event.ts >= windows.traps):
            is_rule = has_struck_twice(stated.occasions, windows.trap_days)
            (found.rules if is_rule else found.first_strikes).append(stated)
    with surviving("the search for repeats"):
        found.repeats = _repeats(work, found, windows)
    return found


def traps_since(work: Work, since: str) -> list[Trap]:
    failures = [failure for failure in work.failures if failure.step.event.ts >= since]
    return find_traps(failures, [step for step in work.steps if step.event.ts >= since], work.prompts)


def _repeats(work: Work, found: Findings, windows: Windows) -> list[Repeat]:
    known = {symbol for routine in found.routines for symbol in routine.symbols}
    mended = (failure for rule in found.rules if isinstance(rule, Trap) for failure in rule.mended)
    known |= {failure.retry.symbol for failure in mended if failure.retry}
    recent = [step for step in work.steps if step.event.ts >= windows.repeats]
    logged = [event for event in work.logged if event.ts >= windows.repeats and event.event != TRAP]
    refused = [event for event in work.events if event.payload.get("outcome") == REFUSED]
    repeats = session_repeats(recent, known, windows.repeat_hours)
    return [one for one in repeats if not _was_last_refused(one, refused)] + logged_repeats(logged)


def _was_last_refused(repeat: Repeat, refused: list[Event]) -> bool:
    """Whether the person stopped its command the last time that an agent tried it."""
    last = repeat.steps[-1]
    return any(e.ts > last.event.ts and last.text in str(e.payload.get("command", "")) for e in refused)
