"""`thrice review` on a real pty."""

import os
import re
import signal

import pytest

from tests.reading import models
from tests.review.drafts import (
    RULE,
    actions,
    editor,
    git_hook,
    make_draft,
    make_update,
    replace_in,
    snapshot,
    subjects,
)
from tests.support import THRICE
from thrice.review.decisions.approve import approve_draft
from thrice.review.decisions.reject import defer_draft, reject_draft
from thrice.review.queue.drafts import pending_drafts

pexpect = pytest.importorskip("pexpect")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.name == "nt", reason="needs a pty")]

QUEUE = "to review"
ACTIONS = "deciding nothing"
_ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")


class Terminal:
    def __init__(self, repo, env=None, columns=80, rows=40, command=(*THRICE, "review")):
        self.child = pexpect.spawn(
            command[0],
            list(command[1:]),
            cwd=repo.path,
            env=os.environ | {"PROMPT_TOOLKIT_NO_CPR": "1", "PAGER": "cat"} | (env or {}),
            encoding="utf-8",
            dimensions=(rows, columns),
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
    assert subjects(repo) == ["Approve 1 skill; reject 1 draft", "Draft a-pots", "Start"]
    assert repo.git("rev-parse", "--short=7", "HEAD") in summary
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
    assert "Changes to AGENTS.md" in terminal.answer(ACTIONS, "w\r")
    terminal.answer("Add it to", "r\r")
    assert "Changes to _shared/rules.md" in terminal.answer("Make this change?", "y\r")
    terminal.answer("Add and commit a line", "\r")
    terminal.open_first()
    assert "~/studio" in terminal.answer(ACTIONS, "u\r")
    terminal.end()
    assert RULE in repo.git("show", "HEAD:_shared/rules.md")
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


def make_rules(repo, *names):
    for rank, name in enumerate(names, 1):
        folder = make_draft(repo, name, kind="trap", rank=rank)
        replace_in(
            folder / "SKILL.md", RULE, f"Mind the {name}. {'The glaze cracks otherwise. ' * 6}THE END."
        )
        (folder / "SKILL.md").write_text((folder / "SKILL.md").read_text().partition("## Operations")[0])


def test_a_row_leads_with_why_and_keeps_score_events_and_description(repo):
    make_draft(repo)
    terminal = Terminal(repo)
    terminal.see(QUEUE)
    row = terminal.answer("Quit", "q")
    assert re.search(
        r"Done in 3 sessions\.\s+Fires a batch of pots\.\s+ship-pots \(skill, score 1\.5, 3 events\)", row
    )
    assert "Pending" in terminal.end() and actions(repo) == []


def test_rules_are_shown_in_full_and_only_the_ticked_ones_are_approved(repo):
    make_rules(repo, "damper", "cones", "shelves")
    terminal = Terminal(repo, columns=60, rows=60)
    terminal.answer(QUEUE, "t")
    terminal.see("Rules to decide together")
    listed = terminal.answer("shelves (rule", "ai\r")  # no key ticks them all
    assert len(re.findall(r"THE\s+END", listed)) == 3 and "●" not in listed
    terminal.answer(QUEUE, "t")
    terminal.answer("Rules to decide together", " jj \r")
    assert "+ - Mind the shelves" in terminal.answer("2 rules ticked", "a\r")
    assert terminal.answer("Add and commit a line", " \r").count("does NOT get it") == 1
    assert "gets it through an import in GEMINI.md" in terminal.answer(QUEUE, "q")
    terminal.end()
    assert re.findall(r"Mind the (\w+)", repo.git("show", "HEAD:AGENTS.md")) == ["damper", "shelves"]
    assert subjects(repo) == ["Approve 2 rules", "Draft damper and shelves", "Start"]
    assert repo.git("ls-files", "GEMINI.md") and repo.git("status", "--porcelain") == ""


def test_a_killed_queue_loses_no_decision(repo):
    for rank, name in enumerate(["a-pots", "b-pots", "c-pots"], 1):
        make_draft(repo, name, rank=rank)
    terminal = Terminal(repo)
    for _ in range(2):
        terminal.open_first()
        terminal.answer(ACTIONS, "a\r")
    terminal.see("1 draft to review")
    terminal.child.kill(signal.SIGKILL)
    terminal.child.wait()
    assert subjects(repo) == ["Approve 2 skills", "Draft a-pots and b-pots", "Start"]
    assert actions(repo) == ["approved"] * 2 and repo.git("status", "--porcelain") == ""


def test_a_ticked_rule_that_changed_is_refused_and_enter_alone_adds_no_line(repo):
    make_rules(repo, "damper", "cones")
    terminal = Terminal(repo)
    terminal.answer(QUEUE, "t")
    terminal.answer("Rules to decide together", " j \r")
    terminal.see("2 rules ticked")
    replace_in(repo.path / "skills/drafts/damper/SKILL.md", "THE END", "Unseen")
    terminal.child.send("a\r")
    assert "not the text that was shown" in terminal.answer("Add and commit a line", "\r")
    assert "`thrice deliver` can do it later" in terminal.answer(QUEUE, "q")
    assert "Approved:  cones" in terminal.end()
    assert not (repo.path / "GEMINI.md").exists()


def test_the_last_rule_scrolls_wholly_into_a_short_screen(repo):
    make_rules(repo, "damper", "cones", "shelves")
    terminal = Terminal(repo, rows=18)
    terminal.answer(QUEUE, "t")
    terminal.answer("Rules to decide together", "jj")
    terminal.answer("shelves (rule", "\x03")
    terminal.end(130)


def test_a_rule_that_cannot_be_shown_in_full_cannot_be_ticked(repo):
    make_rules(repo, "damper", "cones")
    replace_in(repo.path / "skills/drafts/damper/SKILL.md", "THE END", "More words. " * 300)
    terminal = Terminal(repo)
    terminal.answer(QUEUE, "t")
    assert "damper is too long for this screen" in terminal.answer("Rules to decide together", " \r")
    terminal.answer("1 rule ticked", "d\r")
    terminal.answer(QUEUE, "q")
    assert "Deferred:  cones" in terminal.end()


def test_polish_has_a_key_and_asks_before_sending(repo):
    models.plant(repo)
    ship, _ = models.mined(repo)
    repo.thrice("draft", ship)
    repo.write("config/BUDGET.md", "max_pending: 1\n")
    sent = models.answer_with(models.reply(models.skill()))
    terminal = Terminal(repo)
    terminal.answer("Send it?", "n\r")  # a reading
    terminal.open_first()
    terminal.answer(ACTIONS, "m\r")
    terminal.answer("Send it?", "n\r")
    terminal.see(ACTIONS)
    assert not sent()
    terminal.child.send("m\r")
    terminal.answer("Send it?", "y\r")
    terminal.answer("Keep this rewrite?", "y\r")
    assert "A model wrote this text" in terminal.answer(ACTIONS, "a\r")
    terminal.see("Approved ship-to-staging")
    terminal.child.close(force=True)
    assert "Build, check and deploy" in repo.git("show", "HEAD:skills/ship-to-staging/SKILL.md")


@pytest.mark.parametrize("rows", [24, 60])
def test_a_step_is_dropped_after_its_diff_and_the_rest_are_approved(repo, rows):
    make_draft(repo)
    terminal = Terminal(repo, rows=rows)
    terminal.open_first()
    for answer in "ny":
        assert "Drop steps" in terminal.answer(ACTIONS, "x\r")
        terminal.answer("Steps to drop", "j \r")
        assert re.search(r"- +kiln fire-ship-pots", terminal.answer("Make this change?", f"{answer}\r"))
    assert re.search(r"2\. Step +■+ 3/3", terminal.answer(ACTIONS, "a\r"))
    terminal.end()
    skill = repo.git("show", "HEAD:skills/ship-pots/SKILL.md")
    assert re.findall(r"(?m)^(\d)\. .*\n.*\n +kiln (\w+)", skill) == [("1", "load"), ("2", "pack")]


def test_evidence_outside_the_window_is_said_first(repo):
    make_draft(repo)
    terminal = Terminal(repo, {"THRICE_NOW": "2027-01-01T12:00:00Z"})
    assert "older than the window" in terminal.answer(QUEUE, "\r")
    evidence = terminal.answer(ACTIONS, "\x03").partition("Evidence:")[2].splitlines()
    assert "Last seen 211 days ago, outside the 90-day window." in evidence[1]
    terminal.end(130)
