"""A scan, from start to end: ingest, mine, merge, learn, triage."""

import json
import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

from thrice.errors import UserError
from thrice.mishaps import surviving
from thrice.model.candidates import SURFACED, Candidate
from thrice.privacy.redact import Redactor
from thrice.review.decisions.recovery import withdraw_unfinished
from thrice.scan.checkpoint import Checkpoint
from thrice.scan.ingest import Intake, ingest
from thrice.scan.learn import learn
from thrice.scan.mine import mine_log, windows_for
from thrice.scan.triage import triage
from thrice.times import parse_time, stamp
from thrice.workspace import clock
from thrice.workspace.candidates import CandidateStore
from thrice.workspace.files import write_atomic
from thrice.workspace.locks import locked
from thrice.workspace.log.events import open_log
from thrice.workspace.mishaps import recording_mishaps
from thrice.workspace.paths import Workspace
from thrice.workspace.redaction import redactor_for
from thrice.workspace.scaffold import initialise
from thrice.workspace.settings import load_settings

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
    """Logs new history, mines it, learns from it, and ranks the candidates."""
    settings = load_settings(workspace)
    windows = windows_for(settings, parse_since(options.since, clock.now()))
    if not settings.pattern_detection:
        if workspace.is_initialised:
            with locked(workspace.lock_file):
                withdraw_unfinished(workspace)
        return ScanReport(options, Intake([]), is_off=True)
    initialise(workspace)
    with locked(workspace.lock_file), recording_mishaps(workspace, "scan") as mishaps:
        withdraw_unfinished(workspace)
        store = CandidateStore(workspace)
        with open_log(workspace, Redactor(settings.redact)) as log:
            intake = ingest(workspace, log, options.sources, all_projects=options.all_projects)
            log.commit()
            checkpoint = Checkpoint(workspace, log, store, options.since, options.all_projects)
            mined = None
            if checkpoint.has_changed:  # mine, and merge the findings into the store
                mined = mine_log(workspace, log, store, windows, all_projects=options.all_projects)
            learning_problems: list[str] = []
            with surviving("lessons and preferences"):
                learning_problems = learn(workspace, log, mined)
            intake.note_log(log)
        ranked = triage(workspace, options.top, store)
        if not learning_problems and not mishaps:
            checkpoint.save()
        intake.problems += learning_problems + store.problems
        _save_summary(workspace, intake, options)
    intake.problems += dict.fromkeys(mishaps)
    return ScanReport(options, intake, candidates=ranked)


def log_history(workspace: Workspace, options: ScanOptions) -> Intake:
    """The first step of a scan alone, for a reader, which needs no findings."""
    initialise(workspace)
    with locked(workspace.lock_file), open_log(workspace, redactor_for(workspace)) as log:
        intake = ingest(workspace, log, options.sources, all_projects=options.all_projects)
        intake.note_log(log)
    return intake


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


def _save_summary(workspace: Workspace, intake: Intake, options: ScanOptions) -> None:
    """Writes the file from which `doctor` and the audit learn how the last scan went."""
    summary = {
        "version": 1,
        "ts": stamp(clock.now()),
        "files": intake.files,
        "all_projects": options.all_projects,
        "problems": intake.problems[:20],
    }
    write_atomic(workspace.state / "last-scan.json", json.dumps(summary))
