"""Spreads jobs over processes. A job that a worker cannot finish is given back, to be done in the caller."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import IO, TypeVar

Job = TypeVar("Job")

CAN_FORK = sys.platform == "linux"  # Windows cannot, and macOS's own libraries do not survive it
_PIPE_BYTES = 2**20  # how far a worker may run ahead of a busy caller
_LENGTH_BYTES = 8


def is_safe_to_fork() -> bool:
    """A lock that another thread holds would stay locked in the child."""
    return CAN_FORK and threading.active_count() == 1


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def in_workers(do: Callable[[Job], bytes], jobs: Sequence[Job], workers: int) -> Iterator[Iterator[bytes]]:
    """Starts at once, and gives each job's result in order: empty for a job that was not done."""
    if not is_safe_to_fork():
        import multiprocessing

        context = multiprocessing.get_context("spawn")
        with context.Pool(workers, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
            yield pool.imap(partial(_attempt, do), jobs, chunksize=4)
        return
    # A pool would do here too, but it is slow to import and start, and hangs when a worker is killed.
    with ExitStack() as stack:
        pipes: list[IO[bytes]] = []
        for first in range(workers):
            pipes.append(stack.enter_context(_forked(do, jobs[first::workers], pipes)))
        yield (_receive(pipes[place % workers]) for place in range(len(jobs)))


def _attempt(do: Callable[[Job], bytes], job: Job) -> bytes:
    try:
        return do(job)
    except Exception:  # it will come up again in the caller, who can report it
        return b""


@contextmanager
def _forked(do: Callable[[Job], bytes], jobs: Sequence[Job], others: list[IO[bytes]]) -> Iterator[IO[bytes]]:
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
        with open(reading, "rb") as results:
            yield results
    finally:
        if child:
            with suppress(ProcessLookupError, ChildProcessError):  # reaped already, if SIGCHLD is ignored
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)


def _send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(_LENGTH_BYTES) + message)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> bytes:
    length = int.from_bytes(pipe.read(_LENGTH_BYTES))
    message = pipe.read(length)
    return message if len(message) == length else b""
