import os
import subprocess
import sys

import pytest
import skills_ref
import yaml
from hypothesis import given
from hypothesis import strategies as st

from tests.lessons.helpers import SECRET
from tests.review.drafts import clone, make_draft, replace_in
from tests.support import ROOT, THRICE, run_thrice
from thrice.review.checks.steps import compare_steps
from thrice.review.checks.validation import validate_workspace
from thrice.review.decisions.approve import approve_draft
from thrice.review.decisions.lines import Lines
from thrice.review.decisions.markers import as_approved, as_draft
from thrice.workspace.paths import Workspace
from thrice.workspace.yamltext import join_frontmatter, split_frontmatter

WARNING = "Warnings:\n  ! skills/drafts/ contains 1 pending draft(s) — run /review-skill\n"
VALID = "---\nname: tidy\ndescription: Tidies.\n---\nDo it.\n"


def test_pending_draft_is_a_warning_in_exact_words_and_fails_only_when_strict(repo):
    make_draft(repo)
    assert WARNING in repo.thrice("validate").stdout
    assert repo.json("validate", "--strict", status=1)["drafts"] == 1
    annotated = repo.thrice("validate", env={"GITHUB_ACTIONS": "true"}).stdout
    assert "::warning file=skills/drafts/ship-pots/SKILL.md::skills/drafts/ contains 1" in annotated


def test_changed_or_missing_provenance_is_an_error_in_a_fresh_clone(repo, tmp_path):
    make_draft(repo)
    approve_draft(repo.workspace, "ship-pots")
    other = clone(repo, tmp_path / "other")
    assert validate_workspace(other.workspace) == (1, 0, [], [])
    replace_in(other.path / "skills/ship-pots/PROVENANCE.md", "3 sessions", "30 sessions")
    output = other.thrice("validate", "--github", status=1).stdout
    assert "::error file=skills/ship-pots/SKILL.md::" in output and "PROVENANCE.md has changed" in output
    (other.path / "skills/ship-pots/PROVENANCE.md").unlink()
    assert "is missing" in validate_workspace(other.workspace).errors[0].message
    assert not other.workspace.state.exists()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Do it.\n", "no frontmatter"),
        (VALID.replace("Tidies.", "a: b: c"), "not valid YAML"),
        (VALID.replace("Tidies.", "no"), "`description` is missing, or is not text"),
        (VALID.replace("Tidies.", "x" * 1025), "over 1,024"),
        (VALID.replace("tidy", "Tidy_Up"), "lower-case"),
        (VALID.replace("tidy", "other"), "its folder is tidy"),
        (VALID.replace("---\nDo", "metadata: text\n---\nDo"), "`metadata`"),
        (VALID.replace("---\nDo", "status: draft\n---\nDo"), "marked as a draft"),
        (VALID.replace("---\nDo", f"compatibility: {'x' * 501}\n---\nDo"), "`compatibility`"),
    ],
    ids=lambda value: value[:12],
)
def test_invalid_skill_is_an_error_but_an_invalid_draft_only_a_warning(repo, text, words):
    repo.write("skills/drafts/tidy/SKILL.md", text)
    assert validate_workspace(repo.workspace).errors == []
    repo.write("skills/tidy/SKILL.md", text)
    [error] = validate_workspace(repo.workspace).errors
    assert words in error.message


@pytest.mark.parametrize("folder", ["ops/tidy", ".curated/tidy", ".curated/ops/tidy"])
def test_a_skill_in_a_group_or_a_hidden_folder_is_checked(repo, folder):
    repo.write(f"skills/{folder}/SKILL.md", VALID)
    repo.write(f"skills/{folder}/examples/bad/SKILL.md", "An example of a broken skill.")
    assert validate_workspace(repo.workspace) == (1, 0, [], [])
    repo.write(f"skills/{folder}/SKILL.md", "Do it.\n")
    assert [error.path for error in validate_workspace(repo.workspace).errors] == [
        f"skills/{folder}/SKILL.md"
    ]


