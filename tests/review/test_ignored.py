"""Nothing that git ignores is committed or changed unasked."""

import pytest

from tests.review.drafts import RULE, make_draft, snapshot
from tests.review.test_queue import ACTIONS, Terminal


def ignore(repo, patterns):
    repo.write(".gitignore", patterns)
    repo.commit("Ignore")


@pytest.mark.parametrize(
    ("pattern", "kind", "command", "named"),
    [
        ("AGENTS.md", "trap", ["approve", "--as", "agents"], "AGENTS.md"),
        ("_shared/", "trap", ["approve", "--as", "rules"], "_shared/rules.md"),
        ("skills", "routine", ["approve"], "skills/ship-pots/PROVENANCE.md"),
        ("skills", "routine", ["submit"], "skills/ship-pots/PROVENANCE.md"),
        ("*.local", "routine", ["approve"], "skills/ship-pots/notes.local"),
        ("memory/", "trap", ["approve"], "memory/rules/ship-pots/PROVENANCE.md"),
        ("memory/", "routine", ["reject", "--reason", "No"], "memory/DECISIONS.md"),
        ("skills", "routine", ["approve", "--no-commit"], "skills/ship-pots/PROVENANCE.md"),
    ],
)
def test_it_says_what_is_ignored_and_changes_nothing_until_allowed(repo, pattern, kind, command, named):
    ignore(repo, pattern)
    folder = make_draft(repo, kind=kind)
    if "local" in pattern:
        (folder / "notes.local").write_text("Mine\n")
    before = snapshot(repo)
    refusal = repo.thrice(*command, "ship-pots", status=1).stderr
    assert "Git ignores" in refusal and named in refusal and snapshot(repo) == before
    repo.thrice(*command, "ship-pots", "--allow-ignored")
    assert "ship-pots" in repo.git("show", ":memory/DECISIONS.md")


def test_an_ignored_file_of_the_persons_never_enters_git(repo):
    ignore(repo, "AGENTS.md")
    blob = repo.git("hash-object", repo.write("AGENTS.md", "My private notes.\n"))
    make_draft(repo, kind="trap")
    said = repo.thrice("approve", "ship-pots", "--as", "agents", "--allow-ignored").stdout
    assert "AGENTS.md is not committed" in said and RULE in repo.read("AGENTS.md")
    for command, has_rule in ((["retire", "ship-pots"], False), (["undo"], True), (["undo"], False)):
        repo.thrice(*command)
        assert (RULE in repo.read("AGENTS.md")) == has_rule
    objects = repo.git("cat-file", "--batch-all-objects", "--batch-check", "--unordered")
    assert blob not in objects and "private notes" not in repo.git("log", "-p", "--all")


def test_ignoring_only_the_drafts_asks_nothing(repo):
    ignore(repo, "skills/drafts/\n")
    make_draft(repo)
    repo.thrice("approve", "ship-pots")
    assert repo.git("ls-files", "skills/ship-pots/SKILL.md")


def test_the_queue_asks_and_enter_means_no(repo):
    ignore(repo, "skills")
    make_draft(repo)
    terminal = Terminal(repo)
    terminal.open_first()
    terminal.answer(ACTIONS, "a\r")
    assert "Git ignores skills/ship-pots" in terminal.answer("Go on?", "\r")
    terminal.see("Nothing was changed")
    assert repo.git("ls-files", "skills") == ""
    terminal.answer(ACTIONS, "a\r")
    terminal.answer("Go on?", "y\r")
    assert "Approved" in terminal.end() and repo.git("ls-files", "skills/ship-pots/SKILL.md")
