"""What each logged session did."""

from thrice.mining.findings import Work
from thrice.privacy.redact import Redactor
from thrice.workspace.log.reading import log_for_reading
from thrice.workspace.paths import Workspace
from thrice.workspace.progress import working


def logged_work(workspace: Workspace, since: str = "", *, all_projects: bool = True) -> Work:
    """Reads the sessions in the log, from `since` on."""
    if not workspace.is_initialised:
        return Work([])
    with log_for_reading(workspace) as log, working("Reading the event log"):
        events = log.read("~", since)  # no time sorts after "~", so events with no session stay out
        return Work([event for event in events if all_projects or not event.project])


def project_name(workspace: Workspace) -> str:
    return Redactor()(str(workspace.project))
