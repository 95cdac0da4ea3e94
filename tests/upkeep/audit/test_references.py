"""The audit against the repository."""

import pytest

from tests.review.drafts import clone
from tests.upkeep.audit.auditing import SKILL, findings, messages, places, write_skill


@pytest.fixture
def repo(repo):
    repo.write("scripts/knead.sh", "#!/bin/sh\necho kneading the dough\n")
    repo.write("docs/ovens.md", "# Ovens\n\nThey are hot.\n")
    repo.write(".gitignore", "dist/\n*.generated.sh\n")
    repo.commit("Add the tools")
    return repo


def test_a_renamed_file_is_given_its_new_name_through_two_renames(repo):
    repo.write("AGENTS.md", "# Guide\n\nRun `./scripts/knead.sh` first.\n")
    for old, new in [("knead", "mix"), ("mix", "stir")]:
        repo.git("mv", f"scripts/{old}.sh", f"scripts/{new}.sh")
        repo.commit("Rename")
    message = "`scripts/knead.sh` was renamed to `scripts/stir.sh`."
    assert findings(repo) == [{"path": "AGENTS.md", "line": 3, "kind": "missing-file", "message": message}]


def test_a_removed_file_is_gone_and_a_shallow_clone_guesses_by_name(repo, tmp_path):
    repo.write("CLAUDE.md", "```sh\nsh scripts/knead.sh\n```\n")
    repo.git("rm", "-q", "scripts/knead.sh")
    repo.write("scripts/bread/knead.sh", "wholly rewritten\n")
    repo.commit("Rewrite")
    assert messages(repo) == ["`scripts/knead.sh` is gone. It may now be `scripts/bread/knead.sh`."]
    copy = clone(repo, tmp_path / "copy", "--depth=1")
    assert messages(copy) == ["`scripts/knead.sh` does not exist. It may now be `scripts/bread/knead.sh`."]
    assert copy.git("status", "--porcelain") == ""


def test_links_and_imports_lead_from_the_documents_own_folder(repo):
    repo.write("web/CLAUDE.md", "See [ovens](../docs/ovens.md#heat).\nSee [more](ovens.md).\n\n@tins.md\n")
    assert places(repo) == [("web/CLAUDE.md", 2, "broken-link"), ("web/CLAUDE.md", 4, "broken-link")]
    assert "It may now be `../docs/ovens.md`" in messages(repo)[0]


@pytest.mark.parametrize(
    "text",
    [
        "Run a script, for example `scripts/glaze.sh`.",
        "Create `scripts/glaze.sh`.",
        "Run `scripts/<name>.sh`, `scripts/*.sh`, `scripts/my-task.sh` and `scripts/$TASK.sh`.",
        "The build is in `dist/app.js`, and `scripts/env.generated.sh` sets it up.",
        "`scripts/glaze.sh` was removed.",
        "Branch from `origin/main`, and import `flour/sieve.js`.",
        "Open `knead.sh`.",
        "```python\nopen('scripts/glaze.sh')\n```",
        "<!-- `scripts/glaze.sh` -->",
        "## Example\n\n`scripts/glaze.sh`",
        "See [a site](https://example.com/a.md), [a part](#part) and [a page](path/to/page.md).",
        "Run `scripts/glaze.sh`. <!-- thrice: ignore -->",
    ],
    ids=lambda text: text[:20],
)
def test_examples_placeholders_and_generated_files_are_not_missing(repo, text):
    repo.write("AGENTS.md", text + "\n")
    repo.write("CLAUDE.md", "Run `scripts/glaze.sh`.\n")
    assert places(repo) == [("CLAUDE.md", 1, "missing-file")]


@pytest.mark.parametrize(
    ("file", "content", "runner"),
    [
        ("package.json", '{"scripts": {"TASK": "true"}}', "npm run"),
        ("package.json", '{"scripts": {"TASK": "true"}}', "pnpm"),
        ("deno.json", '{"tasks": {"TASK": "true"}}', "deno task"),
        ("composer.json", '{"scripts": {"TASK": "true"}}', "composer run"),
        ("Makefile", "TASK: flour\n\ttrue\n", "make"),
        ("justfile", "TASK oven='hot':\n  true\n", "just"),
        ("mise.toml", '[tasks.TASK]\nrun = "true"\n', "mise run"),
        ("Taskfile.yml", "tasks:\n  TASK:\n    cmds: ['true']\n", "task"),
    ],
)
def test_a_renamed_task(repo, file, content, runner):
    repo.write("AGENTS.md", f"Run `{runner} bake`.\n")
    repo.write(file, content.replace("TASK", "bake"))
    repo.commit("Add a task")
    assert findings(repo) == []
    repo.write(file, content.replace("TASK", "bake-all"))
    repo.commit("Rename it")
    assert places(repo) == [("AGENTS.md", 1, "missing-task")]
    assert messages(repo) == [f"`{runner} bake` was renamed to `{runner} bake-all`."]


def test_a_task_is_missing_only_where_its_runners_files_prove_it(repo):
    repo.write("package.json", '{"scripts": {"lint": "true"}}')
    repo.write("web/package.json", '{"scripts": {"serve": "true"}}')
    repo.write("Makefile", "include more.mk\nall:\n")
    repo.write(
        "AGENTS.md", "Run `npm run serve`, `pnpm install`, `make bake`, `just bake`, `npm run bake`.\n"
    )
    assert messages(repo) == ["`npm run bake` is not defined."]


def test_every_place_that_agents_load_from_is_read_once(repo):
    read = [".claude/commands/git/ship.md", ".claude/rules/style.md", ".cursor/rules/style.mdc"]
    read += [".github/copilot-instructions.md", "GEMINI.md", "docs/imported.md", "web/AGENTS.md"]
    for path in [*read, "templates/app/AGENTS.md", "docs/other.md"]:
        repo.write(path, "Run `scripts/glaze.sh`.\n")
    repo.write("AGENTS.md", "@docs/imported.md\n@AGENTS.md\n")
    (repo.path / "CLAUDE.md").symlink_to("GEMINI.md")
    write_skill(repo, "Run `scripts/glaze.sh`.")
    assert [path for path, _, _ in places(repo)] == sorted([*read, SKILL])
