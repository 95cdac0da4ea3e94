"""Locks across processes, which the system frees if their holder dies."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from thrice.errors import UserError

LOCK_SECONDS = 60


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Holds the lock at `path`, waiting for it if need be. One thread may nest it."""
    from filelock import FileLock, Timeout  # slow to import, and commands that only read take no lock

    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(path.resolve(), is_singleton=True).acquire(timeout=LOCK_SECONDS)
    except Timeout:
        raise UserError(
            f"Another thrice has held {path} for {LOCK_SECONDS} seconds.",
            hint="Let it finish, or stop it, and try again.",
        ) from None
    with held:
        yield
