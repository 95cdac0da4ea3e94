"""Compares rivals over time. A history maps an age in days to the evidence from that day."""

from itertools import pairwise

from thrice.identity.confidence import FRESH_DAYS, RECENT_DAYS
from thrice.identity.records import Pattern

History = dict[int, float]

_PERIOD_DAYS = 30
HISTORY_DAYS = 6 * _PERIOD_DAYS
_PERIODS_COMPARED = 4
_LEAST_EVIDENCE = 3  # in a period, for its shares to mean anything
_LEAST_STEP = 0.04
_LEAST_SHIFT = 0.2
_BURST_DAYS = 7
_NOISE = 0.05


def current_weight(pattern: Pattern, history: History) -> float:
    """Its evidence at 1.2 under 7 days old, 1.0 under 30, and otherwise 0.8."""
    fresh, recent = _sum(history, 0, FRESH_DAYS), _sum(history, FRESH_DAYS, RECENT_DAYS)
    return 1.2 * fresh + recent + 0.8 * (pattern.evidence - fresh - recent)


def find_shift(rivals: dict[str, History]) -> tuple[str, str] | None:
    """The former leader, and the rival that has gained on it month after month, if there is one."""
    periods: dict[int, dict[str, float]] = {}
    for name, history in rivals.items():
        for age, weight in history.items():
            periods.setdefault(age // _PERIOD_DAYS, dict.fromkeys(rivals, 0.0))[name] += weight
    oldest_first = [periods[number] for number in sorted(periods, reverse=True)]
    compared = [period for period in oldest_first if sum(period.values()) >= _LEAST_EVIDENCE]
    compared = compared[-_PERIODS_COMPARED:]
    if not compared:
        return None
    shares = {name: [period[name] / sum(period.values()) for period in compared] for name in rivals}
    falling = max(shares, key=lambda name: shares[name][0])
    rising = max(shares, key=lambda name: shares[name][-1] - shares[name][0])
    if _climbs(shares[rising]) and _climbs(shares[falling][::-1]):
        return falling, rising
    return None


def is_temporary(history: History, leader: History) -> bool:
    """Whether a term led for one week only, and the rival that led before it has led since."""
    if not history:
        return False
    newest = max(history, key=lambda age: _sum(history, age, age + _BURST_DAYS))
    burst, before, since = (newest, newest + _BURST_DAYS), (newest + _BURST_DAYS, HISTORY_DAYS), (0, newest)
    led_briefly = _sum(history, *burst) >= max(_LEAST_EVIDENCE, _sum(leader, *burst))
    was_settled = _sum(leader, newest + 2 * _BURST_DAYS, HISTORY_DAYS) > 0
    return (
        led_briefly
        and was_settled
        and all(_sum(leader, *span) > 2 * _sum(history, *span) for span in (before, since))
    )


def _sum(history: History, newest: int, until: int) -> float:
    return sum(weight for age, weight in history.items() if newest <= age < until)


def _climbs(shares: list[float]) -> bool:
    """One jump is a burst, not a trend: it takes two rises, and no real fall."""
    steps = [later - earlier for earlier, later in pairwise(shares)]
    rises = sum(step >= _LEAST_STEP for step in steps)
    return rises >= 2 and min(steps) >= -_NOISE and sum(steps) >= _LEAST_SHIFT
