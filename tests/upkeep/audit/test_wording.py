"""The audit of documents as text, and the command itself."""

import pytest

from tests.upkeep.audit.auditing import SKILL, findings, history, places, write_skill

TOKEN = "ghp_" + "Ab3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hL3nR6"


def test_secrets_and_home_paths_are_found_and_never_quoted(repo):
    lines = ["TOKEN=your-token-here", f"TOKEN={TOKEN}", "cd /Users/you/app", "cd /Users/quillon/app"]
    repo.write("AGENTS.md", "\n".join([*lines, "The image works in /home/node/app."]))
    assert places(repo) == [("AGENTS.md", 2, "secret"), ("AGENTS.md", 4, "home-path")]
    printed = repo.thrice("audit", "--github").stdout
    assert TOKEN[4:12] not in printed and "quillon" not in printed


def test_a_file_that_git_ignores_may_name_its_owners_folders(repo):
    repo.write(".gitignore", "CLAUDE.local.md\n")
    repo.write("CLAUDE.local.md", f"cd /Users/quillon/app\nTOKEN={TOKEN}\n")
    assert places(repo) == [("CLAUDE.local.md", 2, "secret")]


@pytest.mark.parametrize(
    ("description", "more", "is_found"),
    [
        ("Bakes the loaves of the shop.", "", True),
        ("Bakes the loaves. Use when the dough is ready.", "", False),
        ("Bakes the loaves of the shop.", "when_to_use: After kneading.\n", False),
        ("Bakes the loaves of the shop.", "disable-model-invocation: true\n", False),
        ("面团准备好时烤面包", "", False),
    ],
)
def test_a_description_that_never_says_when(repo, description, more, is_found):
    write_skill(repo, description=description, more=more)
    assert places(repo) == [(SKILL, 3, "no-trigger")] * is_found


def test_a_comment_silences_a_finding_in_frontmatter(repo):
    write_skill(repo, description="Bakes the loaves of the shop. # thrice: ignore")
    assert findings(repo) == []


def test_each_kind_of_file_has_its_own_length(repo):
    write_skill(repo, "Bake.\n" * 400)
    repo.write("CLAUDE.md", ("x" * 99 + "\n") * 390)
    assert findings(repo) == []
    write_skill(repo, "Bake.\n" * 500)
    repo.write("AGENTS.md", ("x" * 99 + "\n") * 390)
    repo.write("CLAUDE.md", ("x" * 99 + "\n") * 410)
    assert places(repo) == [
        (SKILL, 501, "too-long"),
        ("AGENTS.md", 328, "too-long"),
        ("CLAUDE.md", 401, "too-long"),
    ]


def test_codex_has_one_limit_for_a_folders_file_and_those_above_it(repo):
    for folder in ("", "web/", "web/app/", "api/"):
        repo.write(f"{folder}AGENTS.md", ("x" * 99 + "\n") * 120)
    assert places(repo) == [("web/app/AGENTS.md", 88, "too-long")]
    repo.write("AGENTS.override.md", "Be brief.\n")
    assert findings(repo) == []


def test_claude_has_one_limit_for_all_descriptions(repo):
    for number in range(9):
        assert findings(repo) == []
        words = " ".join(f"loaf{number}x{place:03}" for place in range(90 + number))
        write_skill(repo, name=f"bake-{number}", description=f"Use when {words}")
    assert places(repo) == [(".claude/skills/bake-8/SKILL.md", 3, "too-long")]


def test_two_skills_for_one_job_but_not_siblings_or_copies(repo):
    job = "Builds the image, pushes it and rolls the {} cluster. Use when asked to deploy."
    for name in ("staging", "production"):
        copy = write_skill(repo, name=f"deploy-{name}", description=job.format(name))
    repo.write(".agents/skills/deploy-production/SKILL.md", copy.read_text())
    assert findings(repo) == []
    write_skill(
        repo,
        name="ship",
        description="Use when asked to deploy. It builds and pushes the image, rolls the staging cluster.",
    )
    named = [f"{found['path']} {found['message']}" for found in findings(repo) if found["kind"] == "same-job"]
    assert len(named) == 1 and "/ship/" in named[0] and "/deploy-staging/" in named[0]


def test_a_file_that_cannot_be_read_is_a_finding(repo):
    with repo.write("AGENTS.md", "").open("wb") as file:
        file.truncate(65 * 2**20)
    write_skill(repo, description="[broken: when")
    assert places(repo) == [("AGENTS.md", 1, "unreadable")]


def test_only_strict_fails_and_github_gets_annotations(repo):
    assert "nothing to audit" in repo.thrice("audit", "--strict").stdout
    repo.write("AGENTS.md", "\nSee [this](docs/ovens.md).\n")
    assert "::" not in repo.thrice("audit").stdout
    assert "::warning file=AGENTS.md,line=2::The link" in repo.thrice("audit", "--github").stdout
    in_ci = repo.thrice("audit", "--strict", status=1, env={"GITHUB_ACTIONS": "true"})
    assert "::error file=AGENTS.md,line=2::" in in_ci.stdout
    assert len(repo.json("audit", "--strict", status=1, env={"GITHUB_ACTIONS": "true"})["findings"]) == 1
    repo.thrice("validate", "--strict")


def test_no_command_is_run_from_a_document_or_a_task_file(repo):
    repo.write("Makefile", "X := $(shell touch ran)\nall:\n\ttouch ran\n")
    guide = "Run `touch ran`, `make all` and `make bake`.\n\n!`touch ran`\n"
    makefile = repo.read("Makefile")
    history(repo, {"AGENTS.md": guide, "Makefile": makefile + "bake:\n"}, {"Makefile": makefile})
    assert places(repo) == [("AGENTS.md", 1, "missing-task")]
    assert not (repo.path / "ran").exists()


def test_status_gives_one_line_for_as_long_as_there_are_findings(repo):
    repo.write("AGENTS.md", "See [this](docs/ovens.md) and [that](docs/tins.md).\n")
    (line,) = [line for line in repo.thrice("status").stdout.splitlines() if line.startswith("Audit")]
    assert line.endswith("2 findings in 1 file of instructions and skills. Run `thrice audit`.")
    repo.write("docs/ovens.md", "")
    assert "1 finding in 1 file" in repo.thrice("status").stdout
    repo.write("AGENTS.md", "See [this](docs/ovens.md).\n")
    assert "udit" not in repo.thrice("status").stdout
    repo.commit("Write it")
    repo.thrice("status")
    (repo.path / "docs/ovens.md").unlink()
    assert "1 finding in 1 file" in repo.thrice("status").stdout


def test_status_names_a_skill_that_fails_validation(repo):
    repo.write("skills/ops/ship/SKILL.md", "No frontmatter.\n")
    assert repo.json("status")["next"] == "thrice validate"


def test_the_skills_that_thrice_installs_are_not_audited(repo):
    repo.thrice("install", "--agent", "claude", "--agent", "codex")
    assert repo.json("audit")["findings"] == []
