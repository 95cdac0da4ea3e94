import json
from hashlib import sha256

import pytest
from hypothesis import given

from tests.history.support import assert_well_formed, mutations, of_kind, read, runs, write_lines
from thrice.history import gemini

TIME = "2026-06-05T10:00:00.000Z"
HEADER = {"sessionId": "s1", "projectHash": sha256(b"/w/app").hexdigest(), "startTime": TIME}


def user(key, text):
    return {"id": key, "timestamp": TIME, "type": "user", "content": [{"text": text}]}


def shell(key, command, status="success", output=""):
    result = [{"functionResponse": {"response": {"output": output}}}]
    call = {"id": key, "name": "run_shell_command", "args": {"command": command}, "status": status}
    return {"id": f"m{key}", "timestamp": TIME, "type": "gemini", "toolCalls": [call | {"result": result}]}


KEPT = [user("1", "build it"), shell("2", "make"), shell("3", "make test", output="Output: no\nExit Code: 2")]
JOURNAL = [
    HEADER,
    {"$set": {"messages": [KEPT[0], shell("2", "make", "scheduled")]}},
    KEPT[1],
    user("8", "now wipe it"),
    shell("9", "make wipe"),
    {"$rewindTo": "8"},
    KEPT[2],
]
PATCHED = [
    HEADER,
    user("1", "first wording"),
    shell("2", "make wipe", "cancelled"),
    shell("3", "make", "executing"),
    user("4", "withdrawn"),
    {"$patch": {"updates": [{"id": "1", "content": "second wording"}], "removeIds": ["m2", "4"]}},
    {"$patch": {"updates": [{"id": "m3", "toolCalls": [{"id": "3", "status": "success"}]}]}},
]


@pytest.fixture
def chats(home):
    folder = home / ".gemini/tmp/app/chats"
    folder.mkdir(parents=True)
    (folder.parent / ".project_root").write_text("/w/app")
    return folder


@pytest.mark.parametrize("indent", [2, None])
def test_gemini_format_drift_gives_one_session_without_rewound_messages(chats, indent):
    (chats / "session.json").write_text(json.dumps(HEADER | {"messages": KEPT}, indent=indent))
    events = read(write_lines(chats / "session.jsonl", JOURNAL))
    assert events == read(chats / "session.json")
    assert (of_kind(events, "prompt"), runs(events)) == (
        ["build it"],
        [("make", "ok"), ("make test", "failed")],
    )
    assert {(event.session, event.cwd) for event in events} == {("s1", "/w/app")}
    assert gemini.default_places() == [chats]


def test_patches_apply_but_a_removed_refusal_still_happened(chats):
    events = read(write_lines(chats / "session.jsonl", PATCHED))
    assert of_kind(events, "prompt") == ["second wording"]
    assert runs(events) == [("make wipe", "refused"), ("make", "ok")]


def test_subagent_counts_as_its_parent(chats):
    (event,) = read(write_lines(chats / "parent/s1.jsonl", [HEADER | {"kind": "subagent"}, *KEPT[:2]]))
    assert (event.event, event.session, event.subagent, event.cwd) == ("shell", "parent", "s1", "/w/app")


def test_project_is_found_by_its_hash_and_an_unknown_one_is_not_ours(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ours = HEADER | {"projectHash": sha256(bytes(tmp_path)).hexdigest()}
    assert read(write_lines(tmp_path / "a.jsonl", [ours, KEPT[0]]))[0].cwd == str(tmp_path)
    assert read(write_lines(tmp_path / "b.jsonl", [HEADER, KEPT[0]]))[0].cwd not in ("", str(tmp_path))


@given(mutations(JOURNAL + PATCHED))
def test_fields_of_any_type_give_well_formed_events(tmp_path, records):
    assert_well_formed(read(write_lines(tmp_path / "session.jsonl", records), "gemini"))
