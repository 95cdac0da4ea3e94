"""A scan's other half: lessons and preferences from the sessions that have grown."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import msgspec

from thrice.errors import UserError
from thrice.model.activity import Activity
from thrice.model.context import Context
from thrice.workspace.paths import Workspace
from thrice.workspace.workers import in_workers, is_safe_to_fork, usable_cores

# With fewer events a second process saves no time. With more it copies much memory to save little.
_EVENTS_WORTH_A_PROCESS = range(1000, 25_000)


class Learning(NamedTuple):
    problems: list[str]
    context: Context | None = None  # for the next session, where there was time to spare for it


def learn(workspace: Workspace, activities: list[Activity]) -> Learning:
    """Trouble in the user's store is returned, and must not cost this repository its scan."""
    from thrice.app.identity import learn_preferences
    from thrice.app.lessons import learn_lessons

    try:
        learn_lessons(workspace, activities)
        learn_preferences(workspace, activities)
    except (UserError, OSError) as error:
        return Learning([f"No lessons were drawn: {error}"])
    return Learning([])


@contextmanager
def learning(
    workspace: Workspace, digest: Callable[[], list[Activity]], events: int
) -> Iterator[Callable[[], Learning]]:
    """Learns in the background where that pays. Gives a function that finishes."""

    def run() -> Learning:
        return learn(workspace, digest())

    def run_apart(_: None) -> bytes:
        from thrice.app.context import build_context

        return msgspec.json.encode(Learning(run().problems, build_context(workspace)))

    if events not in _EVENTS_WORTH_A_PROCESS or not is_safe_to_fork() or usable_cores() < 2:
        yield run
        return
    with in_workers(run_apart, [None], 1) as results:
        yield lambda: msgspec.json.decode(answer, type=Learning) if (answer := next(results)) else run()
