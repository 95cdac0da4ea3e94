"""The audit against history."""

import pytest

from tests.support import Session
from tests.upkeep.audit.auditing import SKILL, commit_at_the_start, findings, messages, places, write_skill

OPENINGS = ["round the prices", "hide empty shelves", "sort by flavour", "cache the menu"]
STEPS = "```sh\nzorp knead\nzorp bake\n```"


def guide(repo, text):
    repo.write("AGENTS.md", text + "\n")
    commit_at_the_start(repo)


def stumble(repo, times=2):
    for day in range(2, 2 + times):
        session = repo.session(24 * day).fail("zorp ship --fast", "unknown flag: --fast")
        session.run("zorp ship --quick").save()


def test_a_documented_command_that_keeps_failing_comes_with_the_form_that_works(repo):
    guide(repo, "To release, run `zorp ship --fast`.")
    stumble(repo, 1)
    assert findings(repo) == []
    stumble(repo, 2)
    assert places(repo) == [("AGENTS.md", 1, "failing-command")]
    assert messages(repo) == [
        '`zorp ship --fast` failed in 3 sessions, with "unknown flag: --fast".'
        " `zorp ship --quick` worked in 3."
    ]
    repo.session(1).run("zorp ship --fast").save()
    assert findings(repo) == [], "it has worked since"


@pytest.mark.parametrize(
    "text",
    [
        "Never run `zorp ship --fast`.",
        "`zorp ship --fast` is old. Use the button instead.",
        "Run `zorp ship`.",
    ],
)
def test_a_command_that_is_warned_of_or_that_the_agent_spoiled_is_not_at_fault(repo, text):
    guide(repo, text)
    stumble(repo)
    assert findings(repo) == []


@pytest.mark.parametrize(("wrong", "word"), [("quux zorp ship", "zorp"), ("zorp ship --fast", "--fast")])
def test_the_form_that_works_may_be_a_part_of_the_one_that_fails(repo, wrong, word):
    guide(repo, f"To release, run `{wrong}`.")
    for day in (1, 2):
        repo.session(24 * day).fail(wrong, f"error: unrecognized subcommand '{word}'").run("zorp ship").save()
    (message,) = messages(repo)
    assert message.startswith(f"`{wrong}` failed in 2") and message.endswith("`zorp ship` worked in 2.")


def test_a_command_is_at_fault_for_its_folder_only_where_none_is_given(repo):
    guide(repo, "Run `zorp pack`.")
    for day in (1, 2):
        session = repo.session(24 * day).fail("zorp pack", "zorp.toml: No such file or directory")
        session.run("cd api && zorp pack").save()
    assert "`cd api && zorp pack` worked in 2" in messages(repo)[0]
    guide(repo, "Run `cd api && zorp pack`.")
    assert findings(repo) == []


def test_red_tests_are_no_fault_of_their_command(repo):
    guide(repo, "Run `pytest tests`.")
    for day in (1, 2, 3):
        repo.session(24 * day).fail("pytest tests", "FAILED test_a.py\n1 failed").save()
    assert findings(repo) == []


def test_another_projects_sessions_count_only_on_request_and_then_for_drafts_too(repo, tmp_path):
    guide(repo, "To release, run `zorp ship --fast`.")
    for day in (1, 2):
        session = Session(tmp_path / "other", 24 * day).fail("zorp ship --fast", "unknown flag: --fast")
        session.run("zorp ship --quick").save()
    assert findings(repo) == []
    assert places(repo, "--all-projects") == [("AGENTS.md", 1, "failing-command")]
    assert "update-agents" in [draft["name"] for draft in repo.json("draft")["drafts"]]


def remind(repo, words, skill=""):
    for day, opening in enumerate(OPENINGS[:3], 1):
        session = repo.session(24 * day).say(opening)
        (session.skill(skill) if skill else session).edit(f"src/part{day}.py").say(words).save()


def test_a_skill_whose_work_is_done_without_it_gets_the_words_that_should_trigger_it(repo):
    write_skill(repo, STEPS)
    commit_at_the_start(repo)
    for day in (1, 2, 3):
        repo.session(24 * day).say("Whip up a loaf").run("zorp knead").run("zorp bake").save()
    assert places(repo) == [(SKILL, 3, "missed-skill")]
    assert 'You said "whip up a loaf"' in messages(repo)[0]
    (usage,) = repo.json("usage")["skills"]
    assert (usage["name"], usage["loaded"], usage["missed"], usage["approved_at"]) == ("bake", 0, 3, None)
    assert [draft["name"] for draft in repo.json("draft")["drafts"]] == ["update-bake"]
    repo.thrice("approve", "update-bake")
    assert "ready. Use it when the user says “whip up a loaf”.\n" in repo.read(SKILL)


def test_reruns_in_one_session_are_not_a_habit_of_missing_a_skill(repo):
    write_skill(repo, STEPS)
    commit_at_the_start(repo)
    for day in (1, 2):
        session = repo.session(24 * day)
        for opening in OPENINGS[:2]:
            session.say(opening).edit("a.py").run("zorp knead").run("zorp bake")
        session.save()
    assert findings(repo) == []
    assert repo.json("usage")["skills"][0]["missed"] == 4


def test_a_skill_that_is_never_loaded_unless_it_is_new_or_serves_another(repo):
    write_skill(repo)
    write_skill(repo, "Then use `sieve`.", name="glaze", description="Glazes buns. Use after baking.")
    write_skill(repo, name="sieve", description="Sieves sugar. Use for icing.")
    commit_at_the_start(repo)
    write_skill(repo, name="slice", description="Slices cakes. Use before serving.")
    for number in range(20):
        repo.session(24 * 4 * number + 1).skill("glaze").save()
    assert places(repo) == [(SKILL, 3, "unused-skill")]
    assert "in 20 sessions over 76 days" in messages(repo)[0]
