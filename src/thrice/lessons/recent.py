"""What a repository did lately. It steers its own context, and never leaves its git directory."""

from datetime import datetime, timedelta

from thrice.lessons.cache import read_cache, write_cache
from thrice.lessons.entries import strings
from thrice.model.activity import Activity
from thrice.text import one_line
from thrice.times import stamp
from thrice.workspace.paths import Workspace

RECENT_DAYS = 14
MAX_ERRORS = 30


class Recent:
    """A cache: `thrice compound run` fills it again."""

    def __init__(self, workspace: Workspace) -> None:
        self._path = workspace.state / "lessons.json"
        self._stored = read_cache(self._path)
        self._values = dict(self._stored)

    def errors(self, now: datetime) -> list[str]:
        since = stamp(now - timedelta(days=RECENT_DAYS))
        return [error for error, ts in self._error_times().items() if ts >= since]

    def tools(self) -> set[str]:
        return set(strings(self._values.get("tools")))

    def note(self, activities: list[Activity], tools: set[str]) -> None:
        times = self._error_times()
        for activity in activities:
            for error in activity.errors:
                times[error] = max(activity.ts, times.get(error, ""))
        latest = sorted(times, key=lambda error: (times[error], error))[-MAX_ERRORS:]
        self._values["errors"] = {one_line(error): times[error] for error in latest}
        self._values["tools"] = sorted(self.tools() | tools)

    def has_read(self, source: str, digest: str) -> bool:
        return str(self._values.get(source, "")) == digest

    def mark_read(self, source: str, digest: str) -> None:
        self._values[source] = digest

    def save(self) -> None:
        if self._values != self._stored:
            write_cache(self._path, self._values)

    def _error_times(self) -> dict[str, str]:
        times = self._values.get("errors")
        return {error: str(ts) for error, ts in times.items()} if isinstance(times, dict) else {}
