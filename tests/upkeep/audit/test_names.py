"""Names in code, and when the line that holds one was written."""

import os

import pytest

from tests.upkeep.audit.auditing import commit, findings, history, messages, places

CODE = "def knead_dough(flour):\n    return flour * 2\n"
GUIDE = "# Guide\n\nStart with `knead_dough`.\n"


@pytest.mark.parametrize(
    ("file", "line", "text", "name"),
    [
        ("a.py", "class Oven:", "`Oven`", "Oven"),
        ("a.py", "    def pre_heat(self):", "`oven.pre_heat(200)`", "pre_heat"),
        ("a.py", "MAX_HEAT = 250", "MAX_HEAT", "MAX_HEAT"),
        ("a.tsx", "export const OvenDial = () => null;", "`<OvenDial />`", "OvenDial"),
        ("a.ts", "  async preHeat(to: number): Promise<void> {", "`preHeat()`", "preHeat"),
        ("a.tsx", "export default function OvenDial() {", "OvenDial", "OvenDial"),
        ("a.ts", "  maxHeat: 250,\n};\nheat(options.maxHeat);", "`maxHeat`", "maxHeat"),
        ("a.rs", "enum Heat {\n    Searing,\n}\nlet a = Heat::Searing;", "`Heat::Searing`", "Searing"),
        ("settings.ts", "  maxHeat: 250,", "`maxHeat`", "maxHeat"),
        ("a.sql", "CREATE TABLE IF NOT EXISTS oven_logs (", "`oven_logs`", "oven_logs"),
        ("tests/conftest.py", "def hot_oven():", "`hot_oven`", "hot_oven"),
        ("a.ts", "if (process.env.OVEN_URL) {}", "`OVEN_URL=x bake`", "OVEN_URL"),
        ("a.go", "func (o *Oven) PreHeat() error {", "`PreHeat`", "PreHeat"),
        ("a.go", '\tcmd.Flags().Bool("no-steam", false, "")', "`bake --no-steam`", "--no-steam"),
        ("a.rs", "    pub no_steam: bool,", "`bake --no-steam`", "--no-steam"),
        ("a.rs", "pub fn pre_heat() {}", "`oven::pre_heat`", "pre_heat"),
        ("a.cs", "    public static Task<int> PreHeat(int to)", "`Oven.PreHeat`", "PreHeat"),
        ("a.sh", "  -s|--steam) wet=1 ;;", "`--steam`", "--steam"),
        ("a.toml", "steam = true", "`steam`", "steam"),
        ("a.toml", "steam = true", "`oven.steam = false`", "steam"),
        ("a.json", '  "max-heat": 250,', "`max-heat`", "max-heat"),
        (".env.example", "OVEN_URL=local", "`$OVEN_URL`", "OVEN_URL"),
    ],
)
def test_a_removed_name_in_any_language(repo, file, line, text, name):
    removal = history(repo, {file: f"{line}\nrest\n", "AGENTS.md": f"Mind {text} here.\n"}, {file: "rest\n"})
    history(repo, {"later.txt": "Later.\n"})
    assert messages(repo) == [f"`{name}` was removed in {removal}."]


