"""A draft is held to the record of the commands that it names."""

import pytest

from tests.reading.models import Digest, hand_in, rule, skill


def history(repo, *days):
    for number, build in enumerate(days):
        build(repo.session(24 * (len(days) - number)).say("bake it")).save()
    return Digest(repo)


def cold(session):
    return session.fail("zorp bake", "error: the oven is cold")


def mended(session):
    return cold(session).run("zorp bake --preheat")


def verdict(repo, digest, text, **more):
    kept, refused = hand_in(repo, rule(text, digest.ids("e", "error")) | more)
    return "kept" if kept else refused["a-rule"]


def test_a_skill_whose_command_never_worked_is_refused(repo):
    digest = history(repo, *[lambda s: cold(s.run("zorp knead"))] * 3)
    steps = [{"do": "Knead.", "command": "zorp knead"}, {"do": "Bake.", "command": "zorp bake"}]
    draft = skill(digest.ids("p", "bake it")) | {"steps": steps, "triggers": [], "fails": ["zorp bake"]}
    assert "`zorp bake` has never worked: it failed 3 times" in hand_in(repo, draft)[1]["ship-to-staging"]
    draft |= {"steps": steps[:1], "pitfalls": ["`zorp bake` fails."], "fails": []}
    assert hand_in(repo, draft)[0] == ["ship-to-staging"]


@pytest.mark.parametrize(
    ("text", "more", "expected"),
    [
        ("Always run `zorp bake`.", {}, "has never worked"),
        ('`zorp bake` fails with "the oven is cold". Use `zorp grill`.', {}, "`zorp grill` has never worked"),
        ('`zorp bake` fails with "the oven is cold". Ask the user to bake.', {}, "kept"),
        ("Never run `zorp bake`.", {"fails": ["zorp bake"]}, "kept"),
    ],
)
def test_a_rule_may_warn_of_what_never_worked_but_not_advise_it(repo, text, more, expected):
    digest = history(repo, *[lambda s: cold(s).fail("zorp grill", "error: no grill here")] * 2)
    assert expected in verdict(repo, digest, text, **more)


@pytest.mark.parametrize("more", [{}, {"fails": ["zorp bake"]}])
@pytest.mark.parametrize(
    ("later", "expected"),
    [
        (lambda s: s.run("zorp bake"), "`zorp bake` has worked since it last failed"),
        (lambda s: s.run("zorp bake --tray 2"), "`zorp bake` has worked since it last failed"),
        (lambda s: s.run("zorp bake --preheat --tray 2"), "kept"),
        (lambda s: s.run("cd annex && zorp bake"), "kept"),
        (lambda s: s.run("quux run zorp bake"), "kept"),
    ],
)
def test_a_rule_may_not_blame_what_has_worked_since(repo, later, expected, more):
    digest = history(repo, mended, mended, later)
    assert expected in verdict(repo, digest, "`zorp bake` fails here. Use `zorp bake --preheat`.", **more)


def test_a_remedy_does_not_blame_the_command(repo):
    digest = history(
        repo, *[lambda s: cold(s).run("kiln light").run("zorp bake")] * 2, lambda s: s.run("zorp bake")
    )
    assert verdict(repo, digest, "If `zorp bake` finds the oven cold, run `kiln light` first.") == "kept"


@pytest.mark.parametrize(
    "command", ["git commit --no-verify -m <message>", "HUSKY=0 git commit -m <message>"]
)
def test_a_step_that_bypasses_a_check_is_marked(repo, command):
    digest = history(repo, *[lambda s: s.run(command.replace("<message>", "pie"))] * 3)
    hand_in(repo, skill(digest.ids("p", "bake it")) | {"steps": [{"do": "Commit.", "command": command}]})
    assert "- Step 1 (`git commit`) bypasses a check." in repo.read("skills/drafts/ship-to-staging/SKILL.md")
    hand_in(repo, rule(f"Commit with `{command}`.", digest.ids("p", "bake it")))
    assert any("bypasses a check" in note for note in repo.json("show", "a-rule")["evidence"]["notes"])


@pytest.mark.parametrize(("later_passes", "expected"), [(1, "kept"), (2, "has worked since")])
def test_one_pass_with_other_arguments_does_not_clear_a_command(repo, later_passes, expected):
    failures = [lambda s, n=n: s.fail(f"zorp bake {n}", "error: the oven is cold") for n in (11, 12)]
    passes = [lambda s, n=n: s.run(f"zorp bake {n}") for n in (13, 14)][:later_passes]
    text = 'If `zorp bake <tray>` fails with "the oven is cold", ask the user.'
    assert expected in verdict(repo, history(repo, *failures, *passes), text, fails=["zorp bake <tray>"])


def test_a_rule_about_an_error_that_is_over_is_refused_however_it_is_worded(repo):
    digest = history(repo, cold, cold, lambda s: s.run("zorp bake"))
    assert "has worked since" in verdict(repo, digest, "Leave `zorp bake` alone.")


def test_naming_the_program_that_works_shows_the_other_to_be_a_warning(repo):
    digest = history(repo, *[lambda s: cold(s).run("quux bake")] * 2)
    assert verdict(repo, digest, "Use quux, never `zorp bake`.") == "kept"


def test_a_service_that_is_down_again_and_again_has_its_entry(repo):
    down = "could not reach the oven: Connection refused"
    digest = history(repo, *[lambda s: s.fail("zorp bake", down).run("ovenctl up").run("zorp bake")] * 3)
    assert digest.ids("e", "ovenctl up")


@pytest.mark.parametrize(
    ("file", "text", "command"),
    [
        ("Rakefile", "task :seed do\nend\n", "rake seed"),
        ("composer.json", '{"scripts": {"seed": "php s.php"}}', "composer seed"),
        ("pyproject.toml", '[tool.poe.tasks]\nseed = "x"\n', "poe seed"),
    ],
)
def test_a_task_in_its_runners_own_file_is_not_invented(repo, file, text, command):
    repo.write(file, text)
    repo.commit("Add a task")
    ids = history(repo, cold, cold, cold).ids("p", "bake")
    real, ghost = (
        skill(ids) | {"name": task, "steps": [{"do": "Seed", "command": command.replace("seed", task)}]}
        for task in ("seed", "ghost")
    )
    assert hand_in(repo, real) == (["seed"], {})
    assert "Neither the history" in hand_in(repo, ghost)[1]["ghost"]


@pytest.mark.parametrize(
    "text", ["A run that prints `no trays to bake` has proved nothing.", "See that `/js/oven.js` is served."]
)
def test_what_a_passing_call_printed_and_the_end_of_a_url_are_not_invented(repo, text):
    def bake(session):
        return session.run("zorp bake", "warning: no trays to bake").say("404 for http://shop:80/js/oven.js")

    digest = history(repo, bake, bake, bake)
    assert hand_in(repo, rule(text, digest.ids("p", "bake"))) == (["a-rule"], {})
