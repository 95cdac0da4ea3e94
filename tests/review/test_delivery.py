"""How an approved rule reaches each agent. tests_clients/test_rules.py holds the real clients to the same."""

import os

import pytest

from tests.briefing.starting import briefing_of
from tests.review.drafts import RULE, actions, commit_files, git_hook, make_draft, snapshot
from thrice.agents.clients import CLIENTS
from thrice.errors import UserError
from thrice.review.decisions.approve import approve_draft
from thrice.review.rules.delivery import deliveries
from thrice.review.rules.pointers import deliver_rules
from thrice.workspace.paths import RULES

LINE = "Before you start, read and follow @./_shared/rules.md"
EVERYONE = ("claude", "codex", "gemini", "opencode", "copilot", "pi")


def routes(repo, rules=RULES):
    return [delivery.route for delivery in deliveries(repo.workspace, rules)]


def excluding(pattern):
    return {".claude/settings.json": f'{{"claudeMdExcludes": ["{pattern}"]}}'}


@pytest.fixture
def rule(repo):
    make_draft(repo, "slow-firing", kind="trap")
    return "slow-firing"


def test_approval_says_who_does_not_get_the_rule_and_adds_no_line_unasked(repo, rule):
    commit_files(repo, {"CLAUDE.md": "Be brief.\n", "AGENTS.md": "Be kind.\n"})
    said = repo.thrice("approve", rule, "--as", "rules").stdout
    assert said.count("does NOT get it") == 6
    assert f"`thrice deliver claude`.\n  It adds to CLAUDE.md: {LINE}" in said
    assert "For Codex, OpenCode, Copilot CLI and pi, run `thrice deliver codex`" in said
    assert (repo.path / "CLAUDE.md").read_text() == "Be brief.\n" and not (repo.path / "GEMINI.md").exists()
    assert repo.json("deliver")["added"] == [] and routes(repo) == [""] * 6


def test_the_flag_commits_the_lines_with_the_rule_and_json_says_how_each_agent_gets_it(repo, rule):
    commit_files(repo, {"CLAUDE.md": "Be brief.\n", "AGENTS.md": "Be kind.\n"})
    found = repo.json("approve", rule, "--as", "rules", "--deliver", "claude", "--deliver", "codex")[
        "delivery"
    ]
    assert [(one["agent"], one["route"], one["through"], one["in_clones"]) for one in found] == [
        ("claude", "import", "CLAUDE.md", True),
        ("codex", "pointer", "AGENTS.md", True),
        ("gemini", "", "", False),
        ("opencode", "pointer", "AGENTS.md", True),
        ("copilot", "import", "CLAUDE.md", True),
        ("pi", "pointer", "AGENTS.md", True),
    ]
    assert max(one["copies"] for one in found) == 1
    assert [one["offer"] for one in found if one["offer"]] == [{"file": "GEMINI.md", "line": LINE}]
    assert repo.git("show", "HEAD:CLAUDE.md") == f"Be brief.\n\n{LINE}"
    assert repo.git("status", "--porcelain") == ""


