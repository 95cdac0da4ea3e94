"""A scan's other half: lessons and preferences from the sessions that have grown."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from thrice.errors import UserError
from thrice.model.activity import Activity
from thrice.workspace.paths import Workspace
from thrice.workspace.workers import in_workers, is_safe_to_fork, usable_cores

# With fewer events a second process saves no time. With more it copies much memory to save little.
_EVENTS_WORTH_A_PROCESS = range(2000, 50_000)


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


@contextmanager
def learning(
    workspace: Workspace, digest: Callable[[], list[Activity]], events: int
) -> Iterator[Callable[[], list[str]]]:
    """Learns in the background where that pays. Gives a function that finishes, and returns the problems."""

    def run() -> list[str]:
        return learn(workspace, digest())

    if events not in _EVENTS_WORTH_A_PROCESS or not is_safe_to_fork() or usable_cores() < 2:
        yield run
        return
    with in_workers(lambda _: json.dumps(run()).encode(), [None], 1) as results:
        yield lambda: json.loads(answer) if (answer := next(results)) else run()
