"""`thrice review` on a real pty."""

import os
import re

import pytest

from tests.review.drafts import RULE, actions, editor, git_hook, make_draft, make_update, snapshot
from tests.support import THRICE
from thrice.review.approve import approve_draft
from thrice.review.drafts import pending_drafts
from thrice.review.reject import defer_draft, reject_draft

pexpect = pytest.importorskip("pexpect")
pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs a pty")

QUEUE = "to review"
ACTIONS = "deciding nothing"
_ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")


class Terminal:
    def __init__(self, repo, env=None, columns=80):
        self.child = pexpect.spawn(
            THRICE[0],
            [*THRICE[1:], "review"],
            cwd=repo.path,
            env=os.environ | {"PROMPT_TOOLKIT_NO_CPR": "1", "PAGER": "cat"} | (env or {}),
            encoding="utf-8",
            dimensions=(40, columns),
            timeout=60,
        )

    def see(self, text):
        """Waits for the text, and gives what came before it."""
        self.child.expect_exact(text)
        return _ESCAPES.sub("", self.child.before)

    def answer(self, prompt, keys):
        screen = self.see(prompt)
        self.child.send(keys)
        return screen

    def open_first(self):
        self.answer(QUEUE, "\r")

    def end(self, status=0):
        self.child.expect(pexpect.EOF)
        self.child.close()
        assert self.child.exitstatus == status, self.child.before
        return _ESCAPES.sub("", self.child.before)


def test_all_four_actions_then_a_summary(repo, tmp_path):
    for rank, name in enumerate(["a-pots", "b-pots", "c-pots"], 1):
        make_draft(repo, name, rank=rank)
    broken, mended = ("Fires a batch", "Fires: a batch"), ("Fires: a batch", "Bakes a batch")
    terminal = Terminal(repo, editor(tmp_path, broken, mended))
    terminal.open_first()
    screen = terminal.answer(ACTIONS, "e\r")
    assert "kiln fire-a-pots --batch <batch>" in screen and "3 events in 3 sessions" in screen
    assert "not valid YAML" in terminal.answer("Edit it again?", "y\r")
    assert "Bakes a batch" in terminal.answer(ACTIONS, "a\r")
    terminal.open_first()
    terminal.answer(ACTIONS, "r\r")
    terminal.answer("Why?", "too rare\r")
    terminal.open_first()
    terminal.answer(ACTIONS, "d\r")
    summary = terminal.end()
    assert re.search(r"Approved: +a-pots\s+Rejected: +b-pots\s+Deferred: +c-pots", summary)
    assert "Bakes a batch" in repo.git("show", "HEAD:skills/a-pots/SKILL.md")
    assert actions(repo) == ["approved", "rejected"]
    assert [(draft.name, draft.defer_count) for draft in pending_drafts(repo.workspace)] == [("c-pots", 1)]


def test_enter_alone_decides_nothing_and_ctrl_c_exits_130(repo):
    make_draft(repo)
    make_draft(repo, "glaze-pots")
    terminal = Terminal(repo)
    terminal.open_first()
    terminal.answer(ACTIONS, "\r")
    terminal.open_first()
    terminal.answer(ACTIONS, "\x03")
    terminal.end(130)
    assert actions(repo) == [] and [draft.defer_count for draft in pending_drafts(repo.workspace)] == [0, 0]


@pytest.mark.parametrize("stdin", ["", '{"hook_event_name": "Stop"}\n'])
def test_no_tty_changes_nothing_and_names_the_twins(repo, stdin):
    before = snapshot(repo)
    errors = repo.thrice("review", stdin=stdin, status=1).stderr
    assert "thrice approve NAME --digest" in errors and "--json" in errors
    assert snapshot(repo) == before and not repo.workspace.state.exists()


def test_overdue_draft_comes_first_with_its_run_and_provenance_on_request(repo):
    make_draft(repo, "glaze-pots", rank=1)
    make_draft(repo, rank=2)
    for _ in range(3):
        defer_draft(repo.workspace, "ship-pots")
    terminal = Terminal(repo, columns=50)
    terminal.open_first()
    assert "Deferred 3 times" in terminal.answer("Back", "o\r")
    terminal.see("kiln fire-ship-pots --batch b-41")
    terminal.answer("Back", "p\r")
    terminal.see("# Provenance")
    terminal.answer("Back", "s\r")
    terminal.answer(QUEUE, "j\r")
    assert "Submitted: ship-pots" in terminal.end()


def test_queue_offers_where_a_rule_goes_and_a_personal_skill(repo, home):
    make_draft(repo, "slow-firing", kind="trap", rank=1)
    make_draft(repo, rank=2, projects=["~/studio"])
    terminal = Terminal(repo)
    terminal.open_first()
    terminal.answer(ACTIONS, "a\r")
    terminal.answer("Add it to", "a\r")
    terminal.open_first()
    assert "~/studio" in terminal.answer(ACTIONS, "u\r")
    terminal.end()
    assert RULE in repo.git("show", "HEAD:AGENTS.md")
    assert (home / ".claude/skills/ship-pots/SKILL.md").is_file()


def test_update_is_a_diff_and_a_failed_approval_stays_in_the_queue(repo):
    make_draft(repo)
    approve_draft(repo.workspace, "ship-pots")
    make_update(repo)
    git_hook(repo, "echo 'lint says no'; exit 1")
    terminal = Terminal(repo)
    terminal.open_first()
    assert re.search(r"\+ +kiln fire-ship-pots --lot", terminal.answer(ACTIONS, "a\r"))
    terminal.see("lint says no")
    git_hook(repo, "true")
    terminal.answer(ACTIONS, "a\r")
    terminal.end()
    assert actions(repo) == ["approved", "updated"]


def test_open_review_holds_no_lock_and_cannot_decide_a_draft_decided_elsewhere(repo):
    make_draft(repo)
    terminal = Terminal(repo)
    terminal.open_first()
    terminal.see(ACTIONS)
    reject_draft(repo.workspace, "ship-pots", "too rare")
    terminal.child.send("a\r")
    assert "no longer pending" in terminal.end()
    assert actions(repo) == ["rejected"]


def test_review_alone_goes_from_history_to_a_commit_and_offers_the_next(repo):
    for tool in ("kiln", "loom", "lathe", "forge"):
        for run in range(4):
            session = repo.session(hours_ago=24 * run + len(tool)).say(f"run the {tool} release")
            for verb in ("prepare", "inspect", "publish"):
                session.run(f"./tools/{tool} {verb} --batch b{run}", description=f"{verb} the {tool} batch")
            session.save()
    terminal = Terminal(repo)
    terminal.answer("Set this repository up?", "\r")
    for _ in range(3):
        terminal.open_first()
        terminal.answer(ACTIONS, "a\r")
    terminal.answer("review the next 1?", "\r")
    terminal.open_first()
    terminal.answer(ACTIONS, "d\r")
    terminal.end()
    assert actions(repo) == ["approved"] * 3 and repo.git("status", "--porcelain") == ""
    assert repo.json("validate")["errors"] == [] and repo.json("verify")["ok"]


def test_declining_set_up_changes_nothing(repo):
    terminal = Terminal(repo)
    terminal.answer("Set this repository up?", "n\r")
    terminal.end(1)
    assert not repo.workspace.state.exists()
