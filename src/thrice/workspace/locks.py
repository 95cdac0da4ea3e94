"""Locks across processes, which the system frees if their holder dies."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from thrice.errors import UserError

LOCK_SECONDS = 60

_held: set[tuple[int, int, str]] = set()  # by process, thread and file


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """One thread may nest it."""
    holder = (os.getpid(), threading.get_ident(), os.path.realpath(path))
    with ExitStack() as releases:
        if holder not in _held:
            path.parent.mkdir(parents=True, exist_ok=True)
            if not _take_if_free(path, releases):
                _wait_for(path, releases)
            _held.add(holder)
            releases.callback(_held.remove, holder)
        yield


def _take_if_free(path: Path, releases: ExitStack) -> bool:
    """The same lock that filelock takes, without the 20 ms that importing it costs."""
    if sys.platform == "win32":
        return False
    import fcntl

    try:
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
        releases.callback(os.close, descriptor)
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return False
    releases.callback(fcntl.flock, descriptor, fcntl.LOCK_UN)  # a forked worker may have it open too
    return True


def _wait_for(path: Path, releases: ExitStack) -> None:
    from filelock import FileLock, Timeout

    try:
        releases.enter_context(FileLock(path, timeout=LOCK_SECONDS))
    except Timeout:
        raise UserError(
            f"Another thrice has held {path} for {LOCK_SECONDS} seconds.",
            hint="Let it finish, or stop it, and try again.",
        ) from None
