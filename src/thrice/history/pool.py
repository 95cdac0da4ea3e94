"""Reads many history files at once, when there is enough to read for that to pay."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress

from thrice.history.files import FileReading, Job, Scope, read_new

_PARALLEL_FROM_BYTES = 24 * 2**20
_MAX_WORKERS = 4


def read_all(jobs: list[Job], scope: Scope) -> Iterator[FileReading]:
    """Each job's reading, in order. What the pool leaves undone, as when a worker dies, is read here."""
    workers, done = min(os.cpu_count() or 1, _MAX_WORKERS, len(jobs)), 0
    if workers > 1 and sum(job.unread for job in jobs) >= _PARALLEL_FROM_BYTES:
        for reading in _read_in_pool(jobs, scope, workers):
            done += 1
            yield reading
    for job in jobs[done:]:
        yield read_new(job.path, job.version, job.cursor, scope)


def _read_in_pool(jobs: list[Job], scope: Scope, workers: int) -> Iterator[FileReading]:
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor  # slow to import, and seldom needed
    from multiprocessing import get_context

    # Forking starts at once, but is safe only on Linux, and only while no other thread can hold a lock.
    context = get_context("fork" if sys.platform == "linux" and threading.active_count() == 1 else "spawn")
    paths, versions, cursors, _ = zip(*jobs, strict=True)
    with suppress(BrokenExecutor, OSError), ProcessPoolExecutor(workers, context, _follow_parent) as pool:
        yield from pool.map(read_new, paths, versions, cursors, [scope] * len(jobs))


def _follow_parent() -> None:
    """Leaves Ctrl-C to the scan, and ends with it: a worker that lived on would keep the scan's locks."""
    from multiprocessing import parent_process

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    gc.freeze()  # or each collection would copy the pages that it shares with the scan
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
