import json
from pathlib import Path

import pytest

from tests.lessons.helpers import SECRET, configure, descriptions, entry, read_lines, write, write_lines
from thrice.errors import UserError
from thrice.lessons.learning import add_learning, search_lessons
from thrice.lessons.learning_store import LearningStore
from thrice.lessons.search import search_learnings
from thrice.lessons.settings import memory_settings


def test_added_learning_is_stored_under_a_header_with_its_project(repo, store):
    repo.thrice("memory", "add", "Pattern", "Hash passwords with bcrypt")
    header, stored = read_lines(store.directory / "patterns.jsonl")
    assert header == {"version": "1.0", "created": "2026-06-05T13:00:00.000Z"}
    assert stored.items() >= {"project": "project", "category": "security"}.items()
    assert (stored["description"], stored["timestamp"]) == ("Hash passwords with bcrypt", header["created"])


def test_duplicates_are_one_entry_that_remembers_each_project(store, thrice):
    assert add_learning("patterns", "Pin `ruff` in CI.", "shop")
    assert not add_learning("patterns", "pin  ruff in ci", "blog")
    assert [found["projects"] for found in store.files("patterns").active] == [["shop", "blog"]]
    stats = json.loads(thrice("memory", "stats", "--json").stdout)
    assert stats["by_type"] == {"patterns": 1, "mistakes": 0, "successes": 0}
    assert stats["by_project"] == {"shop": 1, "blog": 1}


def test_list_show_and_search(store, thrice):
    days = [entry(f"Docker tip {day}", timestamp=f"2026-05-0{day}T12:00:00Z") for day in (1, 3, 2)]
    write_lines(store.directory / "patterns.jsonl", days)
    write_lines(store.directory / "mistakes.jsonl", [entry("Ran DOCKER as root"), entry("Größe vergessen")])
    assert (
        "Patterns: 3\n  2026-05-03 [shop] Docker tip 3 (b93f1b9a, shared)\n"
        in thrice("memory", "list").stdout
    )
    shown = thrice("memory", "show", "patterns", "--limit", 2).stdout.splitlines()
    assert [line.split()[4] for line in shown[:2]] == ["3", "2"]
    assert "2 of 3" in shown[2]
    found = json.loads(thrice("memory", "search", "root docker", "--format", "json").stdout)
    assert found["results"] == [entry("Ran DOCKER as root", type="mistakes")]
    assert [found["description"] for found in search_lessons("GRÖSSE", 5)] == ["Größe vergessen"]
    assert search_lessons(".*", 5) == []


@pytest.mark.parametrize(
    ("query", "text", "other"),
    [
        ("authentication", "Use JWT with refresh tokens for auth", "Name the author"),
        ("db migrations", "Back up the database before migrating", "Migrate the docs"),
        ("数据库迁移", "迁移数据库之前先备份", "提交之前先格式化"),
        ("备份", "迁移数据库之前先备份", "提交之前先格式化"),
        ("ﾃﾞﾌﾟﾛｲ前の確認", "デプロイする前に設定を確認する", "テストを確認する"),
    ],
)
def test_search_finds_other_forms_and_text_without_spaces(query, text, other):
    for description in (text, other):
        add_learning("patterns", description, "shop", "general")
    assert [found["description"] for found in search_lessons(query)] == [text]


def test_a_learning_over_the_limit_is_refused_and_not_cut():
    with pytest.raises(UserError, match="2,000 characters"):
        add_learning("patterns", "word " * 500, "shop")


def test_search_finds_a_word_that_json_escapes_hide(store):
    write_lines(store.directory / "patterns.jsonl", [entry("Café"), entry("other")])
    assert [len(search_lessons(word, 5)) for word in ("café", "description")] == [1, 0]


