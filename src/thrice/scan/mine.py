"""Mines the log, and brings the candidates and the notes on traps up to date."""

from datetime import timedelta
from typing import NamedTuple

from thrice.drafting.candidates import candidates_from
from thrice.drafting.traps import stated_facts, trap_facts
from thrice.drafting.wording import worded
from thrice.mining.detectors.stated_traps import StatedTrap
from thrice.mining.detectors.traps import Trap
from thrice.mining.run import Windows, mine
from thrice.mining.work import Work
from thrice.mishaps import surviving
from thrice.model.activity import Fix
from thrice.model.events import event_id
from thrice.scan.fixes import fixes_in
from thrice.scan.merge import merge_candidates
from thrice.scan.still_there import check_against_repository
from thrice.times import local_day, stamp
from thrice.upkeep.logged_work import project_name, work_in
from thrice.workspace import clock
from thrice.workspace.candidates import CandidateStore
from thrice.workspace.files import append_lines, read_optional
from thrice.workspace.git import is_tracked
from thrice.workspace.log.events import EventLog
from thrice.workspace.paths import LOCAL_NOTES, NOTES, Workspace
from thrice.workspace.progress import working
from thrice.workspace.settings import Settings


class Mined(NamedTuple):
    """What lessons need of mining."""

    work: Work
    fixes: list[Fix]


def mine_log(
    workspace: Workspace, log: EventLog, store: CandidateStore, windows: Windows, *, all_projects: bool
) -> Mined:
    """Leaves the candidates in `store`, unsaved."""
    with working("Looking for what repeats"):
        events = log.read(windows.repeats, min(windows.repeats, windows.routines, windows.traps))
        work = work_in(log, events, all_projects=all_projects)
        findings = mine(work, windows)
        found = candidates_from(findings, work)
    for candidate in found:
        with surviving("the check of one finding"):
            check_against_repository(workspace, candidate)
    since = max(windows.routines, windows.traps)
    for candidate in merge_candidates(found, list(store.by_id.values()), stamp(clock.now()), since):
        store.by_id[candidate.cluster_id] = candidate
    _note_first_strikes(workspace, _first_strikes(findings.first_strikes))
    return Mined(work, fixes_in(findings.traps, work, project_name(workspace)))


def windows_for(settings: Settings, since: str | None) -> Windows:
    if since is not None:
        return Windows(since, since, since, settings.window_hours)
    hours = (settings.window_hours, settings.routine_days * 24, settings.trap_days * 24)
    repeats, routines, traps = (stamp(clock.now() - timedelta(hours=span)) for span in hours)
    return Windows(repeats, routines, traps, settings.window_hours, settings.trap_days)


def _first_strikes(traps: list[Trap | StatedTrap]) -> dict[str, str]:
    notes = {}
    for trap in sorted(traps, key=lambda trap: trap.occasions[0].ts):
        mark = f"<!-- thrice/1 trap={event_id(*trap.signature)[:12]} -->"
        with surviving("the note on one trap"):
            if facts := trap_facts(trap) if isinstance(trap, Trap) else stated_facts(trap.occasions[-1]):
                notes[mark] = f"{local_day(trap.occasions[0].ts)} First strike: {worded(facts).rule}"
    return notes


def _note_first_strikes(workspace: Workspace, notes: dict[str, str]) -> None:
    if not notes:
        return
    path = workspace.private(LOCAL_NOTES if is_tracked(workspace, NOTES) else NOTES)
    present = read_optional(path)
    lines = [f"- {note} {mark}\n" for mark, note in notes.items() if mark not in present]
    if lines:
        heading = (
            "" if present else "# Traps seen once\n\nA second strike of the same kind makes a rule draft.\n\n"
        )
        append_lines(path, (heading + "".join(lines)).encode())
