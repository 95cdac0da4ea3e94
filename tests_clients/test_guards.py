"""A guard in the real Claude Code and Codex."""

import json
import re

import pytest

from tests.reading.models import reply, rule
from tests.support import Session
from tests_clients.sandbox import Project
from thrice.workspace.clock import now

RULE = "Run `./check --team`, and never a bare `./check`."
REMINDER = "After you change `src/a.py`, add a line to `CHANGELOG.md`."
WATCHES = {
    "use-the-team": (RULE, {"command": r"^\./check", "unless": "--team", "error": "no team given"}),
    "log-the-change": (REMINDER, {"edit": ["src/*.py"], "then": {"edit": ["CHANGELOG.md"]}}),
}


def break_both_rules(project, times):
    for _ in range(times):
        session = Session(project.path)
        session.time = now()
        session.say("check it").edit("src/a.py").fail("./check", "error: no team given").run("./check --team")
        session.say("you forgot the changelog").edit("CHANGELOG.md").save(project.folder / "history")
    project.run("thrice scan --from ../history")


@pytest.fixture(params=["claude", "codex"])
def project(request):
    project = Project(request.node.originalname, request.param)
    project.write("check", '#!/bin/sh\necho "ran with [$1]"\n')
    for name in ("src/a.py", "CHANGELOG.md", "AGENTS.md"):
        project.write(name, "\n")
    project.install()
    project.run("git add -A && git commit -qm Start")
    break_both_rules(project, 3)
    project.run("thrice draft --prompt")
    evidence = {"use-the-team": ["e1"], "log-the-change": ["p2", "p4", "p6"]}
    drafts = [rule(text, evidence[name], name) | {"watch": watch} for name, (text, watch) in WATCHES.items()]
    project.write("../reply.json", reply(drafts[0] | {"fails": ["./check"]}, drafts[1]))
    project.run("thrice draft --reply ../reply.json")
    for name in WATCHES:
        project.run(f"thrice approve {name}")
    break_both_rules(project, 2)
    project.run("thrice draft")
    for name in WATCHES:
        project.run(f"thrice approve guard-{name}")
    return project


def test_the_client_is_stopped_told_the_rule_and_may_insist(project):
    requests = project.session("check it", ["./check", "./check --team", "./check"])
    assert f"thrice stopped this call, once. This project's rule: {RULE}" in requests
    assert re.findall(r"ran with \[(.*?)\]", requests.splitlines()[-1]) == ["--team", ""]

    project.run("thrice scan")
    logged = map(json.loads, (project.path / "memory/patterns/PATTERNS.jsonl").read_text().splitlines())
    bare = [event["payload"]["outcome"] for event in logged if event["payload"].get("command") == "./check"]
    assert "failed" not in bare[5:] and bare[-1] == "ok"

    project.run("thrice retire guard-use-the-team")
    assert "thrice stopped" not in project.session("check it", ["./check"])


def test_the_client_is_reminded_once_before_it_hands_back(project):
    if project.client == "claude":
        write = {"tool": "Write", "args": {"file_path": str(project.path / "src/b.py"), "content": "text"}}
        start = "claude -p GO_steps --allowedTools Write"
    else:
        patch = "*** Begin Patch\n*** Add File: src/b.py\n+text\n*** End Patch\n"
        write = {"item": {"type": "custom_tool_call", "name": "apply_patch", "input": patch}}
        start = "codex exec -m gpt-5.5 -s workspace-write GO_steps"
    last = project.requests(start, [write]).splitlines()[-1]
    assert (project.path / "src/b.py").exists()
    assert f"rule for files that you changed: {REMINDER}" in last
