"""What was done in sessions, read once for the detectors, the digest and the follow-up."""

from functools import cached_property

from thrice.mining.steps.episodes import join_episodes
from thrice.mining.steps.places import Roots
from thrice.mining.steps.reader import StepReader
from thrice.mining.steps.retries import Failure, find_failures
from thrice.mining.steps.stages import tell_stages_apart
from thrice.mining.steps.turns import cut_turns
from thrice.model.events import OWN_AGENT, PROMPT, TRAP, Event


class Work:
    def __init__(self, events: list[Event]) -> None:
        """`events` are in order of time."""
        observed = [event for event in events if event.agent != OWN_AGENT]
        self.events = [event for event in observed if event.session]
        self.logged = [event for event in observed if not event.session]  # by other tools
        self.stated_traps = [event for event in observed if event.event == TRAP]
        self.prompts = [event for event in self.events if event.event == PROMPT]
        self.reader = StepReader(self.events, Roots(self.events))
        self.steps = self.reader.steps
        self.turns = cut_turns(self.events, self.reader.by_event)
        self.episodes = join_episodes(self.turns)
        tell_stages_apart(self.episodes)

    @cached_property
    def failures(self) -> list[Failure]:
        return find_failures(self.steps)
