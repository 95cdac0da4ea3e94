import pytest

from tests.mined import work_of
from tests.reading.models import Digest, answer_with, hand_in, plant, reply, rule
from tests.support import Repo
from tests.upkeep.rules import (
    ERROR,
    LATER,
    WATCH,
    approve_changelog_rule,
    approve_the_rule,
    followed_up,
    get_it_right,
    stumble,
    written,
)
from thrice.drafting.watches import trap_watch
from thrice.mining.watching import sightings_of
from thrice.model.candidates import Facts
from thrice.model.watches import Then, Watch
from thrice.text.patterns import Pattern, PatternError, commands_matching, is_among, may_match, needed_words

DAYS_LATER = range(-24, -24 * 9, -24)


def test_silence_is_too_early_and_chances_taken_are_working(repo):
    approve_the_rule(repo)
    for hours in DAYS_LATER:
        repo.session(hours).say("write the docs").edit("README.md").run("make docs").save()
    found = followed_up(repo)
    assert (found["verdict"], found["before"]) == ("too-early", {"times": 4, "sessions": 4, "chances": 4})

    get_it_right(repo, *DAYS_LATER)
    found = followed_up(repo)
    assert (found["verdict"], found["after"]) == ("working", {"times": 0, "sessions": 0, "chances": 8})
    assert "in 0 of 8 sessions that had the chance" in repo.thrice("usage", "use-uv", env=LATER).stdout
    assert "Verdicts    1 working" in repo.thrice("status", env=LATER).stdout


def test_what_was_always_rare_is_not_called_working(repo):
    get_it_right(repo, *range(50, 90))
    approve_the_rule(repo)
    get_it_right(repo, *DAYS_LATER)
    assert followed_up(repo)["verdict"] == "too-early"


def test_an_error_that_comes_back_is_still_happening_and_the_reader_is_told(repo):
    approve_the_rule(repo)
    stumble(repo, -24, -48)
    assert followed_up(repo)["verdict"] == "still-happening"
    assert "Agents still break it" in repo.thrice("draft", "--prompt", env=LATER).stdout


def test_a_blamed_command_that_works_now_is_obsolete(repo):
    approve_the_rule(repo)
    for hours in (-24, -48):
        repo.session(hours).run("pytest -q", "3 passed").save()
    assert followed_up(repo)["verdict"] == "obsolete"


def test_an_edit_watch_counts_each_hand_back_and_ends_with_its_files(repo):
    approve_changelog_rule(repo)
    repo.session(-24).say("fix it").edit("CHANGELOG.md").edit("src/a.py").save()
    repo.session(-48).say("fix it").edit("src/deep/b.py").save()
    found = followed_up(repo)
    assert (found["before"]["sessions"], found["after"]) == (3, {"times": 1, "sessions": 1, "chances": 2})
    repo.git("rm", "-q", "CHANGELOG.md")
    repo.commit("Drop the changelog")
    assert followed_up(repo)["verdict"] == "obsolete"


