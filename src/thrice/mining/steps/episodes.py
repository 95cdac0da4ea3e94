"""Cuts sessions into episodes: one task each, however many messages it took."""

from dataclasses import dataclass, field
from functools import lru_cache

from thrice.mining import knowledge
from thrice.mining.steps.reader import Step
from thrice.mining.steps.roles import Role
from thrice.mining.words import words_of
from thrice.model.events import FAILED, PROMPT, SKILL, TOOL, Event

_MAX_FINISHING_WORDS = 10


@dataclass(slots=True, eq=False)
class Episode:
    session: str
    prompts: list[Event] = field(default_factory=list)
    skills: list[Event] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)  # without looking around
    previous: "Episode | None" = None

    def prompt_before(self, step: Step) -> Event | None:
        """The request that a step answers, passing over "yes please"."""
        asked = [prompt for prompt in self.prompts if prompt.ts <= step.event.ts]
        return next((prompt for prompt in reversed(asked) if not is_assent(prompt_text(prompt))), None)


def prompt_text(prompt: Event) -> str:
    return str(prompt.payload.get("text", ""))


@lru_cache(1024)
def is_assent(text: str) -> bool:
    return len(text) < 80 and all(word in knowledge.CONTINUING or word.isdigit() for word in words_of(text))


@lru_cache(2048)
def continues_task(text: str) -> bool:
    if len(text) > 120:
        return False
    words = words_of(text)
    others = [word for word in words if word not in knowledge.CONTINUING and word not in knowledge.STOP_WORDS]
    is_finishing = len(words) <= _MAX_FINISHING_WORDS and not knowledge.FINISHING.isdisjoint(others[:3])
    return is_finishing or is_assent(text)


def cut_episodes(events: list[Event], steps_of: dict[str, list[Step]]) -> list[Episode]:
    """`events` are in order of time. Episodes in which nothing was done are left out."""
    current: dict[str, Episode] = {}
    episodes = []
    for event in events:
        episode = current.get(event.session)
        if episode is None or (_starts_task(event) and (episode.steps or event.target == "clear")):
            episode = current[event.session] = Episode(event.session, previous=episode)
            episodes.append(episode)
        if event.event == PROMPT:
            episode.prompts.append(event)
        elif event.event == SKILL:
            if event.target not in knowledge.CLIENT_COMMANDS and event.payload.get("outcome") != FAILED:
                episode.skills.append(event)
        elif event.id in steps_of:
            episode.steps += [step for step in steps_of[event.id] if step.role is not Role.LOOKING]
    return [episode for episode in episodes if episode.steps]


def _starts_task(event: Event) -> bool:
    if event.event == PROMPT:
        return not continues_task(prompt_text(event))
    if event.event == SKILL and event.payload.get("by_person"):
        return event.target == "clear" or event.target not in knowledge.CLIENT_COMMANDS
    return event.event == TOOL and event.target == "handover"
