"""`thrice review` on a pty, with a writer at hand."""

import pytest

from tests.reading.models import Digest, answer_with, plant, reply, set_writer
from tests.review.test_queue import ACTIONS, QUEUE, Terminal
from tests.support import THRICE

pytestmark = pytest.mark.slow
QUESTION = "Send it?"


@pytest.fixture
def prompts(repo):
    plant(repo)
    digest = Digest(repo)
    return answer_with(reply(digest.changelog(), digest.shipping(), digest.profile()))


def is_offered(repo, answer="n", *flags):
    terminal = Terminal(repo, command=[*THRICE, "review", *flags])
    if offered := terminal.child.expect_exact([QUEUE, QUESTION]):
        terminal.child.sendline(answer)
        terminal.see(QUEUE)
    terminal.child.send("q\r")
    terminal.end()
    return bool(offered)


def work(repo, *hours):
    for hour in hours:
        repo.session(hour).say("more work").save()


def test_it_says_what_is_sent_and_then_shows_the_queue_with_the_evidence(repo, prompts):
    repo.write("AGENTS.md", "Be brief.\n")
    repo.commit("Add instructions")
    terminal = Terminal(repo)
    question = " ".join(terminal.answer(QUESTION, "v\r").split())
    for fact in ("8 Claude Code sessions from this project", "AGENTS.md", "characters in 1 call", "Cost"):
        assert fact in question
    assert "ship it to staging" in terminal.answer(QUESTION, "y\r") and len(prompts()) <= 1
    assert "is reading" in terminal.answer(QUEUE, "\r")
    screen = terminal.answer(ACTIONS, "a\r")
    assert "You brought it up 4 times in 4 sessions." in screen and '2026-06-05 "changelog too"' in screen
    terminal.see("Approved update-the-changelog")
    terminal.child.close(force=True)
    assert len(prompts()) == 1 and "CHANGELOG.md" in repo.git("log", "-p")


@pytest.mark.parametrize("answer", ["y", "n"])
@pytest.mark.slow
def test_it_is_offered_again_only_after_enough_new_history(repo, prompts, answer):
    assert is_offered(repo, answer)
    work(repo, 3, 2)
    assert not is_offered(repo)
    work(repo, 1)
    assert is_offered(repo)
    assert len(prompts()) == (answer == "y")


def test_never_is_remembered_until_a_reading_is_asked_for(repo, prompts):
    assert is_offered(repo, "never")
    work(repo, 4, 3, 2, 1)
    assert not is_offered(repo)
    assert is_offered(repo, "n", "--read") and prompts() == []


def test_a_failed_reading_goes_on_to_the_queue_and_is_offered_again(repo):
    plant(repo)
    repo.thrice("init")
    set_writer("import sys; sys.exit('no model')")
    assert is_offered(repo, "y") and is_offered(repo)


def test_an_empty_queue_says_what_a_reading_would_add(repo):
    work(repo, 3, 2, 1)
    repo.thrice("init")
    assert "thrice review --read" in Terminal(repo).end()
    assert "polish.command" in Terminal(repo, command=[*THRICE, "review", "--read"]).end(status=1)
