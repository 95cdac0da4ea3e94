"""The audit against the repository."""

import pytest

from tests.upkeep.audit.auditing import SKILL, commit, findings, history, messages, places, write_skill


@pytest.fixture
def repo(repo):
    repo.write("scripts/knead.sh", "#!/bin/sh\necho kneading the dough\n")
    repo.write("docs/ovens.md", "# Ovens\n\nThey are hot.\n")
    repo.write(".gitignore", "dist/\n*.generated.sh\n")
    repo.commit("Add the tools")
    return repo


def test_a_renamed_file_is_given_its_new_name_through_two_renames(repo):
    history(repo, {"AGENTS.md": "# Guide\n\nRun `./scripts/knead.sh` first.\n"})
    repo.git("mv", "scripts/knead.sh", "scripts/mix.sh")
    first = commit(repo)
    repo.git("mv", "scripts/mix.sh", "scripts/stir.sh")
    commit(repo)
    message = f"`scripts/knead.sh` was renamed to `scripts/stir.sh` in {first}."
    assert findings(repo) == [{"path": "AGENTS.md", "line": 3, "kind": "missing-file", "message": message}]


def test_a_rewritten_file_is_guessed_by_name(repo):
    history(repo, {"CLAUDE.md": "```sh\nsh scripts/knead.sh\n```\n"})
    removal = history(repo, {"scripts/knead.sh": None, "scripts/bread/knead.sh": "wholly rewritten\n"})
    assert messages(repo) == [
        f"`scripts/knead.sh` was removed in {removal}. It may now be `scripts/bread/knead.sh`."
    ]


def test_a_folder_that_the_code_still_makes_is_not_stale(repo):
    files = {"news/next/1.txt": "Fixed.\n", "old/next/1.txt": "Old.\n", "release.py": "empty('news/next')\n"}
    guide = {"AGENTS.md": "Add a note to `news/next/`.\nSee `old/next/`.\n", "docs/a.md": "'old/next'\n"}
    history(repo, files | guide, {"news/next/1.txt": None, "old/next/1.txt": None})
    assert places(repo) == [("AGENTS.md", 2, "missing-file")]


@pytest.mark.parametrize(
    "text",
    [
        "`src/jobs/**/*.py`",
        "`src/jobs/<name>.py`",
        "`nightly.py`",
        "```text\nsrc/\n└── jobs/\n```",
        "See src/jobs/nightly.py.",
        '`"$CLAUDE_PROJECT_DIR"/src/jobs/nightly.py`',
    ],
)
def test_a_deleted_folder_however_it_is_named(repo, text):
    history(
        repo, {"src/jobs/nightly.py": "", "src/main.py": "", "AGENTS.md": text}, {"src/jobs/nightly.py": None}
    )
    assert [kind for _, _, kind in places(repo)] == ["missing-file"]


@pytest.mark.parametrize(
    "text", ["```\ncore/\n  jobs/\n```", "```\ncore\n└── jobs/\n```", "In `core/`:\n- `jobs/`"]
)
def test_a_folder_under_another_in_a_tree(repo, text):
    moved = {"jobs/nightly.py": None, "core/jobs/nightly.py": "pass\n"}
    history(repo, {"jobs/nightly.py": "pass\n", "core/main.py": "", "AGENTS.md": text}, moved)
    assert findings(repo) == []


