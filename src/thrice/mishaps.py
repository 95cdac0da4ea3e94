"""Lets work go on past a fault of thrice's own, so that one odd finding cannot stop all the others."""

import os
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from thrice.errors import UserError

survived: list[str] = []  # by this process, so that a result with a gap in it is not cached
_noted: ContextVar[list[str] | None] = ContextVar("mishaps", default=None)


@contextmanager
def collecting_mishaps() -> Iterator[list[str]]:
    """Gives a list that gains a sentence for each fault that is survived inside the block."""
    noted: list[str] = []
    token = _noted.set(noted)
    try:
        yield noted
    finally:
        _noted.reset(token)


@contextmanager
def surviving(what: str) -> Iterator[None]:
    """Notes an unexpected exception and goes on. Where nobody collects mishaps, it is raised."""
    try:
        yield
    except (UserError, OSError):
        raise  # the person can mend these, and a full disk stops the rest too
    except Exception as error:
        if (noted := _noted.get()) is None:
            raise
        # The exception's own message may quote history, so only its type and place are kept.
        frame = traceback.extract_tb(error.__traceback__)[-1]
        place = f"{type(error).__name__} at {os.path.basename(frame.filename)}:{frame.lineno}"
        noted.append(f"A fault in thrice made it skip {what} ({place}).")
        survived.append(what)
