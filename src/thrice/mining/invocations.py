"""Whether a routine is the work of a skill that was loaded for it."""

from collections import defaultdict

from thrice.mining.detectors.routines import Routine
from thrice.mining.steps.turns import Turn
from thrice.mining.thresholds import COVERING_SHARE, USUAL_SHARE


def invoking_skill(routine: Routine, turns: list[Turn]) -> str | None:
    """A skill that was loaded for most runs, and that usually leads to one. Sessions are counted."""
    loading: dict[str, set[str]] = defaultdict(set)
    for skill in (skill for turn in turns for skill in turn.skills):
        loading[skill.target].add(skill.session)
    leading: dict[str, set[str]] = defaultdict(set)
    for run in routine.runs:
        for skill in run.episode.skills:
            if skill.ts <= run.steps[-1].event.ts:
                leading[skill.target].add(skill.session)
    for name in sorted(leading, key=lambda name: (-len(leading[name]), name)):
        if len(leading[name]) >= max(COVERING_SHARE * routine.sessions, USUAL_SHARE * len(loading[name])):
            return name
    return None
