"""Why a scan found nothing: what was read, and what nearly counted."""

from typing import NamedTuple

from thrice.mining.near_misses import seen_twice
from thrice.mining.work import Work
from thrice.model.events import OWN_AGENT
from thrice.scan.mine import windows_for
from thrice.scan.run import ScanOptions, parse_since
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
    with open_log(workspace) as log:
        recent = log.read(windows.repeats, windows.routines)
        total, first, last, sessions = log.index.extent()
    observed = [event for event in recent if event.agent != OWN_AGENT]
    here = [event for event in observed if options.all_projects or not event.project]
    with working("Looking for what nearly repeats"):
        twice = seen_twice(Work(here).episodes, [event for event in here if not event.session])
    return Outlook(
        total, sessions, first, last, max(total - len(observed), 0), len(observed) - len(here), twice
    )


def unsearched_before(workspace: Workspace, options: ScanOptions) -> str:
    """When the window starts, if the log holds anything older. Otherwise it is empty."""
    start = windows_for(load_settings(workspace), parse_since(options.since, clock.now())).routines
    with open_log(workspace) as log:
        first = log.index.extent()[1]
    return start if "" < first < start else ""
