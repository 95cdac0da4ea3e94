"""A rewound prompt is no evidence, whether or not a scan came before the rewind."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.history import test_codex as codex
from tests.history import test_copilot as copilot
from tests.history import test_gemini as gemini
from tests.history import test_opencode_2 as opencode
from tests.history import test_pi as pi
from tests.history.support import logged, of_kind, payloads, read, runs, write_lines
from thrice.model.events import content_hash
from thrice.scan.ingest import ingest
from thrice.workspace.log.events import open_log
from thrice.workspace.scaffold import initialise

TIME = "2026-06-05T10:00:00.000Z"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "history").mkdir()
    return tmp_path / "history"


@pytest.fixture
def prompts(repo, folder):
    """Takes in the folder's history, and gives the prompts that the log then holds."""
    initialise(repo.workspace)

    def after_a_scan():
        with open_log(repo.workspace) as log:
            intake = ingest(repo.workspace, log, (folder,), all_projects=True)
        assert not intake.damaged
        return of_kind(logged(repo), "prompt")

    return after_a_scan


def entry(key, parent, content, role="user", **more):
    record = {"type": role, "uuid": key, "parentUuid": parent, "sessionId": "s", "timestamp": TIME}
    return record | {"cwd": "/w/app", "message": {"content": content}} | more


def exchange(text, parent):
    """A prompt, and a reply that is named after it."""
    call = {"type": "tool_use", "id": f"call {text}", "name": "Bash", "input": {"command": f"make {text}"}}
    return [entry(text, parent, text), entry(f"re {text}", text, [call], "assistant")]


def claude_steps(folder):
    path = folder / "s.jsonl"
    yield write_lines(path, [*exchange("a", None), *exchange("b", "re a"), *exchange("c", "re b")])
    yield write_lines(path, exchange("d", "re a"), "a")


def codex_steps(folder):
    path = folder / "rollout.jsonl"
    yield write_lines(path, [codex.meta(), *(record for text in "abc" for record in codex.turn(text, text))])
    rollback = codex.record("event_msg", type="thread_rolled_back", num_turns=1)
    yield write_lines(path, [rollback, rollback, *codex.turn("d", "d")], "a")


def numbered_codex_steps(folder):
    def write(name, start, texts):
        records = [codex.meta(), *(record for text in texts for record in codex.turn(text, text))]
        return write_lines(folder / name, [r | {"ordinal": n} for n, r in enumerate(records, start)])

    yield write("2026/06/05/rollout-T1-0100.jsonl", 0, "abc")
    write("2026/06/06/rollout-T2-0100_0200.jsonl", 7, "x")
    yield write("2026/06/06/rollout-T3-0100_0300.jsonl", 4, "d")


def gemini_steps(folder):
    path = folder / "session.jsonl"
    yield write_lines(path, [gemini.HEADER, *(gemini.user(text, text) for text in "abc")])
    yield write_lines(path, [{"$rewindTo": "b"}, gemini.user("d", "d")], "a")


def pi_prompt(text, parent):
    return pi.user(text) | {"id": text, "parentId": parent}


def pi_steps(folder):
    path = folder / "session.jsonl"
    yield write_lines(path, [pi.HEADER, pi_prompt("a", None), pi_prompt("b", "a"), pi_prompt("c", "b")])
    yield write_lines(path, [pi.entry("branch_summary", id="sum", parentId="a"), pi_prompt("d", "sum")], "a")


def copilot_steps(folder):
    path, records = folder / "events.jsonl", [copilot.START, *map(copilot.user, "abc")]
    yield write_lines(path, records)
    yield write_lines(path, [*records[:2], copilot.record("session.info"), copilot.user("d")])


MESSAGES = opencode.numbered(map(opencode.user, "abcd"))


