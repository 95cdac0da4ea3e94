import os
import signal

import pytest

from thrice.workspace import workers
from thrice.workspace.workers import in_workers


def repeated(job):
    if job == "bad":
        raise ValueError(job)
    if job == "fatal":
        os.kill(os.getpid(), signal.SIGKILL)
    return job.encode() * 2**20  # more than a pipe holds


@pytest.fixture
def forking(monkeypatch):
    if not workers.CAN_FORK:
        pytest.skip("needs fork")
    monkeypatch.setattr(workers, "is_safe_to_fork", lambda: True)  # the test runner has threads


def first_letters(jobs):
    with in_workers(repeated, jobs, 2) as results:
        return [result[:1].decode() for result in results]


def test_results_come_in_order_and_a_failed_job_is_given_back(forking):
    assert first_letters(["x", "bad", "y", "z", "w"]) == ["x", "", "y", "z", "w"]


def test_the_same_holds_without_fork(monkeypatch):
    monkeypatch.setattr(workers, "CAN_FORK", False)
    assert first_letters(["x", "bad", "y"]) == ["x", "", "y"]


def test_a_killed_worker_gives_its_jobs_back(forking):
    assert first_letters(["fatal", "x", "y", "z"]) == ["", "x", "", "z"]


def test_every_job_is_given_back_when_no_process_can_start(forking, monkeypatch):
    def refuse():
        raise BlockingIOError

    monkeypatch.setattr(os, "fork", refuse)
    assert first_letters(["x", "y"]) == ["", ""]


def test_leaving_early_ends_the_workers(forking):
    with in_workers(lambda _: b"%10d" % os.getpid() * 2**18, range(10), 1) as results:
        worker = int(next(results)[:10])
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)


def test_a_waiting_caller_takes_over_jobs_that_nobody_has_started(forking):
    reading, writing = os.pipe()
    taken = []

    def do(job):
        return os.read(reading, 1) if job == 0 else b"worker"

    def take_over(place):
        taken.append(place)
        if place == 3:
            os.write(writing, b"!")  # only now can the worker finish its first job

    with in_workers(do, range(4), 2, take_over) as results:
        assert (list(results), taken) == ([b"!", b"", b"", b""], [1, 2, 3])
