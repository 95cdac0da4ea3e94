"""Drives the real clients inside the sandbox, which gives each run a scratch home and a mock model."""

import json
import os
import shlex
import subprocess
import time
from pathlib import Path

from tests.support import SHARED

SANDBOX = SHARED / "clients" / "sandbox"
FOLDER = os.environ.get("THRICE_CLIENTS", "")
CLIENTS = ("claude", "codex", "gemini", "opencode")

_SESSION = {
    "claude": "claude -p {} --allowedTools Bash Skill",
    "codex": "codex exec {}",
    "gemini": "gemini -p {} --yolo",
    "opencode": "opencode run {}",
}
_SHELL_TOOL = {
    "claude": ("Bash", "command"),
    "codex": ("exec_command", "cmd"),
    "gemini": ("run_shell_command", "command"),
    "opencode": ("bash", "command"),
}
# What Codex records when a person trusts hooks in its terminal interface.
_TRUST_HOOKS = """
import json, pathlib, sys
from thrice.agents.codex import trust_records
for key, digest in trust_records(pathlib.Path(sys.argv[1])).items():
    print(f"[hooks.state.{json.dumps(key)}]\\ntrusted_hash = {json.dumps(digest)}")
"""
# Leaving the sandbox ends every process in it, so a detached scan must be waited for inside.
_WAIT_FOR_SCAN = "while [ -e .git/thrice/scan.wanted -o -e .git/thrice/scan.running ]; do sleep .2; done"


class Project:
    def __init__(self, name, client):
        self.name, self.client = f"{name}-{client}", client
        self.folder = Path(FOLDER, "runs", self.name)
        self.path = self.folder / "proj"
        subprocess.run([SANDBOX, FOLDER, "new", self.name], check=True)

    def write(self, name, text):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(0o755)

    def run(self, command):
        result = subprocess.run([SANDBOX, FOLDER, "run", self.name, command], capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def json(self, arguments):
        return json.loads(self.run(f"thrice {arguments} --json"))

    def install(self, flags=""):
        self.run(f"thrice init && thrice install --agent {self.client} {flags}")
        if self.client == "codex":
            hooks = "~/.codex/hooks.json" if "--user" in flags else "$PWD/.codex/hooks.json"
            self.run(f"python -c {shlex.quote(_TRUST_HOOKS)} {hooks} >>~/.codex/config.toml")

    def requests(self, command, steps=()):
        """Runs a client, with the model playing `steps`, and gives all that the model was sent."""
        (self.folder / "script.json").write_text(json.dumps({"steps": list(steps)}))
        log = self.folder / "req.jsonl"
        log.write_text("")
        self.run(f"{command}; {_WAIT_FOR_SCAN}")
        assert log.read_text(), f"`{command}` never called the model"
        return log.read_text()

    def session(self, prompt="hello", commands=()):
        tool, key = _SHELL_TOOL[self.client]
        extra = {"description": "Run a step"} if self.client == "opencode" else {}
        steps = [{"tool": tool, "args": {key: command} | extra} for command in commands]
        words = shlex.quote(f"{prompt} GO_steps" if steps else prompt)
        return self.requests(_SESSION[self.client].format(words), steps)

    def offers(self, skill, requests):
        """Gemini also sends the folder tree, in which any draft's name shows."""
        listed = {"claude": f"- {skill}:", "codex": f"/{skill}/SKILL.md"}
        return listed.get(self.client, f"<name>{skill}</name>") in requests

    def repeat(self, prompt, routine):
        """Commits the routine's made-up programs, and has the client run it in three sessions."""
        for command in routine:
            self.write(command.split()[0], "#!/bin/sh\necho finished\n")
        self.run("git add -A && git commit -qm 'Add the tools'")
        for _ in range(3):
            # The mock makes call ids from the current second, and calls with one id count once.
            time.sleep(1)
            self.session(prompt, routine)

    def draft(self):
        self.run("thrice draft")
        (draft,) = self.json("list")["drafts"]
        return draft

    def approve(self, draft):
        self.run(f"thrice approve {draft['name']} --digest {draft['digest']}")
