"""What a skill would save. Routines, requests and rules share one scale; repeats stay below them."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from thrice.mining.detectors.routines import Occurrence, Routine
from thrice.mining.steps.roles import weight_of
from thrice.model.events import FAILED
from thrice.times import seconds

_SESSIONS_POWER = 0.8  # the fiftieth session says less than the fifth
_BORROWED_WEIGHT = 0.25
_COVERING_SHARE = 2 / 3


def density(times: Sequence[str]) -> float:
    """`score`: occurrences per hour, over a span of at least one hour."""
    hours = (seconds(max(times)) - seconds(min(times))) / 3600
    return round(len(times) / max(hours, 1.0), 4)


def routine_value(routine: Routine, stumbles: int) -> float:
    """`stumbles` counts the occurrences in which a step had to be found by trial and error."""
    weight = sum(
        weight_of(symbol)
        * (_BORROWED_WEIGHT if symbol in routine.borrowed else 0.5 if symbol in routine.optional else 1)
        for symbol in routine.symbols
    )
    effort = 1 + 0.5 * stumbles / len(routine.occurrences)
    return round(1 + float(routine.sessions**_SESSIONS_POWER) * weight * effort, 3)


def rule_value(occasions: int) -> float:
    return round(1 + float(occasions**_SESSIONS_POWER), 3)


def repeat_value(sessions: int) -> float:
    return round(sessions / (sessions + 1), 3)


def invoking_skill(routine: Routine) -> str | None:
    """The skill or command invoked before two thirds of the runs. Rounds in one session share one vote."""
    own = set(routine.own)
    rounds = Counter(found.episode.session for found in routine.occurrences)
    votes: dict[str, float] = defaultdict(float)
    for found in routine.occurrences:
        for name in skills_behind(found, own):
            votes[name] += 1 / rounds[found.episode.session]
    best = max(sorted(votes), key=votes.__getitem__, default=None)
    return best if best and votes[best] + 1e-9 >= _COVERING_SHARE * len(rounds) else None


def skills_behind(occurrence: Occurrence, symbols: set[str]) -> set[str]:
    """Skills loaded in the run's episode, or for an earlier round of the same work in its session."""
    steps = [step for step in occurrence.steps if step.symbol in symbols and step.outcome != FAILED]
    end = (steps or occurrence.steps)[-1].event.ts
    names = {skill.target for skill in occurrence.episode.skills if skill.ts <= end}
    episode = occurrence.episode.previous
    while episode:
        if any(step.symbol in symbols for step in episode.steps):
            names.update(skill.target for skill in episode.skills)
        episode = episode.previous
    return names
