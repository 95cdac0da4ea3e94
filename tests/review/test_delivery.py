"""How an approved rule reaches each agent. tests_clients/test_rules.py holds the real clients to the same."""

import os

import pytest

from tests.review.drafts import actions, git_hook, make_draft, snapshot
from thrice.agents.clients import CLIENTS
from thrice.errors import UserError
from thrice.review.decisions.approve import approve_draft
from thrice.review.rules.delivery import deliveries
from thrice.review.rules.pointers import deliver_rules
from thrice.workspace.paths import RULES

LINE = "Before you start, read and follow @./_shared/rules.md"
EVERYONE = ("claude", "codex", "gemini", "opencode", "copilot", "pi")


def commit(repo, files):
    for name, text in files.items():
        repo.write(name, text)
    repo.git("add", "-A")
    repo.git("commit", "-qm", "Add instructions", "--allow-empty")


def routes(repo, rules=RULES):
    return [delivery.route for delivery in deliveries(repo.workspace, rules)]


@pytest.fixture
def rule(repo):
    make_draft(repo, "slow-firing", kind="trap")
    return "slow-firing"


def test_approval_says_who_does_not_get_the_rule_and_adds_no_line_unasked(repo, rule):
    commit(repo, {"CLAUDE.md": "Be brief.\n", "AGENTS.md": "Be kind.\n"})
    said = repo.thrice("approve", rule).stdout
    assert said.count("does NOT get it") == 6
    assert f"`thrice deliver claude`.\n  It adds to CLAUDE.md: {LINE}" in said
    assert "For Codex, OpenCode, Copilot CLI and pi, run `thrice deliver codex`" in said
    assert (repo.path / "CLAUDE.md").read_text() == "Be brief.\n" and not (repo.path / "GEMINI.md").exists()
    assert repo.json("deliver")["added"] == [] and routes(repo) == [""] * 6


def test_the_flag_commits_the_lines_with_the_rule_and_json_says_how_each_agent_gets_it(repo, rule):
    commit(repo, {"CLAUDE.md": "Be brief.\n", "AGENTS.md": "Be kind.\n"})
    found = repo.json("approve", rule, "--deliver", "claude", "--deliver", "codex")["delivery"]
    assert [(one["agent"], one["route"], one["through"], one["in_clones"]) for one in found] == [
        ("claude", "import", "CLAUDE.md", True),
        ("codex", "pointer", "AGENTS.md", True),
        ("gemini", "", "", False),
        ("opencode", "pointer", "AGENTS.md", True),
        ("copilot", "import", "AGENTS.md", True),
        ("pi", "pointer", "AGENTS.md", True),
    ]
    assert [one["offer"] for one in found if one["offer"]] == [{"file": "GEMINI.md", "line": LINE}]
    assert repo.git("show", "HEAD:CLAUDE.md") == f"Be brief.\n\n{LINE}"
    assert repo.git("status", "--porcelain") == ""


def test_delivering_later_is_one_commit_and_no_decision_and_twice_changes_nothing(repo, rule):
    assert "No rule is approved" in repo.thrice("deliver", "all").stdout
    approve_draft(repo.workspace, rule)
    assert [line["file"] for line in repo.json("deliver", "all")["added"]] == ["AGENTS.md", "GEMINI.md"]
    assert repo.git("show", "--name-only", "--format=").split() == ["AGENTS.md", "GEMINI.md"]
    before = snapshot(repo)
    assert repo.json("deliver", "all")["commit"] is None and snapshot(repo) == before
    assert actions(repo) == ["approved"] and repo.json("verify")["ok"]
    repo.thrice("undo")


@pytest.mark.parametrize(
    ("files", "rules", "expected"),  # each agent's route by its first letter, in the order of EVERYONE
    [
        ({}, "AGENTS.md", "dd-ddd"),
        ({"CLAUDE.md": "Hi."}, "AGENTS.md", "-d-ddd"),
        ({"CLAUDE.local.md": "Hi."}, "AGENTS.md", "-d-ddd"),
        ({"CLAUDE.md": "@AGENTS.md", "AGENTS.override.md": "."}, "AGENTS.md", "i--dd-"),
        ({"AGENTS.md": "word " * 7000}, "AGENTS.md", "d--ddd"),
        ({".gemini/settings.json": '{"context": {"fileName": "AGENTS.md"}}'}, "AGENTS.md", "dddddd"),
        ({"CLAUDE.md": "@AGENTS.md", "AGENTS.md": f"@{RULES}\n@CLAUDE.md"}, RULES, "ip-pip"),
        ({"CLAUDE.md": f"```\n@{RULES}\n```", "GEMINI.md": f"@{RULES}"}, RULES, "p-p-pp"),
        (
            {".claude/rules/a.md": f"@../../{RULES}", ".github/copilot-instructions.md": f"@../{RULES}"},
            RULES,
            "i---i-",
        ),
        ({"AGENTS.md": f"<!-- @{RULES} -->\nNever edit {RULES}."}, RULES, "------"),
        ({"opencode.json": f'{{"instructions": ["{RULES}"]}}'}, RULES, "---d--"),
        ({"opencode.json": "[", ".gemini/settings.json": '{"context": {"fileName": 3}}'}, RULES, "------"),
    ],
)
def test_routes(repo, files, rules, expected):
    commit(repo, files)
    assert "".join(route[:1] or "-" for route in routes(repo, rules)) == expected


