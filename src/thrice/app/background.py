"""Runs a scan's mining in a second process, while the first one writes the log and draws lessons."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import msgspec

from thrice.workspace.workers import in_workers, is_safe_to_fork, usable_cores

# With fewer events a second process saves no time. With more it copies much memory to save little.
_EVENTS_WORTH_A_PROCESS = range(2000, 50_000)


@contextmanager
def in_background(*tasks: tuple[Callable[[], Any], Any], events: int) -> Iterator[Iterator[Any]]:
    """Takes each task with the type of its result, and gives the results in order.

    A task that the other process does not finish is done here.
    """
    if events not in _EVENTS_WORTH_A_PROCESS or not is_safe_to_fork() or usable_cores() < 2:
        yield (do() for do, _ in tasks)
        return
    with in_workers(lambda task: msgspec.msgpack.encode(task[0]()), tasks, 1) as answers:
        yield (
            msgspec.msgpack.decode(answer, type=kind) if answer else do()
            for (do, kind), answer in zip(tasks, answers, strict=True)
        )
