import pytest

from tests.mined import candidates_of, running, sessions
from thrice.drafting.cautions import safety_for
from thrice.drafting.markdown import inert
from thrice.drafting.self_check import command_flaws
from thrice.model.candidates import PlanStep


@pytest.mark.parametrize(
    ("command", "flaw"),
    [
        ('zorp ship "unclosed', "does not parse"),
        ("zorp note --body", "is incomplete"),
        ("zorp ship $DIR/out", "uses $DIR, which nothing sets"),
        ("zorp get a/<name>/<name-2>", "varies too much to be written as one command"),
        ("zorp open plans/2026-03-01-pies.md", "holds text from one run"),
    ],
)
def test_a_broken_command_is_named(command, flaw):
    assert list(command_flaws(command, [])) == [flaw]


@pytest.mark.parametrize(
    "command", ["D=$(mktemp -d); zorp ship $D", "zorp ask '$id' $HOME", "zorp ship <zone>"]
)
def test_a_sound_one_is_not(command):
    assert list(command_flaws(command, [])) == []


def test_a_variable_from_the_environment_is_a_prerequisite():
    (found,) = candidates_of(running(3, "zorp pack", "zorp ship --zone $OVEN_ZONE"))
    assert not found.lead and found.plan.prerequisites == ["`OVEN_ZONE` must be set in the environment."]


def test_a_step_that_mostly_failed_makes_a_lead():
    def build(session, index):
        session.run("zorp pack").run("zorp ship | head", "error: the van has left" if index else "shipped")

    (found,) = candidates_of(sessions(4, build), "routine")
    assert found.lead and found.flaws == ["`zorp ship` failed in most runs."]


def test_a_dominant_value_stays_literal():
    def build(session, index):
        session.run("zorp pack").run(f"zorp ship --zone {'south' if index == 2 else 'north'}")

    assert candidates_of(sessions(5, build))[0].steps[1] == "zorp ship --zone north"


def test_narration_is_no_title_and_a_recurring_last_line_tells_success():
    def build(session, _):
        session.run("zorp pack", "", "The tests pass. Now I am packing.").run("zorp ship", "Upload complete")

    (found,) = candidates_of(sessions(3, build))
    assert found.plan.steps[0].title == "Pack with `zorp`"
    assert found.plan.success == 'It has worked when step 2 prints "Upload complete".'


def test_a_file_that_is_gone_makes_a_lead_and_a_renamed_one_is_followed(repo):
    for name in ("bin/pack.sh", "bin/ice.sh"):
        repo.write(name, f"#!/bin/sh\necho {name}\n")
    repo.commit("Add scripts")
    repo.git("mv", "bin/pack.sh", "bin/box.sh")
    repo.git("rm", "-q", "bin/ice.sh")
    repo.commit("Tidy")
    for hours in (1, 2, 3):
        repo.session(hours).run("./bin/pack.sh").run("zorp ship").save()
        repo.session(hours + 5).run("./bin/ice.sh").run("quux bake").save()
    assert [found["steps"] for found in repo.json("scan")["candidates"]] == [["./bin/box.sh", "zorp ship"]]
    (lead,) = [found for found in repo.json("candidates", "--all")["candidates"] if found["lead"]]
    assert lead["flaws"] == ["`bin/ice.sh` is gone from this repository."]


def test_a_mention_stays_whole_and_inert():
    assert inert("ask @oven-keeper.") == "ask `@oven-keeper`."
    assert inert("run `zorp --in @oven/pie gen`") == "run `zorp --in` `@oven/pie gen`"


def test_removing_a_container_afterwards_deletes_nothing_of_the_users():
    assert safety_for([PlanStep("Start it", "docker run --rm -e A=1 oven", key="docker run")]) == []
