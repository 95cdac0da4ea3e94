"""A project in which `pytest` fails unless `uv run` starts it, and a rule that says so."""

import json
import subprocess
import uuid

from tests.reading.models import Digest, hand_in, rule
from thrice.agents.launch import hook_words

LATER = {"THRICE_NOW": "2026-06-25T00:00:00Z"}
ERROR = "ModuleNotFoundError: No module named 'app'"
TEXT = "Run the tests with `uv run pytest`."
WATCH = {"command": r"\bpytest\b", "unless": "uv run", "error": "No module named"}


def stumble(repo, *hours_ago):
    for hours in hours_ago:
        repo.session(hours).say("test it").fail("pytest -q", ERROR).run("uv run pytest -q", "3 passed").save()


def get_it_right(repo, *hours_ago):
    for hours in hours_ago:
        repo.session(hours).say("test it").run("uv run pytest -q", "3 passed").save()


def written(repo, watch=WATCH):
    return rule(TEXT, Digest(repo).ids("e", "No module"), name="use-uv") | {"watch": watch}


def approve_the_rule(repo, watch=WATCH):
    stumble(repo, 40, 30, 20, 10)
    assert hand_in(repo, written(repo, watch)) == (["use-uv"], {})
    repo.thrice("approve", "use-uv")


def approve_changelog_rule(repo):
    repo.write("src/a.py", "")
    repo.write("CHANGELOG.md", "")
    repo.commit("Add files")
    for hours in (30, 20, 10):
        repo.session(hours).say("fix it").edit("src/a.py").say("changelog too").edit("CHANGELOG.md").save()
    watch = {"edit": ["src/**/*.py"], "then": {"edit": ["CHANGELOG.md"]}}
    assert hand_in(repo, Digest(repo).changelog(watch=watch)) == (["update-the-changelog"], {})
    repo.thrice("approve", "update-the-changelog")


def followed_up(repo):
    repo.thrice("scan", env=LATER)
    (found,) = repo.json("usage", env=LATER)["rules"]
    return found


def guards_drafted(repo):
    repo.thrice("scan", env=LATER)
    return [draft for draft in repo.json("draft", env=LATER)["drafts"] if draft["kind"] == "guard"]


class Agent:
    """One session's calls of the hook."""

    def __init__(self, repo):
        self.repo, self.session = repo, str(uuid.uuid4())

    def send(self, event, **fields):
        payload = {"session_id": self.session, "cwd": str(self.repo.path), **fields}
        done = subprocess.run(
            [*hook_words(), event], input=json.dumps(payload), capture_output=True, text=True
        )
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout or "{}")

    def run(self, command, tool="Bash"):
        """Why it was stopped, or ""."""
        answer = self.send("guard", tool_name=tool, tool_input={"command": command}).get("hookSpecificOutput")
        assert answer is None or (answer["permissionDecision"] == "deny" and "updatedInput" not in answer)
        return answer["permissionDecisionReason"] if answer else ""

    def edit(self, path):
        assert not self.send("guard", tool_name="Edit", tool_input={"file_path": f"{self.repo.path}/{path}"})
        return self

    def hand_back(self):
        (self.repo.workspace.state / "scan.started").touch()  # so that no scan is due
        return self.send("turn", hook_event_name="Stop").get("reason", "")
