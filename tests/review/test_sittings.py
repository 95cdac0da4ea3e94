"""Several decisions in two commits, with a message and a diff that a team would merge."""

import re
import shutil
import subprocess

import pytest

from tests.reading.models import REMINDERS, Digest, hand_in, plant
from tests.review.drafts import (
    actions,
    bullet,
    commit_files,
    git_hook,
    make_draft,
    make_rule,
    snapshot,
    subjects,
)
from tests.review.test_queue import Terminal
from tests.support import THRICE
from tests.upkeep.audit.test_updates import FIXED, GUIDE, NAME, draft, outdate
from thrice.review.decisions.approve import approve_draft
from thrice.review.decisions.reject import reject_draft
from thrice.review.decisions.sitting import Sitting
from thrice.review.queue.drafts import pending_drafts
from thrice.review.record.guards import approved_guards

NAMES = ["ship-pots", "damper", "cones"]


@pytest.fixture
def drafts(repo):
    commit_files(repo, {"CLAUDE.md": "Be brief.\n"})
    make_draft(repo)
    for name in NAMES[1:]:
        make_rule(repo, name)
    return repo


def sit(repo, *decisions):
    sitting = Sitting(repo.workspace)
    for decide in decisions:
        if outcome := decide():
            sitting.add(outcome.made)


def approving(repo, name, **options):
    return lambda: approve_draft(repo.workspace, name, **options)


def test_a_skill_and_two_rules_from_a_history_make_a_small_pull_request(repo):
    commit_files(repo, {"CLAUDE.md": "# Pottery\n\nBe brief.\n"})
    base = repo.git("rev-parse", "HEAD")
    plant(repo)
    digest = Digest(repo)
    names, _ = hand_in(repo, digest.shipping(), digest.changelog(), digest.profile())
    assert len(names) == 3
    assert re.search(rf"T\d\d:\d\d\S+ {REMINDERS[0]}", repo.thrice("show", names[1], "--provenance").stdout)

    repo.thrice("approve", *names, "--deliver", "all")
    assert repo.git("rev-list", "--count", f"{base}..") == "2"
    changed = [line.split("\t") for line in repo.git("diff", "--numstat", base).splitlines()]
    is_folded = {
        path: repo.git("check-attr", "linguist-generated", path).endswith(": true") for *_, path in changed
    }
    assert sum(int(added) for added, _, path in changed if not is_folded[path]) <= 80
    assert {path.partition("/")[0] for path in is_folded if "/" in path} == {
        "skills",
        "memory",
        ".claude",
        ".agents",
    }
    evidence = [path for path in is_folded if path.endswith("PROVENANCE.md")]
    assert len(evidence) == 3 and all(map(is_folded.get, evidence))
    assert not re.search(r"(?<!\d)\d\d:\d\d", "".join(map(repo.read, evidence)))
    assert not any(reminder in repo.git("log", "-p") for reminder in REMINDERS)
    assert "Tools: `lintctl check`" in repo.read(f"memory/rules/{names[2]}/PROVENANCE.md")
    assert {check["result"] for one in repo.json("verify")["skills"] for check in one["checks"]} == {"ok"}
    repo.thrice("validate", "--strict")


@pytest.mark.parametrize("in_a_queue", [False, True])
def test_two_commits_say_what_was_learned_and_each_decision_is_undone_alone(drafts, in_a_queue):
    if in_a_queue:
        sit(drafts, *(approving(drafts, name) for name in NAMES))
    else:
        decided = drafts.json("approve", *NAMES)["decisions"]
        assert [one["name"] for one in decided] == NAMES
    assert subjects(drafts)[:3] == [
        "Approve 1 skill and 2 rules",
        "Draft ship-pots, damper and cones",
        "Add instructions",
    ]
    message = drafts.git("log", "-1", "--format=%b")
    assert "- Approve rule damper: Mind the damper.\n  Why: Done in 3 sessions.\n" in message
    assert "- Approve skill ship-pots: Fires a batch of pots.\n" in message
    assert drafts.git("log", "-1", "--format=%(trailers)").count("Thrice-Provenance") == 3
    moves = drafts.git("show", "--name-status", "--format=")
    assert len(re.findall(r"(?m)^R\d+\tskills/drafts/", moves)) == 6
    assert [entry["action"] for entry in drafts.json("log", "cones")["skills"][0]["entries"]] == [
        "drafted",
        "approved",
    ]
    drafts.thrice("undo", "damper")
    assert (
        drafts.read("CLAUDE.md") == f"Be brief.\n\n## Learned rules\n\n{bullet('cones', 'Mind the cones.')}\n"
    )
    drafts.thrice("verify")
    drafts.thrice("undo", "ship-pots")
    drafts.thrice("undo")
    assert drafts.read("CLAUDE.md") == "Be brief.\n" and drafts.git("status", "--porcelain") == ""
    assert len(pending_drafts(drafts.workspace)) == 3


def test_several_are_deferred_or_rejected_at_once(drafts):
    assert [one["defer_count"] for one in drafts.json("defer", *NAMES, "cones")["drafts"]] == [1, 1, 1]
    drafts.thrice("reject", "damper", "cones", "--reason", "too rare")
    assert subjects(drafts)[:2] == ["Reject 2 drafts", "Add instructions"]
    assert "- Reject draft cones\n  Why: too rare" in drafts.git("log", "-1", "--format=%b")
    drafts.thrice("undo", "damper")
    assert sorted(one.name for one in pending_drafts(drafts.workspace)) == ["damper", "ship-pots"]


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("approve ship-pots nothing", "No pending draft is named 'nothing'"),
        ("defer ship-pots nothing", "No pending draft"),
        ("reject ship-pots nothing --reason no", "No pending draft"),
        ("approve ship-pots damper --digest 12345678", "one `--digest` for each name"),
    ],
)
def test_one_bad_name_decides_none(drafts, command, words):
    before = snapshot(drafts)
    assert words in drafts.thrice(*command.split(), status=1).stderr
    assert snapshot(drafts) == before


