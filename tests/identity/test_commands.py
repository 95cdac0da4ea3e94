import sqlite3
from contextlib import closing
from pathlib import Path

import pexpect
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.identity.helpers import contents, findings, pad_to, report, store, thrice
from tests.support import THRICE
from thrice.errors import UserError
from thrice.identity import preferences as identity
from thrice.identity.profiles import profile_file
from thrice.identity.vocabulary import user_vocabulary_file
from thrice.workspace.user import user_store


def query(path, sql):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(sql).fetchall()


def test_remember_updates_the_table_of_patterns_at_once():
    assert "uses React: 59%" in thrice("remember", "I prefer React", "--tags", "ui,preference").stdout
    columns = "id, category, pattern, confidence, frequency, last_seen, created_at"
    today = "2026-06-05T13:00:00.000Z"
    assert query(profile_file("default"), f"SELECT {columns} FROM learned_patterns") == [
        (1, "frameworks", "React", 0.5885, 1, today, today)
    ]
    assert report("identity", "memories")["memories"][0]["tags"] == ["ui", "preference"]


def test_remember_does_no_more_work_in_a_large_store(monkeypatch):
    def steps():
        counted, connect = [], sqlite3.connect

        def counting(*arguments, **options):
            db = connect(*arguments, **options)
            db.set_progress_handler(lambda: counted.append(1), 1)
            return db

        with monkeypatch.context() as patch:
            patch.setattr(sqlite3, "connect", counting)
            identity.remember(None, "React over Vue")
        return len(counted)

    store("React over Vue", 10)
    small = steps()
    store("React over Vue", 3000)
    assert steps() <= small * 1.1


def test_secrets_are_removed_before_anything_is_stored(repo):
    token = "ghp_" + "aB3d" * 9
    repo.write("config/BUDGET.md", "---\nredact: ['ACME-[0-9]+']\n---\n")
    shown = repo.thrice("remember", f"Use Vue with {token} for ACME-4471", "--tags", token, "--json").stdout
    stored = profile_file("default").read_bytes().decode("latin-1") + shown
    assert "ab3dab3d" not in stored.lower() and "4471" not in stored
    assert set(findings()) == {"Vue"}


def test_under_twenty_memories_context_gives_no_identity_but_list_shows_patterns():
    store("We write tests first")
    pad_to(19)
    text = thrice("identity", "context", "0").stdout
    assert "thrice remember" in text and "TDD" not in text
    listed = thrice("identity", "list").stdout
    assert "TDD" in listed and "1 mention, last seen today" in listed


def test_context_groups_patterns_above_a_threshold():
    store("Vue over Angular", 15)
    store("We use pytest", 5)
    store("Some TDD")
    lines = thrice("identity", "context").stdout.splitlines()
    assert lines[0] == "## Your Coding Identity (learned from 21 memories)"
    assert lines[2:5] == ["- Frameworks: Vue (75%)", "- Avoids: Angular (75%)", ""]
    for threshold in ("0.4", "40", "40%"):
        assert "- Testing: pytest (44%)" in report("identity", "context", threshold)["text"]
    assert "THRESHOLD" in thrice("identity", "context", "nan", status=2).stderr
    assert "TDD" not in thrice("identity", "list").stdout
    assert "TDD" in thrice("identity", "list", "--all").stdout


def test_context_says_why_old_evidence_gives_no_identity():
    store("Vue", 100, days=200)
    assert "halves after 180 days" in thrice("identity", "context").stdout
    assert "Vue (" in thrice("identity", "context", "0.4").stdout


def test_update_can_make_frequency_scoring_the_default():
    store("Vue", 20)
    assert report("identity", "update", "--scoring", "frequency")["patterns"][0]["confidence"] == 1
    assert "Vue (100%)" in identity.identity_text(None)
    assert report("identity", "list", "--scoring", "bayesian")["patterns"][0]["confidence"] < 0.95


def test_why_shows_evidence_for_and_against_under_any_spelling():
    store("Postgres holds the orders", days=3)
    store("Never use PostgreSQL for queues")
    store("Vue")
    text = thrice("identity", "why", "postgres").stdout
    assert "2026-06-02  stated  Postgres holds the orders" in text and "avoids PostgreSQL" in text
    assert "Vue" not in text
    assert "identity list" in thrice("identity", "why", "cobol", status=1).stderr


