from datetime import timedelta

from tests.mined import candidates_of, days, running, sessions, strong_of, text_of


def test_three_sessions_make_a_routine_and_two_do_not():
    assert [c.steps for c in candidates_of(running(3, "make bake", "make ice"))] == [
        ["make bake", "make ice"]
    ]
    assert candidates_of(running(2, "make bake", "make ice")) == []


def test_a_retry_loop_in_one_session_is_one_occurrence():
    assert candidates_of(running(1, *["make bake", "make ice"] * 9)) == []
    (found,) = candidates_of(running(3, *["make bake", "make ice"] * 4))
    assert len(found.runs) == 3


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


def test_gaps_reordering_and_optional_steps_give_one_routine():
    def build(session, index):
        first, second = ("make knead", "make prove")[:: -1 if index == 2 else 1]
        session.run(first).run(f"stray{index} thing").run(second)
        if index % 2:
            session.run("make glaze")
        session.run("make bake")

    (found,) = candidates_of(sessions(8, build))
    assert [(step.key, step.optional) for step in found.plan.steps] == [
        ("make knead", False),
        ("make prove", False),
        ("make glaze", True),
        ("make bake", False),
    ]


def test_yes_please_continues_an_episode_and_a_new_request_ends_it():
    def build(between):
        return lambda session, _: session.run("make bake").say(between).run("make ice")

    assert len(candidates_of(sessions(3, build("yes please")), "routine")) == 1
    assert candidates_of(sessions(3, build("why is the oven door open?")), "routine") == []


def test_mcp_calls_and_edits_are_steps():
    def build(session, index):
        session.call("mcp__tracker__get_ticket", {"id": f"T-{index}"}).edit(f"src/app/f{index}.py")
        session.run("make bake").call("mcp__tracker__update_ticket", {"id": f"T-{index}", "state": "done"})

    (found,) = candidates_of(sessions(3, build))
    assert found.steps[-1] == 'mcp__tracker__update_ticket {"id": "<id>", "state": "done"}'
    assert found.plan.steps[1].title == "Make the changes that this calls for (usually under `src/app/`)"


def test_a_recurring_request_is_a_candidate_with_the_steps_that_followed():
    asks = ["refresh the fixtures please", "can you refresh fixtures", "Refresh the fixtures"]
    (found,) = candidates_of(sessions(3, lambda session, i: session.say(asks[i]).run("./bin/reseed")))
    assert (found.kind, found.suggested_skill_name, found.steps) == (
        "request",
        "refresh-fixtures",
        ["./bin/reseed"],
    )


def test_asking_for_a_commit_is_not():
    assert (
        candidates_of(sessions(5, lambda s, i: s.say("commit and push").run("git commit -am x && git push")))
        == []
    )


def test_more_sessions_more_steps_and_more_stumbling_rank_higher():
    def value(made):
        return candidates_of(made, "routine")[0].value

    def stumbling(session, _):
        session.fail("make bake --hot", "unknown option --hot").run("make bake").run("make ice")

    plain = value(running(3, "make bake", "make ice"))
    assert value(running(5, "make bake", "make ice")) > plain
    assert value(running(3, "make bake", "make ice", "make box")) > plain
    assert value(sessions(3, stumbling)) > plain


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
    (found,) = candidates_of(running(3, "cd api && npm test", "cd web && npm test"))
    assert found.steps == ["(cd api && npm test)", "(cd web && npm test)"]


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


def test_start_drive_and_stop():
    def build(session, index):
        session.run("zorp serve --port 4100 &")
        for path in ["pies", "tarts", "buns", "rolls"][index:][:2]:
            session.run(f"curl -s http://localhost:4100/{path}")
        session.run("pkill -f zorp")

    (found,) = candidates_of(sessions(3, build))
    assert [step.key for step in found.plan.steps] == ["zorp serve", "curl localhost", "pkill"]


def test_a_scratch_build_is_run_whatever_it_is_called():
    (found,) = candidates_of(running(3, "go build -o /tmp/try{n} .", "/tmp/try{n} print menu --plain"))
    assert found.steps == ["go build -o <binary> .", "<binary> print menu --plain"]


def test_a_chain_of_skills_is_the_persons_when_they_name_its_links():
    def typed(session, _):
        for name in ("sift", "prove", "glaze"):
            session.say(f"<command-name>/{name}</command-name>")

    (found,) = candidates_of(sessions(3, typed))
    assert (found.suggested_skill_name, found.lead) == ("run-sift-prove-and-glaze-in-turn", False)
    (found,) = candidates_of(sessions(3, lambda s, _: s.skill("sift").skill("prove").skill("glaze")))
    assert found.lead


