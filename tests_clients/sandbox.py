"""Drives the real clients inside the sandbox, which gives each run a scratch home and a mock model."""

import json
import os
import shlex
import subprocess
from pathlib import Path

import pytest

from tests.support import SHARED

SANDBOX = SHARED / "clients" / "sandbox"
FOLDER = os.environ.get("THRICE_CLIENTS", "")
CLIENTS = ("claude", "codex", "gemini", "opencode", "opencode2", "copilot", "pi")

_SESSION = {
    "claude": "claude -p {} --allowedTools Bash Skill",
    "codex": "codex exec {}",
    "gemini": "gemini -p {} --yolo",
    "opencode": "opencode run {}",
    "opencode2": "opencode2 run --standalone {}",
    "copilot": "copilot -p {} --allow-all-tools",
    "pi": "pi --provider mock --model m -p {}",
}
_TYPED_SESSION = {
    "claude": "claude {} --permission-mode default --allowedTools Bash",  # auto mode needs a real server
    "codex": "codex {}",
    "gemini": "gemini -i {} --yolo",
    "opencode": "opencode --prompt {}",
    "opencode2": "opencode2 --standalone --prompt {}",
    "copilot": "copilot -i {} --allow-all-tools",
    "pi": "pi --provider mock --model m {}",
}
_LAST_WORDS = "ALL_FINISHED"
_IN_TERMINAL = f"""
shows() {{ tmux capture-pane -p | grep -q "$1"; }}
tmux new-session -d -x 150 -y 60 "$CLIENT"
for _ in $(seq 500); do
  shows {_LAST_WORDS} && break
  if [ -n "$AGREES" ] && shows "1. Yes"; then echo asked; tmux send-keys Enter; sleep 1; fi
  sleep .2
done >../asked
shows {_LAST_WORDS} || {{ tmux capture-pane -p; exit 1; }}
sleep 1; tmux send-keys -l "$QUIT"; sleep 1; tmux send-keys Enter
for _ in $(seq 150); do tmux has-session 2>/dev/null || break; sleep .2; done
if tmux capture-pane -p 2>/dev/null; then exit 1; fi"""
_SHELL_TOOL = {
    "claude": ("Bash", "command"),
    "codex": ("exec_command", "cmd"),
    "gemini": ("run_shell_command", "command"),
    "opencode": ("bash", "command"),
    "opencode2": ("shell", "command"),
    "copilot": ("bash", "command"),
    "pi": ("bash", "command"),
}
_PI_MODEL = {"baseUrl": "http://127.0.0.1:8099/v1", "api": "openai-completions", "apiKey": "dummy"}
# What Codex records when a person trusts hooks in its terminal interface.
_TRUST_HOOKS = """
import json, pathlib, sys
from thrice.agents.codex import trust_records
for key, digest in trust_records(pathlib.Path(sys.argv[1])).items():
    print(f"[hooks.state.{json.dumps(key)}]\\ntrusted_hash = {json.dumps(digest)}")
"""
# Leaving the sandbox ends every process in it, so a detached scan must be waited for inside.
_WAIT_FOR_SCAN = "while [ -e .git/thrice/scan.wanted -o -e .git/thrice/scan.running ]; do sleep .2; done"


def require(client):
    if not Path(FOLDER, "bin", client).exists():
        pytest.skip(f"{client} could not be installed: {Path(FOLDER, 'missing', client).read_text()[-300:]}")


class Project:
    def __init__(self, name, client):
        require(client)
        self.agent = client.removesuffix("2")  # thrice has one name for both versions of OpenCode
        self.name, self.client = f"{name}-{client}", client
        self.folder = Path(FOLDER, "runs", self.name)
        self.path = self.folder / "proj"
        subprocess.run([SANDBOX, FOLDER, "new", self.name], check=True)
        self.configure(
            ".pi/agent/models.json", {"providers": {"mock": _PI_MODEL | {"models": [{"id": "m"}]}}}
        )

    def configure(self, name, settings):
        self.write(f"../home/{name}", json.dumps(settings))

    def trust(self, client):
        """Writes what the client records when a person trusts the folder."""
        if client == "pi":
            self.configure(".pi/agent/trust.json", {str(self.path): True})
        elif client == "copilot":
            self.configure(".copilot/config.json", {"trustedFolders": [str(self.path)]})

    def write(self, name, text):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(0o755)

    def use_codex_model(self, model):
        """The mock plays its script only to a model that Codex knows. With none, Codex takes its default."""
        config = self.folder / "home/.codex/config.toml"
        others = [line for line in config.read_text().splitlines(True) if not line.startswith("model =")]
        config.write_text("".join([f'model = "{model}"\n' if model else "", *others]))

    def run(self, command):
        result = subprocess.run([SANDBOX, FOLDER, "run", self.name, command], capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def json(self, arguments):
        return json.loads(self.run(f"thrice {arguments} --json"))

    def install(self, flags=""):
        self.run(f"thrice init && thrice install --agent {self.agent} {flags}")
        self.trust(self.client)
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
        """A headless run."""
        words = shlex.quote(f"{prompt} GO_steps" if commands else prompt)
        return self.requests(_SESSION[self.client].format(words), self.steps(commands))

    def typed_session(self, prompt, commands, *, agrees=False):
        """A session in the client's terminal interface, then quit. `agrees` says yes when it asks."""
        client = _TYPED_SESSION[self.client].format(shlex.quote(f"{prompt} GO_steps"))
        leave = "/quit" if self.client in ("pi", "gemini") else "/exit"
        script = f"CLIENT={shlex.quote(client)} QUIT={leave} AGREES={'yes' * agrees}{_IN_TERMINAL}"
        return self.requests(script, [*self.steps(commands), {"text": _LAST_WORDS}])

    def steps(self, commands):
        tool, key = _SHELL_TOOL[self.client]
        extra = {"description": "Run a step"} if self.client in ("opencode", "copilot") else {}
        return [{"tool": tool, "args": {key: command} | extra} for command in commands]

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
            self.typed_session(prompt, routine)  # what only headless runs do is never proposed

    def draft(self):
        self.run("thrice draft")
        (draft,) = self.json("list")["drafts"]
        return draft

    def approve(self, draft):
        self.run(f"thrice approve {draft['name']} --digest {draft['digest']}")
