"""Remembers what the last whole scan mined, so that a scan with nothing new need not mine again."""

import json

from thrice import __version__
from thrice.times import stamp
from thrice.workspace import clock
from thrice.workspace.candidates import CandidateStore
from thrice.workspace.decisions import read_decisions
from thrice.workspace.log.events import EventLog, open_log
from thrice.workspace.paths import Workspace
from thrice.workspace.settings import load_settings


class Checkpoint:
    """Everything that mining depends on. While it stays the same, so would the result."""

    def __init__(
        self,
        workspace: Workspace,
        log: EventLog,
        store: CandidateStore,
        since: str | None,
        all_projects: bool,
    ) -> None:
        self._workspace, self._store = workspace, store
        hour = "" if since == "all" else stamp(clock.now())[:13]  # windows move with the clock
        history = (log.index.note("observed"), len(read_decisions(workspace)))
        self._inputs = [__version__, history, load_settings(workspace), since, all_projects, hour]
        self.has_changed = log.index.note("mined") != self._fingerprint()

    def save(self) -> None:
        """Call it last, once candidates and lessons are stored. A scan that stops before is done again."""
        if self.has_changed:
            with open_log(self._workspace) as log:
                log.index.set_note("unlearned", "")
                log.index.set_note("mined", self._fingerprint())

    def _fingerprint(self) -> str:
        return json.dumps([self._inputs, sorted(self._store.by_id)])
