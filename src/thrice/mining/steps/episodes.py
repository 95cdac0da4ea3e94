"""Joins turns into episodes: one task each, however many messages it took."""

from dataclasses import dataclass, field

from thrice.mining.steps.reader import Step
from thrice.mining.steps.turns import Turn, is_assent
from thrice.model.events import Event


@dataclass(slots=True, eq=False)
class Episode:
    session: str
    turns: list[Turn] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    previous: "Episode | None" = None

    @property
    def skills(self) -> list[Event]:
        return [skill for turn in self.turns for skill in turn.skills]

    def prompt_before(self, step: Step) -> Event | None:
        """The request that a step answers, passing over "yes please"."""
        earlier = (turn for turn in reversed(self.turns) if turn.ts <= step.event.ts)
        return next((turn.prompt for turn in earlier if turn.prompt and not is_assent(turn.text)), None)


@dataclass(eq=False)
class Occurrence:
    """One run of a routine."""

    episode: Episode
    steps: list[Step]


def join_episodes(turns: list[Turn]) -> list[Episode]:
    """Talk belongs to the work that follows it. Episodes in which nothing was done are left out."""
    current: dict[str, Episode] = {}
    episodes = []
    for turn in turns:
        episode = current.get(turn.session)
        if episode is None or (episode.steps and not turn.continues):
            episode = current[turn.session] = Episode(turn.session, previous=episode)
            episodes.append(episode)
        episode.turns.append(turn)
        episode.steps += turn.steps
    return [episode for episode in episodes if episode.steps]
