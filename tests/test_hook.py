"""The hook, run by the very line that `install` writes, with a stand-in for the scan."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import thrice
from thrice import hook
from thrice.agents.launch import hook_line, hook_words
from thrice.briefing.session_start import refresh_briefing
from thrice.workspace.scaffold import initialise

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="runs the POSIX form of the hook's line")

# Notes its arguments, runs what the test left for it, and waits while the test holds it.
STAND_IN = """
import os, pathlib, sys, time
folder = pathlib.Path(os.environ["PYTHONPATH"])
with open(folder / "scans", "a") as scans:
    print(*sys.argv[1:], file=scans)
exec((folder / "action").read_text())
for _ in range(3000):
    if not (folder / "hold").exists():
        break
    time.sleep(0.01)
"""


def wait_until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("it never happened")


class Agent:
    def __init__(self, repo, folder):
        self.repo, self.folder, self.state = repo, folder, repo.workspace.state
        self.errors, self.hold = self.state / hook.ERRORS, folder / "hold"

    def line(self, event):
        return hook_line(event, self.errors)

    def call(self, event, stdin=None, line=None):
        payload = json.dumps({"cwd": str(self.repo.path)}) if stdin is None else stdin
        options = {"shell": True, "cwd": self.repo.path, "capture_output": True, "text": True}
        result = subprocess.run(line or self.line(event), input=payload, **options)
        assert result.returncode == 0
        return result.stdout

    def brief(self, rule):
        self.repo.write("_shared/rules.md", f"- {rule}\n")
        refresh_briefing(self.repo.workspace)

    def scans(self):
        return (self.folder / "scans").read_text().splitlines()

    def finished_scans(self):
        wait_until(lambda: not {"scan.wanted", "scan.running"} & set(os.listdir(self.state)))
        return self.scans()

    def make_scan(self, code):
        (self.folder / "action").write_text(code)


@pytest.fixture
def agent(repo, tmp_path):
    initialise(repo.workspace)
    refresh_briefing(repo.workspace)
    folder = tmp_path / "stand-in"
    (folder / "thrice").mkdir(parents=True)
    files = {"thrice/__init__.py": "", "thrice/__main__.py": STAND_IN, "action": "", "scans": ""}
    for name, text in files.items():
        (folder / name).write_text(text)
    os.environ["PYTHONPATH"] = str(folder)
    yield Agent(repo, folder)
    (folder / "hold").unlink(missing_ok=True)


def test_every_session_end_scans_and_a_turn_only_once_in_a_while(agent):
    for event, total in [("start", 0), ("turn", 1), ("turn", 1), ("end", 2), ("end", 3), ("turn", 3)]:
        assert agent.call(event) == ""
        assert agent.finished_scans() == [f"-C {agent.repo.path} done --background"] * total
    os.utime(agent.state / "scan.started", (0, 0))
    agent.call("turn")
    assert len(agent.finished_scans()) == 4


def test_copilot_gets_the_briefing_under_the_key_that_it_reads(agent):
    agent.brief("Fire slowly.")
    assert list(json.loads(agent.call("start"))) == ["hookSpecificOutput"]
    os.environ["COPILOT_PROJECT_DIR"] = str(agent.repo.path)
    assert json.loads(agent.call("start"))["additionalContext"].endswith("Fire slowly.")


def test_copilot_is_not_briefed_again_through_claudes_hooks(agent):
    agent.brief("Fire.")
    os.environ["COPILOT_PROJECT_DIR"] = str(agent.repo.path)
    as_claude = json.dumps({"hook_event_name": "SessionStart"})
    assert agent.call("start", as_claude)
    agent.repo.write(".github/hooks/thrice.json", "{}")
    assert agent.call("start") and not agent.call("start", as_claude)


@pytest.mark.parametrize(
    ("command", "asks"),
    [
        ("cd a && '/opt/my tools/thrice' -C 'b c' \"approve\" x", True),
        ("py -m thrice \\\n  review", True),
        ("ls; review-skill", True),
        ("thrice review-skill", True),
        ("thrice show review-pots", False),
        ("cd ~/thrice && git commit -m 'Fix review'", False),
        ("cat .agents/skills/review-skill/SKILL.md", False),
    ],
)
@pytest.mark.parametrize("encode", [dict, json.dumps])
def test_copilot_is_told_to_ask_before_an_approval(agent, command, asks, encode):
    assert ('"ask"' in agent.call("ask", json.dumps({"toolArgs": encode({"command": command})}))) == asks


@pytest.mark.parametrize(
    ("command", "is_refused"),
    [
        ("'/opt/my tools/thrice' approve x", True),
        ("cd a && A=1 thrice -C 'b c' approve x 2>&1", True),
        ("./bin/python -m thrice review", True),
        ("thrice approve x --digest 0123abcd --message 'POT-7 Pots'", False),  # Codex's own rule asks
        ("grep -r 'thrice approve' docs", False),
        ("thrice show review-pots", False),
    ],
)
def test_an_approval_that_codex_would_not_ask_about_is_refused(agent, command, is_refused):
    assert ('"deny"' in agent.call("tool", json.dumps({"tool_input": {"command": command}}))) == is_refused


def test_hook_does_nothing_in_a_repository_without_init(agent):
    shutil.rmtree(agent.state)
    assert [agent.call(event) for event in ("start", "turn", "end", "--odd")] == [""] * 4
    assert not agent.state.exists() and agent.scans() == []


def test_repository_cannot_put_its_own_code_in_the_hook_or_the_scan(agent):
    for name in ("thrice/__init__.py", "fcntl.py", "subprocess.py"):
        agent.repo.write(name, "open('imported', 'w')")
    agent.call("end")
    assert len(agent.finished_scans()) == 1 and not (agent.repo.path / "imported").exists()


def test_self_triggering_scan_starts_no_new_job(agent):
    agent.make_scan(f"os.system({'echo {} | (' + agent.line('end') + ')'!r})")
    agent.call("end")
    assert len(agent.finished_scans()) == 1


def test_self_triggering_transcript_of_our_own_commands_is_no_evidence(repo):
    for hours in range(1, 6):
        session = repo.session(hours).say("review my skills").skill("review-skill")
        for command in ("scan", "draft", "list --json", "show a", "approve a --digest 12", "done"):
            session.run(f"thrice {command}")
        session.run("/opt/venv/bin/thrice status").run("python -m thrice validate").save()
    repo.thrice("init")
    repo.thrice("scan")
    assert repo.json("candidates", "--all")["candidates"] == []


def test_runaway_workers_are_one_worker_and_one_queued_rerun(agent):
    agent.hold.touch()
    agent.call("end")
    wait_until(agent.scans)
    agent.call("", line=f"for _ in $(seq 100); do echo {{}} | ({agent.line('end')}) & done; wait")
    assert len(agent.scans()) == 1
    agent.hold.unlink()
    assert len(agent.finished_scans()) == 2


@pytest.mark.slow
def test_runaway_hook_calls_with_real_scans_keep_every_event(repo, tmp_path):
    initialise(repo.workspace)
    agent, session = Agent(repo, tmp_path), repo.session()
    for number in range(100):
        session.run(f"make part-{number}").save()
        agent.call("end")
    wait_until(lambda: not {"scan.wanted", "scan.running"} & set(os.listdir(agent.state)))
    logged = [event["payload"]["command"] for event in repo.events() if event["event"] == "shell"]
    assert logged == [f"make part-{number}" for number in range(100)]
    assert not agent.errors.exists() or not agent.errors.read_text()


def test_hook_that_is_killed_neither_hangs_nor_takes_the_scan_with_it(agent):
    agent.hold.touch()
    line = f"({agent.line('end')}); exec sleep 60 >&-"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(line, shell=True, cwd=agent.repo.path, start_new_session=True, **pipes) as client:
        client.stdin.write(b"{}")
        client.stdin.close()
        assert client.stdout.read() == b""
        wait_until(agent.scans)
        assert (agent.state / "scan.running").exists()
        os.killpg(client.pid, signal.SIGKILL)
    agent.hold.unlink()
    assert len(agent.finished_scans()) == 1 and not agent.errors.exists()


def test_scan_whose_worker_was_killed_resumes_at_the_next_start(agent):
    agent.make_scan("os.kill(os.getppid(), 9); (folder / 'killed').touch()")
    agent.call("end")
    wait_until((agent.folder / "killed").exists)
    agent.make_scan("")
    wait_until(lambda: agent.call("start") == "" and len(agent.scans()) > 1)
    assert len(agent.finished_scans()) >= 2


@pytest.mark.parametrize(("event", "stdin", "cause"), [("end", "", "no JSON"), ("--odd", None, "--odd")])
def test_failing_hook_does_not_block_the_agent_on_bad_input(agent, event, stdin, cause):
    assert agent.call(event, stdin) == ""
    assert cause in agent.errors.read_text()


def test_failing_hook_does_not_block_the_agent_with_its_script_removed(agent, tmp_path):
    for gone in (str(Path(thrice.__file__).parent.parent), sys.executable):
        line = agent.line("start").replace(shlex.quote(gone), str(tmp_path / "gone"))
        assert agent.call("", line=line) == ""
    assert agent.errors.read_text().count("could not start") == 2


def test_failing_hook_does_not_block_the_agent_on_broken_config(agent):
    del os.environ["PYTHONPATH"]
    agent.repo.write("config/BUDGET.md", "---\ntop: many\n---\n")
    assert agent.call("end") == ""
    wait_until(agent.errors.exists)
    assert "`top` in config/BUDGET.md" in agent.repo.json("doctor")["last_error"]


def test_crash_is_logged_without_its_unredacted_text(agent):
    agent.make_scan("raise KeyError('hunter2')")
    agent.call("end")
    agent.finished_scans()
    assert "crashed" in agent.errors.read_text() and "hunter2" not in agent.errors.read_text()


@pytest.mark.parametrize("event", ["start", "turn", "end"])
def test_slow_hook_imports_nothing_heavy_and_never_opens_the_log(agent, event):
    agent.repo.write("memory/patterns/PATTERNS.jsonl", "{}\n" * 100_000)
    python, *flags, code, folder = hook_words()
    audit = (
        "import sys; sys.addaudithook(lambda name, what: name == 'open' and print(what[0], file=sys.stderr))"
    )
    command = [python, "-X", "importtime", *flags, f"{audit}; {code}", folder, event]
    trace = subprocess.run(command, input="{}", cwd=agent.repo.path, capture_output=True, text=True).stderr
    modules = {line.rpartition("|")[2].strip() for line in trace.splitlines()[1:] if "import time:" in line}
    foreign = {name for name in modules if name.partition(".")[0] not in sys.stdlib_module_names}
    assert foreign == {"thrice", "thrice.gitdir", "thrice.hook"}
    assert not modules & {"json", "re", "subprocess", "typing"}
    assert ".git" in trace and "PATTERNS" not in trace


@given(st.text(), st.text(), st.booleans())
def test_folder_is_read_from_any_payload(folder, prompt, escaped):
    payload = json.dumps({"prompt": f"{prompt} ", "cwd": folder}, ensure_ascii=escaped)
    assert hook._stated(payload.encode(), b"cwd") == folder
