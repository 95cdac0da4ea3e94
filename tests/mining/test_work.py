"""Sessions are read once, and what was read is never given for other events."""

import msgspec
import pytest

from thrice.mining import work
from thrice.mining.steps import calls
from thrice.mining.work import Work
from thrice.model.events import FAILED, OK, SHELL, Event
from thrice.upkeep import remembered
from thrice.upkeep.logged_work import logged_work
from thrice.workspace.log.events import open_log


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


@pytest.fixture
def later_command(repo, monkeypatch):
    """Reads the log as a new process would. Gives its steps, and the calls that it had to parse."""

    def read():
        parsed, parse = [], calls.parse_commands
        with monkeypatch.context() as patch:
            patch.setattr(work, "_latest", work._Sessions([]))
            patch.setattr(calls, "parse_commands", lambda *call: parsed.append(call[0]) or parse(*call))
            steps = logged_work(repo.workspace).steps
        return [(step.key, step.path, step.outcome) for step in steps], parsed

    return read


def test_a_later_command_parses_only_the_calls_that_are_new(repo, later_command, monkeypatch):
    repo.session().say("ship it").fail("git -C oven fetch && make ship", "make: *** Error 2").save()
    repo.thrice("scan")
    scanned = [("git fetch", "oven", ""), ("make ship", "", FAILED)]
    assert later_command() == (scanned, [])

    with open_log(repo.workspace) as log:
        log.append([call(OK)])
    steps, parsed = later_command()
    assert (sorted(steps), parsed) == (sorted([*scanned, ("make ship", "", OK)]), ["make ship"])

    monkeypatch.setattr(remembered, "__version__", "99")
    again, parsed = later_command()
    assert again == steps and len(parsed) == 2


def test_a_call_that_fails_after_it_was_parsed_is_blamed(repo, later_command):
    repo.thrice("init")
    running = msgspec.structs.replace(call(OK), payload={"command": "make ship"})
    for event, outcome in ((running, ""), (call(FAILED), FAILED)):
        with open_log(repo.workspace) as log:
            log.append([event])
        assert later_command()[0] == [("make ship", "", outcome)]
