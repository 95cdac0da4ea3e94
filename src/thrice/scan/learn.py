"""A scan's other half: lessons and preferences from the sessions that have grown."""

from thrice.errors import UserError
from thrice.identity.preferences import learn_preferences
from thrice.lessons.learning import Learned, learn_lessons, relearn
from thrice.mining.activity import digest_sessions
from thrice.mining.detectors.traps import find_traps
from thrice.mining.work import Work
from thrice.mishaps import surviving
from thrice.scan.fixes import fixes_in
from thrice.scan.ingest import unlearned_sessions
from thrice.scan.mine import Mined
from thrice.upkeep.logged_work import logged_work, project_name
from thrice.workspace.log.events import EventLog
from thrice.workspace.paths import Workspace


def learn(workspace: Workspace, log: EventLog, mined: Mined | None) -> list[str]:
    """Draws lessons and preferences from the sessions that have grown, and from the traps' fixes.

    Trouble in the user's store is returned rather than raised: it must not cost this repository its scan.
    """
    grown = unlearned_sessions(log)
    events = (
        [event for event in log.read("~", min(grown.values())) if event.session in grown] if grown else []
    )
    work = mined.work if mined and mined.work.events == events else Work(events)  # the same on a first scan
    activities = digest_sessions(work, project_name(workspace))
    try:
        with surviving("the lessons"):
            learn_lessons(workspace, activities, mined.fixes if mined else [])
        with surviving("the preferences"):
            learn_preferences(workspace, activities)
    except (UserError, OSError) as error:
        return [f"No lessons were drawn: {error}"]
    return []


def learn_again(workspace: Workspace | None) -> Learned:
    """Draws lessons from the whole log, and makes solutions from every stored learning."""
    if workspace is None:
        return relearn(None, [])
    work, project = logged_work(workspace), project_name(workspace)
    traps = find_traps(work.failures, work.steps, work.prompts)
    return relearn(workspace, digest_sessions(work, project), fixes_in(traps, work, project))