@pytest.mark.parametrize(
    ("file", "before", "after", "text"),
    [
        ("a.py", "from tins import loaf_tin\nx = loaf_tin(1)\n", "", "loaf_tin"),
        ("a.py", "bake(\n    max_workers=4,\n)\n", "", "max_workers"),
        ("a.py", "# def loaf_tin():\n", "", "loaf_tin"),
        ("a.py", "run(['git', 'push', '--force'])\n", "", "git push --force"),
        ("a.py", "run('jq')\n", "", "jq"),
        ("a.py", "parser.add_argument('--steam')\n", "def bake(steam: bool): ...\n", "--steam"),
        ("a.py", "parser.add_argument('--no-steam')\n", "def bake(no_steam: bool): ...\n", "--no-steam"),
        ("a.ts", "import type TinProps from 'tins';\n", "", "TinProps"),
        ("a.ts", "useQuery({\n  staleTime: 5,\n});\n", "", "staleTime"),
        ("a.py", "headers.add('Bearer')\n", "", "Bearer"),
        ("a.py", "class TinMaker: ...\n", "import tinmaker\n", "TinMaker"),
        ("a.py", "api_client = 1\n", "", "api_client.py"),
        ("tests/test_a.py", "def test_a():\n    def get_user(): ...\n", "", "get_user"),
        ("a.py", "url = environ['OVEN_BASE_URL']\n", "prefix = 'OVEN_'\nbase_url: str\n", "OVEN_BASE_URL"),
        ("a.go", 'flag.Bool("no-steam", false, "Flag")\nFlags("no-steam")\n', "NoSteam bool\n", "--no-steam"),
        (".eslintrc.json", '  "no-unused-vars": "off"\n', "", "no-unused-vars"),
        ("a.sh", "RUST_LOG=debug cargo test\n", "", "RUST_LOG"),
        (".github/workflows/ci.yml", "env:\n  RUST_LOG: debug\n", "", "RUST_LOG"),
        ("package.json", '{\n  "left-pad": "1"\n}\n', "{}", "left-pad"),
        ("vendor/tins.py", "def loaf_tin(): ...\n", "", "loaf_tin"),
    ],
)
def test_another_projects_name_or_a_respelled_flag_is_not_stale(repo, file, before, after, text):
    history(repo, {file: before, "AGENTS.md": f"Mind `{text}`.\n"}, {file: after})
    assert findings(repo) == []


def test_a_new_name_is_given_only_where_the_commit_shows_it(repo):
    other = "def proof_dough():\n    return 'risen'\n"
    history(repo, {"a.py": CODE, "b.py": other, "AGENTS.md": "Call `mix.knead_dough`, then `proof_dough`.\n"})
    change = {"a.py": None, "c.py": CODE.replace("knead", "fold"), "b.py": "def slash_dough():\n    cut()\n"}
    removal = history(repo, change)
    assert messages(repo) == [
        f"`knead_dough` was renamed to `fold_dough` in {removal}.",
        f"`proof_dough` was removed in {removal}.",
    ]
    repo.thrice("approve", repo.json("draft")["drafts"][0]["name"])
    assert repo.read("AGENTS.md") == "Call `mix.fold_dough`, then `proof_dough`.\n"


def test_a_setting_that_only_took_anothers_line_is_not_its_new_name(repo):
    code = "class Oven:\n    steam_level: int\n\nif oven.steam_level:\n    hiss(oven.steam_level)\n"
    history(repo, {"a.py": code, "AGENTS.md": "Set `steam_level`.\n"})
    removal = history(repo, {"a.py": "class Oven:\n    fan_speed: int\n\n"})
    assert messages(repo) == [f"`steam_level` was removed in {removal}."]


def test_a_name_that_moved_into_a_package_of_its_name_is_not_stale(repo):
    history(repo, {"util.py": "def with_backoff(): ...\n", "AGENTS.md": "Use `with_backoff`.\n"})
    history(repo, {"util.py": None, "requirements.txt": "backoff\n"})
    assert findings(repo) == []


def test_a_line_that_was_reworded_in_another_script_is_new(repo):
    history(repo, {"a.py": CODE, "AGENTS.md": "请使用 `knead_dough`。\n"})
    history(repo, {"a.py": None, "AGENTS.md": "已删除 `knead_dough`。\n"})
    assert findings(repo) == []


def test_a_component_that_only_its_file_named_and_that_a_comment_remembers(repo):
    history(repo, {"OvenDial.vue": "<template></template>\n", "AGENTS.md": "Use `<OvenDial>`.\n"})
    removal = history(repo, {"OvenDial.vue": None, "a.ts": "// This replaces OvenDial.\nturn();\n"})
    assert messages(repo) == [f"`OvenDial` was removed in {removal}."]


def test_the_commit_is_the_one_that_took_the_last_declaration(repo):
    history(repo, {"a.py": CODE, "AGENTS.md": GUIDE}, {"b.py": CODE}, {"a.py": None})
    removal = history(repo, {"b.py": None})
    assert messages(repo) == [f"`knead_dough` was removed in {removal}."]


