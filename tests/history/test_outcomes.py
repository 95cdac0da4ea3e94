"""What really failed: late outcomes, hidden failures and unknown ones."""

import json

import pytest

from tests.history import test_codex as codex
from tests.history import test_gemini as gemini
from tests.history.support import logged, payloads, runs, stored, write_lines
from tests.support import Session
from thrice.api import scan

NOISE = "".join(f"compiling part {number}\n" for number in range(400))


def script(key, source, *printed, header="Script completed\nOutput:\n"):
    parts = [{"text": text} for text in (header, *printed)]
    return [codex.custom(key, "exec", source), codex.output(key, parts)]


def run(command):
    return f"const r = await tools.exec_command({json.dumps({'cmd': command})}); text(r.output);"


@pytest.fixture
def rollout(tmp_path):
    return lambda *records: stored(write_lines(tmp_path / "rollout.jsonl", [codex.meta(), *records]))


@pytest.mark.parametrize(
    "answer",
    [
        "Command running in background with ID: b1. Output is being written to: x",
        "Command did not complete within its 1s timeout and was moved to the background (ID: b1).",
    ],
)
@pytest.mark.parametrize(
    "report",
    [
        "<task-notification>\n<task-id>b1</task-id>\n<status>failed</status>\n</task-notification>",
        "<task_id>b1</task_id><status>completed</status><exit_code>0</exit_code><output>3 failed</output>",
    ],
    ids=["notification", "poll that shows what a pipe hid"],
)
def test_a_background_command_has_no_outcome_until_it_ends(repo, answer, report):
    session = repo.session().run("make test | tail", answer)
    session.save()
    scan(repo.workspace)
    assert payloads(logged(repo), "shell") == [{"command": "make test | tail", "background": True}]
    (session.say(report) if "notification" in report else session.call("TaskOutput", {}, report)).save()
    scan(repo.workspace)
    assert runs(logged(repo)) == [("make test | tail", "failed")]


def test_the_real_background_sample_ends_in_failures(shared):
    calls = payloads(stored(shared / "samples/claude-cases/background.jsonl"), "shell")
    assert [call["outcome"] for call in calls if call.get("background")] == ["failed", "failed"]


def test_a_gemini_background_command_ends_when_it_is_listed_as_exited(tmp_path):
    started = gemini.shell(
        "1", "make serve", output="Command is running in background. PID: 7. Initial output:"
    )
    listing = gemini.shell("2", "", output="- [PID 7] EXITED: `make serve` (Exit Code: 2)")
    listing["toolCalls"][0]["name"] = "list_background_processes"
    for records, outcome in (([started], None), ([started, listing], "failed")):
        assert runs(stored(write_lines(tmp_path / "c.jsonl", [gemini.HEADER, *records]))) == [
            ("make serve", outcome)
        ]


@pytest.mark.parametrize(
    ("command", "output", "outcome"),
    [
        ("zorp test | tail", "--- FAIL: TestOven (0.1s)", "failed"),
        ("zorp build | tail", "** BUILD FAILED **", "failed"),
        ("zorp lint; echo done", "a.md:3:1 error R13/line-length\ndone", "failed"),
        ("zorp check || true", "web:check: src/a.ts(1,2): error TS1: no", "failed"),
        ("zorp vet | head", "a.go:4:5: var x is unused", "failed"),
        ("zorp unmount; ls", "Unmount failed for /a", "failed"),
        ("zorp build | tail", "a.c:4:5: warning: x is unused", "ok"),
        ("wrap zorp test", "  2 fail\n", "failed"),
        ("ls nowhere 2>&1 | head", "ls: nowhere: No such file or directory", "failed"),
        ("zorp test | tail", "Error: provoked on purpose\n 9 pass\n 0 fail", "ok"),
        ("zorp test", "Error: provoked on purpose\nall good", "ok"),
        ("zorp lint | tail", "0 errors, 2 warnings", "ok"),
        ("cat build.log", "error: no\n3 failed", "ok"),
        ("zorp fmt && git diff | head", "+    error: string;\n-FAIL", "ok"),
        ("gh run view 1 --log | tail", "error: no\n3 failed", "ok"),
    ],
)
def test_a_call_that_exits_well_is_judged_by_its_output(tmp_path, command, output, outcome):
    assert runs(stored(Session("/w/app").run(command, output).save(tmp_path))) == [(command, outcome)]


def test_telling_lines_are_kept_from_the_middle_of_long_output(tmp_path):
    findings = [f"a.go:{line}:1: shadowed name (shadow)" for line in range(50)] + [
        "b.go:1:1: unused (unused)"
    ]
    output = NOISE + "\n".join(findings) + "\n" + NOISE + "make: *** [lint] Error 1"
    [call] = payloads(stored(Session("/w/app").run("make lint | cat", output).save(tmp_path)), "shell")
    assert (call["outcome"], call["error"]) == ("failed", findings[0])
    assert findings[-1] in call["output"] and call["output"].count("(shadow)") == 1
    assert len(call["output"]) < 1200


def test_a_failed_edit_or_tool_keeps_its_error_and_not_the_file(tmp_path):
    session = Session("/w/app").call(
        "Edit", {"file_path": "/w/app/a"}, "String not found.\nsource", failed=True
    )
    edit, tool = stored(session.call("Read", {}, "File does not exist.", failed=True).save(tmp_path))
    assert edit.payload == {"outcome": "failed", "error": "String not found.", "path": "a"}
    assert tool.payload["error"] == "File does not exist."


def test_a_script_that_prints_no_exit_code_is_failed_or_unknown_and_never_ok(rollout):
    events = rollout(
        *script("a", run("zorp up"), "zsh:1: command not found: zorp"), *script("b", run("make"), "hi")
    )
    assert runs(events) == [("zorp up", "failed"), ("make", None)]
    assert events[0].payload["error"] == "zsh:1: command not found: zorp"


def test_a_script_is_followed_through_its_cell_and_its_process(rollout):
    events = rollout(
        *script("a", run("make test"), header="Script running with cell ID 3\nOutput:\n"),
        codex.call("b", "wait", cell_id="3"),
        codex.output("b", [{"text": "Script completed\nOutput:\n"}, {"text": "SESSION_ID=41"}]),
        *script("c", "text(await tools.write_stdin({session_id: 41}))", '{"exit_code":2,"output":"no"}'),
    )
    assert [event.payload for event in events] == [
        {"command": "make test", "outcome": "failed", "output": "no", "error": "no"}
    ]


def test_one_failure_in_a_script_does_not_fail_its_other_commands(rollout):
    events = rollout(*script("a", run("zorp up") + run("make"), "zsh:1: command not found: zorp\nbuilt"))
    assert runs(events) == [("zorp up", "failed"), ("make", None)]


def test_a_command_outside_the_sandbox_is_marked(rollout):
    [event] = rollout(codex.call("a", "exec_command", cmd="make", sandbox_permissions="require_escalated"))
    assert event.payload == {"command": "make", "escalated": True}