def test_overflow_is_archived_and_still_searched_and_deduplicated(store):
    configure(max_entries_per_type=2)
    for number in range(5):
        add_learning("patterns", f"note {number}", "shop")
    assert not add_learning("patterns", "note 0", "blog")
    assert [line.get("description") for line in read_lines(store.directory / "patterns.jsonl")] == [
        None,
        "note 3",
        "note 4",
    ]
    assert len(read_lines(store.directory / "archive/patterns.jsonl")) == 4
    assert search_learnings(store, "note 0")[0][1]["projects"] == ["shop", "blog"]


def test_dedupe_merges_what_was_stored_with_dedupe_off(thrice):
    configure(dedupe=False)
    assert all(add_learning("mistakes", "Forgot the index", name) for name in ("shop", "shop", "blog"))
    assert "Merged 2 duplicates" in thrice("memory", "dedupe").stdout
    assert [found["projects"] for found in LearningStore().files("mistakes").active] == [["shop", "blog"]]


def test_clear_makes_a_backup_that_import_restores(thrice):
    add_learning("patterns", "Keep this", "shop")
    add_learning("mistakes", "Lose this", "shop")
    (backup,) = json.loads(thrice("memory", "clear", "mistakes", "--json").stdout)["backups"]
    assert (descriptions("patterns"), descriptions("mistakes")) == (["Keep this"], [])
    thrice("memory", "import", backup)
    assert descriptions("mistakes") == ["Lose this"]
    thrice("memory", "clear", "all")
    assert descriptions("patterns") + descriptions("mistakes") == []


@pytest.mark.parametrize("command", ["show", "clear"])
def test_type_cannot_name_another_file(thrice, command):
    assert "patterns" in thrice("memory", command, "../config", status=2).stderr
    with pytest.raises(UserError, match="not a type"):
        add_learning("../config", "text", "shop")


def test_secrets_leak_neither_into_the_store_nor_out_of_a_foreign_file(store, thrice):
    add_learning("patterns", f"{'a ' * 990}{SECRET}", f"https://bot:{SECRET}@host.invalid")
    assert SECRET[:8] not in (store.directory / "patterns.jsonl").read_text()
    write_lines(store.directory / "mistakes.jsonl", [entry(f"pushed {SECRET} \x1b[2J", password="hunter22")])
    for arguments in (["list"], ["show", "mistakes", "--json"], ["search", "pushed"], ["export", "-"]):
        output = thrice("memory", *arguments).stdout
        assert "pushed [REDACTED]" in output
        assert not any(leak in output for leak in (SECRET[:8], "hunter22", "\x1b"))


def test_settings_come_from_the_environment_then_our_config_then_lokis(home, monkeypatch):
    loki = "memory:\n  directory: ~/.loki/learnings\n  dedupe: false\n  max_entries_per_type: 5\n"
    write(home / ".config/loki-mode/config.yaml", loki.replace("\n", "\r\n").encode("utf-16"))
    assert memory_settings() == (home / ".loki/learnings", True, False, 5)
    configure(Max_Entries_Per_Type="7", Enabled="No")
    assert memory_settings() == (home / ".loki/learnings", False, False, 7)
    for name, value in {"DIR": str(home / "elsewhere"), "ENABLED": "1", "DEDUPE": "TRUE"}.items():
        monkeypatch.setenv(f"LOKI_MEMORY_{name}", value)
    assert memory_settings() == (Path(home / "elsewhere"), True, True, 7)


@pytest.mark.parametrize(
    ("key", "value"), [("enabled", "maybe"), ("directory", ["a"]), ("max_entries_per_type", 0)]
)
def test_bad_setting_is_named(key, value):
    configure(**{key: value})
    with pytest.raises(UserError, match=f"memory.{key}.*config.yaml"):
        memory_settings()


def test_add_is_refused_while_learning_is_off(thrice, store):
    result = thrice("memory", "add", "patterns", "x", env={"LOKI_MEMORY_ENABLED": "false"}, status=1)
    assert "switched off" in result.stderr
    assert not store.directory.exists()
