import sqlite3
from contextlib import closing

from tests.lessons.helpers import SECRET, activity, descriptions, entry, write, write_lines
from thrice.briefing.session_start import refresh_briefing
from thrice.identity.profiles import profile_file
from thrice.lessons.learning import add_learning, learn_lessons, relearn
from thrice.lessons.solution_store import SolutionStore
from thrice.workspace.user import user_store


def holding(text, *folders):
    files = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return [path.name for path in files if text.encode() in path.name.encode() + path.read_bytes().lower()]


def test_redact_cleans_lessons_memories_and_their_backups(repo, store):
    repo.thrice("init")
    for kind in ("patterns", "mistakes"):
        add_learning(kind, f"Ask glazeworks about kiln {kind}", workspace=repo.workspace)
    relearn(None, [])
    learn_lessons(repo.workspace, [activity(repo, errors=["glazeworks is unreachable"])])
    repo.thrice("memory", "clear", "mistakes")
    for text in ("We use glazeworks for billing", "Keep commits small"):
        repo.thrice("remember", text)
    repo.thrice("identity", "forget", 2)
    refresh_briefing(repo.workspace)
    assert len(holding("glazeworks", user_store(), repo.workspace.state)) == 7

    assert len(repo.json("doctor", "--redact", "--also", "glazeworks")["cleaned"]) == 6
    assert holding("glazeworks", user_store(), repo.workspace.state) == []
    assert len(SolutionStore().all()) == 1
    context = repo.thrice("context").stdout
    assert "We use [REDACTED] for billing" in context and "Ask [REDACTED] about kiln patterns" in context
    assert repo.json("doctor", "--redact", "--also", "glazeworks")["cleaned"] == []


def test_the_store_gets_todays_rules_but_not_one_repositorys_setting(repo, store):
    repo.write("config/BUDGET.md", "---\nredact: ['kiln']\n---\n")
    write_lines(store.directory / "patterns.jsonl", [entry(f"Open the kiln with {SECRET}")])
    repo.thrice("doctor", "--redact")
    assert descriptions("patterns") == ["Open the kiln with [REDACTED]"]


def test_a_backup_in_an_older_format_is_redacted_and_not_upgraded(repo):
    path = write(profile_file("default"), b"")
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("CREATE TABLE memories (id INTEGER PRIMARY KEY, content TEXT)")
        db.execute("INSERT INTO memories (content) VALUES ('Ask glazeworks first')")
    repo.thrice("identity", "update")
    repo.thrice("doctor", "--redact", "--also", "glazeworks")
    assert (holding("glazeworks", user_store()), len(list(path.parent.glob("backups/**/*.db")))) == ([], 1)


def test_a_repositorys_setting_cleans_the_lessons_that_came_from_it(repo):
    for kind in ("patterns", "mistakes"):
        add_learning(kind, f"Ask glazeworks about kiln {kind}", workspace=repo.workspace)
    relearn(None, [])
    repo.thrice("memory", "clear", "mistakes")
    repo.write("config/BUDGET.md", "redact: [glazeworks]\n")
    repo.thrice("doctor", "--redact")
    assert holding("glazeworks", user_store()) == []
