import pytest

from thrice.model.candidates import SURFACED
from thrice.workspace.candidates import CandidateStore

NPM, PNPM = "Always npm, never pnpm", "Always pnpm, never npm"


def rules_after(repo, *said, days_ago=20):
    """What `draft` would write up, once each text is said in a session of its own."""
    for number, text in enumerate(said):
        repo.session(hours_ago=24 * (days_ago - number)).say(text).run("ls").save()
    repo.thrice("scan")
    found = CandidateStore(repo.workspace).by_id.values()
    return [(one.plan.rule, one.sessions) for one in found if one.state == SURFACED and not one.lead]


def strikes(repo, failure, fix, *options):
    return repo.json("trap", failure, "--fix", fix, *options)["strikes"]


def test_one_error_and_fix_in_other_words_is_a_second_strike(repo):
    fix = "set PYTHONPATH=src"
    assert strikes(repo, "ran the tests and got ModuleNotFoundError: No module named 'cart'", fix) == 1
    assert strikes(repo, "the docs build cannot find its theme", fix) == 1
    assert (
        strikes(repo, "ModuleNotFoundError: No module named 'cart' during tonight's deploy", fix + ".") == 2
    )


def test_a_class_is_needed_on_neither_call_but_keeps_traps_apart(repo):
    trap = ("端口被占用", "先停止容器")
    assert [strikes(repo, *trap, "--class", "port"), strikes(repo, *trap, "--class", "other")] == [1, 1]
    assert strikes(repo, *trap) == 2


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        (NPM, PNPM),
        ("Never squash the commits", "Always squash the commits"),
        ("Always use npm to install frontend packages", "Always use pnpm to install frontend packages"),
    ],
)
def test_a_reversed_instruction_is_no_strike(repo, earlier, later):
    assert rules_after(repo, earlier, later) == []
    assert rules_after(repo, later, days_ago=10) == [(f"{later}.", 2)]


@pytest.mark.parametrize("times", [2, 5])
def test_a_rule_that_awaits_review_is_withdrawn_by_its_reversal(repo, times):
    assert rules_after(repo, *[NPM] * times) == [(f"{NPM}.", times)]
    assert rules_after(repo, PNPM, days_ago=10) == []


def test_a_decision_on_a_rule_does_not_hold_for_its_reversal(repo):
    rules_after(repo, NPM, NPM)
    repo.thrice("approve", repo.json("draft")["drafts"][0]["name"])
    assert rules_after(repo, PNPM, PNPM, days_ago=10) == [(f"{PNPM}.", 2)]


def test_a_question_is_no_instruction(repo):
    assert rules_after(repo, *["Always use pnpm 安装依赖？"] * 2) == []
    assert repo.json("memory", "list")["patterns"] == 0