@pytest.mark.parametrize(
    ("rule", "line"),
    [
        (".claude/rules/a.md", 'paths: ["docs/**", "api/**/*.{py,pyi}"]'),
        (".claude/rules/a.md", "paths:\n  - docs/*.md\n  - api/ # the server"),
        (".cursor/rules/a.mdc", "globs: *.md,api/**"),
        (".github/instructions/a.instructions.md", 'applyTo: "api/*.py, **/*.rs"'),
    ],
)
def test_a_rules_glob_whose_folder_moved(repo, rule, line):
    text = f"---\n{line}\n---\nBe brief.\n"
    history(repo, {rule: text, "api/a.py": "pass\n"}, {"api/a.py": None, "server/a.py": "pass\n"})
    assert [kind for _, _, kind in places(repo)] == ["unmatched-glob"]
    repo.thrice("approve", repo.json("draft")["drafts"][0]["name"])
    assert repo.read(rule) == text.replace("api/", "server/")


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
        "Add `scripts/new/docs/ovens.md`.",
        "```python\nopen('docs/ovens.md')\n```",
        "<!-- `docs/ovens.md` -->",
        "## Example\n\n`scripts/glaze.sh`",
        "See [a site](https://example.com/a.md), [a part](#part) and [a page](path/to/page.md).",
        "See `docs/ovens.md`. <!-- thrice: ignore -->",
    ],
    ids=lambda text: text[:20],
)
def test_examples_placeholders_and_generated_files_are_not_missing(repo, text):
    history(repo, {"AGENTS.md": text + "\n", "CLAUDE.md": "See `docs/ovens.md`.\n"}, {"docs/ovens.md": None})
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
    rename = commit(repo)
    assert places(repo) == [("AGENTS.md", 1, "missing-task")]
    assert messages(repo) == [f"`{runner} bake` was renamed to `{runner} bake-all` in {rename}."]


def test_a_task_that_never_existed_counts_only_where_a_plain_list_lacks_it(repo):
    repo.write("package.json", '{"scripts": {"lint": "true"}}')
    repo.write("web/package.json", '{"scripts": {"serve": "true"}}')
    repo.write("Makefile", "all:\n")
    text = "Run `npm run serve`, `pnpm install`, `make bake`, `just bake`, `npm run bake`.\n\n"
    history(repo, {"AGENTS.md": text + "There is no `npm test`.\n"})
    write_skill(repo, "Run `npm run bake`.")
    repo.write("README.md", "In your own app, run `npm run bake`.\n")
    repo.write("CLAUDE.md", "@README.md\n\n```sh\ncd ../site\nnpm run bake\n```\n")
    assert messages(repo) == ["`npm run bake` is not defined."]


@pytest.mark.parametrize(
    ("call", "before", "after"),
    [
        (
            "task bake",
            {"Taskfile.yml": "tasks: {bake: a, bake-all: b}\n"},
            {
                "Taskfile.yml": "includes: {x: {taskfile: x.yml, flatten: true}}\ntasks: {bake-all: b}\n",
                "x.yml": "tasks: {bake: a}\n",
            },
        ),
        ("make bake", {"Makefile": "bake:\n"}, {"Makefile": "ifdef HOT\n  bake:\nendif\nall:\n"}),
        ("make bake", {"Makefile": "bake:\n"}, {"Makefile": "all:\n", "bake.c": "int main;\n"}),
        ("make bake-rye", {"Makefile": "bake-rye:\n"}, {"Makefile": "bake-%:\n"}),
        ("make bake", {"Makefile": "bake:\n"}, {"Makefile": "include $(SHARED)/rules\n"}),
        (
            "just bake",
            {"justfile": "bake:\n"},
            {"justfile": "import 'a/b.justfile'\n", "a/b.justfile": "bake:\n"},
        ),
        (
            "npm run start",
            {"package.json": '{"scripts": {"start": "a"}}'},
            {"package.json": "{}", "server.js": ""},
        ),
        ("bun test", {"package.json": '{"scripts": {"test": "a"}}'}, {"package.json": "{}"}),
        (
            "pnpm knip",
            {"package.json": '{"scripts": {"knip": "knip"}}'},
            {"package.json": '{"devDependencies": {"knip": "5"}}'},
        ),
        (
            "mise run bake",
            {"mise.toml": "[tasks.bake]\n"},
            {"mise.toml": "[tools]\n", "mise-tasks/bake": "a b\n"},
        ),
    ],
)
def test_a_task_that_is_now_defined_in_another_way(repo, call, before, after):
    history(repo, before | {"AGENTS.md": f"```sh\n{call}\n```\n"}, after)
    assert findings(repo) == []