def test_a_teammate_counts_over_their_own_history(repo, tmp_path):
    approve_the_rule(repo)
    repo.git("clone", "-q", repo.path, tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    stumble(clone, -24, -48)
    found = followed_up(clone)
    assert (found["verdict"], found["before"]["chances"], found["after"]["times"]) == (
        "still-happening",
        0,
        2,
    )


def test_a_mined_trap_derives_its_watch_and_the_queue_words_it(repo):
    stumble(repo, 30, 20, 10)
    repo.thrice("scan")
    (draft,) = repo.json("draft")["drafts"]
    watch = repo.json("show", draft["name"])["evidence"]["watch"]
    assert "starts with `pytest`, and fails with" in watch["summary"]
    assert "3 times, in 3 sessions" in watch["summary"] and len(watch["hits"]) == 3


def test_a_missing_program_is_not_seen_in_anothers_arguments():
    facts = Facts(
        "program", {"tool": "python", "wrong": "python -", "right": "python3 -", "error": "not found"}
    )
    pattern = Pattern(trap_watch(facts).command)
    lines = ("python x.py", "CI=1 python", "python3 x.py", "mise install python")
    assert [pattern.finds(line) for line in lines] == [True, True, False, False]


@pytest.mark.parametrize(
    ("watch", "problem"),
    [
        (WATCH | {"command": "mypy"}, "fires in 0 of the 3 sessions"),
        (WATCH | {"error": "no such error"}, "matches 3 calls without that error"),
        (WATCH | {"unless": ""}, "also matches the form that worked"),
        ({"command": "pytest"}, "3 calls that passed"),
        ({"prompt": ".*"}, "matches anything"),
        ({"command": "("}, "no regular expression"),
        ({"command": "(a{9999}){9999}"}, "repeats too often"),
        ({"command": "pytest", "prompt": "test"}, "just one of"),
        ({"edit": "src/*.py"}, "just one of"),
        ("pytest", "just one of"),
    ],
)
def test_a_bad_watch_is_dropped_and_its_draft_stays(repo, watch, problem):
    stumble(repo, 30, 20, 10)
    result = repo.json("draft", "--reply", "-", stdin=reply(written(repo, watch)))
    assert problem in result["unwatched"][0]["problems"][0]
    assert "watch_" not in repo.read("skills/drafts/use-uv/SKILL.md")


def test_a_bad_watch_goes_back_once_for_repair(repo):
    stumble(repo, 30, 20, 10)
    prompts = answer_with(reply(written(repo, {"command": "pytest"})), reply(written(repo)))
    result = repo.json("draft", "--yes")
    assert "calls that passed" in prompts()[1]
    assert (len(result["drafts"]), result["unwatched"], result["refused"]) == (1, [], [])
    assert "watch_unless: uv run" in repo.read("skills/drafts/use-uv/SKILL.md")


def test_a_line_that_a_person_wrote_counts_from_its_day(repo, monkeypatch):
    line = "Never commit with `--no-verify`."
    repo.write("CONTRIBUTING.md", "# Contributing\n\n- Never commit\n  with `--no-verify`.\n")
    monkeypatch.setenv("GIT_AUTHOR_DATE", repo.session(25).time.isoformat())
    repo.commit("Add a guide")
    for hours in (30, 20, 10):
        repo.session(hours).say("commit").run("git commit --no-verify -m 'Fix it'").save()
    repo.session(5).say("commit").run("git commit -m 'Never use --no-verify'").save()
    assert "Never commit" in Digest(repo).text
    draft = rule("", name="no-verify") | {"kind": "watch", "path": "CONTRIBUTING.md", "old": line}
    draft["watch"] = {"command": "^git commit.*--no-verify"}
    assert "word for word" in hand_in(repo, draft | {"old": "Never push."})[1]["no-verify"]
    assert hand_in(repo, draft) == (["no-verify"], {})
    repo.thrice("approve", "no-verify")

    found = followed_up(repo)
    assert (found["verdict"], found["after"]) == (
        "still-happening",
        {"times": 2, "sessions": 2, "chances": 3},
    )
    assert not (repo.path / "skills/no-verify").exists()
    repo.thrice("verify")
    repo.write("CONTRIBUTING.md", "# Contributing\n")
    assert followed_up(repo)["verdict"] == "obsolete"


def test_a_committed_pattern_cannot_hang_the_count(repo):
    approve_the_rule(repo)
    (record,) = repo.path.glob("memory/rules/use-uv/SKILL.md*")
    record.write_text(record.read_text().replace(WATCH["command"], "^(x|xx|xxx?)+(?<!y)$"))
    repo.session(-24).fail(f"{'x' * 80}y", ERROR).save()
    assert "takes too long" in followed_up(repo)["note"]


@pytest.mark.parametrize(
    ("call", "fires"),
    [
        ("cd web && CI=1 git commit --no-verify", True),
        ("bash -lc 'git add . ; git commit --no-verify'", True),
        ("git ls-files | xargs git commit --no-verify", True),
        ('git commit -m "no git commit --no-verify"', False),
        ("git commit -m '--no-verify'", False),
        ("echo git commit --no-verify", False),
        ("git commit -F - <<EOF\ngit commit --no-verify\nEOF", False),
        ("git commit && git push --no-verify  # git commit --no-verify", False),
    ],
)
def test_a_pattern_matches_commands_and_not_quoted_text(call, fires):
    assert bool([*commands_matching(Pattern("git commit.*--no-verify"), None, call, "", str)]) == fires


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        (r"colou?r", "color"),
        (r"(?:npm|pnpm) (run )?test", "pnpm test"),
        (r"^(?!uv )pytest|tox", "tox"),
        (r"(?i)PYTEST(-x)*", "pytest"),
        (r"go (vet|)\s*build", "go build"),
    ],
)
def test_the_quick_test_never_rules_out_a_match(pattern, text):
    assert Pattern(pattern).finds(text) and may_match(needed_words(pattern), text)


