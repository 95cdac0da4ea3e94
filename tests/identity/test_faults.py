import itertools
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.identity.helpers import contents, findings, store, thrice
from tests.support import THRICE
from thrice.identity import preferences as identity
from thrice.identity.importing import read_entries
from thrice.identity.profiles import profile_file

# Runs thrice, and dies without cleaning up just before its Nth statement that starts with a given word.
DYING = """
import os, sqlite3, sys
from thrice.cli.main import main

word, left, connect = sys.argv[1], int(sys.argv[2]), sqlite3.connect

def watch(statement):
    global left
    left -= statement.lstrip().startswith(word)
    if not left:
        os._exit(9)

def watched(*arguments, **options):
    db = connect(*arguments, **options)
    db.set_trace_callback(watch)
    return db

sqlite3.connect = watched
main(sys.argv[3:])
"""


def die_at(word, nth, *arguments):
    command = [sys.executable, "-c", DYING, word, str(nth), *map(str, arguments)]
    assert subprocess.run(command, cwd=Path.home()).returncode == 9


def execute(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


@pytest.mark.parametrize(
    "step",
    [
        ("INSERT INTO memories", 2),
        ("INSERT INTO mentions", 2),
        ("INSERT INTO daily_totals", 1),
        ("UPDATE learned_patterns", 1),
        ("COMMIT", 1),
        ("CREATE", 3),
        ("COMMIT", 2),
    ],
    ids=str,
)
def test_an_import_killed_midway_loses_and_doubles_nothing(tmp_path, step):
    store("Vue first")
    source = tmp_path / "notes.jsonl"
    source.write_text('{"content": "Vue"}\n' * 3 + '{"content": "Django", "profile": "work"}\n')
    die_at(*step, "remember", "--import", source)
    assert len(contents()) in (1, 4)
    identity.import_memories(None, read_entries(source), ())
    assert (contents(), contents("work")) == (["Vue"] * 3 + ["Vue first"], ["Django"])
    assert findings()["Vue"].pattern.frequency == identity.read_identity("default").memories == 4


def test_an_import_on_a_full_disk_changes_nothing_and_can_be_run_again(tmp_path):
    resource = pytest.importorskip("resource")
    store("Vue first")
    source = tmp_path / "notes.txt"
    source.write_text("".join(f"Vue page {number}\n" for number in range(2000)))
    room = profile_file("default").stat().st_size + 20_000
    result = subprocess.run(
        [*THRICE, "remember", "--import", source],
        cwd=Path.home(),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1 and "free space" in result.stderr
    assert contents() == ["Vue first"]
    thrice("remember", "--import", source)
    assert findings()["Vue"].pattern.frequency == 2001


@pytest.mark.slow
def test_twenty_concurrent_writers_lose_nothing():
    writers = [
        subprocess.Popen([*THRICE, "remember", f"Vue {number}"], cwd=Path.home(), stdout=subprocess.DEVNULL)
        for number in range(20)
    ]
    assert [writer.wait() for writer in writers] == [0] * 20
    assert contents() == sorted(f"Vue {number}" for number in range(20))
    assert findings()["Vue"].pattern.frequency == identity.read_identity("default").memories == 20


@pytest.mark.parametrize("step", [("ALTER", 2), ("CREATE", 4), ("COMMIT", 1)], ids=str)
def test_upgrades_and_crashes_back_up_first_and_keep_an_unknown_field(step):
    path = profile_file("default")
    execute(
        path,
        "CREATE TABLE memories (id INTEGER PRIMARY KEY, content, created_at, mood);"
        "INSERT INTO memories VALUES (1, 'I prefer Vue', '2026-06-01', 'sunny');",
    )
    die_at(*step, "identity", "update")
    [backup] = (path.parent / "backups").glob("*.db")
    thrice("identity", "update")
    assert findings()["Vue"].pattern.last_seen.startswith("2026-06-01")
    for copy, version in ((backup, 0), (path, 1)):
        with closing(sqlite3.connect(copy)) as db:
            assert db.execute("SELECT mood FROM memories").fetchall() == [("sunny",)]
            assert db.execute("PRAGMA user_version").fetchone() == (version,)


def test_a_stored_version_1_profile_opens():
    execute(profile_file("default"), (Path(__file__).parent / "profile-v1.sql").read_text())
    assert findings()["Python"].label == "Python for backends"
    identity.remember(None, "Never use Angular")
    counts = {name: one.pattern.frequency for name, one in findings().items()}
    assert counts == {"-Angular": 2, "Python": 1, "Rust": 1}


def test_a_newer_or_damaged_database_is_refused_and_left_alone():
    path = profile_file("default")
    execute(path, "PRAGMA user_version = 99")
    cases = [(path.read_bytes(), "Upgrade thrice"), (b"not a database" * 99, "backups")]
    for (data, remedy), command in itertools.product(cases, [("remember", "Vue"), ("identity", "list")]):
        path.write_bytes(data)
        assert remedy in thrice(*command, status=1).stderr
        assert path.read_bytes() == data
