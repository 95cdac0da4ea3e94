import json
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given

from tests.history.support import assert_well_formed, mutations, of_kind, read, reader_of, runs
from thrice.history.source import Source

START = 1_780_650_000
OPENCODE = """
    PRAGMA journal_mode = WAL;
    CREATE TABLE session (id, parent_id, directory);
    CREATE TABLE message (id, data);
    CREATE TABLE part (id PRIMARY KEY, message_id, session_id, time_created, time_updated, data);
    INSERT INTO session
    VALUES ('main', NULL, '/w/app'), ('child', 'main', '/w/app'), ('fork', NULL, '/w/app');
    INSERT INTO message VALUES ('user', '{"role": "user"}'), ('assistant', '{"role": "assistant"}');
"""
ATUIN = "CREATE TABLE history (id, timestamp, duration, exit, command, cwd, session, deleted_at)"


def tool(key, name, arguments, status="completed", **state):
    return {
        "type": "tool",
        "tool": name,
        "callID": key,
        "state": {"status": status, "input": arguments} | state,
    }


PARTS = [
    {"type": "text", "text": "build it"},
    {"type": "text", "text": "Called a tool", "synthetic": True},
    tool("a", "bash", {"command": "make"}, metadata={"exit": 2}, output="no rule"),
    tool("b", "bash", {"command": "make wipe"}, "error", error="The user rejected permission"),
    tool("c", "edit", {"filePath": "a.py", "newString": "new"}),
    tool("d", "db_run_query", {"q": 1}),
]


def put(database, key, part, session="main", seconds=0):
    role = "user" if isinstance(part, dict) and part.get("type") == "text" else "assistant"
    values = (key, role, session, START * 1000, (START + seconds) * 1000, json.dumps(part))
    database.execute("INSERT OR REPLACE INTO part VALUES (?, ?, ?, ?, ?, ?)", values)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "odd name?#.db"


@pytest.fixture
def database(path):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute("PRAGMA synchronous = OFF")
        yield connection


def test_opencode_is_read_while_open_and_a_completed_failure_is_a_failure(database, path):
    database.executescript(OPENCODE)
    for key, part in enumerate(PARTS):
        put(database, key, part)
    events = read(path)
    assert runs(events) == [("make", "failed"), ("make wipe", "refused")]
    found = [of_kind(events, kind) for kind in ("prompt", "edit", "tool")]
    assert found == [["build it"], ["/w/app/a.py"], ["mcp__db__run_query"]]


def test_opencode_database_is_left_exactly_as_it_was(database, path):
    database.executescript(OPENCODE)
    put(database, 1, PARTS[0])
    database.close()
    before = path.read_bytes()
    assert len(read(path)) == 1
    assert (list(path.parent.iterdir()), path.read_bytes()) == ([path], before)


def test_opencode_forks_repeat_ids_and_subagents_count_as_their_parent(database, path):
    database.executescript(OPENCODE)
    for session in ("main", "fork"):
        put(database, f"{session}1", PARTS[0], session)
        put(database, f"{session}2", PARTS[2], session)
    put(database, "child1", {"type": "text", "text": "a task from the parent"}, "child")
    put(database, "child2", PARTS[3], "child")
    found = [(event.event, event.session, event.subagent) for event in read(path)]
    assert found == [("prompt", "main", ""), ("shell", "main", ""), ("shell", "main", "child")]


def test_opencode_second_scan_reads_only_changed_rows(database, path):
    database.executescript(OPENCODE)
    put(database, 1, PARTS[0])
    put(database, 2, tool("a", "bash", {"command": "make"}, "running"), seconds=600)
    source = Source(path)
    assert [event.event for event in read(source)] == ["prompt"]
    put(database, 2, PARTS[2], seconds=900)
    assert [event.event for event in read(source)] == ["shell"]


def test_unreadable_database_is_reported_and_a_foreign_one_is_not_claimed(database, path, tmp_path):
    database.execute("CREATE TABLE history (url)")
    assert reader_of(path) is None
    source = Source(tmp_path / "opencode.db")
    source.path.write_bytes(b"SQLite format 3\0" + b"\xff" * 200)
    assert read(source) == [] and source.damaged


@given(mutations(PARTS))
def test_opencode_fields_of_any_type_give_well_formed_events(database, path, parts):
    if not database.execute("SELECT * FROM sqlite_master").fetchall():
        database.executescript(OPENCODE)
    for key, part in enumerate(parts):
        put(database, key, part)
    assert_well_formed(read(path, "opencode"))


ROWS = [
    ["a", START * 10**9, 1, 2, "make", "/w/app", "left", None],
    ["b", (START + 5) * 10**9, 1, 0, "make docs", "/w/app", "right", None],
    ["c", (START + 9) * 10**9, 1, 130, "make serve", "/w/app", "left", None],
    ["d", (START + 10) * 10**9, 1, 0, "deleted", "/w/app", "left", 1],
    ["e", (START + 9000) * 10**9, -1, -1, "make slow", "/w/app", "left", None],
]


def test_atuin_has_folders_exit_codes_and_a_session_per_terminal_and_pause(database, path):
    database.execute(ATUIN)
    database.executemany("INSERT INTO history VALUES (?, ?, ?, ?, ?, ?, ?, ?)", ROWS)
    source = Source(path)
    events = read(source)
    assert runs(events) == [
        ("make", "failed"),
        ("make docs", "ok"),
        ("make serve", "refused"),
        ("make slow", None),
    ]
    assert [event.session for event in events] == ["atuin-a", "atuin-b", "atuin-a", "atuin-e"]
    assert all(event.cwd == "/w/app" and event.payload["by_person"] for event in events)
    database.execute("UPDATE history SET exit = 0 WHERE id = 'e'")
    assert runs(events + read(source))[-1] == ("make slow", "ok")


@given(mutations(ROWS))
def test_atuin_columns_of_any_type_give_well_formed_events(database, path, rows):
    database.executescript(f"DROP TABLE IF EXISTS history; {ATUIN}")
    columns = ", ".join(f"json_extract(value, '$[{number}]')" for number in range(8))
    database.execute(
        f"INSERT INTO history SELECT {columns} FROM json_each(?) WHERE type = 'array'", [json.dumps(rows)]
    )
    assert_well_formed(read(path, "atuin"))


def test_an_opencode_run_is_headless(database, path):
    database.executescript(OPENCODE + "ALTER TABLE session ADD permission;")
    rules = '[{"permission":"question","pattern":"*","action":"deny"}]'
    database.execute("UPDATE session SET permission = ?", (rules,))
    put(database, "1", PARTS[0])
    assert [(event.target, event.headless) for event in read(path)] == [("handover", True)]


def test_words_on_an_opencode_refusal_are_the_persons(database, path):
    database.executescript(OPENCODE)
    error = (
        "The user rejected permission to use this specific tool call with the following feedback: use just"
    )
    put(database, "1", tool("a", "bash", {"command": "make"}, "error", error=error))
    call, words = read(path)
    assert words.payload == {"text": "use just", "where": "refusal", "refused": call.id}


def test_an_opencode_session_has_one_opening_however_often_it_is_read(database, path):
    database.executescript(OPENCODE)
    put(database, "1", PARTS[0])
    put(database, "2", PARTS[2], seconds=500)
    source = Source(path)
    assert read(source)[0].payload["where"] == "opening"
    put(database, "3", {"type": "text", "text": "again"}, seconds=900)
    assert read(source)[-1].payload == {"text": "again", "where": "follow-up"}
