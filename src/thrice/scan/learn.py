"""A scan's other half: lessons and preferences from the sessions that have grown."""

from thrice.errors import UserError
from thrice.identity.preferences import learn_preferences
from thrice.lessons.learning import learn_lessons
from thrice.mining.activity import digest_sessions
from thrice.mining.findings import Work
from thrice.scan.ingest import unlearned_sessions
from thrice.upkeep.logged_work import project_name
from thrice.workspace.log.events import EventLog
from thrice.workspace.paths import Workspace


def learn(workspace: Workspace, log: EventLog) -> list[str]:
    """Draws lessons and preferences from the sessions that have grown.

    Trouble in the user's store is returned rather than raised: it must not cost this repository its scan.
    """
    grown = unlearned_sessions(log)
    events = (
        [event for event in log.read("~", min(grown.values())) if event.session in grown] if grown else []
    )
    activities = digest_sessions(Work(events), project_name(workspace))
    try:
        learn_lessons(workspace, activities)
        learn_preferences(workspace, activities)
    except (UserError, OSError) as error:
        return [f"No lessons were drawn: {error}"]
    return []