def test_reading_help_is_not_work():
    assert candidates_of(running(4, "zorp pack --help", "zorp ship -h", "zorp help sign", "quux help")) == []


def test_a_subagents_habit_is_not_the_persons():
    made = running(4, "make bake", "make ice")
    for record in (record for session in made for record in session.records):
        record |= {"isSidechain": True, "agentId": "helper"}
    assert [found.lead for found in candidates_of(made)] == [True]


def test_one_command_is_a_routine_only_with_steady_options_over_days():
    def made(command):
        return sessions(5, lambda s, i: s.run(command.format(i)), hours_apart=48)

    (found,) = candidates_of(made("OVEN=cold zorp demo --headless --frames {}0"))
    assert found.steps == ["OVEN=cold zorp demo --headless --frames <frames>"]
    assert candidates_of(made("zorp demo {}")) == []


def test_a_server_is_called_and_stopped_in_any_way_and_after_any_work():
    def build(session, index):
        session.run("zorp serve")
        for number in range(12):
            session.run(f"quux{index} step{number}")
        session.run(f"curl -s http://localhost:410{index}/pies").run(["pkill -f zorp", "kill %1"][index % 2])

    (found,) = strong_of(days(4, build))
    assert found.plan.title == "Try a change on a local server"
    assert found.plan.steps[0].note == "Leave it running in the background."
    assert found.steps[1] == "curl -s http://localhost:<port>/pies" and len(found.steps) == 3


def test_one_steady_option_takes_many_sessions():
    assert [c.lead for c in candidates_of(days(4, lambda s, _: s.run("zorp weigh --dry-run")))] == [True]
    assert [c.lead for c in candidates_of(days(8, lambda s, _: s.run("zorp weigh --dry-run")))] == [False]


def test_asking_whether_a_program_is_there_is_no_step():
    assert candidates_of(running(3, "command -v zorp", "command -v quux")) == []


def test_a_folders_own_check_joins_the_checks_however_rare():
    def build(session, index):
        session.edit("src/pie.x").run("zorp lint").run("zorp test")
        if index % 5 == 0:
            session.run("cd counter && npx tsc --noEmit")

    (found,) = strong_of(days(15, build))
    (step,) = [step for step in found.plan.steps if step.optional]
    assert step.command == "(cd counter && npx tsc --noEmit)" and "`counter/`" in step.note


def test_a_text_that_the_log_cut_off_is_still_a_parameter():
    (found,) = strong_of(running(3, "zorp pack", "zorp announce --to pond --body"))
    assert found.steps[1] == 'zorp announce --to pond --body "<body>"'


def test_checks_that_agents_keep_finding_by_their_usual_names_are_only_a_lead():
    def checks(*commands):
        return candidates_of(days(9, lambda s, _: [s.edit("a.x"), *map(s.run, commands)]))

    assert [found.lead for found in checks("npm run lint", "npm run test")] == [True]
    assert [found.lead for found in checks("npm run lint", "npm run test:oven")] == [False]


def test_a_commit_comes_before_its_push_however_the_rounds_fell():
    def build(session, index):
        session.say("settle the marzipan").run("git push").run("zorp answer").edit("a.x").run(
            f"git commit -m pie{index}"
        )
        session.run("git push").run("zorp settle").run("zorp answer").run(f"git commit -m tart{index}")

    keys = [step.key for step in candidates_of(sessions(3, build))[0].plan.steps]
    assert keys.index("edit") < keys.index("git commit") < keys.index("git push")


def test_a_value_after_two_dashes_and_a_flag_is_no_subcommand():
    (found,) = candidates_of(
        days(4, lambda s, i: s.run(f"zorp run -- --headless --tray {['pie', 'tart'][i % 2]}"))
    )
    assert found.signature == ["zorp run"]


def test_a_check_of_one_package_among_several_takes_the_package():
    def build(session, index):
        session.run("zorp lint").run(f"pnpm --filter @oven/{['pie', 'tart'][index % 2]} test")

    (found,) = strong_of(days(6, build))
    assert found.steps[1] == "pnpm --filter <package> test"
    assert "`@oven/" in text_of(found) and "commands.md" not in text_of(found)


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
