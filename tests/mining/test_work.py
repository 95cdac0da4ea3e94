"""Sessions are read once in a command, and what was read is never given for other events."""

import msgspec

from thrice.mining.work import Work
from thrice.model.events import FAILED, OK, SHELL, Event
from thrice.upkeep.logged_work import logged_work


def call(outcome):
    payload = {"command": "make ship", "outcome": outcome, "output": "error: no token"}
    return Event("2026-06-05T12:00:00Z", "claude", SHELL, "make", payload, id="1", session="s", edition=2)


def test_the_same_sessions_are_read_once():
    logged = msgspec.structs.replace(call(OK), session="", id="2")
    first, second = Work([call(OK)]), Work([call(OK), logged])
    assert first.steps is second.steps
    assert (first.logged, second.logged) == ([], [logged])


def test_an_event_that_changed_under_the_same_id_is_read_again():
    assert Work([call(OK)]).failures == []
    assert [failure.error for failure in Work([call(FAILED)]).failures] == ["error: no token"]


def test_a_log_that_was_edited_in_place_is_read_again(repo):
    repo.session().say("ship it").run("make ship").save()
    repo.thrice("scan")
    assert [step.key for step in logged_work(repo.workspace).steps] == ["make ship"]
    log = "memory/patterns/PATTERNS.jsonl"
    repo.write(log, repo.read(log).replace("make ship", "make test"))
    assert [step.key for step in logged_work(repo.workspace).steps] == ["make test"]
