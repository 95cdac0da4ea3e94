from datetime import timedelta

from tests.mined import candidates_of, days, running, sessions


def test_three_sessions_make_a_routine_and_two_do_not():
    assert [c.steps for c in candidates_of(running(3, "make bake", "make ice"))] == [
        ["make bake", "make ice"]
    ]
    assert candidates_of(running(2, "make bake", "make ice")) == []


def test_filler_never_surfaces():
    filler = ["ls", "git status", "git diff", "git add .", "git commit -m 'x {n}'", "git push", "mkdir x"]
    assert candidates_of(running(8, *filler)) == []
    assert candidates_of(running(8, "go test ./...", *filler[:5])) == []


def test_nor_does_a_plain_branch_commit_push_and_pull_request():
    commands = [
        "git checkout -b fix-{n}",
        "git commit -am x{n}",
        "git push -u origin fix-{n}",
        "gh pr create --fill",
    ]
    assert candidates_of(running(8, *commands, "gh pr view")) == []


def test_yes_please_continues_an_episode_and_a_new_request_ends_it():
    def build(between):
        return lambda session, _: session.run("make bake").say(between).run("make ice")

    assert len(candidates_of(sessions(3, build("yes please")), "routine")) == 1
    assert candidates_of(sessions(3, build("why is the oven door open?")), "routine") == []


def test_asking_for_a_commit_is_not():
    assert (
        candidates_of(sessions(5, lambda s, i: s.say("commit and push").run("git commit -am x && git push")))
        == []
    )


def test_a_skill_invoked_before_two_thirds_of_the_runs_is_named():
    def invoked(times):
        def build(session, index):
            (session.skill("baker") if index < times else session).run("make bake").run("make ice")

        return candidates_of(sessions(6, build))[0].invoked_by

    assert (invoked(4), invoked(3)) == ("baker", None)


def test_one_command_can_be_two_steps():
    commands = [
        "shipit deploy --env staging --build b{n}",
        "./smoke.sh",
        "shipit deploy --env prod --build b{n}",
    ]
    (found,) = candidates_of(running(3, *commands))
    assert found.steps == [command.replace("b{n}", "<build>") for command in commands]
    (found,) = candidates_of(running(3, "cd api && make ship", "cd web && make ship"))
    assert found.steps == ["(cd api && make ship)", "(cd web && make ship)"]


def test_work_sometimes_done_beside_the_checks_is_its_own_routine():
    def build(session, index):
        if index % 2:
            app = ["search", "export", "billing", "search"][index // 2]
            session.run(f"docker compose exec web python manage.py makemigrations {app}")
            session.run("docker compose exec web python manage.py migrate")
        session.run("ruff check .").run("mypy app")

    assert sorted(found.signature for found in candidates_of(sessions(8, build))) == [
        ["manage.py makemigrations", "manage.py migrate"],
        ["mypy", "ruff check"],
    ]


def test_reading_help_is_not_work():
    assert candidates_of(running(4, "zorp pack --help", "zorp ship -h", "zorp help sign", "quux help")) == []


def test_a_subagents_habit_is_not_the_persons():
    made = running(4, "make bake", "make ice")
    for record in (record for session in made for record in session.records):
        record |= {"isSidechain": True, "agentId": "helper"}
    assert candidates_of(made) == []


def test_asking_whether_a_program_is_there_is_no_step():
    assert candidates_of(running(3, "command -v zorp", "command -v quux")) == []


def test_one_windows_folder_in_three_spellings():
    moves = ["cd src", "cd /d/oven/src", "cd D:/oven/src"]

    def build(session, index):
        session.cwd = "D:\\oven"
        session.run(f"{moves[index]} && zorp knead").cwd = "D:\\oven\\src"
        session.run("zorp bake").run("zorp bake").run("zorp bake")

    (found,) = candidates_of(sessions(3, build))
    assert found.steps == ["(cd src && zorp knead)", "(cd src && zorp bake)"]


def test_a_step_that_meets_the_first_one_only_on_other_occasions_is_left_out():
    baking = ["zorp mount", "zorp knead", "zorp bake", "zorp ice"]

    def build(session, index):
        for command in [f"tool{index} {word}" for word in "abcdefgh"] if index % 4 else baking:
            session.run(command)
        if index % 4 == 0 and index:
            session.time += timedelta(hours=3)
            session.say("Look into something else").run("zorp mount").run("quux unmount")
        if index == 1:
            session.run("zorp mount")

    assert baking in [candidate.steps for candidate in candidates_of(days(40, build))]


def test_a_loop_in_one_session_is_no_routine():
    assert candidates_of(running(1, *["make bake", "make ice"] * 9)) == []


def test_strays_are_left_out_and_a_step_that_half_the_runs_lack_is_too():
    def build(session, index):
        session.run("make knead").run(f"stray{index} thing").run("make prove")
        (session.run("make glaze") if index % 2 else session).run("make bake")

    (found,) = candidates_of(sessions(8, build))
    assert found.steps == ["make knead", "make prove", "make bake"]


def test_commands_in_no_steady_order_are_no_routine():
    def build(session, index):
        for command in ("make knead", "make prove")[:: -1 if index % 2 else 1]:
            session.run(command)

    assert candidates_of(sessions(8, build)) == []


def test_commands_that_are_not_run_nearly_alike_are_no_routine():
    forms = ["--tray 4", "--oven hot --fan --for 9", "pies tarts buns --dry"]
    assert candidates_of(sessions(3, lambda s, i: s.run("make knead").run(f"make bake {forms[i]}"))) == []


def test_commands_that_failed_are_no_routine():
    assert candidates_of(sessions(4, lambda s, _: s.run("make knead").fail("make bake", "error: cold"))) == []


def test_words_alone_are_never_drafted():
    def build(session, _):
        session.edit("a.py").say("Never edit the generated client. Update the changelog too.").edit(
            "CHANGES.md"
        )

    assert candidates_of(days(6, build)) == []


def test_edits_between_two_commands_are_a_step():
    (found,) = candidates_of(sessions(3, lambda s, _: s.run("zorp open").edit("a.py").run("zorp close")))
    assert [step.key for step in found.facts.steps] == ["zorp open", "edit", "zorp close"]


def test_more_sessions_rank_higher():
    five, three = (candidates_of(running(n, "make bake", "make ice"))[0] for n in (5, 3))
    assert five.value > three.value
