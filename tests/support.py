"""Real repositories, the real command, and made-up Claude Code sessions."""

import json
import os
import subprocess
import sys
import uuid
from datetime import datetime, timedelta
from pathlib import Path

from tests.forked import CAN_FORK, run_forked
from thrice.history import pool
from thrice.times import stamp
from thrice.workspace.paths import open_workspace

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
NOW = "2026-06-05T13:00:00Z"
THRICE = [sys.executable, "-m", "thrice"]


def run_thrice(*arguments, cwd, status=0, stdin="", env=None):
    """Runs the command as a user would, and checks its exit status unless that is None.

    Python starts afresh if `env` is given, unless all it sets is thrice's clock.
    """
    words = list(map(str, arguments))
    if CAN_FORK and (env is None or set(env) == {"THRICE_NOW"}):
        result = run_forked(words, cwd, stdin, os.environ | (env or {}))
    else:
        result = subprocess.run(
            [*THRICE, *words],
            cwd=cwd,
            input=stdin,
            env=os.environ | (env or {}),
            capture_output=True,
            encoding="utf-8",
        )
    assert "Traceback" not in result.stderr and "A fault in thrice" not in result.stderr, result.stderr
    assert status is None or result.returncode == status, result.stdout + result.stderr
    return result


def use_other_processes(monkeypatch):
    """Makes a small scan in this process read as a large one does."""
    monkeypatch.setattr(pool, "_PARALLEL_FROM_BYTES", 0)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    monkeypatch.setattr(pool.threading, "active_count", lambda: 1)  # the test runner has threads


class Repo:
    def __init__(self, path):
        self.path = Path(path)

    @classmethod
    def create(cls, path):
        repo = cls(path)
        repo.write("README.md", "# Project\n")
        repo.git("init", "-q")
        repo.commit("Start")
        return repo

    @property
    def workspace(self):
        return open_workspace(self.path)

    def git(self, *arguments):
        command = ["git", *map(str, arguments)]
        result = subprocess.run(command, cwd=self.path, capture_output=True, encoding="utf-8")
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout.rstrip("\n")

    def commit(self, message):
        self.git("add", "-A")
        self.git("commit", "-qm", message)

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def read(self, name):
        return (self.path / name).read_text(encoding="utf-8")

    def thrice(self, *arguments, **options):
        return run_thrice(*arguments, cwd=self.path, **options)

    def json(self, *arguments, **options):
        return json.loads(self.thrice(*arguments, "--json", **options).stdout)

    def events(self):
        return [json.loads(line) for line in self.read("memory/patterns/PATTERNS.jsonl").splitlines()]

    def session(self, hours_ago=1.0):
        return Session(self.path, hours_ago)


class Session:
    """Builds a Claude Code transcript: `Session(cwd).say("ship it").run("make ship").save()`."""

    def __init__(self, cwd, hours_ago=1.0):
        self.cwd = str(cwd)
        self.id = str(uuid.uuid4())
        self.time = datetime.fromisoformat(NOW) - timedelta(hours=hours_ago)
        self.records = []

    def add(self, role, content, **extra):
        self.time += timedelta(seconds=5)
        record = {"type": role, "uuid": str(uuid.uuid4()), "sessionId": self.id, "cwd": self.cwd}
        message = {"role": role, "content": content}
        self.records.append(record | {"timestamp": stamp(self.time), "message": message} | extra)
        return self

    def say(self, text):
        return self.add("user", text)

    def call(self, name, arguments, output="", failed=False):
        call = f"toolu_{uuid.uuid4().hex}"
        self.add("assistant", [{"type": "tool_use", "id": call, "name": name, "input": arguments}])
        result = {"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}
        return self.add("user", [result])

    def run(self, command, output="", description="", failed=False):
        return self.call("Bash", {"command": command, "description": description}, output, failed)

    def fail(self, command, output):
        return self.run(command, f"Exit code 1\n{output}", failed=True)

    def edit(self, path, new="changed", old=""):
        return self.call("Edit", {"file_path": f"{self.cwd}/{path}", "old_string": old, "new_string": new})

    def skill(self, name):
        return self.call("Skill", {"skill": name})

    def text(self):
        return "".join(json.dumps(record) + "\n" for record in self.records)

    def save(self, folder=None):
        """Writes it where Claude Code would, in the scratch home, unless a folder is given."""
        path = Path(folder or Path.home() / ".claude/projects/-project") / f"{self.id}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(self.text(), encoding="utf-8")
        return path
