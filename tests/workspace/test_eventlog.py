"""Appending to the event log."""

import pytest

from tests.support import NOW
from thrice.model.events import OK, SHELL, Event, event_id
from thrice.workspace.log.events import open_log


def call(name, **payload):
    return Event(NOW, "claude", SHELL, name, payload, id=event_id(name), session="morning")


def logged(repo):
    path = repo.path / "memory/patterns/PATTERNS.jsonl"
    return [(event["event"], event["target"]) for event in repo.events()] if path.exists() else []


def test_events_are_read_and_logged_once_in_order(repo):
    with open_log(repo.workspace) as log:
        counts = [len(log.append(map(call, names))) for names in ("ab", "bc", "ad")]
        assert counts == [2, 1, 1]
        assert [event.target for event in log.read()] == list("abcd")
    assert logged(repo) == [(SHELL, name) for name in "abcd"]
    assert all(event["hash"] for event in repo.events())
    with open_log(repo.workspace) as log:
        assert not log.append(map(call, "abcd"))


def test_reading_a_late_outcome_does_not_change_the_call_that_is_written(repo):
    with open_log(repo.workspace) as log:
        log.append([call("a")])
        log.append([call("a", outcome=OK)])
        assert not log.append([call("a", outcome=OK)])
        assert [event.payload for event in log.read()] == [{"outcome": OK}]
    assert [event["payload"] for event in repo.events()] == [{}, {"outcome": OK}]


def test_events_of_a_run_that_failed_are_not_doubled_by_the_next(repo):
    with pytest.raises(KeyboardInterrupt), open_log(repo.workspace) as log:
        log.append(map(call, "abc"))
        log.append([call("d")])
        raise KeyboardInterrupt
    with open_log(repo.workspace) as log:
        log.append(map(call, "abcd"))
    assert logged(repo) == [(SHELL, name) for name in "abcd"]


def test_a_line_from_another_tool_does_not_displace_ours(repo):
    other = f'{{"ts": "{NOW}", "agent": "builder", "event": "deploy", "target": "site", "payload": {{}}}}\n'
    with open_log(repo.workspace) as log:
        log.append(map(call, "ab"))
        repo.write("memory/patterns/PATTERNS.jsonl", repo.read("memory/patterns/PATTERNS.jsonl") + other)
    with open_log(repo.workspace) as log:
        assert sorted(event.target for event in log.read()) == ["a", "b", "site"]
        assert not log.append(map(call, "ab"))


def test_a_command_that_only_reads_runs_no_git_but_still_replaces_a_lost_spare(repo, monkeypatch):
    with open_log(repo.workspace) as log:
        log.append([call("a")])
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        with open_log(repo.workspace) as log:
            assert len(log.read()) == 1
    (repo.workspace.state / "PATTERNS.jsonl").unlink()
    with open_log(repo.workspace):
        pass
    (repo.path / "memory/patterns/PATTERNS.jsonl").unlink()
    with open_log(repo.workspace) as log:
        assert [event.target for event in log.read()] == ["a"]
