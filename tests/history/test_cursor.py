import re

from hypothesis import given

from tests.history.support import assert_well_formed, mutations, of_kind, read, reader_of, runs, write_lines
from thrice.history.cursor_folders import folder_named


def user(text, day=5):
    time = f"<timestamp>Friday, Jun {day}, 2026, 11:00 AM (UTC+2)</timestamp>"
    content = [{"type": "text", "text": f"{time}\n<user_query>\n{text}\n</user_query>"}]
    return {"role": "user", "message": {"content": content}}


def call(name, **given):
    return {"role": "assistant", "message": {"content": [{"type": "tool_use", "name": name, "input": given}]}}


CHAT = [
    user("build it"),
    call("Shell", command="make", working_directory="/w/my_app/docs"),
    call("StrReplace", path="a.py", old_string="old", new_string="new"),
    call("Shell", command="make"),
    call("ReadFile", path="/w/my_app/.cursor/skills/glaze/SKILL.md"),
    call("CallMcpTool", server="db", toolName="query", arguments={"sql": "select 1"}),
    {"type": "turn_ended"},
]
PLAIN = """user:
<user_query>
build it
</user_query>

assistant:
I will build it.
[Tool call] Shell
  command: make all
  description: Build

[Tool result] Shell
"""


def transcript(tmp_path, name="one/one.jsonl"):
    return tmp_path / "w-my-app" / "agent-transcripts" / name


def test_words_calls_times_and_folders_are_read_and_no_outcome_is_made_up(tmp_path):
    events = read(write_lines(transcript(tmp_path), CHAT))
    assert runs(events) == [("make", None), ("make", None)]
    found = [of_kind(events, kind) for kind in ("prompt", "edit", "skill", "tool")]
    assert found == [["build it"], ["/w/my_app/a.py"], ["glaze"], ["Read", "mcp__db__query"]]
    assert [event.cwd for event in events[:2]] == ["/w/my_app", "/w/my_app/docs"]
    assert events[0].ts.startswith("2026-06-05T09:00:00")


def test_the_older_plain_text_is_read(tmp_path):
    (path := transcript(tmp_path, "one.txt")).parent.mkdir(parents=True)
    path.write_text(PLAIN)
    events = read(path)
    assert (of_kind(events, "prompt"), runs(events)) == (["build it"], [("make all", None)])


def test_a_subagent_counts_as_its_parent_and_types_nothing(tmp_path):
    events = read(write_lines(transcript(tmp_path, "one/subagents/two.jsonl"), CHAT))
    assert {(event.session, event.subagent) for event in events} == {("one", "two")}
    assert not of_kind(events, "prompt")


def test_another_programs_chat_is_not_claimed(tmp_path):
    path = write_lines(tmp_path / "chat.jsonl", [{"role": "user", "message": {"content": "hello"}}])
    assert reader_of(path) != "cursor"


def test_a_slug_is_matched_to_a_folder_of_this_machine(tmp_path):
    (folder := tmp_path / "my.site" / "web-app").mkdir(parents=True)
    (tmp_path / "my").mkdir()
    assert folder_named(re.sub(r"\W+", "-", str(folder)).strip("-"), []) == str(folder)


def test_a_routine_becomes_a_candidate_and_a_growing_chat_is_not_doubled(repo, home):
    routine = ["./quarry bundle docs", "./lantern verify dist", "./ferry stage preview"]
    folder = home / ".cursor/projects" / re.sub(r"\W+", "-", str(repo.path)).strip("-") / "agent-transcripts"
    for day in (1, 2, 3):
        chat = [user("stage the preview", day), *(call("Shell", command=command) for command in routine)]
        path = write_lines(folder / f"{day}/{day}.jsonl", chat)
    repo.thrice("init")

    (candidate,) = repo.json("scan", "--since", "all")["candidates"]

    assert (candidate["sessions"], candidate["steps"]) == (3, routine)
    write_lines(path, [user("thanks", 4)], "a")
    assert repo.json("scan")["new_events"] == 1


@given(mutations(CHAT))
def test_fields_of_any_type_give_well_formed_events(tmp_path, records):
    assert_well_formed(read(write_lines(transcript(tmp_path), records), "cursor"))
