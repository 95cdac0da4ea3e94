"""The person's words are kept wherever they were typed, and no one else's are taken for theirs."""

import pytest

from tests.history import test_codex as codex
from tests.history.support import of_kind, payloads, read, stored, write_lines
from tests.support import Session
from thrice.history.prompts import split_pasted
from thrice.history.source import Source
from thrice.model.events import actor_of

RULE = "Never edit the generated client"
REFUSAL = "The user doesn't want to proceed with this tool use. The tool use was rejected. "


@pytest.fixture
def session():
    return Session("/w/app").say("add the endpoint").run("make build")


def queue(session, operation, **content):
    session.add("queue-operation", "", operation=operation).records[-1].update(content)
    del session.records[-1]["message"]
    return session


def attach(session, text):
    return session.add("attachment", "", attachment={"type": "queued_command", "prompt": text})


def later_prompts(session, folder):
    opening, *rest = payloads(stored(session.save(folder)), "prompt")
    assert opening == {"text": "add the endpoint", "where": "opening"}
    return rest


@pytest.mark.parametrize(
    "record",
    [
        lambda session: attach(session, RULE),
        lambda session: queue(queue(session, "enqueue", content=RULE), "remove"),
        lambda session: attach(queue(queue(session, "enqueue", content=RULE), "remove"), RULE),
        lambda session: queue(attach(queue(session, "enqueue", content=RULE), RULE), "remove"),
        lambda session: session.records[-1]["message"]["content"].append({"type": "text", "text": RULE}),
    ],
    ids=["attachment", "queue", "queue then attachment", "attachment then queue", "beside a result"],
)
def test_words_typed_mid_turn_are_kept_once(session, tmp_path, record):
    record(session)
    assert later_prompts(session, tmp_path) == [{"text": RULE, "where": "mid-turn"}]


def test_words_that_wait_in_the_queue_during_a_scan_are_kept(session, tmp_path):
    source = Source(queue(session, "enqueue", content=RULE).save(tmp_path))
    assert RULE not in of_kind(read(source), "prompt")
    assert RULE not in str(source.state)
    queue(session, "remove").save(tmp_path)
    assert RULE in of_kind(read(source), "prompt")
    assert read(source) == []


def test_words_that_were_sent_are_not_repeated_when_others_leave_the_queue(session, tmp_path):
    queue(session, "enqueue", content="<task-notification>never handed over</task-notification>")
    queue(queue(session, "enqueue", content="go ahead"), "dequeue").say("go ahead")
    queue(attach(queue(session, "enqueue", content=RULE), RULE), "remove", content=RULE)
    assert [prompt["text"] for prompt in later_prompts(session, tmp_path)] == ["go ahead", RULE]


def test_queued_words_that_were_taken_back_or_sent_later_are_not_mid_turn(session, tmp_path):
    queue(queue(session, "enqueue", content="wrong"), "popAll")
    queue(queue(session, "enqueue", content='{"task_id":"b1"}'), "remove")
    queue(queue(session, "enqueue", content=RULE), "dequeue").say(RULE)
    assert later_prompts(session, tmp_path) == [{"text": RULE, "where": "follow-up"}]


@pytest.mark.parametrize("is_in_refusal", [True, False])
def test_words_on_a_refusal_name_the_refused_call(session, tmp_path, is_in_refusal):
    if is_in_refusal:
        session.run("make gen", f"{REFUSAL}To tell you how to proceed, the user said:\n{RULE}", failed=True)
    else:
        session.run("make gen", REFUSAL, failed=True).say("[Request interrupted by user]").say(RULE)
    *_, call, words, after = stored(session.say("thanks").save(tmp_path))
    assert call.payload == {"command": "make gen", "outcome": "refused"}
    assert words.payload == {"text": RULE, "where": "refusal", "refused": call.id}
    assert after.payload["where"] == "follow-up"


def test_a_slash_command_is_a_skill_and_its_arguments_are_words(session, tmp_path):
    session.say(f"<command-name>/ship</command-name>\n<command-args>{RULE}</command-args>")
    assert later_prompts(session, tmp_path) == [{"text": RULE, "where": "command", "command": "ship"}]
    assert of_kind(stored(session.save(tmp_path)), "skill") == ["ship"]


