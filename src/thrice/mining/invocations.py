"""Whether a routine is the work of a skill that was loaded for it."""

from collections import Counter, defaultdict

from thrice.mining.detectors.routines import Occurrence, Routine
from thrice.mining.steps.roles import USE_SKILL, Role, role_of
from thrice.mining.steps.turns import Turn
from thrice.mining.thresholds import COVERING_SHARE, USUAL_SHARE
from thrice.mining.words import content_stems
from thrice.model.events import FAILED


def invoking_skill(routine: Routine, turns: list[Turn]) -> str | None:
    """A skill that comes before most runs, and usually leads to one. Each session has one vote."""
    own = set(routine.own)
    if all(role_of(symbol) is Role.SKILL for symbol in own):
        return routine.own[0].removeprefix(USE_SKILL).strip() if len(own) == 1 else None
    if sum(role_of(symbol) is Role.SKILL for symbol in own) > 1:
        return None  # each does only a part of it
    rounds = Counter(run.episode.session for run in routine.runs)
    votes: dict[str, float] = defaultdict(float)
    for run in routine.runs:
        for name in _skills_behind(run, own):
            votes[name] += 1 / rounds[run.episode.session]
    subject = set(content_stems(" ".join(own))) | (
        routine.phrase.recurring_terms if routine.phrase else set()
    )
    for name in sorted(votes, key=lambda name: (-votes[name], name)):
        loading = {turn.session for turn in turns if any(skill.target == name for skill in turn.skills)}
        shared = len(loading & rounds.keys())
        if (
            len(subject.intersection(content_stems(name))) > 1
            and shared >= max(len(rounds), len(loading)) / 2
        ):
            return name  # its name says so too
        if shared >= USUAL_SHARE * len(loading) and votes[name] + 1e-9 >= COVERING_SHARE * len(rounds):
            return name
    return None


def _skills_behind(run: Occurrence, symbols: set[str]) -> set[str]:
    """Skills loaded before most of the run, or for an earlier round of the same work in its session."""
    steps = [step for step in run.steps if step.symbol in symbols and step.outcome != FAILED]
    skills = list(run.episode.skills)
    episode = run.episode.previous
    while episode:
        if any(step.symbol in symbols for step in episode.steps):
            skills += episode.skills
        episode = episode.previous
    return {skill.target for skill in skills if steps and skill.ts <= steps[len(steps) // 2].event.ts}
