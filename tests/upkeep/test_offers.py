"""What `review` offers after the queue, at a terminal."""

import pytest

from tests.reading.models import answer_with, reply
from tests.review.test_queue import Terminal
from tests.support import Repo
from tests.upkeep.rules import LATER, TEXT, Agent, approve_the_rule, get_it_right, guards_drafted, stumble

pytestmark = pytest.mark.slow


def test_it_offers_once_to_retire_an_obsolete_rule(repo):
    approve_the_rule(repo)
    for hours in (-24, -48):
        repo.session(hours).run("pytest -q", "3 passed").save()
    terminal = Terminal(repo, LATER)
    assert "use-uv looks obsolete" in terminal.answer("Retire it?", "n\r")
    terminal.answer("Share which?", "\r")
    terminal.end()
    assert "Retire it?" not in Terminal(repo, LATER).end()

    (repo.workspace.state / "follow-ups-offered.json").unlink()
    terminal = Terminal(repo, LATER)
    terminal.answer("Retire it?", "y\r")
    assert "Retired use-uv" in terminal.end() and repo.json("usage", env=LATER)["rules"] == []


def test_it_offers_a_rewording_where_a_guard_would_stop_good_calls(repo):
    for hours in (60, 50):
        repo.session(hours).run("pytest -q", "3 passed").save()
    approve_the_rule(repo)
    stumble(repo, -24, -48)
    prompts = answer_with(reply())
    terminal = Terminal(repo, LATER)
    assert "still happening: in 2 of 2 sessions" in terminal.answer("reword it?", "y\r")
    assert prompts() == []
    terminal.answer("Send it?", "y\r")
    terminal.see("found nothing")
    terminal.child.close(force=True)
    assert "rewords `use-uv`" in prompts()[0]


def test_the_queue_says_that_a_guard_needs_the_hooks(repo):
    approve_the_rule(repo)
    get_it_right(repo, -12)
    stumble(repo, -24, -48)
    terminal = Terminal(repo, LATER)
    terminal.answer("to review", "\r")
    actions = terminal.see("deciding nothing")
    terminal.child.close(force=True)
    assert "needs the hooks of `thrice install`" in actions and "as a skill" not in actions


def test_it_shows_a_teammates_guard_and_asks(repo, tmp_path):
    approve_the_rule(repo)
    get_it_right(repo, -12)
    stumble(repo, -24, -48)
    repo.thrice("approve", guards_drafted(repo)[0]["name"], env=LATER)
    repo.git("clone", "-q", repo.path, tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    clone.thrice("install", "--agent", "claude")
    terminal = Terminal(clone, LATER)
    assert TEXT in terminal.see("act for you too?") and not Agent(clone).run("pytest")
    terminal.child.send("y\r")
    terminal.end()
    assert TEXT in Agent(clone).run("pytest")
