"""What was done in sessions, read once for the detectors, the digest and the follow-up."""

from functools import cached_property

from thrice.mining.steps.calls import CallParser, parse_calls
from thrice.mining.steps.episodes import join_episodes
from thrice.mining.steps.reader import StepReader
from thrice.mining.steps.retries import Failure, find_failures
from thrice.mining.steps.stages import tell_stages_apart
from thrice.mining.steps.turns import cut_turns
from thrice.model.events import OWN_AGENT, PROMPT, TRAP, Event


class Work:
    """Its steps, turns and episodes are shared with other `Work` of the same sessions: do not change them."""

    def __init__(self, events: list[Event], parse: CallParser = parse_calls) -> None:
        """`events` are in order of time."""
        observed = [event for event in events if event.agent != OWN_AGENT]
        self._sessions = _sessions_of([event for event in observed if event.session], parse)
        self.events = self._sessions.events
        self.logged = [event for event in observed if not event.session]  # by other tools
        self.stated_traps = [event for event in observed if event.event == TRAP]
        self.prompts = [event for event in self.events if event.event == PROMPT]
        self.reader = self._sessions.reader
        self.steps = self.reader.steps
        self.turns = self._sessions.turns
        self.episodes = self._sessions.episodes

    @property
    def failures(self) -> list[Failure]:
        return self._sessions.failures


class _Sessions:
    """All that is derived from the sessions' events, and from nothing else."""

    def __init__(self, events: list[Event], parse: CallParser = parse_calls) -> None:
        self.events = events
        self.reader = StepReader(events, parse)
        self.turns = cut_turns(events, self.reader.by_event)
        self.episodes = join_episodes(self.turns)
        tell_stages_apart(self.episodes)

    @cached_property
    def failures(self) -> list[Failure]:
        return find_failures(self.reader.steps)


_latest = _Sessions([])


def _sessions_of(events: list[Event], parse: CallParser) -> _Sessions:
    """One command asks for the same sessions to mine, to check skills and to audit.

    The events themselves are compared, so what is given again can never be stale.
    """
    global _latest
    if not events:
        return _Sessions([])
    found = _latest
    if found.events != events:
        found = _latest = _Sessions(events, parse)
    return found
