"""Mines the log, and brings the candidates and the notes on traps up to date."""

from datetime import timedelta

from thrice.app.activity import project_name
from thrice.app.ingest import unlearned_sessions
from thrice.app.merge import merge_candidates
from thrice.app.triage import recent_rejections
from thrice.drafting.candidates import describe_findings
from thrice.drafting.rules import note_for
from thrice.mining.activity import digest_sessions
from thrice.mining.findings import Windows, Work, mine
from thrice.mining.traps import Trap
from thrice.model.activity import Activity
from thrice.model.events import event_id
from thrice.model.signatures import hash_steps, is_same_routine
from thrice.times import local_day, stamp
from thrice.workspace import clock
from thrice.workspace.candidates import CandidateStore
from thrice.workspace.eventlog import EventLog
from thrice.workspace.files import append_lines, read_optional
from thrice.workspace.git import is_tracked
from thrice.workspace.paths import LOCAL_NOTES, NOTES, Workspace
from thrice.workspace.settings import Settings


def observe(
    workspace: Workspace,
    log: EventLog,
    store: CandidateStore,
    settings: Settings,
    since: str | None,
    all_projects: bool,
) -> list[Activity]:
    """Returns what happened in the sessions that have grown, for lessons and preferences."""
    windows = windows_for(settings, since)
    horizon = min(windows.repeats, windows.routines, windows.traps)
    events = log.read(windows.repeats, horizon)
    rejected = recent_rejections(workspace, settings)
    findings = mine(
        [event for event in events if all_projects or not event.project],
        windows,
        lambda signature: any(is_same_routine(hash_steps(signature), known) for known in rejected),
    )
    trap_days = settings.trap_days if since is None else None
    found = describe_findings(findings, trap_days)
    for candidate in merge_candidates(found, list(store.by_id.values()), stamp(clock.now())):
        store.save(candidate)
    _note_first_strikes(workspace, [trap for trap in findings.traps if not trap.is_rule(trap_days)])

    grown = unlearned_sessions(log)
    work = findings.work
    if grown and min(grown.values()) < horizon:  # windows limit mining, not what is learned
        work = Work([event for event in log.read("~", min(grown.values())) if event.session in grown])
    return digest_sessions(work, project_name(workspace), grown)


def windows_for(settings: Settings, since: str | None) -> Windows:
    if since is not None:
        return Windows(since, since, since, settings.window_hours)
    hours = (settings.window_hours, settings.routine_days * 24, settings.trap_days * 24)
    repeats, routines, traps = (stamp(clock.now() - timedelta(hours=span)) for span in hours)
    return Windows(repeats, routines, traps, settings.window_hours)


def _note_first_strikes(workspace: Workspace, traps: list[Trap]) -> None:
    if not traps:
        return
    path = workspace.private(LOCAL_NOTES if is_tracked(workspace, NOTES) else NOTES)
    present = read_optional(path)
    lines = []
    for trap in sorted(traps, key=lambda trap: trap.strikes[0].event.ts):
        mark = f"<!-- thrice/1 trap={event_id(*trap.signature)[:12]} -->"
        if mark not in present:
            lines.append(f"- {local_day(trap.strikes[0].event.ts)} First strike: {note_for(trap)} {mark}\n")
    if lines:
        heading = (
            "" if present else "# Traps seen once\n\nA second strike of the same kind makes a rule draft.\n\n"
        )
        append_lines(path, (heading + "".join(lines)).encode())
