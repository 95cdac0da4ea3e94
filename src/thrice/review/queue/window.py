"""Says when a finding's evidence is older than the window that a scan looks at."""

from datetime import timedelta
from typing import NamedTuple

from thrice.model.candidates import REPEAT, RULE, UPDATE, WRITTEN_RULE, WRITTEN_SKILL
from thrice.times import age, stamp
from thrice.workspace import clock
from thrice.workspace.settings import Settings


class Lapse(NamedTuple):
    window: str  # such as "90-day"
    outside: int
    times: int
    last_seen: str  # in words

    @property
    def is_whole(self) -> bool:
        return self.outside == self.times

    def __str__(self) -> str:
        if self.is_whole:
            return f"Last seen {self.last_seen}, outside the {self.window} window."
        return f"Outside the {self.window} window: {self.outside:,} of the {self.times:,} times."


def lapse_of(settings: Settings, kind: str, times: list[str]) -> Lapse | None:
    """None where all the times lie inside. `kind` is the candidate's."""
    if kind in (WRITTEN_RULE, WRITTEN_SKILL, UPDATE):
        return None  # a model reads the whole history
    days = settings.trap_days if kind == RULE else settings.routine_days
    span, name = timedelta(days=days), f"{days}-day"
    if kind == REPEAT:
        span, name = timedelta(hours=settings.window_hours), f"{settings.window_hours}-hour"
    start = stamp(clock.now() - span)
    outside = sum(ts < start for ts in times)
    return Lapse(name, outside, len(times), age(max(times), clock.now())) if outside else None
