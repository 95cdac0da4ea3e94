"""The observer: read new history, mine it, rank what repeats."""

import json
import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from thrice import __version__
from thrice.errors import UserError
from thrice.history.files import Scope
from thrice.model.candidates import SURFACED, Candidate
from thrice.privacy.redact import Redactor
from thrice.scan.ingest import Intake, ingest
from thrice.scan.learn import learn
from thrice.scan.mine import mine_log, windows_for
from thrice.scan.triage import triage
from thrice.times import parse_time, stamp
from thrice.workspace import clock
from thrice.workspace.candidates import CandidateStore
from thrice.workspace.decisions import read_decisions
from thrice.workspace.files import write_atomic
from thrice.workspace.locks import locked
from thrice.workspace.log.events import EventLog, open_log
from thrice.workspace.paths import Workspace
from thrice.workspace.projects import remember_worktrees
from thrice.workspace.scaffold import initialise
from thrice.workspace.settings import Settings, load_settings

_HOURS = {"h": 1, "d": 24, "w": 168, "m": 720, "y": 8760}


@dataclass(frozen=True)
class ScanOptions:
    sources: tuple[Path, ...] = ()
    all_projects: bool = False
    since: str | None = None  # "all", a date, or an age such as 14d
    top: int | None = None


@dataclass
class ScanReport:
    options: ScanOptions
    intake: Intake
    is_off: bool = False
    candidates: list[Candidate] = field(default_factory=list)  # all of them, in rank order

    @property
    def surfaced(self) -> list[Candidate]:
        return [candidate for candidate in self.candidates if candidate.state == SURFACED]


def scan(workspace: Workspace, options: ScanOptions = ScanOptions()) -> ScanReport:
    """Never runs a git command that writes, and never changes a tracked file."""
    settings, now = load_settings(workspace), clock.now()
    since = parse_since(options.since, now)
    if not settings.pattern_detection:
        return ScanReport(options, Intake([]), is_off=True)
    initialise(workspace)
    with locked(workspace.lock_file):
        store = CandidateStore(workspace)
        worktrees = tuple(remember_worktrees(workspace))
        scope = Scope(str(workspace.common_dir), worktrees, options.all_projects, settings.redact)
        with open_log(workspace, Redactor(settings.redact)) as log:
            intake = ingest(log, options.sources, scope)
            log.commit()
            inputs = partial(_inputs, workspace, log, store, settings, options, now)
            is_stale = intake.new_events > 0 or log.index.note("mined") != inputs()
            if is_stale:
                mine_log(
                    workspace, log, store, windows_for(settings, since), all_projects=options.all_projects
                )
            problems = learn(workspace, log)
            mined = inputs()
            intake.note_log(log)
        intake.problems += problems + store.problems

        ranked = triage(workspace, options.top, store)
        report = ScanReport(options, intake, candidates=ranked)
        if is_stale and not problems:
            with open_log(workspace) as log:  # only now has triage saved what was found
                log.index.set_note("unlearned", "")
                log.index.set_note("mined", mined)
        summary = {"version": 1, "ts": stamp(now), "files": intake.files, "problems": intake.problems[:20]}
        write_atomic(workspace.state / "last-scan.json", json.dumps(summary))
    return report


def parse_since(text: str | None, now: datetime) -> str | None:
    """The earliest time to mine: "" for all of history, and None for each detector's own window."""
    if text is None:
        return None
    if text.strip().lower() == "all":
        return ""
    if age := re.fullmatch(r"(\d{1,3}) ?([hdwmy])[a-z]*(?: ago)?", text.strip().lower()):
        return stamp(now - timedelta(hours=int(age[1]) * _HOURS[age[2]]))
    moment = parse_time(text)
    if moment is None:
        raise UserError(
            f"`--since {text}` is not a time.", hint="Give a date (2026-03-01), an age (14d) or `all`."
        )
    return stamp(moment)


def _inputs(
    workspace: Workspace,
    log: EventLog,
    store: CandidateStore,
    settings: Settings,
    options: ScanOptions,
    now: datetime,
) -> str:
    """All that mining depends on. While it stays the same, so would the result."""
    hour = "" if options.since == "all" else stamp(now)[:13]
    history = (log.index.note("observed"), len(read_decisions(workspace)), sorted(store.by_id))
    return json.dumps([__version__, history, settings, options.since, options.all_projects, hour])