def test_every_agent_that_install_knows_is_reported(repo):
    assert [delivery.agent for delivery in deliveries(repo.workspace, RULES)] == list(CLIENTS)


def test_a_new_agents_md_still_leads_opencode_to_the_claude_md_that_it_displaces(repo, rule):
    commit(repo, {"CLAUDE.md": "Be brief.\n"})
    approve_draft(repo.workspace, rule, deliver_to=["codex"])
    assert "@./CLAUDE.md and @./_shared/rules.md" in (repo.path / "AGENTS.md").read_text()


def test_a_rule_that_creates_agents_md_says_so_and_still_leads_to_claude_md(repo, rule):
    commit(repo, {"CLAUDE.md": "Be brief.\n"})
    assert "in place of CLAUDE.md" in repo.thrice("approve", rule, "--as", "agents").stdout
    line = "Before you start, read and follow @./CLAUDE.md"
    assert repo.git("show", "HEAD:AGENTS.md").startswith(f"{line}\n\n## Learned rules\n\n- ")
    repo.thrice("undo")
    assert repo.git("show", "HEAD:AGENTS.md") == line and repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("files", [{}, {"CLAUDE.md": "Be brief.\n", "AGENTS.md": "Be kind.\n"}])
def test_a_rule_that_displaces_no_claude_md_adds_no_line(repo, rule, files):
    commit(repo, files)
    approve_draft(repo.workspace, rule, form="agents")
    assert "CLAUDE.md" not in repo.git("show", "HEAD:AGENTS.md")


def test_a_failing_hook_leaves_no_new_agents_md(repo, rule):
    commit(repo, {"CLAUDE.md": "Be brief.\n"})
    git_hook(repo, "test ! -e AGENTS.md")
    before = snapshot(repo)
    with pytest.raises(UserError):
        approve_draft(repo.workspace, rule, form="agents")
    assert snapshot(repo) == before and not (repo.path / "AGENTS.md").exists()


@pytest.mark.skipif(os.name == "nt", reason="needs links")
def test_a_linked_file_gets_one_line_and_one_that_leads_outside_gets_none(repo, rule, tmp_path):
    (tmp_path / "mine.md").write_text("Mine.\n")
    (repo.path / "CLAUDE.md").symlink_to("AGENTS.md")
    (repo.path / "GEMINI.md").symlink_to(tmp_path / "mine.md")
    commit(repo, {"AGENTS.md": "Be kind.\n"})
    said = repo.thrice("approve", rule, "--deliver", "all").stdout
    assert (repo.path / "CLAUDE.md").is_symlink() and (repo.path / "CLAUDE.md").read_text().count(LINE) == 1
    assert (tmp_path / "mine.md").read_text() == "Mine.\n" and "not a file of this repository" in said


def test_an_ignored_file_gets_the_line_and_stays_out_of_git(repo, rule):
    commit(repo, {".gitignore": "CLAUDE.md\n", "CLAUDE.md": "My private notes.\n"})
    assert "CLAUDE.md, but not in a clone" in repo.thrice("approve", rule, "--deliver", "claude").stdout
    assert repo.git("ls-files", "CLAUDE.md") == ""


def test_line_ends_are_kept_and_codex_gets_the_line_before_its_limit(repo, rule):
    (repo.path / "AGENTS.md").write_bytes(b"word word\r\n" * 4000)
    commit(repo, {})
    approve_draft(repo.workspace, rule, deliver_to=["codex"])
    assert (repo.path / "AGENTS.md").read_bytes() == f"{LINE}\r\n\r\n".encode() + b"word word\r\n" * 4000


def test_an_import_that_a_formatter_spoilt_is_a_pointer_and_is_not_added_again(repo):
    commit(repo, {"CLAUDE.md": LINE.replace("_", "\\_")})
    claude = deliveries(repo.workspace, RULES)[0]
    assert (claude.route, claude.offer) == ("pointer", None)


def test_uncommitted_edits_or_a_failing_hook_change_nothing(repo, rule):
    repo.write("CLAUDE.md", "Half a thought")
    before = snapshot(repo)
    with pytest.raises(UserError, match=r"CLAUDE\.md has uncommitted changes"):
        approve_draft(repo.workspace, rule, deliver_to=["claude"])
    assert snapshot(repo) == before
    commit(repo, {})
    approve_draft(repo.workspace, rule)
    git_hook(repo, "exit 1")
    before = snapshot(repo)
    with pytest.raises(UserError):
        deliver_rules(repo.workspace, EVERYONE, [RULES])
    assert snapshot(repo) == before


def test_a_hook_is_named_as_serving_this_machine_only(repo, rule):
    repo.thrice("install", "--agent", "claude")
    assert "Claude Code  gets it only from thrice's hook" in repo.thrice("approve", rule).stdout


def test_a_skill_needs_no_delivering(repo):
    make_draft(repo)
    assert "Leave out `--deliver`" in repo.thrice("approve", "ship-pots", "--deliver", "all", status=1).stderr
    assert repo.json("approve", "ship-pots")["delivery"] == []