def test_the_quick_test_rules_out_other_calls():
    assert not may_match(needed_words(r"(?:npm|yarn) test\b"), "cargo test")


def test_recursion_is_refused():
    with pytest.raises(PatternError):
        Pattern("(?R)")


def test_globs():
    assert is_among("src/a.py", ["src/**/*.py"]) and is_among("a/b/go.mod", ["go.mod"])
    assert is_among("docs/a/b.md", ["docs/"]) and not is_among("lib/src/a.py", ["src/*.py"])


def test_a_prompt_watch_counts_typed_commands_and_needs_a_longer_silence(repo):
    plant(repo)
    assert not hand_in(repo, Digest(repo).changelog(watch={"prompt": "changelog|release notes"}))[1]
    repo.thrice("approve", "update-the-changelog")
    for hours in range(-1, -13, -1):
        repo.session(hours).say("fix the parser").run("make").save()
    assert followed_up(repo)["verdict"] == "too-early"
    repo.session(-20).say("<command-name>/changelog</command-name>").run("make").save()
    assert followed_up(repo)["after"]["times"] == 1


def test_usage_takes_in_new_sessions_by_itself(repo):
    approve_the_rule(repo)
    stumble(repo, -24, -48)
    assert repo.json("usage", env=LATER)["rules"][0]["verdict"] == "still-happening"


@pytest.mark.parametrize(
    ("watch", "command", "error"),
    [
        (WATCH, "pytest -q", "ImportError: cannot find app"),
        (WATCH | {"command": "^pytest"}, "CI=1 pytest -q", ERROR),
    ],
)
def test_failures_in_other_words_are_not_called_working(repo, watch, command, error):
    approve_the_rule(repo, watch)
    for hours in DAYS_LATER:
        repo.session(hours).fail(command, error).save()
    found = followed_up(repo)
    assert found["verdict"] == "too-early" and "in a way that is not counted" in found["note"]


@pytest.mark.parametrize(
    "error", ["zsh:1: command not found: zorp", "/bin/bash: line 1: zorp: command not found"]
)
def test_a_mined_watch_sees_a_missing_program_in_any_shell(error):
    fields = {"tool": "zorp", "wrong": "zorp", "right": "zorp3", "error": "bash: zorp: command not found"}
    assert Pattern(trap_watch(Facts("program", fields)).error).finds(error)


@pytest.mark.parametrize(
    "call",
    ["source .venv/bin/activate && pytest -q", "cd /tmp/other && pytest -q", "pytest 2>/dev/null || true"],
)
def test_a_pass_in_another_setting_makes_no_rule_obsolete(repo, call):
    approve_the_rule(repo)
    for hours in (-24, -48):
        repo.session(hours).run(call, "3 passed").save()
    assert followed_up(repo)["verdict"] == "too-early"


def test_an_edit_after_its_command_is_due_again(repo):
    once = repo.session(2).say("add it").edit("schema.json").run("make gen").say("thanks")
    twice = (
        repo.session(1).say("add it").edit("schema.json").run("make gen").say("and more").edit("schema.json")
    )
    watch = Watch(edit=["schema.json"], then=Then(command="make gen"))
    seen = sightings_of(watch, work_of([once, twice]))
    assert [hit.event.session for hit in seen.hits] == [twice.id] and len(seen.chances) == 2


@pytest.mark.parametrize(("pattern", "is_kept"), [("^git push", False), ("^git push.* (--force|-f)", True)])
def test_a_prohibition_must_not_fire_without_its_flag(repo, pattern, is_kept):
    for hours in (30, 20, 10):
        session = repo.session(hours).say("ship").run("git push origin a").run("git push -f")
        session.run("git push --force").say("never force it").save()
    draft = rule("Never run `git push --force`.", Digest(repo).ids("p", "never")) | {
        "watch": {"command": pattern}
    }
    hand_in(repo, draft)
    assert ("watch_command" in repo.thrice("show", "a-rule").stdout) == is_kept


def test_quotes_inside_a_substitution_are_still_quoted():
    call = 'git commit -m "$(cat <<\'EOF\'\nSay that "--no-verify" is banned\nEOF\n)"'
    assert not list(commands_matching(Pattern("--no-verify"), None, call, "", str))
