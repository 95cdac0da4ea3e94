import pytest

from tests.mined import candidates_of, sessions
from thrice.mining.detectors.traps import corrections_in


def rules(number, build):
    return [candidate.plan.rule for candidate in candidates_of(sessions(number, build), "trap")]


def test_two_strikes_make_a_rule_that_does_not_ban_the_wrapper():
    def build(session, _):
        session.run("quux git status").run("quux git log")
        session.run("quux make test 2>&1 | tail", "error: unrecognized subcommand 'make'").run("make test")

    (rule,) = rules(2, build)
    assert rule.startswith("Run `make test` without `quux`")
    assert "Keep `quux` for `quux git`" in rule
    assert rules(1, build) == []


def test_strikes_in_one_session_count_once():
    def build(session, _):
        for _ in range(3):
            session.fail("zorp ship --fast", "unknown flag: --fast").run("zorp ship --quick")

    assert rules(1, build) == []
    assert rules(2, build) == [
        "Do not pass `--fast` to `zorp ship`: it fails with `unknown flag: --fast`. Use `--quick` instead."
    ]


def test_a_missing_program_and_a_wrong_folder_are_traps():
    def build(session, _):
        session.fail("python tool.py", "zsh: command not found: python").run("python3 tool.py")
        session.fail("zorp pack", "zorp.toml: No such file or directory").run("cd api && zorp pack")

    found = " ".join(rules(2, build))
    assert "Use `python3 tool.py`, not `python tool.py`" in found
    assert "Run `zorp pack` from `api`" in found


@pytest.mark.parametrize(
    "build",
    [
        lambda s, _: s.fail("pytest", "FAILED test_a.py\n1 failed").edit("a.py").run("pytest"),
        lambda s, _: s.fail("pytest", "FAILED test_a.py\n1 failed").run("pytest test_b.py"),
        lambda s, _: s.run("zorp ship --all", "The user doesn't want to proceed", failed=True).run(
            "zorp ship"
        ),
        lambda s, _: s.fail("zorp pull", "Could not resolve host: hub").run("zorp pull --retry"),
        lambda s, _: s.fail("zorp ship --fast", "unknown flag: --fast"),
        lambda s, _: s.fail("git push", "error: failed to push some refs").run("git push --force"),
    ],
    ids=["red test", "another test", "refusal", "network", "unresolved", "forced"],
)
def test_what_is_not_a_trap(build):
    assert rules(3, build) == []


def test_a_standing_correction_said_twice_is_a_rule():
    said = ["No, never edit the generated client. Fix the schema.", "again: never edit the generated client!"]
    assert rules(2, lambda session, index: session.say(said[index])) == ["Never edit the generated client."]


@pytest.mark.parametrize(
    "text", ["never mind, carry on", "it always seems slow", "should we always use tabs?"]
)
def test_ordinary_sentences_are_no_corrections(text):
    assert corrections_in(text) == []


def test_a_mistake_inside_a_long_query_is_quoted_alone():
    query = (
        "zorp ask --query '{ shop(region: \"north\") { orders { id total note%s customer { name town } } } }'"
    )

    def build(session, _):
        session.fail(query % "(limit: 80)", "error: unknown argument limit").run(query % "")

    assert rules(2, build) == [
        "Leave `(limit: 80)` out of `zorp ask`: it fails with `error: unknown argument limit`."
    ]