def test_an_include_does_not_hide_a_removed_target(repo):
    history(repo, {"Makefile": "-include .env\nbake:\nall:\n", "AGENTS.md": "Run `make -j4 bake`.\n"})
    removal = history(repo, {"Makefile": "-include .env\nall:\n"})
    assert messages(repo) == [f"`make -j4 bake` was removed in {removal}."]


@pytest.mark.parametrize(
    "call",
    [
        "pnpm --filter @shop/site run lint",
        "pnpm -F site lint",
        "pnpm --filter=./apps/web lint",
        "pnpm -C apps/web run lint",
        "npm run lint -w apps/web",
        "npm --prefix apps/web run lint",
        "yarn workspace @shop/site lint",
        "bun run --cwd apps/web lint",
        "cd apps/web && npm run lint",
    ],
)
def test_a_task_that_one_package_has_lost(repo, call):
    site = '{"name": "@shop/site", "scripts": {"lint": "true"}}'
    files = {"apps/web/package.json": site, "package.json": '{"scripts": {"lint": "true"}}'}
    history(repo, files | {"AGENTS.md": f"Run `{call}`.\n\nRun `npm run lint`.\n"})
    assert findings(repo) == []
    history(repo, {"apps/web/package.json": site.replace("lint", "check")})
    assert places(repo) == [("AGENTS.md", 1, "missing-task")]


def test_every_place_that_agents_load_from_is_read_once_and_can_be_fixed(repo):
    read = [".claude/commands/git/ship.md", ".claude/rules/style.md", ".cursor/rules/style.mdc"]
    read += [".github/copilot-instructions.md", "GEMINI.md", "docs/imported.md", "web/AGENTS.md", SKILL]
    read += [".claude/skills/bake/references/rye.md", "plugin/roast/SKILL.md", "web/.claude/rules/style.md"]
    read += [
        "web/.claude/commands/serve.md",
        "web/.cursor/rules/style.mdc",
        "web/.agents/skills/fry/SKILL.md",
    ]
    unread = [
        "templates/app/AGENTS.md",
        "docs/other.md",
        "tests/stored/a/SKILL.md",
        "tests/a/.claude/rules/a.md",
    ]
    unread += [".claude/skills/bake/PROVENANCE.md", ".claude/skills/bake/assets/plan.md"]
    for path in [*read, *unread]:
        repo.write(path, "Run `scripts/knead.sh`.\n")
    (repo.path / "CLAUDE.md").symlink_to("GEMINI.md")
    history(repo, {"AGENTS.md": "@docs/imported.md\n@AGENTS.md\n"})
    repo.git("mv", "scripts/knead.sh", "scripts/mix.sh")
    commit(repo)
    assert [path for path, _, _ in places(repo)] == sorted(read)
    while drafts := repo.json("draft")["drafts"]:
        repo.thrice("approve", *(draft["name"] for draft in drafts))
    assert findings(repo) == []


def test_a_skills_paths_start_from_its_folder(repo):
    folder = ".claude/skills/bake"
    write_skill(repo, "Run `${CLAUDE_SKILL_DIR}/bin/heat.py`.")
    history(repo, {f"{folder}/bin/heat.py": "heat()\n", f"{folder}/more/rye.md": "Run `bin/heat.py`.\n"})
    assert findings(repo) == []
    rename = history(repo, {f"{folder}/bin/heat.py": None, f"{folder}/bin/warm.py": "heat()\n"})
    assert messages(repo) == [f"`bin/heat.py` was renamed to `bin/warm.py` in {rename}."] * 2


def test_a_file_whose_name_is_one_letter_off(repo):
    wrong = ["AGENT.md", "CLADUE.md", "gemini.md", "web/AGENTZ.md", ".cursorrule"]
    wrong += [".github/copilot-instruction.md", ".claude/skills/fry/SKILLS.md", "skills/boil/skill.md"]
    for path in [
        *wrong,
        "docs/agents.md",
        "docs/AGENT.md",
        "docs/SKILLS.md",
        "EVENTS.md",
        "api/AGENT.md",
        "api/AGENTS.md",
    ]:
        repo.write(path, "Be brief.\n")
    assert places(repo) == [(path, 1, "misnamed-file") for path in sorted(wrong)]
