"""Why a scan found nothing: what was read, and what nearly counted."""

from typing import NamedTuple

from thrice.mining.near_misses import seen_twice
from thrice.model.events import OWN_AGENT
from thrice.scan.mine import windows_for
from thrice.scan.run import ScanOptions, parse_since
from thrice.upkeep.logged_work import work_in
from thrice.workspace import clock
from thrice.workspace.log.events import open_log
from thrice.workspace.paths import Workspace
from thrice.workspace.progress import working
from thrice.workspace.settings import load_settings


class Outlook(NamedTuple):
    events: int
    sessions: int
    first: str
    last: str
    too_old: int  # events that the windows left out
    elsewhere: int  # events from other projects
    twice: list[str]


def outlook(workspace: Workspace, options: ScanOptions) -> Outlook:
    windows = windows_for(load_settings(workspace), parse_since(options.since, clock.now()))
    with open_log(workspace) as log, working("Looking for what nearly repeats"):
        recent = log.read(windows.repeats, windows.routines)
        total, first, last, sessions = log.index.extent()
        work = work_in(log, recent, all_projects=options.all_projects)
        twice = seen_twice(work.episodes, work.logged)
    observed = sum(event.agent != OWN_AGENT for event in recent)
    elsewhere = observed - len(work.events) - len(work.logged)
    return Outlook(total, sessions, first, last, max(total - observed, 0), elsewhere, twice)


def unsearched_before(workspace: Workspace, options: ScanOptions) -> str:
    """When the window starts, if the log holds anything older. Otherwise it is empty."""
    start = windows_for(load_settings(workspace), parse_since(options.since, clock.now())).routines
    with open_log(workspace) as log:
        first = log.index.extent()[1]
    return start if "" < first < start else ""