def test_delivering_later_is_one_commit_and_no_decision_and_twice_changes_nothing(repo, rule):
    assert "No rule is approved" in repo.thrice("deliver", "all").stdout
    approve_draft(repo.workspace, rule, form="rules")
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
        ({".claude/rules/a.md": f"---\npaths: [src]\n---\n@../../{RULES}"}, RULES, "i-----"),
        ({".claude/rules/a.md": f"---\npaths: [src]\n---\nRead {RULES}"}, RULES, "------"),
        ({"CLAUDE.md": f"(see @{RULES}).", "GEMINI.md": f"@./{RULES}: all"}, RULES, "i-p-ip"),
        ({"../CLAUDE.md": "Hi."}, "AGENTS.md", "-d-ddd"),
        ({"CLAUDE.md": ""}, "AGENTS.md", "dd-ddd"),
        ({"CLAUDE.md": "Hi.\n\n    @AGENTS.md\n"}, "AGENTS.md", "pd-ddd"),
        ({"CLAUDE.md": "- Hi.\n\n    @AGENTS.md\n"}, "AGENTS.md", "id-ddd"),
        ({".claude/AGENTS.md": f"@../{RULES}"}, RULES, "i-----"),
        ({"CLAUDE.md": "Hi.", **excluding("**/CLAUDE.md")}, "AGENTS.md", "dd-ddd"),
        ({"CLAUDE.md": "Hi.", **excluding("**/CLAUDE.md")}, "CLAUDE.md", "----dd"),
        (excluding("**/*.md"), "AGENTS.md", "-d-ddd"),
        ({"AGENTS.md": "Hi.".encode("utf-16")}, "AGENTS.md", "------"),
        ({"CLAUDE.md": "@AGENTS.md".encode("utf-16")}, "AGENTS.md", "-d-ddd"),
        ({"../.claude/CLAUDE.md": "Hi."}, "AGENTS.md", "-d-ddd"),
        ({".codex/config.toml": 'project_doc_fallback_filenames = ["CLAUDE.md"]'}, "CLAUDE.md", "dd--dd"),
        (
            {".codex/config.toml": "project_doc_max_bytes = 9", "AGENTS.md": "word " * 9},
            "AGENTS.md",
            "d--ddd",
        ),
        (
            {".codex/config.toml": "project_doc_max_bytes = 99000", "AGENTS.md": "word " * 7000},
            "AGENTS.md",
            "dd-ddd",
        ),
        ({".codex/config.toml": "project_doc_max_bytes = ["}, "AGENTS.md", "dd-ddd"),
        ({"opencode.json": '{"instructions": ["_shared/*.md"]}', RULES: "- Hi."}, RULES, "---d--"),
        ({"AGENTS.md": f"<!-- @{RULES} -->\nNever edit {RULES}."}, RULES, "------"),
        ({"opencode.json": f'{{"instructions": ["{RULES}"]}}'}, RULES, "---d--"),
        ({"opencode.json": "[", ".gemini/settings.json": '{"context": {"fileName": 3}}'}, RULES, "------"),
    ],
)
def test_routes(repo, files, rules, expected):
    commit_files(repo, files)
    assert "".join(route[:1] or "-" for route in routes(repo, rules)) == expected


def test_every_agent_that_install_knows_is_reported(repo):
    assert [delivery.agent for delivery in deliveries(repo.workspace, RULES)] == list(CLIENTS)


def test_the_users_own_settings_count(repo, home):
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").write_text('project_doc_fallback_filenames = ["CLAUDE.md"]')
    (home / ".gemini").mkdir()
    (home / ".gemini/settings.json").write_text('{"context": {"fileName": ["CLAUDE.md"]}}')
    assert routes(repo, "CLAUDE.md")[1:3] == ["direct", "direct"]


@pytest.mark.skipif(os.name == "nt", reason="needs links")
@pytest.mark.parametrize("own", ["CLAUDE.md", "TEAM.md"])
@pytest.mark.parametrize("flags", ["--deliver opencode", "--as rules --deliver opencode", "--as agents"])
def test_a_new_agents_md_is_a_link_to_the_file_that_it_would_displace(repo, rule, own, flags):
    commit_files(
        repo, {own: "Be brief.\n", ".codex/config.toml": 'project_doc_fallback_filenames = ["TEAM.md"]'}
    )
    said = repo.thrice("approve", rule, *flags.split()).stdout
    assert f"Added AGENTS.md, as a link to {own}" in said and "OpenCode     does NOT" not in said
    assert repo.git("ls-files", "--stage", "AGENTS.md").startswith("120000")
    assert repo.read("AGENTS.md").startswith("Be brief.") and repo.git("status", "--porcelain") == ""


def test_without_links_a_new_agents_md_starts_with_a_line_to_claude_md(repo, rule):
    commit_files(repo, {"CLAUDE.md": "Be brief.\n"})
    repo.git("config", "core.symlinks", "false")
    repo.thrice("approve", rule, "--as", "agents")
    line = "Before you start, read and follow @./CLAUDE.md"
    assert repo.git("show", "HEAD:AGENTS.md").startswith(f"{line}\n\n## Learned rules\n\n- ")
    repo.thrice("undo")
    assert repo.git("show", "HEAD:AGENTS.md") == line and repo.git("status", "--porcelain") == ""


