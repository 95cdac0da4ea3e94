"""Events that wait for the log's commit."""

import pytest

from tests.support import NOW
from thrice.model.events import OK, SHELL, Event, event_id
from thrice.workspace.log import events as eventlog
from thrice.workspace.log.events import open_log


def call(name, **payload):
    return Event(NOW, "claude", SHELL, name, payload, id=event_id(name), session="morning")


def logged(repo):
    path = repo.path / "memory/patterns/PATTERNS.jsonl"
    return [(event["event"], event["target"]) for event in repo.events()] if path.exists() else []


@pytest.fixture(params=[0, 2, 100], ids=["written at once", "written in part", "all held"])
def limit(request, monkeypatch):
    monkeypatch.setattr(eventlog, "_MAX_HELD", request.param)
    return request.param


def test_held_events_are_read_and_logged_once_in_order(repo, limit):
    with open_log(repo.workspace) as log:
        counts = [len(log.hold(map(call, names))) for names in ("ab", "bc", "ad")]
        assert counts == [2, 1, 1]
        assert len(logged(repo)) == {0: 4, 2: 3, 100: 0}[limit]
        assert [event.target for event in log.read()] == list("abcd")
    assert logged(repo) == [(SHELL, name) for name in "abcd"]
    assert all(event["hash"] for event in repo.events())
    with open_log(repo.workspace) as log:
        assert not log.hold(map(call, "abcd"))


def test_reading_a_late_outcome_does_not_change_the_call_that_is_written(repo, limit):
    with open_log(repo.workspace) as log:
        log.hold([call("a")])
        log.hold([call("a", outcome=OK)])
        assert not log.hold([call("a", outcome=OK)])
        assert [event.payload for event in log.read()] == [{"outcome": OK}]
    assert [event["payload"] for event in repo.events()] == [{}, {"outcome": OK}]


def test_events_held_by_a_run_that_failed_are_new_to_the_next(repo, limit):
    with pytest.raises(KeyboardInterrupt), open_log(repo.workspace) as log:
        log.hold(map(call, "abc"))
        log.hold([call("d")])
        raise KeyboardInterrupt
    with open_log(repo.workspace) as log:
        log.hold(map(call, "abcd"))
    assert logged(repo) == [(SHELL, name) for name in "abcd"]


def test_a_line_from_another_tool_does_not_displace_held_events(repo):
    other = f'{{"ts": "{NOW}", "agent": "builder", "event": "deploy", "target": "site", "payload": {{}}}}\n'
    with open_log(repo.workspace) as log:
        log.hold(map(call, "ab"))
        repo.write("memory/patterns/PATTERNS.jsonl", other)
    with open_log(repo.workspace) as log:
        assert [event.target for event in log.read()] == ["site", "a", "b"]
        assert not log.hold(map(call, "ab"))
