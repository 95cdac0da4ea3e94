import random

import pytest

from tests.mined import PROJECT, candidates_of, days, sessions, strong_of, text_of


def other_work(session, index):
    session.say(
        ["rename the flour field", "why is the cart slow?", "move the footer up"][index % 3] * (index < 3)
    )
    return session.edit(f"src/part{index}.py")


def test_a_request_in_similar_words_with_typos_is_one_task():
    asks = [
        "restock the pantry",
        "can you restock the pantry please",
        "ok restokc the pantry",
        "Restock pantry!",
    ]
    (found,) = strong_of(days(4, lambda s, i: other_work(s, i).say(asks[i]).run("larder fill --shelves all")))
    assert (found.kind, found.suggested_skill_name) == ("request", "restock-pantry")
    assert found.steps == ["larder fill --shelves all"]
    assert found.why == "You asked for this 4 times in 4 sessions."
    assert found.sample.prompt == "Restock pantry!"


@pytest.mark.parametrize(
    "asks",
    [
        ["幫我整理倉庫的庫存報表", "請整理倉庫的庫存報表", "整理倉庫的庫存報表，謝謝"],
        ["倉庫の在庫レポートを更新して", "在庫レポートを更新してください", "倉庫の在庫レポート更新"],
        ["atualize o relatório de estoque da padaria"] * 2 + ["por favor atualize o relatório de estoque"],
    ],
    ids=["Chinese", "Japanese", "Portuguese"],
)
def test_any_language(asks):
    (found,) = strong_of(days(3, lambda s, i: s.say(asks[i]).run("larder report --fresh")))
    assert found.kind == "request" and found.plan.triggers[0] in asks
    assert not found.suggested_skill_name.startswith("request-")


def test_a_task_that_only_reads_and_replies():
    def build(session, _):
        session.say("Summarise the bakery handover. Keep it under five bullets, allergens first.")
        session.call("Read", {"file_path": f"{PROJECT}/notes/handover.md"})

    (found,) = strong_of(days(3, build))
    assert [step.title for step in found.plan.steps] == [
        "Read `notes/handover.md`",
        "Answer in the conversation, and change no files",
    ]
    assert found.plan.instructions == ["Keep it under five bullets, allergens first."]


def test_a_task_that_is_one_edit():
    def build(session, index):
        session.say("bump the recipe edition").edit("menu.toml", f'edition = "1.{index}"')

    (found,) = strong_of(days(3, build))
    assert found.plan.steps[0].title == "Update `menu.toml`, at `edition = …`"


def test_the_work_stands_between_the_steps_and_a_link_is_named_for_its_kind():
    def build(session, index):
        session.say(f"triage https://desk.example/tickets/{index}41").run(f"desk view {index}41")
        session.edit(f"src/oven/part{index}.py").run(f"desk close {index}41 --notify")

    (found,) = strong_of(days(3, build))
    assert found.suggested_skill_name == "triage-ticket"
    assert [step.key for step in found.plan.steps] == ["desk view", "edit", "desk close"]
    assert "desk.example" not in text_of(found)


def test_a_step_that_follows_any_request_is_no_part_of_the_task():
    def build(session, index):
        for word in range(8):
            session.say(f"question {index}{word}").run("ledger recall")
        session.say("restock the pantry").run("ledger recall").run("larder fill")

    (found,) = strong_of(days(3, build), "request")
    assert found.steps == ["larder fill"]


def test_the_subject_of_a_feature_is_no_task():
    asks = ["make the gizmo spin faster", "give the gizmo a shadow", "let the gizmo snap to corners"]
    assert (
        strong_of(sessions(3, lambda s, i: s.say(asks[i]).edit("src/gizmo.py").run("zorp demo gizmo"))) == []
    )


def test_pasted_paths_and_logs_are_no_request():
    line = "[12:01:07] oven/thermostat.c:41 reading=180 target=220"
    assert candidates_of(days(4, lambda s, i: s.say(line).edit(f"src/part{i}.py"))) == []


@pytest.mark.parametrize("seed", range(5))
def test_chatter_gives_nothing_strong(seed):
    rng = random.Random(seed)
    verbs = ["add", "fix", "remove", "move", "explain", "rename", "check", "change"]
    things = [
        "cart",
        "footer",
        "price",
        "login",
        "basket",
        "menu",
        "search",
        "badge",
        "table",
        "modal",
        "cache",
        "queue",
        "theme",
        "chart",
        "tab",
    ]

    def build(session, _):
        for _ in range(4):
            thing = rng.choice(things)
            session.say(f"{rng.choice(verbs)} the {thing} {rng.choice(things)} in the {rng.choice(things)}")
            session.edit(f"src/{thing}.py").run("pytest")

    assert strong_of(days(20, build)) == []


def test_a_task_whose_only_steps_are_the_checks_is_not_decided_with_them():
    def build(session, index):
        session.say("polish the marzipan figures").edit(f"a{index}.x").run("zorp lint").run("zorp test")

    (task,) = candidates_of(days(4, build), "request")
    assert ["zorp lint", "zorp test"] not in task.aliases


def test_a_remark_that_the_same_work_follows_is_only_a_lead():
    made = days(4, lambda session, _: session.say("the marzipan quota is back").run("zorp glaze"))
    assert [found.lead for found in candidates_of(made)] == [True]


def test_a_task_whose_runs_hold_much_else_is_only_a_lead():
    def build(session, index):
        session.say("glaze the marzipan").run("zorp glaze")
        for number in range(4):
            session.run(f"quux{index}{number} bake")

    (found,) = candidates_of(days(4, build))
    assert found.lead and found.flaws == ["Its runs hold much that it leaves out."]


def test_a_task_whose_runs_each_hold_other_steps_is_only_a_lead():
    def build(session, index):
        session.say("glaze the marzipan").run("zorp glaze").run(["quux dust", "blip drizzle"][index % 2])

    (found,) = candidates_of(days(6, build), "request") or candidates_of(days(6, build))[:1]
    assert found.lead and "Few of its runs hold all of its steps." in found.flaws


def test_a_skill_that_is_loaded_at_the_end_does_not_cover_the_task():
    def build(session, _):
        session.say("glaze the marzipan").run("zorp glaze").run("zorp dust").run("zorp box")
        session.skill("inspect").run("zorp label")

    assert [found.invoked_by for found in candidates_of(days(4, build))] == [None]


def test_an_id_that_only_a_later_step_lists_is_a_flaw():
    def build(session, index):
        session.say("answer the marzipan ticket").run(f"desk answer --ticket-id 90{index}").run("desk list")

    (found,) = candidates_of(days(3, build))
    assert found.lead and "later step" in found.flaws[0]


def test_a_merge_that_stops_at_a_conflict_is_a_step():
    def build(session, index):
        session.say("fold the marzipan trunk in").fail("git merge trunk", "CONFLICT (content): in pie.x")
        session.edit("pie.x").run("zorp relock")

    assert "git merge trunk" in candidates_of(days(3, build))[0].steps


def test_a_task_that_opens_a_pull_request_makes_its_branch():
    def build(session, index):
        session.say("glaze the marzipan and open a PR")
        if index < 2:
            session.run(f"git checkout -b glaze{index}")
        session.run("zorp glaze").run(f"git push -u origin glaze{index}").run("gh pr create --fill")

    assert candidates_of(days(6, build))[0].steps[0] == "git checkout -b <branch>"
