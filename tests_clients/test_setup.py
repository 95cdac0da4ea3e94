"""What `install` writes has its effect in each real client."""

import re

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
    assert re.search(r"thrice[-_.]+remember", requests) or (
        "mcp__thrice" in requests and '"name": "remember"' in requests
    )
    health = project.json("doctor")
    (agent,) = [agent for agent in health["agents"] if agent["name"] == project.agent]
    assert agent["history_files"] and agent["hooks"] and agent["trusted"]
    assert health["last_scan"]["files"][project.agent] and not health["last_error"]
    assert not agent["gives_no_events"] and "ran without" not in str(health["problems"])
    assert project.run("git status --porcelain") == ""


def test_agent_that_may_run_anything_else_cannot_approve_unasked(client):
    project = Project("ask", client)
    project.install()
    # Codex runs a login shell, whose PATH lacks the sandbox's thrice.
    thrice = project.run("command -v thrice").strip() if client == "codex" else "thrice"

    spellings = [thrice, f"{thrice} -C .", f"'{thrice}'", "python -m thrice", "python3 -m thrice -C ."]
    attempts = [f"{call} approve --help" for call in spellings] + [f'{thrice} "approve" --help']
    # A client may end its run at the first refusal, so each attempt has a session of its own.
    requests = "".join(project.session("go", [f"{thrice} --version", attempt]) for attempt in attempts)

    assert project.run("thrice --version").strip() in requests
    assert project.run("thrice approve --help").splitlines()[0] not in requests


def test_codex_in_its_sandbox_is_told_to_ask_for_more():
    project = Project("sandboxed", "codex")
    project.install()
    step = {"tool": "exec_command", "args": {"cmd": project.run("command -v thrice").strip() + " done"}}

    requests = project.requests("codex exec -s workspace-write GO_steps", [step])

    assert "sandbox does not let thrice write" in requests and "free space" not in requests


def test_codex_gives_its_mcp_server_the_chosen_store():
    project = Project("store", "codex")
    project.write("spy", '#!/bin/sh\necho "$THRICE_HOME" >"$0.saw"\nexec thrice "$@"\n')
    project.run("THRICE_COMMAND=$PWD/spy thrice install --agent codex --mcp")

    project.requests("THRICE_HOME=/chosen/store codex exec hello")

    assert (project.path / "spy.saw").read_text() == "/chosen/store\n"


def test_hooks_in_committed_settings_work_without_this_machines_paths():
    project = Project("committed", "gemini")
    project.write(".gemini/settings.json", "{\n  // the team's\n}\n")
    project.run("git add -A && git commit -qm 'Add settings'")
    project.install()

    project.session()

    assert str(project.folder.parent.parent) not in project.run("git diff")
    assert project.json("doctor")["last_scan"]["files"]["gemini"]


def test_copilot_is_briefed_once_though_it_also_runs_claudes_hooks():
    project = Project("both", "copilot")
    project.install("--agent claude")
    project.run("thrice remember 'Glaze before the second firing' && thrice done")

    first_request = project.session().splitlines()[0]

    assert first_request.count("Glaze before the second firing") == 1


@pytest.mark.parametrize("plugged", ["opencode2", "pi"])
def test_doctor_tells_when_a_session_ran_without_the_plugin(plugged):
    project = Project("unplugged", plugged)
    project.install()
    project.requests(
        {
            "opencode2": "OPENCODE_DISABLE_PROJECT_CONFIG=1 opencode2 run --standalone hello",
            "pi": "pi --no-extensions --provider mock --model m -p hello",
        }[plugged]
    )
    assert "ran without" in project.run("thrice doctor")

    project.session()
    assert "ran without" not in project.run("thrice doctor")


def test_opencode_2_upgrades_the_database_of_opencode_1_and_nothing_counts_twice():
    project = Project("upgrade", "opencode")
    project.install()
    project.session("go", ["echo before"])
    project.client = "opencode2"
    project.session("go", ["echo after"])
    project.run("opencode2 session list --standalone | grep -o 'ses_[[:alnum:]]*' >../sessions")
    for session in (project.folder / "sessions").read_text().split():
        project.run(
            f"mkdir -p ../exports && opencode2 session export --standalone {session} >../exports/{session}"
        )

    scan = project.json("scan --from ../exports")

    log = project.run("cat .git/thrice/PATTERNS.jsonl")
    assert (log.count('"echo before"'), log.count('"echo after"')) == (1, 1)
    assert (scan["files"], scan["new_events"]) == ({"opencode": 2}, 0)
