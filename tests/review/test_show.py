"""What `show` and the queue say of a finding's evidence, and of what is already approved."""

import pytest

from tests.review.drafts import RULE, make_draft


def fire(repo, hours, *prompts):
    session = repo.session(hours)
    for prompt in prompts:
        session.say(prompt)
    for verb in ("prepare", "inspect", "publish"):
        session.run(f"./tools/kiln {verb} --batch b{hours}")
    session.save()
    return session


def test_one_real_run_has_its_prompt_date_and_session_and_counts_agree_with_usage(repo):
    for hours in (24 * 200, 96, 72, 48, 24):
        fire(repo, hours, "run the kiln release")
    repo.thrice("scan")
    (draft,) = repo.json("draft")["drafts"]
    run = repo.json("show", draft["name"])["run"]
    assert run["session"] == [event["session"] for event in repo.events() if "--batch b24" in str(event)][-1]
    shown = repo.thrice("show", draft["name"]).stdout
    assert all(
        fact in shown for fact in ('"run the kiln release"', "2026-06-04", run["session"], "4 runs on")
    )
    assert "4 times" in draft["why"]
    repo.thrice("approve", draft["name"])
    assert repo.json("usage")["skills"][0]["before"]["runs"] == 4


def test_a_trap_shows_the_prompt_that_led_to_it(repo):
    for hours in (72, 48, 24):
        session = repo.session(hours).say(f"please glaze the pots of batch {hours}").say("yes")
        session.run("kiln fire --fast", output="error: unknown option '--fast'", failed=True).run("kiln fire")
        session.say("something else entirely, afterwards").save()
    repo.thrice("scan")
    (rule,) = [draft for draft in repo.json("draft")["drafts"] if draft["kind"] == "trap"]
    assert repo.json("show", rule["name"])["run"]["prompt"] == "please glaze the pots of batch 24 … yes"


def test_history_outside_the_window_is_said_before_the_verdict(repo):
    for days in (200, 201, 202):
        fire(repo, 24 * days)
    said = repo.thrice("scan").stdout
    assert said.startswith("All of the history is too old to be searched") and "Nothing repeats" not in said
    fire(repo, 1)
    assert repo.thrice("scan").stdout.startswith("9 of 12 events are too old to be searched")


def test_evidence_partly_outside_the_window_is_counted(repo):
    make_draft(repo)
    later = {"THRICE_NOW": "2026-09-01T00:00:00Z"}
    assert repo.json("show", "ship-pots")["evidence"]["outside_window"] == ""
    assert "Outside the 90-day window: 2 of the 3" in repo.thrice("show", "ship-pots", env=later).stdout


@pytest.mark.parametrize("flags", [(), ("--user",)])
def test_an_approved_skill_is_shown_with_its_decision_and_nothing_to_decide(repo, flags):
    make_draft(repo)
    repo.thrice("approve", "ship-pots", *flags)
    said = repo.thrice("show", "ship-pots", "--provenance").stdout
    assert "kiln fire-ship-pots" in said and "# Provenance" in said and "on 2026-06-05." in said
    assert "thrice approve" not in said and "approval commits it" not in said
    shown = repo.json("show", "ship-pots")
    assert (shown["state"], shown["decision"]["action"], shown["evidence"]["notes"]) == (
        "skill",
        "approved",
        [],
    )


def test_an_approved_rule_a_retired_skill_and_a_hand_written_one_are_shown(repo):
    make_draft(repo, "slow-firing", kind="trap")
    repo.thrice("approve", "slow-firing")
    said = repo.thrice("show", "slow-firing").stdout
    assert RULE in said and "How each agent gets AGENTS.md" in said
    repo.thrice("retire", "slow-firing")
    said = repo.thrice("show", "slow-firing").stdout
    assert "Retired by" in said and "How each agent" not in said
    repo.write("skills/by-hand/SKILL.md", "---\nname: by-hand\ndescription: Mine.\n---\nMy text.\n")
    assert "No decision on it" in repo.thrice("show", "by-hand").stdout
    assert "thrice log" in repo.thrice("show", "nothing", status=1).stderr
