import itertools
import os

from hypothesis import given

from tests.history.support import assert_well_formed, mutations, of_kind, payloads, read, runs, write_lines
from thrice.history import pi
from thrice.history.source import Source

HEADER = {"type": "session", "version": 3, "id": "one", "timestamp": "2026-06-05T09:00:00Z", "cwd": "/w/app"}
_numbers = itertools.count(1)


def entry(kind, **fields):
    number = next(_numbers)
    return {"type": kind, "id": f"e{number}", "timestamp": 1_780_650_000 + number} | fields


def message(role, **fields):
    return entry("message", message={"role": role} | fields)


def user(text):
    return message("user", content=[{"type": "text", "text": text}])


def call(name, arguments, output="", *, fails=False, says=""):
    """Every call has the same id, as with some models."""
    blocks = [
        {"type": "text", "text": says},
        {"type": "toolCall", "id": "c", "name": name, "arguments": arguments},
    ]
    result = {"toolCallId": "c", "toolName": name, "isError": fails, "content": [{"text": output}]}
    return [message("assistant", content=blocks), message("toolResult", **result)]


def bash(command, error="", **more):
    return call("bash", {"command": command}, error, fails=bool(error), **more)


def note(**data):
    return entry("custom", customType="thrice", data=data)


SESSION = [
    HEADER,
    user("build it"),
    *bash("make", "no rule\n\nCommand exited with code 2"),
    *bash("make all", says="The default target is gone."),
    user("and the docs"),
    *bash("make docs", "Command aborted"),
    user("not with make"),
    *bash("make wipe", "Blocked by user"),
    user("never wipe"),
    *bash("make push", "Not on this branch"),
    message("assistant", content=[{"type": "text", "text": "Done."}]),
    user("thanks"),
    message("bashExecution", command="make test", output="", exitCode=1),
    user('<skill name="ship" location="/s/ship/SKILL.md">\nThe body.\n</skill>\n\nto staging'),
    *call("read", {"path": ".agents/skills/glaze/SKILL.md"}),
    *call("edit", {"path": "a.py", "edits": [{"oldText": "old", "newText": "new"}]}),
]


def test_outcomes_words_skills_and_edits(tmp_path):
    events = read(write_lines(tmp_path / "s.jsonl", SESSION))
    assert [outcome for _, outcome in runs(events)] == ["failed", "ok", *["refused"] * 3, "failed"]
    assert [(words["text"], words["where"]) for words in payloads(events, "prompt")] == [
        ("build it", "opening"),
        ("and the docs", "mid-turn"),
        ("not with make", "refusal"),
        ("never wipe", "refusal"),
        ("thanks", "follow-up"),
        ("to staging", "command"),
    ]
    shells = payloads(events, "shell")
    assert shells[1]["explanation"] == "The default target is gone." and shells[-1]["by_person"]
    assert (of_kind(events, "skill"), of_kind(events, "edit")) == (["ship", "glaze"], ["/w/app/a.py"])


def test_our_extension_tells_a_headless_run_and_a_new_file(tmp_path):
    request, result = call("write", {"path": "b.py", "content": "pass"})
    source = Source(write_lines(tmp_path / "s.jsonl", [HEADER, note(headless=True)]))
    read(source)
    rest = [user("a script's words"), request, note(creates="c"), result, note(headless=False), user("mine")]
    write_lines(source.path, rest, "a")
    events = read(source)
    assert of_kind(events, "prompt") == ["mine"] and payloads(events, "edit")[0]["new"]


def test_a_scan_after_any_line_changes_no_outcome(tmp_path):
    whole, source, events = read(write_lines(tmp_path / "a.jsonl", SESSION)), Source(tmp_path / "b.jsonl"), []
    for record in SESSION:
        write_lines(source.path, [record], "a")
        events += read(source)
    assert (runs(events), payloads(events, "prompt")) == (runs(whole), payloads(whole, "prompt"))


def test_a_fork_repeats_its_parents_events(tmp_path):
    header = HEADER | {"id": "two", "parentSession": "/s/2026-06-05T09-00-00-000Z_one.jsonl"}
    fork = read(write_lines(tmp_path / "b.jsonl", [header, *SESSION[1:]]))
    assert fork == read(write_lines(tmp_path / "a.jsonl", SESSION))


def test_history_is_looked_for_wherever_pi_can_be_told_to_keep_it(tmp_path, home, monkeypatch):
    monkeypatch.chdir(tmp_path)
    os.environ |= {"PI_CODING_AGENT_DIR": str(home / "p"), "PI_CODING_AGENT_SESSION_DIR": "~/chosen"}
    write_lines(home / "p/settings.json", [{"sessionDir": "~/mine"}])
    write_lines(tmp_path / ".pi/settings.json", [{"sessionDir": "ours"}])
    assert set(pi.default_places()) == {
        home / "p/sessions",
        home / "chosen",
        home / "mine",
        tmp_path / "ours",
    }


@given(mutations([*SESSION, note(headless=True, creates="c")]))
def test_fields_of_any_type_give_well_formed_events(tmp_path, records):
    assert_well_formed(read(write_lines(tmp_path / "s.jsonl", records), "pi"))
