import pytest

LATER = {"THRICE_NOW": "2026-06-20T00:00:00Z"}


@pytest.fixture
def skill(repo):
    for hours in range(1, 6):
        repo.session(hours).run("make knead").fail("make bake", "1 failed").run("make bake").save()
    repo.thrice("scan")
    name = repo.json("draft")["drafts"][0]["name"]
    repo.thrice("approve", name)
    return name


def usage(repo, env=LATER):
    repo.thrice("scan", env=env)
    return repo.json("usage", env=env)["skills"][0]


def test_loads_misses_and_failures_are_counted_with_no_verdict_from_too_few(repo, skill):
    repo.session(-24).skill(skill).run("make knead").run("make bake").save()
    for hours in (-48, -72):
        repo.session(hours).say("Whip up a loaf").run("make knead").run("make bake").save()
    found = usage(repo)
    assert (found["loaded"], found["missed"], found["verdict"]) == (1, 2, "too few runs to compare")
    assert (found["before"], found["after"]) == (
        {"runs": 5, "failed_steps": 5},
        {"runs": 3, "failed_steps": 0},
    )
    assert found["suggested_triggers"] == ["whip up a loaf"]
    assert "missed  ··········▂·  2 times" in repo.thrice("usage", env=LATER).stdout

    for hours in (-96, -120):
        repo.session(hours).run("make knead").run("make bake").save()
    assert usage(repo)["verdict"] == "fewer failures since"
    assert repo.json("status", env=LATER)["next"] == f"thrice usage {skill}"


def test_a_long_unused_skill_is_suggested_for_retirement_and_left_alone(repo, skill):
    autumn = {"THRICE_NOW": "2026-10-01T00:00:00Z"}
    assert not usage(repo, autumn)["unused"], "with no recent sessions, nothing is known"
    repo.session(-24 * 110).run("make other").save()
    assert repo.json("status", env=autumn)["next"] == f"thrice retire {skill}"
    assert (repo.path / "skills" / skill).is_dir()


def test_status_brings_up_a_draft_deferred_three_times(repo):
    for hours in (1, 2, 3):
        repo.session(hours).run("make knead").run("make bake").save()
    repo.thrice("trap", "the oven is cold")
    name = repo.json("draft")["drafts"][0]["name"]
    for _ in range(3):
        repo.thrice("defer", name)
    lines = repo.thrice("status").stdout.splitlines()
    assert lines[0].split()[:4] == ["Decide", f"{name}:", "deferred", "3"]
    assert "1 error, noted in memory/MEMORY.md" in lines[1]
    assert lines[-1] == "Next: `thrice review`"


def test_an_error_that_came_again_is_no_longer_seen_once(repo):
    for expected in (1, 0):
        repo.thrice("trap", "the kiln is cold", "--fix", "light it")
        assert repo.json("status")["traps"]["first_strikes"] == expected
