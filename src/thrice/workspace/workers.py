"""Spreads jobs over processes. A job that a worker cannot finish is given back, to be done in the caller."""

import mmap
import os
import select
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from io import FileIO
from typing import IO, TypeVar

Job = TypeVar("Job")

CAN_FORK = sys.platform == "linux"  # Windows cannot, and macOS's own libraries do not survive it
_PIPE_BYTES = 2**20  # how far a worker may run ahead of a busy caller
_LENGTH_BYTES = 8
_MAX_JOBS_AHEAD = 32


def is_safe_to_fork() -> bool:
    """A lock that another thread holds would stay locked in the child."""
    return CAN_FORK and threading.active_count() == 1


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def in_workers(
    do: Callable[[Job], bytes],
    jobs: Sequence[Job],
    workers: int,
    take_over: Callable[[int], None] | None = None,
) -> Iterator[Iterator[bytes]]:
    """Starts at once, and gives each job's result in order: empty for a job that was not done.

    With `take_over`, the caller is one of the workers. Rather than wait, it is handed the place of a job
    that nobody has started.
    """
    if not is_safe_to_fork():
        import multiprocessing

        context = multiprocessing.get_context("spawn")
        with context.Pool(workers, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
            yield pool.imap(partial(_attempt, do), jobs, chunksize=4)
        return
    # A pool would do here too, but it is slow to import and start, and hangs when a worker is killed.
    children = max(workers - bool(take_over), 1)
    with mmap.mmap(-1, len(jobs) or 1) as started, ExitStack() as stack:

        def claim(place: int) -> bytes:
            if started[place]:  # there is no lock, so at worst a job is done twice
                return b""
            started[place] = True
            return _attempt(do, jobs[place])

        def result(place: int) -> bytes:
            pipe = pipes[place % children]
            while take_over and not _is_ready(pipe) and (free := _first_free(started, place)):
                started[free] = True
                take_over(free)
            return _receive(pipe)

        pipes: list[FileIO] = []
        for first in range(children):
            pipes.append(stack.enter_context(_forked(claim, range(first, len(jobs), children), pipes)))
        yield map(result, range(len(jobs)))


def _attempt(do: Callable[[Job], bytes], job: Job) -> bytes:
    try:
        return do(job)
    except Exception:  # it will come up again in the caller, who can report it
        return b""


def _first_free(started: mmap.mmap, awaited: int) -> int:
    """A job soon after the awaited one, so that few results have to be kept waiting; or 0."""
    return max(started.find(b"\0", awaited + 1, awaited + _MAX_JOBS_AHEAD), 0)


def _is_ready(pipe: FileIO) -> bool:
    assert sys.platform == "linux"
    watch = select.poll()
    watch.register(pipe)
    return bool(watch.poll(0))


@contextmanager
def _forked(do: Callable[[Job], bytes], jobs: Sequence[Job], others: list[FileIO]) -> Iterator[FileIO]:
    assert sys.platform == "linux"
    import fcntl

    reading, writing = os.pipe()
    with suppress(OSError):
        fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
    try:
        child = os.fork()
    except OSError:  # the pipe then gives nothing, like that of a worker that died
        child = None
    if child == 0:
        try:
            # With no reader left open here, the caller's death ends the worker at its next result.
            for descriptor in (reading, *(pipe.fileno() for pipe in others)):
                os.close(descriptor)
            with open(writing, "wb") as results:
                for job in jobs:
                    _send(results, _attempt(do, job))
        finally:
            os._exit(0)
    os.close(writing)
    try:
        with open(reading, "rb", buffering=0) as results:
            yield results
    finally:
        if child:
            with suppress(ProcessLookupError, ChildProcessError):  # reaped already, if SIGCHLD is ignored
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)


def _send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(_LENGTH_BYTES) + message)
    pipe.flush()


def _receive(pipe: FileIO) -> bytes:
    return _read_exactly(pipe, int.from_bytes(_read_exactly(pipe, _LENGTH_BYTES)))


def _read_exactly(pipe: FileIO, size: int) -> bytes:
    """Nothing, if the worker died before it had sent that much."""
    parts = []
    while size and (part := pipe.read(size)):
        parts.append(part)
        size -= len(part)
    return b"" if size else b"".join(parts)