def test_a_changed_vocabulary_applies_to_earlier_memories():
    store("Qwik and Vue")
    user_vocabulary_file().write_text("frameworks: {front end: {Qwik: }}\nremove: Vue\n")
    identity.remember(None, "More Qwik")
    assert {name: one.pattern.frequency for name, one in findings().items()} == {"Qwik": 2}


def test_forget_backs_up_and_leaves_patterns_as_if_it_was_never_said():
    store("Python for scripts", days=20)
    before = findings()
    store("Python for backends, and Vue", 2)
    assert "no memory 99" in thrice("identity", "forget", 2, 99, status=1).stderr
    backup = report("identity", "forget", "--pattern", "vue")["backup"]
    assert findings() == before
    assert query(backup, "SELECT COUNT(*) FROM memories") == [(3,)]
    assert b"and Vue" not in profile_file("default").read_bytes()
    store("Python for backends, and Vue", 2)
    assert contents() == ["Python for scripts"]


def test_reset_needs_a_terminal_or_yes_and_backs_up():
    store("Vue")
    assert "--yes" in thrice("identity", "reset", stdin="y\n", status=1).stderr
    assert contents() == ["Vue"]
    backup = report("identity", "reset", "--yes")["backup"]
    assert (contents(), query(backup, "SELECT content FROM memories")) == ([], [("Vue",)])
    store("Vue")
    assert contents() == ["Vue"]


@pytest.mark.parametrize(("answer", "left"), [("", ["Vue"]), ("y", [])])
def test_reset_asks_first(answer, left):
    store("Vue")
    child = pexpect.spawn(THRICE[0], [*THRICE[1:], "identity", "reset"], cwd=str(Path.home()))
    child.expect_exact("Forget 1 memory in profile default?")
    child.sendline(answer)
    child.expect(pexpect.EOF)
    assert contents() == left


def test_profiles_keep_memories_apart_and_a_repository_can_pin_one(repo):
    repo.thrice("remember", "Vue")
    repo.thrice("profile", "switch", "Personal")
    repo.thrice("remember", "Svelte")
    repo.write("config/BUDGET.md", "---\nprofile: work\n---\n")
    repo.thrice("remember", "Django")
    assert [contents(name) for name in ("default", "personal", "work")] == [["Vue"], ["Svelte"], ["Django"]]
    assert "* work (1 memory, pinned" in repo.thrice("profile", "list").stdout
    assert report("profile", "list")["current"] == "personal"
    assert "still uses work" in repo.thrice("profile", "switch", "default").stdout


def test_a_pinned_profile_cannot_escape_its_folder(repo):
    repo.write("config/BUDGET.md", "---\nprofile: ../../elsewhere\n---\n")
    assert "in config/BUDGET.md cannot name a profile" in repo.thrice("remember", "Vue", status=1).stderr
    assert not user_store().exists()


@given(st.text() | st.text("./\\:a-\0 ", max_size=8))
def test_no_profile_name_escapes_its_folder(name):
    try:
        assert profile_file(name).resolve().parent == (user_store() / "identity").resolve()
    except UserError as error:
        assert "cannot name a profile" in error.message


def test_switching_mends_a_damaged_choice_of_profile():
    identity.switch_profile("work")
    (user_store() / "identity" / "active.json").write_text("[")
    assert "profile switch" in thrice("identity", "list", status=1).stderr
    thrice("profile", "switch", "work")
    assert report("profile", "list")["current"] == "work"


def test_remember_says_what_it_read():
    assert len(thrice("remember", "Redis timed out again").stdout.splitlines()) == 1
    lines = thrice("remember", "I prefer Ibis over Dask").stdout.splitlines()
    assert [line.partition(":")[0] for line in lines[1:]] == ["  avoids dask", "  uses ibis"]
    assert "avoids Dask" in thrice("identity", "why", "DASK").stdout


def test_context_ends_with_numbered_directives():
    for text in (
        "React over Angular",
        "Python for backends",
        "Performance is critical here",
        "We use pytest",
    ):
        store(text, 20)
    store("Vue", 12)
    assert thrice("identity", "context").stdout.splitlines()[-5:] == [
        "1. Use React for frontend",
        "2. Use Python for backends",
        "3. Prioritise performance",
        "4. Use pytest for tests",
        "5. Avoid Angular",
    ]


def test_a_lesser_priority_is_not_given_to_agents_as_avoided():
    store("Performance over readability", 20)
    text = thrice("identity", "context").stdout
    assert "Performance" in text and "Readability" not in text
