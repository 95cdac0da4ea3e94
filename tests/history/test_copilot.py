import itertools

from hypothesis import given

from tests.history.support import assert_well_formed, mutations, of_kind, payloads, read, runs, write_lines
from thrice.history.source import Source

_numbers = itertools.count(1)


def record(kind, /, **data):
    number = next(_numbers)
    return {"type": kind, "data": data, "id": f"e{number}", "timestamp": 1_780_650_000 + number}


def user(text, **more):
    return record("user.message", content=text, **more)


def start(key, name, **arguments):
    return record("tool.execution_start", toolCallId=key, toolName=name, arguments=arguments)


def end(key, output="", **more):
    return record("tool.execution_complete", toolCallId=key, success=True, result={"content": output}, **more)


def bash(command, output):
    return [start(command, "bash", command=command), end(command, output)]


START = record("session.start", sessionId="one", context={"cwd": "/w/app", "branch": "glaze-fix"})
ANSWER = {"kind": "denied-interactively-by-user", "feedback": "never wipe"}
SESSION = [
    START,
    user("build it"),
    *bash("make", "no rule\n<shellId: 0 completed with exit code 2>"),
    record("assistant.message", content="The default target is gone."),
    *bash("make all", "<command started in background with shellId: 1>"),
    user("and the docs", delivery="steering"),
    start("fetch", "read_bash", shellId="1"),
    end("fetch", "no compiler\n<shellId: 1 completed with exit code 1>"),
    start("wipe", "bash", command="make wipe"),
    record("permission.completed", toolCallId="wipe", result=ANSWER),
    record("tool.execution_complete", toolCallId="wipe", success=False, error={"code": "denied"}),
    user("Keep going.", isAutopilotContinuation=True),
    record(
        "tool.user_requested", toolCallId="own", toolName="local_shell", arguments={"command": "make test"}
    ),
    end("own", shellExecution={"exitCode": 0}),
    record("skill.invoked", name="ship", trigger="user-invoked"),
    user("/ship to staging"),
    start("load", "skill", skill="glaze"),
    start("new", "create", path="/w/app/a.py", file_text="pass"),
    start("query", "db-query", sql="select 1") | {"agentId": "helper"},
    user("a task from the parent") | {"agentId": "helper"},
]


def test_outcomes_words_skills_and_edits(tmp_path):
    events = read(source := Source(write_lines(tmp_path / "events.jsonl", SESSION)))
    assert [outcome for _, outcome in runs(events)] == ["failed", "failed", "refused", "ok"]
    assert [(words["text"], words["where"]) for words in payloads(events, "prompt")] == [
        ("build it", "opening"),
        ("and the docs", "mid-turn"),
        ("never wipe", "refusal"),
        ("to staging", "command"),
    ]
    shells = payloads(events, "shell")
    assert shells[1]["explanation"] == "The default target is gone." and shells[-1]["by_person"]
    assert of_kind(events, "skill") == ["ship", "glaze"] and payloads(events, "edit")[0]["new"]
    assert (events[-1].session, events[-1].subagent) == ("one", "helper")
    assert source.state["clues"] and not source.unknown


def test_the_first_message_of_a_headless_run_is_not_the_persons(tmp_path):
    mode = record("system.message", content="You are a CLI. You are running in non-interactive mode.")
    events = read(write_lines(tmp_path / "events.jsonl", [START, user("a script's words"), mode]))
    assert [(event.target, event.headless) for event in events] == [("handover", True)]


def test_words_after_an_interruption_are_about_that_call(tmp_path):
    records = [START, start("a", "bash", command="make"), record("abort"), user("not with make")]
    call, words = read(write_lines(tmp_path / "events.jsonl", records))
    assert (call.payload["outcome"], words.payload["refused"]) == ("refused", call.id)


def test_a_scan_after_any_line_changes_no_outcome(tmp_path):
    whole, source, events = read(write_lines(tmp_path / "a.jsonl", SESSION)), Source(tmp_path / "b.jsonl"), []
    for line in SESSION:
        write_lines(source.path, [line], "a")
        events += read(source)
    assert (runs(events), payloads(events, "prompt")) == (runs(whole), payloads(whole, "prompt"))


def test_a_shell_of_a_resumed_session_does_not_end_an_earlier_one_of_its_number(tmp_path):
    before = bash("make serve", "<command started in background with shellId: 0>")
    after = bash("make", "<shellId: 0 completed with exit code 2>")
    events = read(write_lines(tmp_path / "events.jsonl", [START, *before, record("session.resume"), *after]))
    assert runs(events) == [("make serve", None), ("make", "failed")]


@given(mutations(SESSION))
def test_fields_of_any_type_give_well_formed_events(tmp_path, records):
    assert_well_formed(read(write_lines(tmp_path / "events.jsonl", records), "copilot"))
