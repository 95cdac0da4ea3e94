import json
import shlex
import subprocess
from typing import NamedTuple

from thrice.lessons.learning_store import LearningStore
from thrice.lessons.sharing import project_of
from thrice.model.activity import Activity, Fix
from thrice.workspace.user import user_config_file

TIME = "2026-06-05T12:00:00.000Z"
HEADER = {"version": "1.0", "created": "2026-02-02T12:00:00Z"}
SECRET = "ghp_" + "Zq81LmNo42PqRs73TuVw94XyAb15CdEf26Gh"
ADVICE = "`pytest` fails with \"No module named 'shop'\". Use `python -m pytest`."
LOKI_SOLUTION = """\
---
title: "Workers starve when the pool is small"
category: performance
tags: [database, pool, timeout]
symptoms:
  - "ECONNREFUSED from queries at peak"
root_cause: "Ten connections for forty workers"
prevention: "Size the pool from the worker count"
confidence: 0.85
source_project: "billing"
created: "2026-02-09T12:00:00Z"
applied_count: 2  # so far
reviewer: kept
---

## Solution
Raise the pool to eighty.

## Context
Found in a load test.
"""


def activity(repo, session="one", corrections=(), errors=(), ts=TIME):
    said = [(ts, text) for text in corrections]
    return Activity(session, project_of(repo.workspace).path, ts, [], said, [], [], list(errors))


def fix(repo, **changes):
    """A fix that held in two sessions."""
    example = ("pytest tests/cart.py", "python -m pytest tests/cart.py")
    error, projects = "No module named 'shop'", [project_of(repo.workspace).path]
    found = Fix(TIME, projects, ["trap pytest"], error, "Run pytest as a module", ADVICE, 2, root_cause=error)
    return found._replace(**{"examples": (example,)} | changes)


def entry(description, project="shop", **extra):
    return {"description": description, "project": project, "category": "general", "timestamp": TIME} | extra


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def write_lines(path, entries, header=HEADER):
    return write(path, "".join(json.dumps(value) + "\n" for value in [header, *entries] if value))


def read_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def configure(**settings):
    write(user_config_file(), json.dumps({"memory": settings}))


def descriptions(kind):
    return [found["description"] for found in LearningStore().files(kind).everything]


class Server(NamedTuple):
    port: int
    curl_line: str

    def curl(self, path, *options, token=True):
        """The status and JSON reply of a request made with the line that the server printed."""
        printed = shlex.split(self.curl_line)[1:-1] if token else []
        url = f"http://127.0.0.1:{self.port}{path}"
        command = ["curl", "-sS", "-m", "60", "-w", "\n%{http_code}", *printed, *options, url]
        reply = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
        body, _, status = reply.rpartition("\n")
        return int(status), json.loads(body)