@pytest.mark.parametrize("name", ["tidy", "café", "整理", "Tidy", "a--b", "-a", "a_b", "a" * 64, "a" * 65])
@pytest.mark.parametrize(
    "rest", ["---\nDo it.", "---\n", "license: MIT\n---\nDo it.", "compatibility:\n  - a\n---\nDo it."]
)
def test_validity_is_that_of_the_reference_validator(tmp_path, name, rest):
    (tmp_path / ".git").mkdir()
    folder = tmp_path / "skills" / name
    folder.mkdir(parents=True)
    (folder / "SKILL.md").write_text(f"---\nname: {name}\ndescription: Tidies.\n{rest}", encoding="utf-8")
    errors = validate_workspace(Workspace(tmp_path, tmp_path / ".git", tmp_path / ".git")).errors
    assert bool(errors) == bool(skills_ref.validate(folder))


def test_a_secret_an_unknown_key_and_an_empty_body_are_warnings(repo):
    token = "ghp_" + "Ab3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hL3nR6"
    repo.write("skills/tidy/SKILL.md", VALID.replace("---\nDo it.", "version: 2\n---"))
    repo.write("skills/tidy/scripts/run.sh", f"TOKEN=your-token\nTOKEN={token}\n")
    result = repo.thrice("validate").stdout
    assert "`version` is no key" in result and "no instructions" in result and "3 warnings" in result
    assert "scripts/run.sh: line 2 looks like a secret" in result and token not in result


def test_hand_written_zeref_and_shipped_skills_are_valid(repo):
    repo.write("skills/tidy/SKILL.md", VALID.replace("---\nDo", "trigger:\n  - x\nmax_turns: 5\n---\nDo"))
    repo.write("skills/_shared/notes.md", "Not a skill.")
    shipped = list(ROOT.glob("skills/*/SKILL.md"))
    for file in shipped:
        repo.write(file.relative_to(ROOT), file.read_bytes().replace(b"\n", b"\r\n"))
    assert validate_workspace(repo.workspace) == (len(shipped) + 1, 0, [], [])


def test_bom_and_other_letter_case_are_named(repo):
    repo.write("skills/tidy/SKILL.md", VALID.encode("utf-8-sig"))
    repo.write("skills/drafts/lower/skill.md", VALID)
    result = validate_workspace(repo.workspace)
    messages = " ".join(found.message for found in result.warnings)
    assert result.errors == [] and "no BOM" in messages and "named exactly SKILL.md" in messages


def test_lost_step_and_invented_command_are_warnings(repo):
    file = make_draft(repo) / "SKILL.md"
    replace_in(file, "load-ship-pots --batch <batch>", "load-ship-pots \\\n  --batch <batch-number>")
    assert len(validate_workspace(repo.workspace).warnings) == 1
    replace_in(file, "kiln pack-ship-pots --batch <batch>", "van drive")
    _, lost, invented = (found.message for found in validate_workspace(repo.workspace).warnings)
    assert "`kiln pack-ship-pots --batch <batch>` is in the evidence" in lost
    assert "no command like `van drive`" in invented


@pytest.mark.parametrize(
    ("written", "lost", "invented"),
    [
        ('oven heat 200\n# then\noven send "a; b" 2>&1', [], []),
        ('oven heat <degrees> && oven send "<note>" 2>&1 && oven wipe', [], ["oven wipe"]),
        ('oven heat 200; oven send "x" --force', [], ['oven send "x" --force']),
        ("oven heat 200", ['oven send "<note>" 2>&1'], []),
    ],
)
def test_commands_are_compared_through_chains_quotes_and_parameters(written, lost, invented):
    facts = {"steps": ['oven heat <degrees> && oven send "<note>" 2>&1']}
    assert compare_steps(f"```sh\n{written}\n```\n```json\n{{}}\n```", facts) == (lost, invented)


@given(st.lists(st.text(st.sampled_from("ab <>'\"\\|&;\n=-"), max_size=30).map("run ".__add__), max_size=3))
def test_draft_that_holds_exactly_its_steps_invents_none(steps):
    text = "".join(f"```sh\n{step} .\n```\n" for step in steps)
    assert compare_steps(text, {"steps": [f"{step} .\n" for step in steps]}).invented == []