@pytest.mark.parametrize("length", [1500, 50_000])
def test_the_end_of_a_long_prompt_is_kept(session, tmp_path, length):
    [prompt] = later_prompts(session.say("word " * (length // 5) + RULE), tmp_path)
    assert prompt["text"].endswith(RULE) and len(prompt["text"]) < 4100


def test_a_plan_handover_keeps_its_title(session, tmp_path):
    session.say("Implement the following plan:\n\n# Plan: Split the client\n\nNever do that")
    event = stored(session.save(tmp_path))[-1]
    assert (event.event, event.target, event.payload["title"]) == ("tool", "handover", "Split the client")


@pytest.mark.parametrize(
    "text",
    [
        "<task-notification>\n<status>completed</status>\n</task-notification>\nRead the output file: x",
        f'<teammate-message teammate_id="a">{RULE}</teammate-message>\nIt came from a teammate.',
        f"<heartbeat>\n<instructions>{RULE}</instructions>\n</heartbeat>",
        "Review the code changes against the base branch 'main'.",
        "[Image #1]",
    ],
)
def test_what_a_program_wrote_is_no_prompt(session, tmp_path, text):
    assert later_prompts(session.say(text), tmp_path) == []
    rollout = write_lines(tmp_path / "rollout.jsonl", [codex.meta(), *codex.turn("0101", text)])
    assert stored(rollout) == []


def test_a_headless_session_has_commands_and_no_prompts(session, tmp_path):
    for record in session.records:
        record["entrypoint"] = "sdk-ts"
    records = [codex.meta(source="exec"), *codex.turn("0101", RULE), *codex.ran("a", "make build")]
    for path in (session.save(tmp_path), write_lines(tmp_path / "rollout.jsonl", records)):
        found = [(event.event, event.target, actor_of(event)) for event in stored(path)]
        assert found == [("tool", "handover", "headless"), ("shell", "", "headless")]


def test_a_person_at_an_app_that_is_built_on_the_sdk_is_heard(tmp_path):
    session = Session("/w/app").add("user", RULE, entrypoint="sdk-ts", origin={"kind": "human"})
    assert of_kind(stored(session.save(tmp_path)), "prompt") == [RULE]


def test_codex_says_where_words_were_typed(tmp_path):
    steer = codex.record("event_msg", type="user_message", message=RULE)
    records = [codex.meta(), *codex.turn("0101", "go"), steer, *codex.turn("0102", "$ship to staging")]
    assert payloads(stored(write_lines(tmp_path / "rollout.jsonl", records)), "prompt") == [
        {"text": "go", "where": "opening"},
        {"text": RULE, "where": "mid-turn"},
        {"text": "to staging", "where": "command", "command": "ship"},
    ]


@pytest.mark.parametrize(
    ("text", "own", "pasted"),
    [
        ("fix this:\n```\nAlways retry\n```\nthen push", "fix this:\n\nthen push", "Always retry"),
        ('eval this:\n"""\nNever do it"""', "eval this:", "Never do it"),
        ("> Never use tabs\n\nis that right?", "is that right?", "> Never use tabs"),
        ("again\n$ make\nit went on\nerror: no\nwhy?", "again\nwhy?", "$ make\nit went on\nerror: no"),
        ('this one still fails: {"a": {}}\nwhy?', "this one still fails: \nwhy?", '{"a": {}}'),
        ("two things:\n- use `uv`\n  - always\n1. push", "two things:\n- use `uv`\n  - always\n1. push", ""),
        ("error: is what I get, so fix it", "error: is what I get, so fix it", ""),
    ],
)
def test_own_words_are_told_from_pasted_ones(text, own, pasted):
    assert split_pasted(text) == (own, pasted)


def test_the_agents_sentence_after_a_failure_is_kept_unless_turned_off(tmp_path):
    session = Session("/w/app").add("assistant", [{"type": "text", "text": "First I build."}])
    session.fail("make", "no").add(
        "assistant", [{"type": "text", "text": "It needs API_TOKEN=hunter2hunter2."}]
    )
    path = (
        session.run("make env")
        .add("assistant", [{"type": "text", "text": "Good."}])
        .run("make")
        .save(tmp_path)
    )
    first, second, third = (call.get("explanation") for call in payloads(stored(path), "shell"))
    assert (first, third) == (None, None) and second.startswith("It needs") and "hunter2" not in second
    assert not any("explanation" in event.payload for event in stored(path, keeps_prose=False))


def test_codex_commentary_describes_the_next_call_unless_the_setting_is_off(repo, tmp_path):
    said = {"type": "message", "role": "assistant", "phase": "commentary", "content": [{"text": "Linting."}]}
    records = [codex.meta(), codex.record("response_item", **said), *codex.ran("a", "make lint")]
    path = write_lines(tmp_path / "rollout.jsonl", records)
    assert stored(path)[0].payload["description"] == "Linting."
    repo.write("config/BUDGET.md", "---\nexplanations: false\n---\n")
    repo.thrice("scan", "--from", path, "--all-projects")
    assert repo.events()[0]["payload"] == {"command": "make lint", "outcome": "ok"}
