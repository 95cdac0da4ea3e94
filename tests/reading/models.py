"""A made-up history, what a model might write about it, and stand-ins for the model."""

import json
import os
import re
import sys
from pathlib import Path

SHIP = """\
# Ship to staging

## Mission

Build, check and deploy the current branch.

## When to use

- "ship it to staging"

## Operations

1. Build and verify.
   ```sh
   ./tools/bundle --target staging && ./tools/verify --strict
   ```
2. Deploy it.
   ```sh
   shipctl deploy --env <environment>
   ```

## Safety

- Step 2 publishes to a remote. Confirm with the user first.
"""
REMINDERS = ("did you update the changelog?", "add it to the release notes", "changelog too", "CHANGELOG!")
# Gives the next of the saved replies, and keeps each prompt.
_ANSWERING = """
import json, pathlib, sys
folder = pathlib.Path({folder!r})
number = len(list(folder.glob("prompt-*")))
(folder / f"prompt-{{number}}").write_text(sys.stdin.read(), encoding="utf-8")
replies = json.loads((folder / "replies").read_text())
print(replies[min(number, len(replies) - 1)])
"""


def plant(repo, start=0, reminders=REMINDERS):
    """A routine, a trap and a reminder, each in four sessions."""
    for hours, reminder in zip((50, 30, 10, 5), reminders, strict=True):
        session = repo.session(hours + start).say("ship it to staging")
        session.run("./tools/bundle --target staging").run("./tools/verify --strict")
        session.run("shipctl deploy --env staging", "deployed").save()
        session = (
            repo.session(hours + start - 1).say(f"tidy the parser, part {hours}").edit(f"src/part{hours}.py")
        )
        session.fail("lintctl check", "error: no profile given").run("lintctl check --profile team")
        session.say(reminder).edit("CHANGELOG.md").save()


def mined(repo):
    """The ids of the routine and the trap that a scan finds in the planted history."""
    found = repo.json("scan")["candidates"]
    return [next(one["cluster_id"] for one in found if one["kind"] == kind) for kind in ("routine", "trap")]


class Digest:
    def __init__(self, repo, *flags):
        self.text = repo.thrice("draft", "--prompt", *flags).stdout
        self.entries = dict(re.findall(r"(?m)^\[(\w+)\] (.*(?:\n  .*)*)", self.text))

    def ids(self, letter, *texts):
        """Of the entries of one kind that hold any of the texts."""
        found = [
            key for key, entry in self.entries.items() if key[0] == letter and any(t in entry for t in texts)
        ]
        assert found, f"no {letter} entry holds {texts}"
        return found

    def changelog(self, **changes):
        text = "Before you hand back a change, add a line to `CHANGELOG.md`."
        return rule(text, self.ids("p", "CHANGELOG.md"), name="update-the-changelog") | changes

    def profile(self, **changes):
        text = "`lintctl check` finds no profile here. Use `lintctl check --profile team`."
        return rule(text, self.ids("e", "no profile"), name="use-the-profile") | changes

    def shipping(self, **changes):
        return skill(self.ids("p", "ship it")) | changes


def rule(text, evidence=(), name="a-rule"):
    return {
        "kind": "rule",
        "name": name,
        "description": "Use it here.",
        "rule": text,
        "evidence": list(evidence),
    }


def skill(evidence=()):
    return {
        "kind": "skill",
        "name": "ship-to-staging",
        "description": "Builds and deploys. Use when asked to ship.",
        "mission": "Build, check and deploy the current branch.",
        "triggers": ["ship it to staging"],
        "steps": [
            {
                "do": "Build and verify.",
                "command": "./tools/bundle --target staging && ./tools/verify --strict",
            },
            {"do": "Deploy it.", "command": "shipctl deploy --env <environment>"},
        ],
        "evidence": list(evidence),
    }


def skill_text(body=SHIP, name="ship-to-staging", description="Ships to staging. Use when asked to ship."):
    return f"---\nname: {name}\ndescription: {description}\n---\n\n{body}"


def reply(*drafts, note=""):
    return json.dumps({"drafts": list(drafts), "note": note})


def hand_in(repo, *drafts, flags=()):
    """The names that were kept, and the problems of those that were refused."""
    result = repo.json("draft", "--reply", "-", *flags, stdin=reply(*drafts), status=None)
    refused = {one["name"]: " ".join(one["problems"]) for one in result["refused"]}
    return [one["name"] for one in result["drafts"]], refused


def set_writer(code, **settings):
    """Makes a Python program the user's writer."""
    config = {"polish": {"command": [sys.executable, "-c", code], **settings}}
    path = Path(os.environ["HOME"], ".config/thrice/config.yaml")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(config))


def answer_with(*texts):
    """Sets a writer that gives these replies in turn. Returns a function that lists the prompts it got."""
    folder = Path(os.environ["HOME"], "writer")
    folder.mkdir(exist_ok=True)
    for old in folder.iterdir():
        old.unlink()
    (folder / "replies").write_text(json.dumps(texts))
    set_writer(_ANSWERING.format(folder=str(folder)))
    return lambda: [path.read_text(encoding="utf-8") for path in sorted(folder.glob("prompt-*"))]
