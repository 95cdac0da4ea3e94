"""Reading Claude Code transcripts, and the ways in which that goes wrong."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.support import THRICE, Repo, Session
from thrice.times import local_day


def commands(repo):
    return [event["payload"]["command"] for event in repo.events() if event["event"] == "shell"]


def append(path, data):
    with open(path, "ab") as file:
        file.write(data.encode() if isinstance(data, str) else data)


def test_prompts_calls_edits_and_skills_become_events(repo, tmp_path):
    session = repo.session().say("tidy up").fail("make x", "boom").edit("a.py", "kept\nnew", "kept")
    session.edit("b.py", "line\n" * 200).skill("helper").call("Read", {"file_path": "c.py"}, "private text")
    session.say("<bash-input>make y</bash-input>").save(tmp_path / "config/projects/p")
    repo.thrice("scan", env={"CLAUDE_CONFIG_DIR": str(tmp_path / "config")})
    assert [(event["event"], event["payload"]) for event in repo.events()] == [
        ("prompt", {"text": "tidy up", "where": "opening"}),
        ("shell", {"command": "make x", "outcome": "failed", "output": "Exit code 1\nboom", "error": "boom"}),
        ("edit", {"added": "new", "outcome": "ok", "path": "a.py"}),
        ("edit", {"outcome": "ok", "path": "b.py"}),
        ("skill", {"outcome": "ok"}),
        ("tool", {"path": "c.py", "outcome": "ok"}),
        ("shell", {"command": "make y", "by_person": True}),
    ]


def test_the_real_samples_are_read_with_their_outcomes(repo, shared):
    report = repo.json("scan", "--from", shared / "samples/claude/projects", "--all-projects")
    assert (report["damaged"], report["unknown_records"]) == ([], {})
    outcomes = {
        e["payload"]["command"]: e["payload"].get("outcome") for e in repo.events() if e["event"] == "shell"
    }
    assert [outcomes[c] for c in ("echo hello", "sh -c 'echo boom >&2; exit 3'", "sleep 25")] == [
        "ok",
        "failed",
        "refused",
    ]


def test_all_three_subagent_shapes_count_as_the_parent(repo):
    parent, nested, inline, separate = (repo.session().run(f"make {name}") for name in "abcd")
    for record in nested.records:
        data = {"type": "agent_progress", "agentId": "n", "message": record}
        parent.records.append(parent.records[0] | {"type": "progress", "message": None, "data": data})
    parent.records += [
        r | {"isSidechain": True, "sessionId": parent.id} for r in inline.say("do this").records
    ]
    separate.save(parent.save().with_suffix("") / "subagents")
    repo.thrice("scan")
    assert sorted(commands(repo)) == ["make a", "make b", "make c", "make d"]
    assert {(event["session"], event["event"]) for event in repo.events()} == {(parent.id, "shell")}


def test_unknown_and_damaged_records_are_counted_and_the_rest_is_read(repo):
    path = repo.session().run("make a").save()
    append(path, '{"type": "novelty", "sessionId": "s"}\n{"type": "user", "mess\n' + "[" * 5000 + "\n")
    append(path, repo.session().run("make b").text().replace("\n", "", 1))
    report = repo.json("scan")
    assert (commands(repo), report["unknown_records"]) == (["make a", "make b"], {"novelty": 1})
    assert [line.split(":")[1] for line in report["damaged"]] == ["4", "5"]


def test_copies_of_a_session_are_one_occurrence(repo, home):
    session = repo.session().run("make a").run("make b").run("make c")
    folder = session.save().parent
    for copy in "xy":
        text = session.text().replace(session.id, copy)
        (folder / f"{copy}.jsonl").write_text(text.replace("T12:", "T09:") if copy == "y" else text)
    assert repo.json("scan")["candidates"] == []
    assert len(commands(repo)) == 3


@pytest.mark.skipif(sys.platform != "linux", reason="reads peak memory as Linux reports it")
@pytest.mark.slow
def test_a_huge_file_is_streamed_and_only_new_bytes_are_read_again(repo):
    path = repo.session().run("make first").save()
    filler = json.dumps({"type": "progress", "data": {"output": "x" * 100_000}}) + "\n"
    for _ in range(65):
        append(path, filler * 100)
    append(path, filler.replace("x" * 100_000, "x" * 50_000_000) + repo.session().run("make last").text())
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], capture_output=True, check=True)"
    )
    measure += "; print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    try:
        assert (
            int(subprocess.check_output([sys.executable, "-c", measure, *THRICE, "scan"], cwd=repo.path))
            < 150_000
        )
        with open(path, "r+b") as file:
            file.write(b"damage that a second reading would report")
        append(path, repo.session().run("make more").text())
        assert repo.json("scan")["damaged"] == []
    finally:
        path.unlink()
    assert commands(repo) == ["make first", "make last", "make more"]


def test_lone_surrogates_and_control_characters_are_replaced(repo):
    for hours in (1, 2, 3):
        repo.session(hours).run("zorp pack '\udc9f\x1b[2Jx'").run("zorp ship").save()
    repo.thrice("scan")
    assert set(commands(repo)) == {"zorp pack '\ufffdx'", "zorp ship"}
    repo.thrice("approve", repo.json("draft")["drafts"][0]["name"])


def test_an_ascii_locale_gives_the_same_bytes(repo):
    for hours in (1, 2, 3):
        repo.session(hours).run("zorp pack 日本語🚀").run("zorp ship").save()
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    (found,) = repo.json("scan", env=ascii_only)["candidates"]
    (draft,) = repo.json("draft", env=ascii_only)["drafts"]
    assert found["steps"][0] == "zorp pack 日本語🚀"
    assert "日本語🚀" in repo.read(f"{draft['path']}/SKILL.md")
    repo.thrice("record", "--event", "語", "--payload", '{"a": "🚀"}', env=ascii_only)
    assert (repo.events()[-1]["event"], repo.events()[-1]["payload"]) == ("語", {"a": "🚀"})


@pytest.mark.parametrize("keep_cache", [True, False])
def test_half_a_line_waits_and_a_late_outcome_finds_its_call(repo, keep_cache):
    session = repo.session().run("make a").fail("make 語", "語 broke")
    data = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in session.records).encode()
    path, cut = session.save(), data.rindex("語".encode()) + 1
    path.write_bytes(data[:cut])
    assert repo.json("scan")["damaged"] == []
    append(path, data[cut:])
    if not keep_cache:
        shutil.rmtree(repo.path / ".git/thrice/cache")
    repo.thrice("scan")
    _, call, outcome = repo.events()
    assert (outcome["target"], outcome["payload"]["outcome"]) == (call["id"], "failed")


def test_an_edit_that_fails_after_a_scan_does_not_log_the_file_that_its_error_quotes(repo):
    edit = {"file_path": f"{repo.path}/oven.py", "old_string": "heat = 220", "new_string": ""}
    session = repo.session().call("Edit", edit, "String not found.\nString: heat = 220", failed=True)
    result = session.records.pop()
    path = session.save()
    repo.thrice("scan")
    append(path, json.dumps(result) + "\n")
    repo.thrice("scan")
    assert repo.events()[-1]["payload"]["error"] == "String not found."
    assert "heat" not in str(repo.events())


def test_work_is_attributed_by_cwd_and_never_by_folder_name(tmp_path):
    ours, theirs = Repo.create(tmp_path / "a_b"), Repo.create(tmp_path / "a-b")
    ours.session().run("make ours").save()
    theirs.session().run("make theirs").save()
    ours.thrice("scan")
    assert commands(ours) == ["make ours"]
    ours.thrice("scan", "--all-projects")
    assert [event.get("project") for event in ours.events()] == [None, str(theirs.path)]


def test_subfolders_and_worktrees_are_one_project_even_after_removal(repo, tmp_path):
    namesake, linked = Repo.create(tmp_path / "other/project"), Repo(tmp_path / "linked")
    repo.git("worktree", "add", "-q", linked.path)
    for hours, cwd in enumerate([repo.path, repo.write("sub/x", "").parent, linked.path, namesake.path], 1):
        to_root = "cd .. && " * (cwd.name == "sub")  # a routine's commands run in one folder
        Session(cwd, hours).run(f"{to_root}make knead").run(f"{to_root}make bake").save()
    assert linked.json("scan")["candidates"][0]["sessions"] == 3
    linked.thrice("draft")
    Session(linked.path, 9).run("make knead").run("make bake").save()
    repo.git("worktree", "remove", linked.path)
    repo.thrice("scan")
    assert repo.json("candidates")["candidates"][0]["sessions"] == 4
    assert len(repo.json("list")["drafts"]) == 1


def test_machine_text_is_not_the_persons(repo):
    for hours in (1, 2, 3):
        session = repo.session(hours).run("ls")
        for tag in ("task-notification", "system-reminder", "environment_context"):
            session.say(f"<{tag}>Never use tabs in this project.</{tag}>")
        session.add("user", "Always use spaces in this project.", isMeta=True).save()
    assert repo.json("scan")["candidates"] == []
    assert {event["event"] for event in repo.events()} == {"shell"}
    assert "tabs" not in repo.thrice("memory", "search", "project").stdout


def test_times_with_and_without_zones_fall_on_one_local_day(repo):
    times = ["2026-06-04T23:50:00Z", "2026-06-05T00:10:00Z", "2026-06-04T18:30:00", 1780620000]
    for ts in times:
        session = repo.session().run("ls")
        session.records = [record | {"timestamp": ts} for record in session.records]
        session.save()
    said = repo.thrice("scan", "--since", "2026-06-04", env={"TZ": "America/Denver"}).stdout
    assert "4 sessions (4 events) from 2026-06-04 to 2026-06-04" in said
    assert "fell before" not in said
    assert sorted(local_day(event["ts"]) for event in repo.events()) == ["2026-06-04"] + ["2026-06-05"] * 3
