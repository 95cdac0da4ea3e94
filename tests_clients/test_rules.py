"""An approved rule reaches the real clients in a fresh clone, with no hook, exactly as approval says."""

import pytest

from tests_clients.sandbox import Project, require

FIX = "--anneal-slowly"  # only the rule holds it
OWN = {name: f"THE_TEXT_OF_{name[:-3]}\n" for name in ("CLAUDE.md", "AGENTS.md")}
ONLY_CLAUDE = {"CLAUDE.md": OWN["CLAUDE.md"]}
CASES = {
    # Instruction files, approval's flags, and the first letter of the route for each agent:
    # Claude Code, Codex, Gemini CLI, OpenCode, Copilot CLI and pi.
    "unasked": (OWN, "", "------"),
    "delivered": (OWN, "--deliver all", "ipipip"),
    "no-files": ({}, "--deliver all", "ipipip"),
    "only-claude": (ONLY_CLAUDE, "--deliver all", "ipipip"),
    "agents": (OWN, "--as agents", "-d-ddd"),
    "agents-delivered": (OWN, "--as agents --deliver all", "ididdd"),
    "agents-too-long": ({"AGENTS.md": "word " * 7000}, "--as agents", "d--ddd"),
}


@pytest.fixture(scope="module", params=CASES)
def clone(request):
    """A fresh clone of a repository with one approved rule, and what approval said of each agent."""
    files, flags, routes = CASES[request.param]
    project = Project(f"rules-{request.param}", "claude")
    for name, text in files.items():
        project.write(name, text)
    trap = f"thrice trap 'kiln fire cracks the glaze' --fix 'kiln fire {FIX}'"
    project.run(f"git add -A && git commit -qm Start --allow-empty && thrice init && {trap} && {trap}")
    project.run("thrice scan")
    said = project.json(f"approve {project.draft()['name']} {flags}")["delivery"]
    assert "".join(one["route"][:1] or "-" for one in said) == routes
    project.run("cd .. && git clone -q proj fresh && rm -rf proj && mv fresh proj")
    assert not (project.path / ".git/thrice").exists()
    return request.param, project, {one["agent"]: one for one in said}


def test_the_rule_reaches_the_model_as_approval_said(clone, client):
    case, project, said = clone
    require(client)
    project.client, route = client, said[client.removesuffix("2")]["route"]
    requests = project.session()
    assert (FIX in requests) == (route in ("direct", "import"))
    if route == "pointer":
        # Only a real model can choose to follow it. This one is made to, with the path that it was sent.
        assert "read and follow" in requests and "@./_shared/rules.md" in requests
        assert FIX in project.session(commands=["cat ./_shared/rules.md"])
    if case == "only-claude" and client in ("opencode", "pi"):  # which no longer read it by themselves
        assert "@./CLAUDE.md" in requests
