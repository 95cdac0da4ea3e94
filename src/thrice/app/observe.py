"""Mines the log, and brings the candidates and the notes on traps up to date."""

from contextlib import ExitStack, suppress
from datetime import timedelta
from functools import cache, partial
from typing import NamedTuple

from thrice.app.activity import project_name
from thrice.app.background import in_background
from thrice.app.ingest import unlearned_sessions
from thrice.app.learning import learn
from thrice.app.merge import merge_candidates
from thrice.app.triage import recent_rejections
from thrice.drafting.candidates import describe_findings
from thrice.drafting.rules import note_for
from thrice.errors import UserError
from thrice.mining.activity import digest_sessions
from thrice.mining.findings import Windows, Work, mine
from thrice.mining.steps import ParsedAhead
from thrice.mining.traps import Trap
from thrice.mining.warming import warm_up
from thrice.model.activity import Activity
from thrice.model.candidates import Candidate
from thrice.model.context import Context
from thrice.model.events import Event, event_id
from thrice.model.signatures import hash_steps, is_same_routine
from thrice.times import local_day, stamp
from thrice.workspace import clock
from thrice.workspace.candidates import CandidateStore
from thrice.workspace.eventlog import EventLog
from thrice.workspace.files import append_lines, read_optional
from thrice.workspace.git import is_tracked
from thrice.workspace.paths import LOCAL_NOTES, NOTES, Workspace
from thrice.workspace.progress import working
from thrice.workspace.settings import Settings


class Observed(NamedTuple):
    problems: list[str]
    context: Context | None  # for the next session


class _Found(NamedTuple):
    candidates: list[Candidate]
    first_strikes: dict[str, str]  # each note, by the mark that ends it


class Observer:
    def __init__(
        self, workspace: Workspace, settings: Settings, since: str | None, all_projects: bool
    ) -> None:
        self._workspace, self._settings, self._all_projects = workspace, settings, all_projects
        self._windows = windows_for(settings, since)
        self._trap_days = settings.trap_days if since is None else None
        self._ahead = ParsedAhead()

    def prepare(self, events: list[Event]) -> None:
        """Does some of the work on these events early."""
        self._ahead.add(events)
        warm_up(events)

    def observe(self, log: EventLog, store: CandidateStore, afterwards: ExitStack) -> Observed:
        """Commits the log, leaves what it finds in `store`, unsaved, and draws lessons.

        A process takes a while to end, so the wait for the one that mined is left to `afterwards`.
        """
        windows = self._windows
        horizon = min(windows.repeats, windows.routines, windows.traps)
        with working("Looking for what repeats"):
            events = log.read(windows.repeats, horizon)
            events = events if self._all_projects else [event for event in events if not event.project]
            work = to_learn = cache(partial(Work, events, self._ahead))
            # The cycle leaves all this to the garbage collector, which a command that exits never calls.
            self._leftovers = (self, log, work)
            grown = unlearned_sessions(log)
            if grown and min(grown.values()) < horizon:  # windows limit mining, not what is learned
                earlier = [event for event in log.read("~", min(grown.values())) if event.session in grown]
                to_learn = cache(partial(Work, earlier, self._ahead))
            project = project_name(self._workspace)
            results = afterwards.enter_context(
                in_background(
                    (lambda: digest_sessions(to_learn(), project, grown), list[Activity]),
                    (lambda: self._find(work()), _Found),
                    events=len(events),
                )
            )
            log.commit()
            from thrice.app.context import build_context  # slow to import, so not before mining has started

            problems, context = learn(self._workspace, next(results)), None
            with suppress(UserError, OSError):  # triage reports it, once the candidates are saved
                context = build_context(self._workspace)
            found: _Found = next(results)
        for candidate in merge_candidates(found.candidates, list(store.by_id.values()), stamp(clock.now())):
            store.by_id[candidate.cluster_id] = candidate
        _note_first_strikes(self._workspace, found.first_strikes)
        return Observed(problems, context)

    def _find(self, work: Work) -> _Found:
        rejected = recent_rejections(self._workspace, self._settings)
        findings = mine(
            work,
            self._windows,
            lambda signature: any(is_same_routine(hash_steps(signature), known) for known in rejected),
        )
        single = [trap for trap in findings.traps if not trap.is_rule(self._trap_days)]
        return _Found(describe_findings(findings, self._trap_days), _first_strikes(single))


def windows_for(settings: Settings, since: str | None) -> Windows:
    if since is not None:
        return Windows(since, since, since, settings.window_hours)
    hours = (settings.window_hours, settings.routine_days * 24, settings.trap_days * 24)
    repeats, routines, traps = (stamp(clock.now() - timedelta(hours=span)) for span in hours)
    return Windows(repeats, routines, traps, settings.window_hours)


def _first_strikes(traps: list[Trap]) -> dict[str, str]:
    notes = {}
    for trap in sorted(traps, key=lambda trap: trap.strikes[0].event.ts):
        mark = f"<!-- thrice/1 trap={event_id(*trap.signature)[:12]} -->"
        notes[mark] = f"{local_day(trap.strikes[0].event.ts)} First strike: {note_for(trap)}"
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
