"""A made-up history with a routine, a trap and a correction, and texts that a model might write about it."""

import json
import os
from pathlib import Path

from tests.reading.models import set_writer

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
TRAP = (
    "# Check with the profile\n\n## Rule\n\n`lintctl check` needs `--profile ci`, or it finds no profile.\n"
)


def plant(repo):
    for hours in (50, 30, 10, 5):
        session = repo.session(hours).say("ship it to staging")
        session.run("./tools/bundle --target staging").run("./tools/verify --strict")
        session.run("shipctl deploy --env staging", "deployed").save()
        session = repo.session(hours - 1).say(f"tidy the parser, part {hours}").edit(f"src/part{hours}.py")
        session.fail("lintctl check", "error: no profile given").run("lintctl check --profile ci").save()
    repo.thrice("scan")
    found = repo.json("candidates", "--all")["candidates"]
    (ship,) = (c["cluster_id"] for c in found if "shipctl deploy" in c["signature"])
    (trap,) = (c["cluster_id"] for c in found if c["kind"] == "trap")
    return ship, trap


def skill_text(body=SHIP, name="ship-to-staging", description="Ships to staging. Use when asked to ship."):
    return f"---\nname: {name}\ndescription: {description}\n---\n\n{body}"


def written(findings, body=SHIP, name="ship-to-staging"):
    return {"findings": findings, "name": name, "description": "Use it: when asked.", "body": body}


def reply(*drafts, note=""):
    return json.dumps({"drafts": list(drafts), "note": note})


def answer_with(text):
    """Sets a writer that gives this reply. Returns the file in which it saves the prompt."""
    seen = Path(os.environ["HOME"], "prompt.txt")
    set_writer(f"import sys; open({str(seen)!r}, 'w').write(sys.stdin.read()); print({text!r})")
    return seen
