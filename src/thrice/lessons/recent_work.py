"""What a repository did lately. It steers its own context, and never leaves its git directory."""

import json
from datetime import datetime, timedelta
from typing import Any

from thrice.identity.technologies import project_stack, spelled, used_in
from thrice.lessons.entries import strings
from thrice.lessons.learning_files import VERSION
from thrice.model.activity import Activity
from thrice.text import one_line
from thrice.times import stamp
from thrice.workspace.files import write_atomic
from thrice.workspace.paths import Workspace

RECENT_DAYS = 14
MAX_ERRORS = 30


class RecentWork:
    """A cache: `thrice compound run` fills it again."""

    def __init__(self, workspace: Workspace) -> None:
        self._root = workspace.root
        self.path = workspace.state / "lessons.json"
        self._stored = self._read()
        self._values = dict(self._stored)

    def errors(self, now: datetime) -> list[str]:
        since = stamp(now - timedelta(days=RECENT_DAYS))
        return [error for error, ts in self._error_times().items() if ts >= since]

    def stack(self) -> set[str]:
        """The technologies that its files show, and those that its sessions used."""
        return project_stack(self._root) | spelled(strings(self._values.get("tools")))

    def note(self, activities: list[Activity]) -> None:
        times = self._error_times()
        for activity in activities:
            for error in activity.errors:
                times[error] = max(activity.ts, times.get(error, ""))
        latest = sorted(times, key=lambda error: (times[error], error))[-MAX_ERRORS:]
        self._values["errors"] = {one_line(error): times[error] for error in latest}
        self._values["tools"] = sorted(
            set(strings(self._values.get("tools"))).union(*map(used_in, activities))
        )

    def save(self) -> None:
        if self._values != self._stored:
            write_atomic(self.path, json.dumps({"version": VERSION} | self._values) + "\n")

    def _read(self) -> dict[str, Any]:
        try:
            values = json.loads(self.path.read_bytes())
        except (OSError, ValueError, RecursionError):
            return {}
        return values if isinstance(values, dict) and values.get("version") == VERSION else {}

    def _error_times(self) -> dict[str, str]:
        times = self._values.get("errors")
        return {error: str(ts) for error, ts in times.items()} if isinstance(times, dict) else {}