def change(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def opencode_2_steps(folder):
    yield (path := opencode.store(folder / "opencode.db", MESSAGES[:3]))
    change(path, "DELETE FROM session_message WHERE id > 'm0'")
    yield opencode.store(path, MESSAGES[3:])


def opencode_1_steps(folder):
    def typed(text):
        part = json.dumps({"type": "text", "text": text})
        times = f"{1_780_650_000_000 + ord(text)}, " * 2
        return f"""INSERT INTO message VALUES ('{text}', '{{"role": "user"}}');
            INSERT INTO part VALUES ('{text}', '{text}', 'main', {times} '{part}');"""

    yield change(folder / "opencode.db", opencode.OPENCODE + "".join(map(typed, "abc")))
    removal = "DELETE FROM message WHERE id IN ('b', 'c'); DELETE FROM part WHERE id > 'a';"
    yield change(folder / "opencode.db", removal + typed("d"))


@pytest.mark.parametrize("scans_between", [False, True])
@pytest.mark.parametrize(
    "steps",
    [
        claude_steps,
        codex_steps,
        numbered_codex_steps,
        gemini_steps,
        pi_steps,
        copilot_steps,
        opencode_1_steps,
        opencode_2_steps,
    ],
)
def test_rewound_prompts_are_gone_and_logged_hashes_hold(repo, folder, prompts, steps, scans_between):
    history, cited = steps(folder), set()
    next(history)
    if scans_between:
        assert prompts() == ["a", "b", "c"]
        cited = set(map(content_hash, logged(repo)))
    next(history)
    assert prompts() == ["a", "d"]
    assert cited <= set(map(content_hash, logged(repo)))
    written = repo.events()
    shutil.rmtree(repo.workspace.state / "cache")
    assert prompts() == ["a", "d"] and repo.events() == written


def test_the_commands_of_a_rewound_turn_did_run_and_belong_to_no_other_prompt(folder):
    *_, path = claude_steps(folder)
    events = read(path)
    assert [command for command, _ in runs(events)] == ["make a", "make b", "make c", "make d"]
    assert [event.target or event.event for event in events[::2]] == ["prompt", *["handover"] * 2, "prompt"]


def test_the_prompt_that_replaces_the_first_opens_the_session(folder):
    events = read(write_lines(folder / "s.jsonl", [*exchange("a", None), *exchange("b", None)]))
    assert payloads(events, "prompt") == [{"text": "b", "where": "opening"}]


@pytest.mark.parametrize(
    "instead",
    [
        [entry("x", "re a", [{"type": "image"}])],
        [entry("x", "re a", "Caveat", isMeta=True), entry("y", "x", "<command-name>/model</command-name>")],
    ],
)
def test_anything_that_the_person_sends_can_replace_a_prompt(folder, prompts, instead):
    write_lines(folder / "s.jsonl", exchange("a", None))
    prompts()
    write_lines(folder / "s.jsonl", [entry("b", "re a", "b"), *instead], "a")
    assert prompts() == ["a"]


RESULT = [{"type": "tool_result", "tool_use_id": "call a", "content": "done"}]


@pytest.mark.parametrize(
    "between",
    [
        [entry("x", "re a", RESULT)],
        [
            entry("x", "re a", "Continue from where you left off.", isMeta=True),
            entry("y", "x", [], "assistant"),
        ],
        [entry("x", "re a", "<task-notification></task-notification>")],
        [entry("x", "re a", "[Request interrupted by user]")],
        [entry("x", None, "", "system"), entry("y", "x", "A summary", isCompactSummary=True)],
        [entry("x", None, "Search the code", isSidechain=True)],
        [entry("x", None, "", "progress")],
        exchange("a", None),
    ],
)
def test_other_forks_in_claudes_tree_are_no_rewind(folder, between):
    records = [*exchange("a", None), *exchange("b", "re a"), *between, *exchange("c", between[-1]["uuid"])]
    if between[-1]["uuid"] == "re a":  # records that are written again, after which the session goes on
        records[-2]["parentUuid"] = "re b"
    assert of_kind(read(write_lines(folder / "s.jsonl", records)), "prompt") == ["a", "b", "c"]


def test_a_transcript_with_no_real_parents_has_no_rewind(folder):
    records = [entry(text, None, text) for text in "abc"]
    assert of_kind(read(write_lines(folder / "s.jsonl", records)), "prompt") == ["a", "b", "c"]


def test_a_session_that_is_open_twice_keeps_both_branches(folder, prompts):
    *_, path = claude_steps(folder)
    assert prompts() == ["a", "d"]
    write_lines(path, exchange("e", "re c"), "a")
    assert sorted(prompts()) == list("abcde")


@pytest.mark.parametrize("name", ["a.jsonl", "z.jsonl"])
def test_an_older_copy_does_not_bring_a_prompt_back(folder, prompts, name):
    history = claude_steps(folder)
    shutil.copy(next(history), folder / name)
    next(history)
    assert prompts() == ["a", "d"]


def test_pi_can_go_back_and_forth_between_branches(folder, prompts):
    *_, path = pi_steps(folder)
    for text, parent, expected in (("e", "d", "ade"), ("f", "c", "abcf"), ("g", "e", "adeg")):
        write_lines(path, [pi_prompt(text, parent)], "a")
        assert prompts() == list(expected)


def test_opencodes_undo_counts_at_once_and_redo_reverses_it(folder, prompts):
    path = opencode.store(folder / "opencode.db", MESSAGES)
    change(path, "ALTER TABLE session_v2 ADD revert")
    for mark, expected in (("m1", "a"), ("m2", "ab"), ("", "abcd"), ("m3", "abc")):
        change(path, f"UPDATE session_v2 SET revert = '{json.dumps({'messageID': mark})}'")
        assert prompts() == list(expected)
    exported = opencode.export(folder / "export.json", MESSAGES, revert={"messageID": "m1"})
    assert of_kind(read(exported), "prompt") == ["a"]


def test_deleting_an_opencode_session_takes_nothing_back(folder, prompts):
    path = opencode.store(folder / "opencode.db", MESSAGES)
    prompts()
    change(path, "DELETE FROM session_message; DELETE FROM session_v2 WHERE id = 'ses_1'")
    assert prompts() == list("abcd")
