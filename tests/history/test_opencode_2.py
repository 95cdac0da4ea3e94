"""OpenCode 2's tables, and the export files of both versions. test_databases.py has OpenCode 1's tables."""

import json
import sqlite3
from contextlib import closing

from hypothesis import given

from tests.history.support import assert_well_formed, mutations, of_kind, payloads, read, runs
from tests.history.test_databases import OPENCODE, PARTS, START, put
from thrice.history.source import Source

TABLES = """
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS session_v2 (id PRIMARY KEY, parent_id, directory);
    CREATE TABLE IF NOT EXISTS session_message (id PRIMARY KEY, session_id, type, time_updated, data);
    INSERT OR IGNORE INTO session_v2 VALUES ('ses_1', NULL, '/w/app'), ('child', 'ses_1', '/w/app');
"""


def user(text, **more):
    return {"type": "user", "text": text} | more


def reply(name, given, output="", says="", finish="tool-calls", **state):
    state = {"status": "completed", "input": given, "content": [{"text": output}]} | state
    content = [{"type": "text", "text": says}, {"type": "tool", "id": "c", "name": name, "state": state}]
    return {"type": "assistant", "content": content, "finish": finish}


def refused(command, kind, words):
    return reply(
        "shell", {"command": command}, finish="", status="error", error={"type": kind, "message": words}
    )


def numbered(messages):
    return [
        {"id": f"m{number}", "time": {"created": (START + 100 * number) * 1000}} | message
        for number, message in enumerate(messages)
    ]


def store(path, messages, session="ses_1"):
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.executescript(TABLES)
        for message in messages:
            row = (message["id"], session, message["type"], message["time"]["created"], json.dumps(message))
            database.execute("INSERT OR REPLACE INTO session_message VALUES (?, ?, ?, ?, ?)", row)
    return path


def export(path, messages, **about):
    path.write_text(json.dumps({"info": {"id": "ses_1"} | about, "messages": messages}, indent=2))
    return path


SCRIPT = {"toolCalls": [{"tool": "db.query", "status": "completed", "input": {"sql": "select 1"}}]}
MESSAGES = numbered(
    [
        user("build it"),
        reply("shell", {"command": "make"}, "no rule", metadata={"exit": 2}),
        reply(
            "shell", {"command": "make all"}, "Command moved to the background (shell ID: s1)", "It is gone."
        ),
        user("and the docs"),
        {
            "type": "synthetic",
            "text": '<shell id="s1">\nno compiler</shell>',
            "metadata": {"shellID": "s1", "exit": 1},
        },
        refused("make wipe", "aborted", "The user declined this tool call"),
        user("never wipe"),
        refused("make push", "permission.rejected", "Permission denied: shell"),
        user("use @ship", skills=[{"id": "ship"}]),
        reply("skill", {"id": "glaze"}),
        reply("write", {"path": "a.py", "content": "pass"}, "Created file successfully: a.py"),
        reply("execute", {"code": "await tools.db.query()"}, metadata=SCRIPT),
        {"type": "idle"},
        {"type": "shell", "shellID": "s2", "command": "make test", "status": "exited", "exit": 0},
    ]
)


def test_outcomes_words_skills_and_edits(tmp_path):
    events = read(source := Source(store(tmp_path / "any.db", MESSAGES)))
    assert [outcome for _, outcome in runs(events)] == ["failed", "failed", "refused", "refused", "ok"]
    places = [words["where"] for words in payloads(events, "prompt")]
    assert places == ["opening", "mid-turn", "refusal", "follow-up"]
    shells = payloads(events, "shell")
    assert shells[1]["explanation"] == "It is gone." and shells[-1]["by_person"]
    assert (of_kind(events, "skill"), of_kind(events, "tool")) == (["ship", "glaze"], ["mcp__db__query"])
    assert payloads(events, "edit")[0]["new"] and not source.unknown


def test_a_scan_after_any_message_changes_no_outcome_and_no_words(tmp_path):
    whole, source, first_seen = read(store(tmp_path / "a.db", MESSAGES)), Source(tmp_path / "b.db"), {}
    for message in MESSAGES:
        store(source.path, [message])
        first_seen = first_seen | {event.id: event for event in read(source) if event.id not in first_seen}
    events = list(first_seen.values())
    assert (runs(events), payloads(events, "prompt")) == (runs(whole), payloads(whole, "prompt"))


def test_a_run_is_headless_and_so_is_its_subagent(tmp_path):
    prompt, task, call = numbered([user('"build it"'), user("a task"), reply("shell", {"command": "make"})])
    store(store(tmp_path / "any.db", [prompt]), [task, call], "child")
    found = [(event.event, event.subagent, event.headless) for event in read(tmp_path / "any.db")]
    assert found == [("tool", "", True), ("shell", "child", True)]


def test_an_upgraded_database_is_read_once(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "any.db", isolation_level=None)) as database:
        database.executescript(OPENCODE)
        put(database, 1, PARTS[2])
    store(path, [MESSAGES[1] | {"id": "assistant"}, MESSAGES[-1]])
    assert runs(read(path)) == [("make", "failed"), ("make test", "ok")]


def test_an_export_gives_the_events_of_its_database(tmp_path):
    exported = export(tmp_path / "a.json", MESSAGES, location={"directory": "/w/app"})
    assert read(exported) == read(store(tmp_path / "any.db", MESSAGES))


def test_an_export_of_opencode_1_is_read(tmp_path):
    time = {"time": {"created": START * 1000}}
    messages = [
        {"info": {"role": "user"} | time, "parts": PARTS[:2]},
        {"info": {"role": "assistant"} | time, "parts": PARTS[2:]},
    ]
    events = read(export(tmp_path / "a.json", messages, directory="/w/app"))
    assert runs(events) == [("make", "failed"), ("make wipe", "refused")]
    assert (of_kind(events, "prompt"), of_kind(events, "edit")) == (["build it"], ["/w/app/a.py"])


def test_an_export_that_was_cut_short_is_reported(repo, tmp_path):
    path = export(tmp_path / "a.json", MESSAGES)
    path.write_bytes(path.read_bytes()[:300])
    assert "could not be read" in repo.json("scan", "--from", str(path))["problems"][0]


@given(mutations(MESSAGES))
def test_fields_of_any_type_give_well_formed_events(tmp_path, messages):
    assert_well_formed(read(export(tmp_path / "a.json", messages)))
