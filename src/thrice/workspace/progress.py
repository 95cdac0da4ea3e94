"""Long work says how far it has come. Whoever has a terminal listens; by default nobody does."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

# What is being done, how much of it is done, and of how much: 0 when that is unknown. No task is the end.
Listener = Callable[[str, int, int], None]

_listeners: list[Listener] = []


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)


@contextmanager
def working(task: str, total: int = 0) -> Iterator[Callable[[int], None]]:
    """Gives a function that takes the amount done so far. Print nothing until the block ends."""
    _tell(task, 0, total)
    try:
        yield lambda done: _tell(task, done, total)
    finally:
        _tell("", 0, 0)


def _tell(task: str, done: int, total: int) -> None:
    for listener in _listeners:
        listener(task, done, total)
