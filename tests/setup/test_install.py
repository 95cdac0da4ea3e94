import json
import os
import shutil
import subprocess
import sys
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from skills_ref import validate

from tests.history.support import json_values, write_lines
from tests.history.test_codex import meta, turn
from tests.support import run_thrice
from thrice.agents.clients import CLIENTS
from thrice.agents.codex import trust_records
from thrice.agents.jsontext import JsonText

EVERY_AGENT = [word for name in CLIENTS for word in ("--agent", name)]
FOREIGN = {"hooks": [{"type": "command", "command": "notify"}]}


def contents(*folders):
    """Every file and folder, apart from git's and thrice's own."""
    paths = [path for folder in folders for path in folder.rglob("*")]
    own = {".git", "memory", "store", "drafts"}
    return {p: p.is_file() and p.read_bytes() for p in paths if not own & set(p.parts)}


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


@pytest.fixture(autouse=True)
def store(home):
    os.environ["THRICE_HOME"] = str(home / "store")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".claude/settings.json", '{"model": "a",}'),
        (".claude/settings.json", '{"hooks": []}'),
        (".claude/settings.json", '{"hooks": {"Stop": null}}'),
        (".gemini/settings.json", "[]"),
        (".codex/config.toml", "model = "),
    ],
)
def test_installer_destroys_no_settings_that_it_cannot_parse(repo, home, name, text):
    write(home / name, text)
    before = contents(home)
    result = repo.thrice("install", "--user", "--mcp", *EVERY_AGENT, status=1)
    assert name in result.stderr and "Nothing was changed" in result.stderr
    assert contents(home) == before


def test_installer_destroys_no_foreign_hook_and_twice_is_once(repo, home):
    settings = write(home / ".claude/settings.json", json.dumps({"hooks": {"Stop": [FOREIGN]}}))
    assert "claude" in repo.json("install", "--user")["agents"]
    once = contents(home)
    assert repo.json("install", "--user")["changes"] == [] and contents(home) == once
    hooks = json.loads(settings.read_text())["hooks"]
    assert {event: len(groups) for event, groups in hooks.items()} == {
        "Stop": 2,
        "SessionStart": 1,
        "SessionEnd": 1,
    }
    assert hooks["Stop"][0] == FOREIGN


@pytest.mark.parametrize("scope", [[], ["--user"]])
def test_uninstall_restores_every_byte(repo, home, scope):
    repo.thrice("init")
    root = home if scope else repo.path
    write(root / ".claude/settings.json", '\ufeff{\r\n\t"permissions": {"ask": []},\r\n\t"é": 1.50\r\n}')
    write(root / ".claude/settings.local.json", "")
    write(root / ".gemini/settings.json", '{\n  // mine\n  "hooks": {} /* none */\n}\n')
    write(root / ".codex/config.toml", 'model = "a"  # no line end')
    before, exclude = contents(home, repo.path), repo.read(".git/info/exclude")

    assert repo.json("install", "--mcp", "--dry-run", *EVERY_AGENT, *scope)["changes"]
    assert contents(home, repo.path) == before
    repo.thrice("install", "--mcp", *EVERY_AGENT, *scope)
    assert tomllib.loads((root / ".codex/config.toml").read_text())["mcp_servers"]["thrice"]["args"] == [
        "mcp"
    ]
    repo.thrice("uninstall", *scope)

    assert (contents(home, repo.path), repo.read(".git/info/exclude")) == (before, exclude)


def test_uninstall_keeps_what_was_added_or_edited_since(repo):
    repo.thrice("install", "--agent", "claude")
    settings = json.loads(repo.read(".claude/settings.local.json"))
    settings["hooks"]["Stop"].append(FOREIGN)
    settings["hooks"]["SessionEnd"][0]["hooks"][0]["timeout"] = 30
    repo.write(".claude/settings.local.json", json.dumps(settings))
    repo.write(".claude/skills/done/SKILL.md", "Mine now.")
    assert ".claude/skills/done/SKILL.md" in repo.json("uninstall")["notes"][0]
    assert json.loads(repo.read(".claude/settings.local.json")) == {"hooks": {"Stop": [FOREIGN]}}
    assert os.listdir(repo.path / ".claude/skills") == ["done"]


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ("# mine\n[ui]\nwide = true\n", {"model", "ui"}),
        ("# mine\nenabled = false\n", {"model", "mcp_servers"}),
    ],
)
def test_uninstall_leaves_later_toml_in_its_own_table(repo, home, later, expected):
    config = write(home / ".codex/config.toml", 'model = "a"')
    repo.thrice("install", "--user", "--mcp", "--agent", "codex")
    write(config, config.read_text() + later)
    repo.thrice("uninstall", "--user")
    assert set(tomllib.loads(config.read_text())) == expected and "\n# mine\n" in config.read_text()


def test_removing_one_agent_keeps_the_skills_that_another_shares(repo):
    repo.thrice("install", "--agent", "codex", "--agent", "opencode")
    repo.thrice("uninstall", "--agent", "codex")
    assert (repo.path / ".agents/skills/review-skill").is_dir() and not (repo.path / ".codex").exists()


