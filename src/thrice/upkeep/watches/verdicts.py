"""What a watch's counts show. The unit is a session: within one, an agent learns from its first failure."""

from math import comb
from typing import Final, NamedTuple

from thrice.mining.finding import sessions_in
from thrice.mining.watching import Sightings
from thrice.model.events import FAILED, Event
from thrice.model.watches import Watch

TOO_EARLY: Final = "too-early"
WORKING: Final = "working"
STILL_HAPPENING: Final = "still-happening"
OBSOLETE: Final = "obsolete"

BORNE_OUT = 0.8  # of the calls that a watch matches: below this, the command itself is not at fault
_RECENT_CHANCES = 10
_RELAPSE_SESSIONS, _RELAPSE_TIMES = 2, 3
_LEAST_CHANCES = 5
_BY_LUCK = 0.02  # a fall that luck gives more often than this is not reported
_MOST_LEFT = 0.25  # of the earlier rate
_MENDED_SESSIONS = 2


class Tally(NamedTuple):
    times: int
    sessions: int  # in which it happened
    chances: int  # sessions in which it could have

    @classmethod
    def of(cls, seen: Sightings) -> "Tally":
        return cls(len(seen.hits), sessions_in(hit.event for hit in seen.hits), sessions_in(seen.chances))


def verdict_on(watch: Watch, before: Sightings, after: Sightings) -> str:
    if _works_now(before, after):
        return OBSOLETE
    recent = list(dict.fromkeys(event.session for event in reversed(after.chances)))[:_RECENT_CHANCES]
    relapses = [hit.event for hit in after.hits if hit.event.session in recent]
    if sessions_in(relapses) >= _RELAPSE_SESSIONS or len(relapses) >= _RELAPSE_TIMES:
        return STILL_HAPPENING
    earlier = Tally.of(before)
    if watch.prompt:  # it was written to match those very prompts, and later ones are worded otherwise
        earlier = earlier._replace(sessions=earlier.sessions // 2)
    at_worst = sessions_in([*(hit.event for hit in after.hits), *unmatched_failures(before, after)])
    return WORKING if _has_fallen(earlier, Tally.of(after)._replace(sessions=at_worst)) else TOO_EARLY


def unmatched_failures(before: Sightings, after: Sightings) -> list[Event]:
    """Later failures that may be the same trouble, with the command or its error in other words."""
    is_at_fault = before.share_borne_out >= BORNE_OUT
    reworded = [one.event for one in after.others if one.event.payload.get("outcome") == FAILED]
    return [*after.strays, *(reworded if is_at_fault else ())]


def can_guard(watch: Watch, seen: Sightings) -> bool:
    """What a person types cannot be stopped. A prohibition and an edit are borne out by every hit."""
    return not watch.prompt and seen.share_borne_out >= BORNE_OUT


def _works_now(before: Sightings, after: Sightings) -> bool:
    """A command that nearly always gave its error has since passed, unchanged, and not failed again."""
    last = max((hit.event.ts for hit in after.hits), default="")
    until_then = Sightings(before.hits + after.hits, before.others + after.between("", last).others, [])
    settings = {hit.setting for hit in until_then.hits}
    passed = sessions_in(one.event for one in after.between(last).fine if one.setting in settings)
    return until_then.share_borne_out >= BORNE_OUT and passed >= _MENDED_SESSIONS


def _has_fallen(before: Tally, after: Tally) -> bool:
    """By Fisher's exact test: how often luck alone would leave so few of the hits in the later sessions."""
    if after.chances < _LEAST_CHANCES or not before.sessions:
        return False
    hits = before.sessions + after.sessions
    ways = sum(comb(after.chances, n) * comb(before.chances, hits - n) for n in range(after.sessions + 1))
    is_rare = after.sessions / after.chances <= _MOST_LEFT * before.sessions / before.chances
    return is_rare and ways / comb(before.chances + after.chances, hits) < _BY_LUCK
