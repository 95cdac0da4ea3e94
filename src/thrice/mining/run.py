"""The whole of mining: events in, everything that repeats out."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from thrice.mining.detectors.checks import find_checks
from thrice.mining.detectors.companions import find_companions
from thrice.mining.detectors.expectations import find_expectations
from thrice.mining.detectors.lint_rules import find_lint_rules
from thrice.mining.detectors.repeat_shapes import logged_repeats, session_repeats
from thrice.mining.detectors.repeats import Repeat
from thrice.mining.detectors.routines import Routine, find_routines
from thrice.mining.detectors.scripts import find_scripts
from thrice.mining.detectors.stated_rules import StatedRule, find_stated_rules
from thrice.mining.detectors.tasks import find_tasks
from thrice.mining.detectors.traps import Trap, find_traps, has_struck_twice
from thrice.mining.finding import Finding
from thrice.mining.language.phrases import find_phrases
from thrice.mining.reversals import no_rivalry
from thrice.mining.select import select
from thrice.mining.steps.episodes import join_episodes
from thrice.mining.steps.places import Roots
from thrice.mining.steps.reader import Step, StepReader
from thrice.mining.steps.retries import Failure, find_failures
from thrice.mining.steps.stages import tell_stages_apart
from thrice.mining.steps.turns import cut_turns
from thrice.mining.timeline import Timeline
from thrice.model.events import OWN_AGENT, PROMPT, TRAP, Event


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
        observed = [event for event in events if event.agent != OWN_AGENT]
        self.events = [event for event in observed if event.session]
        self.logged = [event for event in observed if not event.session]  # by other tools
        self.statements = [event for event in observed if event.event in (PROMPT, TRAP)]
        self.prompts = [event for event in self.events if event.event == PROMPT]
        self.reader = StepReader(self.events, Roots(self.events))
        self.steps = self.reader.steps
        self.turns = cut_turns(self.events, self.reader.by_event)
        self.episodes = join_episodes(self.turns)
        tell_stages_apart(self.episodes)

    @cached_property
    def failures(self) -> list[Failure]:
        return find_failures(self.steps)


@dataclass
class Findings:
    work: Work
    ranked: list[Finding]
    repeats: list[Repeat]
    traps: list[Trap]  # with any number of strikes, mended or not
    first_strikes: list[Trap | StatedRule]


def mine(work: Work, windows: Windows, rivalry: Callable[[str], object] = no_rivalry) -> Findings:
    turns = [turn for turn in work.turns if turn.ts >= windows.routines]
    steps = [step for step in work.steps if step.event.ts >= windows.routines]
    failures = [failure for failure in work.failures if failure.step.event.ts >= windows.traps]
    episodes = [episode for episode in work.episodes if episode.steps[-1].event.ts >= windows.routines]
    phrases = find_phrases(turns)
    routines = find_routines(episodes)
    traps = find_traps(failures, steps, work.prompts)
    stated = find_stated_rules((event for event in work.statements if event.ts >= windows.traps), rivalry)
    struck: list[Trap | StatedRule] = [*traps, *stated]
    found = [
        *find_tasks(phrases, turns, episodes),
        *find_expectations(phrases),
        *(finding for finding in struck if has_struck_twice(finding.occasions, windows.trap_days)),
        *find_lint_rules(failures),
        *find_companions(turns),
        *routines,
        *find_checks(episodes, routines),
        *find_scripts(steps, [event for event in work.events if event.ts >= windows.routines]),
    ]
    ranked = select(found, Timeline(work.turns))
    once = [f for f in struck if f not in found and (isinstance(f, StatedRule) or f.fix)]
    return Findings(work, ranked, _repeats(work, ranked, windows), traps, once)


def _repeats(work: Work, ranked: list[Finding], windows: Windows) -> list[Repeat]:
    known = {symbol for finding in ranked if isinstance(finding, Routine) for symbol in finding.symbols}
    explained = (step for finding in ranked if not finding.is_lead for step in finding.explains)
    known |= {step.symbol for step in explained if isinstance(step, Step)}
    recent = [step for step in work.steps if step.event.ts >= windows.repeats]
    logged = [event for event in work.logged if event.ts >= windows.repeats and event.event != TRAP]
    return session_repeats(recent, known, windows.repeat_hours) + logged_repeats(logged)
