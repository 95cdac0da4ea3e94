import json

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from tests.history.support import assert_well_formed, mutations, of_kind, read, reader_of, runs, write_lines
from thrice.history.source import Source

TIME = "2026-06-05T10:00:00.000Z"


def record(kind, **payload):
    return {"timestamp": TIME, "type": kind, "payload": payload}


def meta(thread="0100", **extra):
    return record("session_meta", id=thread, **{"cwd": "/w/app"} | extra)


def turn(key, text):
    return [
        record("event_msg", type="task_started", turn_id=key),
        record("response_item", type="message", role="user", content=[{"text": text}]),
        record("event_msg", type="user_message", message=text),
    ]


def call(key, name, **arguments):
    return record(
        "response_item", type="function_call", call_id=key, name=name, arguments=json.dumps(arguments)
    )


def custom(key, name, text):
    return record("response_item", type="custom_tool_call", call_id=key, name=name, input=text)


def output(key, text):
    return record("response_item", type="function_call_output", call_id=key, output=text)


def item(**fields):
    return record("event_msg", type="item_completed", item=fields)


def ran(key, command, code=0):
    return [
        call(key, "exec_command", cmd=command),
        output(key, f"Process exited with code {code}\nOutput:\n"),
    ]


SCRIPT_OUTPUT = [{"text": "Script completed\nOutput:\n"}, {"text": '{"exit_code":2,"output":"no"}'}]
TWO_SHAPES = [
    meta(),
    *ran("a", "make docs"),
    custom("b", "exec", """text(await tools.exec_command({cmd: 'make "it\\'s"'}))"""),
    record("response_item", type="custom_tool_call_output", call_id="b", output=SCRIPT_OUTPUT),
]
SLOW = [
    meta(),
    *turn("0101", "test it"),
    call("a", "exec_command", cmd="make test"),
    output("a", "Process running with session ID 7\nOutput:\nerror: first half\n"),
    *ran("b", "make lint"),
    call("c", "write_stdin", session_id=7, chars=""),
    output("c", "write_stdin failed: stdin is closed"),
    call("d", "write_stdin", session_id=7, chars=""),
    output("d", "Process exited with code 1\nOutput:\nerror: second half\n"),
]
ITEMS = [
    meta(history_mode="paginated"),
    item(type="UserMessage", content=[{"type": "text", "text": "tidy up"}]),
    custom("a", "exec", 'await tools.exec_command({cmd: "make tidy"})'),
    item(
        type="CommandExecution",
        id="x",
        command=["bash", "-lc", "make tidy"],
        cwd="file:///w/a%20b",
        exit_code=3,
    ),
    item(type="FileChange", id="y", status="completed", changes={"/w/app/a.py": {"unified_diff": "+new"}}),
    item(type="McpToolCall", id="z", server="db", tool="query", arguments={"q": 1}, status="failed"),
]


@pytest.fixture
def rollout(tmp_path):
    return lambda records, name="rollout": write_lines(tmp_path / f"{name}.jsonl", records)


def test_codex_format_drift_finds_function_and_custom_calls_also_when_compressed(rollout, tmp_path):
    plain = rollout(TWO_SHAPES)
    packed = tmp_path / "any-name"
    packed.write_bytes(zstandard.compress(plain.read_bytes()))
    assert runs(read(plain)) == [("make docs", "ok"), ('make "it\'s"', "failed")]
    assert read(packed) == read(plain)


def test_codex_format_drift_reports_eventless_and_unreadable_files(repo, home):
    folder = home / ".codex/sessions"
    write_lines(folder / "rollout-idle.jsonl", [meta(cwd=str(repo.path)), record("invented")])
    (folder / "rollout-broken.jsonl.zst").write_bytes(zstandard.compress(b"{}")[:4] + b"\xff" * 40)
    repo.thrice("init")
    result = repo.thrice("scan")
    for word in ("rollout-idle.jsonl", "rollout-broken.jsonl.zst", "invented"):
        assert word in result.stdout + result.stderr


def test_code_mode_is_read_from_completed_items(rollout):
    events = read(rollout(ITEMS))
    assert [(event.event, event.target, event.payload.get("outcome")) for event in events] == [
        ("prompt", "", None),
        ("shell", "", "failed"),
        ("edit", "/w/app/a.py", "ok"),
        ("tool", "mcp__db__query", "failed"),
    ]
    assert events[1].cwd == "/w/a b"


