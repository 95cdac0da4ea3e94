"""A scan's other half: lessons and preferences from the sessions that have grown."""

from thrice.errors import UserError
from thrice.model.activity import Activity
from thrice.workspace.paths import Workspace


def learn(workspace: Workspace, activities: list[Activity]) -> list[str]:
    """Trouble in the user's store is returned, and must not cost this repository its scan."""
    from thrice.app.identity import learn_preferences
    from thrice.app.lessons import learn_lessons

    try:
        learn_lessons(workspace, activities)
        learn_preferences(workspace, activities)
    except (UserError, OSError) as error:
        return [f"No lessons were drawn: {error}"]
    return []