@pytest.mark.parametrize(
    "later",
    [
        {"AGENTS.md": "# Guide\n\n*   Start with\n    **`knead_dough`**\n"},
        {"AGENTS.md": None, "CLAUDE.md": GUIDE},
        {"AGENTS.md": "# Guide\n", 'é "x"/AGENTS.md' if os.name != "nt" else "é/AGENTS.md": GUIDE},
    ],
    ids=["reformatted", "renamed", "split off"],
)
def test_a_line_that_is_only_moved_keeps_its_age(repo, later):
    history(repo, {"a.py": CODE, "AGENTS.md": GUIDE}, {"a.py": None}, later)
    assert [kind for _, _, kind in places(repo)] == ["missing-name"]


def test_a_line_that_was_written_with_the_removal_or_since_is_not_stale(repo):
    history(repo, {"a.py": CODE, "AGENTS.md": GUIDE})
    history(repo, {"a.py": None, "AGENTS.md": "We dropped `knead_dough` with `a.py`.\n"})
    history(repo, {"CLAUDE.md": "Bring back `knead_dough` only if asked.\n"})
    repo.write("CLAUDE.md", repo.read("CLAUDE.md") + "Once `a.py` had `knead_dough`.\n")
    repo.write("GEMINI.md", GUIDE)
    assert findings(repo) == []


def test_a_name_that_came_and_went_after_the_line_is_not_stale(repo):
    history(repo, {"AGENTS.md": GUIDE}, {"a.py": CODE}, {"a.py": None})
    assert findings(repo) == []


def test_a_removal_on_a_merged_branch_whatever_gits_settings(repo):
    history(repo, {"a.py": CODE, "AGENTS.md": GUIDE})
    repo.git("switch", "-qc", "tidy")
    removal = history(repo, {"a.py": None})
    repo.git("switch", "-q", "main")
    history(repo, {"b.py": "pass\n"})
    repo.git("merge", "-q", "--no-edit", "tidy")
    for key, value in [("color.ui", "always"), ("diff.external", "false"), ("diff.mnemonicPrefix", "true")]:
        repo.git("config", key, value)
    assert messages(repo) == [f"`knead_dough` was removed in {removal}."]


def test_an_ignored_file_is_as_old_as_its_last_save(repo):
    os.environ["GIT_COMMITTER_DATE"] = "2020-01-01T00:00:00Z"
    history(repo, {"a.py": CODE, ".gitignore": "CLAUDE.local.md\n"})
    os.utime(repo.write("CLAUDE.local.md", GUIDE), (1.6e9, 1.6e9))
    del os.environ["GIT_COMMITTER_DATE"]
    history(repo, {"a.py": None})
    assert places(repo) == [("CLAUDE.local.md", 3, "missing-name")]


def test_the_result_follows_edits_commits_and_branches(repo):
    history(repo, {"a.py": CODE, "AGENTS.md": GUIDE})
    assert findings(repo) == []
    repo.write("a.py", "")
    assert messages(repo) == ["`knead_dough` was removed in a change that is not yet committed."]
    first = commit(repo)
    assert messages(repo) == [f"`knead_dough` was removed in {first}."]
    repo.git("commit", "-q", "--amend", "-m", "Reworded")
    assert first not in messages(repo)[0]
    repo.write("new.py", CODE)
    assert findings(repo) == []


def test_history_is_read_once_and_never_for_status(repo, tmp_path):
    def reads_history(command):
        trace = tmp_path / "trace"
        trace.write_text("")
        output = repo.thrice(command, env={"GIT_TRACE": str(trace)}).stdout
        return " -U0 " in trace.read_text(), "1 finding" in output

    history(repo, {"a.py": CODE, "AGENTS.md": GUIDE}, {"a.py": None})
    assert reads_history("status") == (False, False)
    assert reads_history("audit") == (True, True)
    history(repo, {"b.py": "pass\n"})
    assert reads_history("status") == reads_history("audit") == (False, True)
    (repo.path / ".git/thrice/cache/audit.json").write_text("damaged")
    history(repo, {"c.py": "pass\n"})
    assert reads_history("audit") == (True, True)


def test_a_repository_with_no_commit(repo):
    repo.git("checkout", "-q", "--orphan", "new")
    repo.write("AGENTS.md", GUIDE + "See [ovens](docs/ovens.md).\n")
    assert places(repo) == [("AGENTS.md", 4, "broken-link")]