@given(st.text(st.sampled_from("a :#-\n'\"é"), min_size=1), st.text(st.sampled_from("a-\n:")))
def test_approval_changes_nothing_but_the_marker(description, body):
    values = {"name": "a", "description": f"{description}\nstatus: draft\n", "metadata": {"kind": "routine"}}
    draft = as_draft(join_frontmatter(values, body))
    assert split_frontmatter(draft, "")[0]["metadata"] == {
        "status": "draft",
        "internal": True,
        "kind": "routine",
    }
    assert split_frontmatter(as_approved(draft), "") == (values, body)


@given(
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"]), st.sampled_from(["\n", "\r\n"])
)
def test_adding_and_dropping_a_line_keeps_a_files_bytes(encoding, newline):
    original = f"# Café{newline}{newline}Text{newline}".encode(encoding)
    content = Lines.of(original)
    content.add("- New")
    content = Lines.of(content.encode())
    assert content.drop("- New") and content.encode() == original


@pytest.mark.parametrize("command", ["list", "validate"])
def test_quick_commands_import_nothing_heavy(repo, command):
    make_draft(repo)
    timings = repo.thrice(command, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    imported = {line.rpartition("|")[2].strip() for line in timings.splitlines()}
    heavy = {"msgspec", "git", "jinja2", "rich", "filelock", "sqlite3", "markdown_it"}
    assert "yaml" in imported and not heavy & imported


@pytest.mark.parametrize("command", ["list", "validate"])
def test_quick_commands_need_a_repository(tmp_path, command):
    assert "not inside a git repository" in run_thrice(command, cwd=tmp_path, status=1).stderr


@pytest.mark.parametrize("command", ["list", "validate", "log"])
def test_closed_pipe_ends_a_command_quietly(repo, command):
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([*THRICE, command], cwd=repo.path, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (1, b"")


def test_script_and_pre_commit_hook_run_the_validator(repo):
    make_draft(repo)
    [hook] = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    for command in ([sys.executable, ROOT / "scripts/zeref-validate.py"], [ROOT / hook["entry"]]):
        result = subprocess.run(command, cwd=repo.path, capture_output=True, encoding="utf-8")
        assert result.returncode == 0 and WARNING in result.stdout


def test_script_hands_over_where_thrice_is_not_installed(repo):
    script = repo.write("scripts/zeref-validate.py", (ROOT / "scripts/zeref-validate.py").read_bytes())
    repo.write("scripts/run", 'echo "$@"; exit 7')
    result = subprocess.run([sys.executable, "-S", script, "--strict"], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (7, "validate --strict\n")


@pytest.mark.skipif(os.name == "nt", reason="no such folder can be made")
@pytest.mark.parametrize("command", [["validate", "--github"], ["audit", "--github"], ["verify"]])
def test_a_folders_name_gives_the_runner_no_command(repo, command):
    for name in ("a\n::stop-commands::x", "b ##[stop-commands]x"):
        repo.write(f"skills/{name}/SKILL.md", f"---\nname: a\n---\nSign in with {SECRET}.\n")
        repo.write(f"skills/{name}/PROVENANCE.md", "")
    lines = repo.thrice(*command, status=None).stdout.splitlines()
    plain = [line.strip() for line in lines if not line.startswith(("::error file=", "::warning file="))]
    assert any("stop-commands" in line for line in plain)
    assert not any(line.startswith("::") or "##[" in line for line in plain)


@pytest.mark.parametrize(
    "folder", [".claude/skills", ".agents/skills/group", ".opencode/skill", "packages/web/.claude/skills"]
)
def test_skills_in_a_clients_folder_are_counted_once_and_only_warned_about(repo, folder):
    repo.write(f"{folder}/good/SKILL.md", "---\nname: good\ndescription: Good.\n---\nDo it.\n")
    repo.write(f"{folder}/bad/SKILL.md", "---\nname: bad\ndescription: a: b\n---\nDo it.\n")
    repo.write("node_modules/kit/.claude/skills/theirs/SKILL.md", "Broken.")
    (repo.path / ".gemini/skills").mkdir(parents=True)
    (repo.path / ".gemini/skills/good").symlink_to(repo.path / folder / "good")
    make_draft(repo)
    approve_draft(repo.workspace, "ship-pots")
    repo.thrice("install", "--agent", "claude")
    said = repo.thrice("validate").stdout
    assert f"{folder}/bad/SKILL.md" in said and "Passed: 3 skills, 0 errors, 1 warning." in said
