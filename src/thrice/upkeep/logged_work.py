"""What each logged session did."""

import json
from contextlib import suppress
from functools import partial

from thrice.mining.steps.calls import ParsedCall, parse_calls
from thrice.mining.work import Work
from thrice.model.events import Event
from thrice.privacy.redact import Redactor
from thrice.upkeep.remembered import each_remembered
from thrice.workspace.files import read_optional
from thrice.workspace.log.events import EventLog
from thrice.workspace.log.reading import log_for_reading
from thrice.workspace.paths import Workspace
from thrice.workspace.progress import working


def last_scan_took_all_projects(workspace: Workspace) -> bool:
    with suppress(ValueError, AttributeError):
        return json.loads(read_optional(workspace.state / "last-scan.json")).get("all_projects") is True
    return False


def logged_work(workspace: Workspace, since: str = "", *, all_projects: bool = True) -> Work:
    """Reads the log from `since` on."""
    if not workspace.is_initialised:
        return Work([])
    with log_for_reading(workspace) as log, working("Reading the event log"):
        events = log.read("~", since)  # no time sorts after "~", so events with no session stay out
        return work_in(log, events, all_projects=all_projects)


def work_in(log: EventLog, events: list[Event], *, all_projects: bool = True) -> Work:
    """The work in some of the log's events. Only calls that no earlier command has met are parsed."""
    kept = [event for event in events if all_projects or not event.project]
    return Work(kept, partial(each_remembered, log.index, parse_calls, ParsedCall))


def project_name(workspace: Workspace) -> str:
    return Redactor()(str(workspace.project))