def test_one_bad_name_agrees_to_no_guard_of_a_teammate(drafts):
    approve_draft(drafts.workspace, "damper")
    record = "---\nname: shut\ndescription: d\nmetadata: {guards: damper, watch_command: kiln}\n---\n"
    commit_files(drafts, {"memory/guards/shut/SKILL.md.draft": f"{record}## Rule\n\nShut it.\n"})
    drafts.thrice("approve", "shut", "nothing", status=1)
    assert [guard.answer for guard in approved_guards(drafts.workspace)] == [None]


def test_at_a_terminal_a_rules_diff_comes_first(drafts):
    for answer, status in (("n", 1), ("y", 0)):
        terminal = Terminal(drafts, command=(*THRICE, "approve", *NAMES))
        assert "+ - Mind the cones." in terminal.answer("Make this change?", f"{answer}\r")
        terminal.end(status)
        assert bool(actions(drafts)) == (answer == "y")


def test_digests_go_with_the_names_in_order(drafts):
    digests = {one.name: one.digest for one in pending_drafts(drafts.workspace)}
    flags = ["--digest", digests["damper"], "--digest", digests["cones"]]
    drafts.thrice("approve", "cones", "damper", *flags, status=1)
    drafts.thrice("approve", "damper", "cones", *flags)
    assert actions(drafts) == ["approved"] * 2


@pytest.mark.parametrize("between", ["commit --allow-empty -qm Mine", "tag shared", "switch -qc side"])
def test_commits_that_are_shared_or_have_others_after_them_are_never_rewritten(drafts, between):
    tips = []

    def interrupt():
        drafts.git(*between.split())
        tips.append(drafts.git("rev-parse", "HEAD"))

    sit(drafts, approving(drafts, "ship-pots"), interrupt, *(approving(drafts, name) for name in NAMES[1:]))
    assert drafts.git("rev-parse", "HEAD~2") == tips[0] and subjects(drafts)[0] == "Approve 2 rules"


def test_a_sitting_leaves_staged_work_alone_and_may_start_with_a_rejection(drafts):
    drafts.write("README.md", "Staged\n")
    drafts.git("add", "README.md")
    sit(drafts, lambda: reject_draft(drafts.workspace, "cones", "no"), approving(drafts, "damper"))
    assert subjects(drafts)[:3] == ["Reject 1 draft; approve 1 rule", "Draft damper", "Add instructions"]
    assert drafts.git("status", "--porcelain") == "M  README.md"


def test_joined_commits_pass_through_the_message_hook(drafts):
    git_hook(drafts, 'grep -q ^POT- "$1" && echo "Change-Id: I1" >>"$1"', "commit-msg")
    sit(drafts, *(approving(drafts, name, message="POT-1 Learn") for name in NAMES))
    assert subjects(drafts)[:3] == ["POT-1 Learn", "POT-1 Learn", "Add instructions"]
    assert drafts.git("log", "-2", "--format=%(trailers)").count("Change-Id") == 2


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="needs ssh-keygen")
def test_joined_commits_are_signed(drafts, tmp_path):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "key"], check=True)
    for key, value in (
        ("commit.gpgsign", "true"),
        ("gpg.format", "ssh"),
        ("user.signingkey", tmp_path / "key"),
    ):
        drafts.git("config", key, value)
    sit(drafts, *(approving(drafts, name) for name in NAMES[1:]))
    assert subjects(drafts)[0] == "Approve 2 rules"
    assert all("SSH SIGNATURE" in drafts.git("cat-file", "commit", commit) for commit in ("HEAD", "HEAD^"))


def test_a_rules_words_stay_text_in_the_message(repo):
    make_rule(repo, "damper", f"Fixes #12 for @potter [skip ci]. {'And so on. ' * 40}")
    approve_draft(repo.workspace, "damper")
    lines = repo.git("log", "-1", "--format=%b").splitlines()
    assert "Fixes # 12 for @ potter (skip ci]" in lines[0] and max(map(len, lines)) <= 100


@pytest.mark.parametrize("together", [True, False])
def test_an_update_and_a_rule_for_one_file_are_both_applied_and_undone_alone(repo, together):
    outdate(repo)
    draft(repo)
    make_rule(repo, "damper")
    if together:
        repo.thrice("approve", "damper", NAME)
    else:
        sit(repo, approving(repo, "damper"), approving(repo, NAME))
    rules = f"\n## Learned rules\n\n{bullet('damper', 'Mind the damper.')}\n"
    assert repo.read("AGENTS.md") == FIXED + rules
    repo.thrice("undo", NAME)
    assert repo.read("AGENTS.md") == GUIDE + rules
    repo.thrice("undo", "damper")
    assert repo.read("AGENTS.md") == GUIDE and repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("command", ["approve ship-pots", "reject cones --reason no"])
def test_a_commit_that_no_branch_holds_says_so(drafts, command):
    drafts.git("switch", "-q", "--detach")
    assert "HEAD is detached" in drafts.thrice(*command.split()).stdout