def test_oldest_rollouts_have_no_envelope(rollout):
    def message(text):
        return {"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]}

    events = read(
        rollout(
            [
                {"id": "0100", "timestamp": TIME, "instructions": None},
                {"record_type": "state"},
                message("<environment_context>\n<cwd>/w/app</cwd>\n</environment_context>"),
                message("build it"),
                call("a", "shell", command=["bash", "-lc", "make"])["payload"],
                output("a", json.dumps({"output": "no rule", "metadata": {"exit_code": 2}}))["payload"],
            ]
        )
    )
    assert (of_kind(events, "prompt"), runs(events)) == (["build it"], [("make", "failed")])
    assert {event.cwd for event in events} == {"/w/app"}


def test_result_through_write_stdin_belongs_to_the_original_call(rollout):
    events = read(rollout(SLOW))
    assert runs(events) == [("make test", "failed"), ("make lint", "ok")]
    assert "first half" in events[1].payload["output"] and "second half" in events[1].payload["output"]
    assert of_kind(events, "tool") == []


@given(st.sampled_from([SLOW, ITEMS, TWO_SHAPES]), st.sets(st.integers(1, len(SLOW))))
def test_scans_may_stop_at_any_line(tmp_path, records, stops):
    source, events = Source(tmp_path / "rollout.jsonl"), []
    for stop in [*sorted(stops), len(records)]:
        write_lines(source.path, records[:stop])
        events += read(source)
    whole = read(source.path)
    assert runs(events) == runs(whole)
    assert [event.id for event in events if event.event != "outcome"] == [event.id for event in whole]
    assert "make" not in json.dumps(source.state)


def test_subagent_replay_keeps_the_parents_ids_and_its_task_is_no_prompt(rollout):
    history = [*turn("0101", "fix the docs"), *ran("a", "make docs")]
    spawned = {"subagent": {"thread_spawn": {"parent_thread_id": "0100"}}}
    replay = [entry | {"timestamp": "2026-06-05T11:00:00.000Z"} for entry in [meta(), *history]]
    parent = read(rollout([meta(), *history], "parent"))
    child = read(
        rollout([meta("0200", source=spawned), *replay, *turn("0201", "check it"), *ran("b", "make")])
    )
    assert [event.id for event in child[:2]] == [event.id for event in parent]
    assert {event.session for event in child} == {"0100"}
    assert [event.subagent for event in child] == ["", "", "0200", "0200"]
    assert of_kind(child, "prompt") == ["fix the docs"]


def test_persons_fork_keeps_its_prompts(rollout):
    (event,) = read(rollout([meta("0200", forked_from_id="0100"), meta(), *turn("0201", "try another way")]))
    assert (event.payload["text"], event.session, event.subagent) == ("try another way", "0100", "0200")


def test_text_that_the_client_writes_is_never_a_prompt(rollout):
    injected = record(
        "response_item", type="message", role="user", content=[{"text": "Warning: never do it"}]
    )
    editor = "# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\nrename it"
    records = [meta(), injected, *turn("0101", "Implement the plan."), *turn("0102", editor)]
    assert of_kind(read(rollout(records)), "prompt") == ["rename it"]


@pytest.mark.parametrize(
    ("command", "skills"),
    [
        ("sed -n '1,200p' .agents/skills/ship/SKILL.md", ["ship"]),
        ("pwd && cat '/w/my app/skills/ship/SKILL.md'", ["ship"]),
        ("cat skills/drafts/ship/SKILL.md", []),
        ("cat notes > skills/ship/SKILL.md", []),
        ("git add skills/ship/SKILL.md", []),
    ],
)
def test_reading_a_skill_file_is_a_use_of_the_skill(rollout, command, skills):
    events = read(rollout([meta(), *ran("a", command)]))
    assert (of_kind(events, "skill"), runs(events)) == (skills, [(command, "ok")])


def test_typed_skill_is_a_skill_and_no_request(rollout):
    body = record(
        "response_item", type="message", role="user", content=[{"text": "<skill>\n<name>done</name>"}]
    )
    start, event = read(rollout([meta(), *turn("0101", "$done"), body]))
    assert start.target == "handover"
    assert (event.event, event.target, event.payload) == ("skill", "done", {"by_person": True})


def test_patch_is_an_edit_of_each_file(rollout):
    patch = "*** Begin Patch\n*** Update File: a.py\n-old\n+new\n*** Add File: /w/b.py\n+b\n*** End Patch"
    events = read(
        rollout([meta(), custom("a", "apply_patch", patch), output("a", "apply_patch check failed: x")])
    )
    failure = {"outcome": "failed", "output": "apply_patch check failed: x"}
    assert [(event.target, event.payload) for event in events] == [
        ("/w/app/a.py", {"added": "new", **failure}),
        ("/w/b.py", {"added": "b", "new": True, "content": "b", **failure}),
    ]


@given(mutations(SLOW + TWO_SHAPES + ITEMS))
def test_fields_of_any_type_give_well_formed_events(tmp_path, records):
    assert_well_formed(read(write_lines(tmp_path / "rollout.jsonl", records), "codex"))


def test_real_history_has_thirteen_sessions_of_a_person_and_two_of_a_program(histories):
    files = sorted(histories("git-mirror-codex").rglob("*.jsonl"))
    assert {reader_of(file) for file in files} == {"codex"}
    events = [event for file in files for event in read(file)]
    assert len({event.session for event in events if event.event == "prompt"}) == 13
    assert len({event.session for event in events if event.headless and not event.subagent}) == 2
    tests = [outcome for command, outcome in runs(events) if command.startswith("go test")]
    assert tests.count(None) < len(tests) / 10 < tests.count("failed")


def test_real_history_gives_its_checks_and_not_the_clients_review_prompt(histories, repo):
    flags = ("--from", histories("git-mirror-codex"), "--all-projects", "--since", "all")
    digest = repo.thrice("draft", "--prompt", *flags).stdout
    assert "go test" in digest and "against the base branch" not in digest
