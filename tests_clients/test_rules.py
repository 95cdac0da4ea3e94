"""An approved rule reaches the real clients in a fresh clone, with no hook, exactly as approval says."""

import pytest

from tests_clients.sandbox import Project, require

FIX = "--anneal-slowly"  # only the rule holds it
OWN = {name: f"THE_TEXT_OF_{name[:-3]}\n" for name in ("CLAUDE.md", "AGENTS.md")}
ONLY_CLAUDE = {"CLAUDE.md": OWN["CLAUDE.md"]}
IMPORT = "(see @./_shared/rules.md).\n"
CASES = {
    # Files, approval's flags, and the first letter of the route for each agent:
    # Claude Code, Codex, Gemini CLI, OpenCode, Copilot CLI and pi.
    "only-claude": (ONLY_CLAUDE, "--deliver all", "ddiddd"),
    "both": (OWN, "--deliver all", "ididdd"),
    "no-files": ({}, "--deliver all", "ddiddd"),
    "imported": (OWN | {"CLAUDE.md": "@AGENTS.md\n"}, "", "id-ddd"),
    "parent": ({"../CLAUDE.md": "Above.\n", "AGENTS.md": "word " * 7000}, "", "---ddd"),
    "settings": (
        {"TEAM.md": "Ours.\n", ".codex/config.toml": 'project_doc_fallback_filenames = ["TEAM.md"]'},
        "",
        "-d----",
    ),
    "shared": (OWN, "--as rules --deliver all", "ipipip"),
    "shared-by-hand": (
        {".claude/rules/a.md": "---\npaths: [src/**]\n---\n@../../_shared/rules.md\n", "AGENTS.md": IMPORT},
        "--as rules",
        "ip-pip",
    ),
}


def approve_a_rule(project, files, flags):
    for name, text in files.items():
        project.write(name, text)
    trap = f"thrice trap 'kiln fire cracks the glaze' --fix 'kiln fire {FIX}'"
    project.run(f"git add -A && git commit -qm Start --allow-empty && thrice init && {trap} && {trap}")
    project.run("thrice scan")
    return project.json(f"approve {project.draft()['name']} {flags}")["delivery"]


def times_sent(text, requests):
    return max(request.count(text) for request in requests.splitlines())


@pytest.fixture(scope="module", params=CASES)
def clone(request):
    """A fresh clone of a repository with one approved rule, and what approval said of each agent."""
    files, flags, routes = CASES[request.param]
    project = Project(f"rules-{request.param}", "claude")
    said = approve_a_rule(project, files, flags)
    assert "".join(one["route"][:1] or "-" for one in said) == routes
    project.run("cd .. && git clone -q proj fresh && rm -rf proj && mv fresh proj")
    assert not (project.path / ".git/thrice").exists()
    return request.param, project, {one["agent"]: one for one in said}


def test_the_rule_reaches_the_model_as_approval_said(clone, client):
    case, project, said = clone
    require(client)
    project.client, delivery = client, said[client.removesuffix("2")]
    requests = project.session()
    assert times_sent(FIX, requests) == delivery["copies"]
    if case in ("only-claude", "both", "no-files"):
        assert delivery["copies"] == 1
    if case == "only-claude":  # the new AGENTS.md displaces nothing
        assert times_sent("THE_TEXT_OF_CLAUDE", requests) == 1
    if delivery["route"] == "pointer":  # only a real model can choose to follow it
        assert "@./_shared/rules.md" in requests


def test_the_start_hook_and_an_import_together_send_the_rule_once(client):
    project = Project("rules-hook", client)
    listed = {"opencode.json": '{"instructions": ["_shared/rules.md"]}'}
    approve_a_rule(project, OWN | listed, "--as rules --deliver all")
    project.install()
    assert times_sent(FIX, project.session()) == 1


def test_the_users_own_claude_md_above_the_project_does_not_displace_agents_md():
    project = Project("rules-home", "claude")
    approve_a_rule(project, {"../.claude/CLAUDE.md": "Mine.\n", "AGENTS.md": "Ours.\n"}, "")
    said = project.run("cp ~/.claude.json .. && HOME=$R thrice deliver")
    sent = times_sent(FIX, project.requests("HOME=$R claude -p hello"))
    assert (sent, "Claude Code  reads AGENTS.md itself" in said) == (1, True)