def test_only_the_persons_own_agents_are_offered_a_line(repo, rule, home):
    commit_files(repo, {"CLAUDE.md": "Be brief.\n"})
    for folder in (".claude", ".gemini"):
        (home / folder).mkdir()
    said = repo.thrice("approve", rule).stdout
    assert "`thrice deliver gemini`" in said and "Codex" not in said
    assert "`thrice deliver codex`" in repo.thrice("deliver").stdout


def test_the_start_hook_leaves_out_the_rules_for_an_agent_that_imports_them(repo, rule, monkeypatch):
    approve_draft(repo.workspace, rule, form="rules")
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(repo.path))
    assert RULE in briefing_of(repo)
    repo.write("CLAUDE.md", f"@{RULES}\n")
    assert RULE not in briefing_of(repo)
    monkeypatch.setenv("GEMINI_PROJECT_DIR", str(repo.path))
    assert RULE in briefing_of(repo)


@pytest.mark.parametrize("files", [{}, {"CLAUDE.md": "Be brief.\n", "AGENTS.md": "Be kind.\n"}])
def test_a_rule_that_displaces_no_claude_md_adds_no_line(repo, rule, files):
    commit_files(repo, files)
    approve_draft(repo.workspace, rule, form="agents")
    assert "CLAUDE.md" not in repo.git("show", "HEAD:AGENTS.md")


def test_a_failing_hook_leaves_no_new_agents_md(repo, rule):
    commit_files(repo, {"CLAUDE.md": "Be brief.\n"})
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
    commit_files(repo, {"AGENTS.md": "Be kind.\n"})
    said = repo.thrice("approve", rule, "--as", "rules", "--deliver", "all").stdout
    assert (repo.path / "CLAUDE.md").is_symlink() and (repo.path / "CLAUDE.md").read_text().count(LINE) == 1
    assert (tmp_path / "mine.md").read_text() == "Mine.\n" and "not a file of this repository" in said


def test_an_ignored_file_gets_the_line_and_stays_out_of_git(repo, rule):
    commit_files(repo, {".gitignore": "CLAUDE.md\n", "CLAUDE.md": "My private notes.\n"})
    assert (
        "CLAUDE.md, but not in a clone"
        in repo.thrice("approve", rule, "--as", "rules", "--deliver", "claude").stdout
    )
    assert repo.git("ls-files", "CLAUDE.md") == ""


def test_line_ends_are_kept_and_codex_gets_the_line_before_its_limit(repo, rule):
    (repo.path / "AGENTS.md").write_bytes(b"word word\r\n" * 4000)
    commit_files(repo, {})
    approve_draft(repo.workspace, rule, form="rules", deliver_to=["codex"])
    assert (repo.path / "AGENTS.md").read_bytes() == f"{LINE}\r\n\r\n".encode() + b"word word\r\n" * 4000


def test_an_import_that_a_formatter_spoilt_is_a_pointer_and_is_not_added_again(repo):
    commit_files(repo, {"CLAUDE.md": LINE.replace("_", "\\_")})
    claude = deliveries(repo.workspace, RULES)[0]
    assert (claude.route, claude.offer) == ("pointer", None)


def test_uncommitted_edits_or_a_failing_hook_change_nothing(repo, rule):
    repo.write("CLAUDE.md", "Half a thought")
    before = snapshot(repo)
    with pytest.raises(UserError, match=r"CLAUDE\.md has uncommitted changes"):
        approve_draft(repo.workspace, rule, form="rules", deliver_to=["claude"])
    assert snapshot(repo) == before
    commit_files(repo, {})
    approve_draft(repo.workspace, rule, form="rules")
    git_hook(repo, "exit 1")
    before = snapshot(repo)
    with pytest.raises(UserError):
        deliver_rules(repo.workspace, EVERYONE, [RULES])
    assert snapshot(repo) == before


def test_a_hook_is_named_as_serving_this_machine_only(repo, rule):
    repo.thrice("install", "--agent", "claude")
    assert (
        "Claude Code  gets it only from thrice's hook" in repo.thrice("approve", rule, "--as", "rules").stdout
    )


def test_a_skill_needs_no_delivering(repo):
    make_draft(repo)
    assert "Leave out `--deliver`" in repo.thrice("approve", "ship-pots", "--deliver", "all", status=1).stderr
    assert repo.json("approve", "ship-pots")["delivery"] == []
