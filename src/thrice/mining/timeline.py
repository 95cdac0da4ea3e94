"""When a history's sessions took place, to tell a habit from one feature's work."""

from bisect import bisect_right
from collections.abc import Sequence
from math import sqrt

from thrice.mining.finding import sessions_in
from thrice.mining.steps.turns import Turn
from thrice.mining.thresholds import DROPPED_AFTER, LASTING_DAYS
from thrice.model.events import Event
from thrice.times import seconds


class Timeline:
    def __init__(self, turns: list[Turn]) -> None:
        self._starts = [seconds(ts) for ts in {turn.session: turn.ts for turn in reversed(turns)}.values()]
        self._starts.sort()

    def is_lasting(self, events: Sequence[Event]) -> bool:
        """Whether they span longer than a feature takes, or in a short history, half of it."""
        times = [seconds(event.ts) for event in events]
        return max(times) - min(times) >= min(LASTING_DAYS * 86400, (self._starts[-1] - self._starts[0]) / 2)

    def freshness(self, events: Sequence[Event]) -> float:
        """Falls from 1 once a habit has been absent for longer than its own rhythm explains."""
        times = [seconds(event.ts) for event in events]
        first, last = bisect_right(self._starts, min(times)), bisect_right(self._starts, max(times))
        usual_gap = max((last - first) / max(sessions_in(events) - 1, 1), 2)
        return sqrt(min(DROPPED_AFTER * usual_gap / max(len(self._starts) - last, 1), 1))
