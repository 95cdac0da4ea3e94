"""A scan's other half: lessons and preferences from the sessions that have grown."""

from thrice.errors import UserError
from thrice.identity.preferences import learn_preferences
from thrice.lessons.learning import Learned, learn_lessons, relearn
from thrice.mining.activity import digest_sessions
from thrice.mining.detectors.traps import find_traps
from thrice.mishaps import surviving
from thrice.model.events import OWN_AGENT, Event
from thrice.scan.fixes import fixes_in
from thrice.scan.ingest import unlearned_sessions
from thrice.scan.mine import Mined
from thrice.upkeep.logged_work import logged_work, project_name, work_in
from thrice.workspace.log.events import EventLog
from thrice.workspace.paths import Workspace


def learn(workspace: Workspace, log: EventLog, mined: Mined | None) -> list[str]:
    """Draws lessons and preferences from the sessions that have grown, and from the traps' fixes.

    Trouble in the user's store is returned rather than raised: it must not cost this repository its scan.
    """
    events = _unlearned_events(log)
    is_mined = mined and {event.id for event in events} <= {event.id for event in mined.work.events}
    work = mined.work if mined and is_mined else work_in(log, events)
    activities = digest_sessions(work, project_name(workspace), events)
    try:
        with surviving("the lessons"):
            learn_lessons(workspace, activities, mined.fixes if mined else [])
        with surviving("the preferences"):
            learn_preferences(workspace, activities)
    except (UserError, OSError) as error:
        return [f"No lessons were drawn: {error}"]
    return []


def _unlearned_events(log: EventLog) -> list[Event]:
    grown = unlearned_sessions(log)
    recent = log.read("~", min(grown.values())) if grown else []
    return [event for event in recent if event.session in grown and event.agent != OWN_AGENT]


def learn_again(workspace: Workspace | None) -> Learned:
    """Draws lessons from the whole log, and makes solutions from every stored learning."""
    if workspace is None:
        return relearn(None, [])
    work, project = logged_work(workspace), project_name(workspace)
    traps = find_traps(work.failures, work.steps, work.prompts)
    return relearn(workspace, digest_sessions(work, project), fixes_in(traps, work, project))
