"""An agent's audit: an update that cites the lines which contradict an instruction."""

import pytest

from tests.reading.models import hand_in

FIX = {
    "kind": "update",
    "name": "migrations-are-manual",
    "description": "Migrations no longer run on start-up.",
    "path": "AGENTS.md",
    "old": "Migrations run on start-up.",
    "new": "Run `src/Migrate.py` yourself.",
}


@pytest.fixture
def project(repo):
    repo.write("AGENTS.md", "# Notes\n\nMigrations run on start-up.\n")
    repo.write("src/Migrate.py", "def main():\n\n    migrate()  # only by hand\n")
    repo.commit("Add the app")
    repo.write("untracked.py", "text\n")
    repo.thrice("init")
    return repo


def test_it_needs_no_history_and_goes_through_the_queue(project):
    assert hand_in(project, FIX | {"evidence": ["src/Migrate.py:1-3"]}) == (["migrations-are-manual"], {})
    project.thrice("scan")
    evidence = project.json("show", "migrations-are-manual")["evidence"]
    assert "`src/Migrate.py:1-3`" in evidence["why"] and "only by hand" in evidence["examples"][0]["text"]
    project.thrice("approve", "migrations-are-manual")
    assert "yourself" in project.git("show", "HEAD:AGENTS.md")
    project.thrice("verify")


@pytest.mark.parametrize(
    ("cited", "problem"),
    [
        ("src/Migrate.py:4", "the file has 3 lines"),
        ("src/Migrate.py:2", "is blank"),
        ("src/gone.py:1", "no file that this repository tracks"),
        ("untracked.py:1", "no file that this repository tracks"),
        ("../outside.py:1", "no file that this repository tracks"),
        ("AGENTS.md:3", "in the file that it changes"),
    ],
)
def test_lines_that_do_not_exist_are_refused(project, cited, problem):
    assert problem in hand_in(project, FIX | {"evidence": [cited]})[1]["migrations-are-manual"]