def test_nothing_about_this_machine_can_be_committed(repo):
    repo.write(".gemini/settings.json", "{}")
    repo.write(".mcp.json", "{}")
    repo.commit("Share settings")
    repo.write(".codex/hooks.json", "{}")  # not committed yet
    repo.thrice("install", "--mcp", *EVERY_AGENT)
    repo.git("add", "-A")
    names = repo.git("diff", "--cached", "--name-only").split()
    assert names == [".codex/hooks.json", ".gemini/settings.json", ".mcp.json"]
    assert not any("/" in repo.read(name) for name in names)
    line = json.loads(repo.read(".codex/hooks.json"))["hooks"]["Stop"][0]["hooks"][0]["command"]
    assert subprocess.run(line, shell=True, env={"PATH": ""}, capture_output=True).returncode == 0


def test_hooks_of_a_thrice_that_moved_are_replaced_even_with_no_receipt(repo):
    repo.thrice("install", "--agent", "claude")
    current = repo.read(".claude/settings.local.json")
    repo.write(".claude/settings.local.json", current.replace(sys.executable, "/old/python"))
    (repo.workspace.state / "installed.json").unlink()
    repo.thrice("install", "--agent", "claude")
    assert repo.read(".claude/settings.local.json") == current


def test_skills_are_valid_and_take_a_prefix_where_a_name_is_in_use(repo):
    repo.write(".claude/skills/done/SKILL.md", "---\nname: done\ndescription: Mine.\n---\n")
    repo.thrice("install", "--agent", "claude", "--agent", "codex")
    folders = {folder.name: folder for folder in (repo.path / ".claude/skills").iterdir()}
    assert set(folders) == {"review-skill", "done", "thrice-done", "thrice-stop", "thrice-status"}
    assert all(validate(folder) == [] for folder in [*folders.values(), *repo.path.glob(".agents/skills/*")])
    assert "Mine." in repo.read(".claude/skills/done/SKILL.md")


def test_worktrees_are_set_up_and_removed_separately(repo, tmp_path):
    repo.git("worktree", "add", "-q", tmp_path / "other")
    repo.thrice("install", "--agent", "claude")
    for command in ("install", "uninstall"):
        run_thrice(command, "--agent", "claude", cwd=tmp_path / "other")
    assert not (tmp_path / "other/.claude").exists()
    assert (repo.path / ".claude/settings.local.json").exists() and repo.git("status", "--porcelain") == ""


def test_no_agent_found_names_the_flag(repo, tmp_path):
    assert "--agent" in repo.thrice("install", "--user", env={"PATH": str(tmp_path)}, status=1).stderr


def test_doctor_gives_a_fix_for_each_problem_until_none_is_left(repo, home):
    def fixes():
        problems = repo.json("doctor")["problems"]
        return "\n".join(
            item["fix"] for item in problems if "--agent" not in item["fix"] or "codex" in item["fix"]
        )

    write_lines(home / ".codex/sessions/rollout.jsonl", [meta(), *turn("0101", "build it")])
    assert fixes() == "Run `thrice init`.\nRun `thrice install --agent codex`."
    repo.thrice("install", "--agent", "codex")
    assert "trust" in fixes()
    records = trust_records(repo.path / ".codex/hooks.json").items()
    write(
        home / ".codex/config.toml", "".join(f"hooks.state.'{k}'.trusted_hash = '{v}'\n" for k, v in records)
    )
    assert fixes() == ""
    assert "1 history file; project hooks installed, trusted" in repo.thrice("doctor").stdout
    shutil.rmtree(repo.path / ".codex")
    assert fixes() == "Run `thrice install --agent codex`."


def test_claudes_chosen_folder_holds_all_its_files(repo, home):
    repo.thrice("install", "--user", "--mcp", "--agent", "claude", env={"CLAUDE_CONFIG_DIR": str(home / "c")})
    assert {"settings.json", ".claude.json"} <= set(os.listdir(home / "c")) and not list(
        home.glob(".claude*")
    )


def test_doctor_finds_exposed_drafts_and_mends_links(repo):
    for name in ("ship/SKILL.md", "ship/PROVENANCE.md", "drafts/next/SKILL.md"):
        repo.write(f"skills/{name}", "---\nname: x\n---\n")
    (repo.path / ".agents").mkdir()
    (repo.path / ".agents/skills").symlink_to("../skills")
    health = repo.json("doctor")
    assert (health["exposed_drafts"], health["broken_links"]) == (
        ["next"],
        [".claude/skills/ship is missing"],
    )
    assert repo.json("doctor", "--fix")["broken_links"] == []


@given(
    st.dictionaries(st.text(max_size=3), json_values("//", "/*", "}", '"', ","), max_size=4),
    json_values("a", "*/"),
    st.sampled_from([None, 0, 4, "\t"]),
    st.sampled_from(["", " ", "// note\n", "/* , } */"]),
)
def test_settings_edits_are_valid_and_reversible(values, new, indent, comment):
    text = f"{json.dumps(values, indent=indent)[:-1]}{comment}}}"
    settings = JsonText(text, allow_comments=True)
    settings.add([], "added", [])
    settings.add(["added"], None, new)
    assert settings.values == values | {"added": [new]}
    settings.remove(["added"], 0)
    settings.remove([], "added")
    assert settings.text == text
    for key in list(values):
        settings.remove([], key)
        del values[key]
        assert settings.values == values and comment.strip() in settings.text
