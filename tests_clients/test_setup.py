"""What `install` writes has its effect in each real client."""

import pytest

from tests_clients.sandbox import Project


@pytest.mark.parametrize("scope", ["", "--user"], ids=["project", "user"])
def test_client_reaches_the_skills_the_hooks_and_the_mcp_server(client, scope):
    project = Project("setup", client)
    project.write("pause", "#!/bin/sh\nsleep 10\n")
    project.run("git add -A && git commit -qm 'Add a slow step'")
    project.install(f"--mcp {scope}")

    # A client may not wait for an MCP server to start, and then offers its tools from a later request.
    requests = project.session(commands=["./pause"])

    assert all(project.offers(skill, requests) for skill in ("review-skill", "done", "thrice-status"))
    assert "thrice_remember" in requests.replace("__", "_") or (
        "mcp__thrice" in requests and '"name": "remember"' in requests
    )
    health = project.json("doctor")
    (agent,) = [agent for agent in health["agents"] if agent["name"] == client]
    assert agent["history_files"] and agent["hooks"] and agent["trusted"]
    assert health["last_scan"]["files"][client] and not health["last_error"]
    assert project.run("git status --porcelain") == ""


def test_agent_that_may_run_anything_else_cannot_approve_unasked(client):
    project = Project("ask", client)
    project.install()
    # Codex runs a login shell, whose PATH lacks the sandbox's thrice.
    thrice = project.run("command -v thrice").strip() if client == "codex" else "thrice"

    requests = project.session("go", [f"{thrice} --version", f"{thrice} approve --help"])

    assert project.run("thrice --version").strip() in requests
    assert project.run("thrice approve --help").splitlines()[0] not in requests


def test_hooks_in_committed_settings_work_without_this_machines_paths():
    project = Project("committed", "gemini")
    project.write(".gemini/settings.json", "{\n  // the team's\n}\n")
    project.run("git add -A && git commit -qm 'Add settings'")
    project.install()

    project.session()

    assert str(project.folder.parent.parent) not in project.run("git diff")
    assert project.json("doctor")["last_scan"]["files"]["gemini"]
