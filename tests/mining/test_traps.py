import pytest

from tests.mined import candidates_of, days, sessions, work_of
from thrice.drafting.render import plan_of
from thrice.drafting.traps import trap_facts
from thrice.drafting.wording import worded
from thrice.mining.run import traps_since


def rules(number, build):
    """Those that are drafted with no model."""
    return [plan_of(candidate).rule for candidate in candidates_of(sessions(number, build), "trap")]


def remedies(number, build):
    """What lessons would say, which includes a command that has to be run first."""
    traps = [trap for trap in traps_since(work_of(sessions(number, build)), "") if not trap.is_lead]
    return [worded(facts).rule for facts in map(trap_facts, traps) if facts]


def test_two_strikes_make_a_rule_about_that_command_alone():
    def build(session, _):
        session.run("quux git status").run("quux git log")
        session.run("quux make test 2>&1 | tail", "error: unrecognized subcommand 'make'").run("make test")

    (rule,) = rules(2, build)
    assert rule.startswith("`quux make test` fails here") and "Use `make test`." in rule
    assert rules(1, build) == []


def test_strikes_in_one_session_count_once():
    def build(session, _):
        for _ in range(3):
            session.fail("zorp ship --fast", "unknown flag: --fast").run("zorp ship --quick")

    assert rules(1, build) == []
    assert rules(2, build) == [
        '`zorp ship --fast` fails here with "unknown flag: --fast". Use `zorp ship --quick`.'
    ]


def test_a_missing_program_and_a_wrong_folder_are_traps():
    def build(session, _):
        session.fail("python tool.py", "zsh: command not found: python").run("python3 tool.py")
        session.fail("zorp pack", "zorp.toml: No such file or directory").run("cd api && zorp pack")

    found = " ".join(rules(2, build))
    assert "Use `python3 tool.py`." in found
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


def test_one_error_is_one_trap_across_commands_and_behind_a_pipe():
    def build(session, index):
        tool = ["zorp pack", "zorp sign", "zorp ship"][index]
        session.run(f"{tool} | tail -3", "error: OVEN_HOME is not set").run(f"OVEN_HOME=kiln {tool}")

    (rule,) = rules(3, build)
    assert "OVEN_HOME is not set" in rule and "OVEN_HOME=kiln zorp" in rule


def test_a_form_that_works_elsewhere_is_not_blamed():
    def build(session, index):
        if index < 2:
            session.fail("zorp list --deep", "error: the shelf is unreadable").run("zorp list")
        else:
            session.run("zorp list --deep")

    assert len(rules(2, build)) == 1
    assert rules(5, build) == []


@pytest.mark.parametrize(
    ("failing", "passing"),
    [
        ("git commit -m bake", "git commit -m bake --no-verify"),
        ("git commit -m bake", "SKIP=crust git commit -m bake"),
        ("crustfmt --check pies", "crustfmt --write pies"),
        ("zorp vet", "zorp vet --ignore-soggy"),
    ],
)
def test_getting_round_a_check_is_no_fix(failing, passing):
    assert rules(3, lambda s, _: s.fail(failing, "error: the crust is soggy").run(passing)) == []


def test_a_command_that_has_to_come_first():
    def build(session, _):
        session.fail("zorp bake", "error: the oven is not lit").run("kiln light --gas").run("zorp bake")

    assert rules(2, build) == []
    assert remedies(2, build) == [
        'If `zorp bake` fails with "error: the oven is not lit", run `kiln light --gas` and try again.'
    ]


def test_it_did_not_help_if_a_bare_retry_passes_as_often():
    def build(session, index):
        session.fail("zorp bake", "error: the oven is not lit")
        (session.run("kiln light") if index % 2 else session).run("zorp bake")

    assert remedies(4, build) == []


@pytest.mark.parametrize("between", ["git stash", "zorp lint"])
def test_an_everyday_step_or_a_check_in_between_mends_nothing(between):
    assert (
        remedies(3, lambda s, _: s.fail("zorp bake", "error: oven is cold").run(between).run("zorp bake"))
        == []
    )


def test_an_edit_in_between_may_be_the_fix():
    def build(session, _):
        session.fail("zorp bake", "error: oven is cold").edit("oven.py").run("kiln light").run("zorp bake")

    assert remedies(3, build) == []


def test_an_error_that_names_its_remedy_teaches_nothing():
    assert (
        remedies(3, lambda s, _: s.fail("zorp bake", "kiln light").run("kiln light").run("zorp bake")) == []
    )


def test_quoting():
    def build(session, index):
        pattern = f"pies/*.k{'abc'[index]}"
        session.fail(f"zorp find {pattern}", f"zsh: no matches found: {pattern}").run(
            f"zorp find '{pattern}'"
        )

    (rule,) = rules(3, build)
    assert rule.startswith("Quote any argument")


def test_leaving_the_sandbox():
    def build(session, _):
        session.fail("zorp pull", "error: Could not resolve host: hub")
        session.call("Bash", {"command": "zorp pull", "dangerouslyDisableSandbox": True})

    (rule,) = rules(2, build)
    assert rule.startswith("The sandbox makes `zorp pull` fail")


def test_leftovers_that_break_things_in_ever_new_words():
    def build(session, index):
        word = ["plum", "pear", "fig"][index]
        session.fail("zorp bake", f"error: {word} {word}s").run(f"rm -rf var/trays/{word}").run("zorp bake")

    (trap,) = [trap for trap in traps_since(work_of(sessions(3, build)), "") if trap.sessions == 3]
    assert [difference.what for difference in trap.fix] == ["rm"]


@pytest.mark.parametrize(
    "elsewhere", ["uv run python -c 'print(1)'", "source env/bin/activate && python -c 'print(1)'"]
)
def test_a_missing_program_may_work_behind_a_launcher_or_a_set_up(elsewhere):
    def build(session, _):
        session.fail("python -c 'print(2)'", "bash: python: command not found")
        session.run("env/bin/python -c 'print(2)'").run(elsewhere)

    (rule,) = rules(3, build)
    assert "Use `env/bin/python" in rule


def test_a_hooks_last_word_names_no_trap():
    def build(session, _):
        session.fail("zorp seal", "Error: pre-seal script failed (code 1)").run("zorp gen").run("zorp seal")

    assert remedies(3, build) == []


def test_a_name_that_gains_a_version_is_not_left_out():
    def build(session, index):
        session.fail("zorp tree -i pear", "error: the name pear is ambiguous")
        session.run(["zorp tree -i pear@1.2", "zorp tree -i"][index])

    assert rules(2, build) == []


def test_the_working_form_of_a_trap_is_no_routine_beside_it():
    def build(session, index):
        if index < 3:
            session.fail("zorp prime --oven", "zsh: command not found: zorp")
        session.run("npx zorp prime --oven")

    assert [found.kind for found in candidates_of(days(9, build))] == ["trap"]


def test_a_word_that_only_some_runs_need_is_stated_as_a_condition():
    def build(session, index):
        session.fail("zorp weigh", "error: the scales are stale").run("zorp weigh --tare")
        session.say("next").edit("a.x").run("zorp weigh")

    assert rules(3, build) == []
    assert rules(4, build) == [
        'If `zorp weigh` fails with "error: the scales are stale", use `zorp weigh --tare`.'
    ]


def test_staging_from_the_wrong_folder_is_blamed_on_the_staging():
    def build(session, index):
        stage = f"git add oven/pie{index}.x && git commit -m pie"
        output = "warning: could not open directory 'oven/oven/': No such file or directory\n"
        output += f"fatal: pathspec 'oven/pie{index}.x' did not match any files"
        session.fail(f"cd oven && {stage}", output).run(stage)

    (rule,) = rules(4, build)
    assert rule.startswith("Run `git add` from the repository root") and "pathspec" in rule


def test_a_plugin_has_subcommands_of_its_own():
    def build(session, _):
        session.fail("cargo zorp accept -p pie", "error: unexpected argument '-p' found").run(
            "cargo zorp accept"
        )
        session.run("cargo zorp test -p pie")

    (rule,) = rules(3, build)
    assert rule.startswith("`cargo zorp accept -p") and rule.endswith("Leave out `-p pie`.")


def test_of_several_tries_at_a_remedy_the_last_is_taught():
    def build(session, index):
        session.fail("zorp bake", "error: the yeast is missing").run("quux add --dry")
        session.run(f"quux add --from {sources[index]}").run("zorp bake")

    sources = ["pantry.txt"] * 2
    assert "run `quux add --from pantry.txt` and" in remedies(2, build)[0]
    sources = ["pantry.txt", "cellar.txt"]
    assert remedies(2, build) == []


@pytest.mark.parametrize(
    ("failing", "error", "passing"),
    [
        ("zorp build -scheme Pie", "error: no scheme named Pie", "zorp build -list"),
        ("zorp test --package pye", "error: package pye was not found", "zorp test --package"),
        ("zorp vet pye", "error: package pye was not found", "zorp vet"),
    ],
)
def test_looking_for_the_fix_or_doing_less_is_no_fix(failing, error, passing):
    assert rules(3, lambda s, _: s.fail(failing, error).run(passing)) == []


def test_only_the_commands_that_the_sandbox_stopped_are_named():
    def build(session, _):
        session.run("git tag v1").fail("git fetch", "fatal: Could not resolve host: hub")
        session.call("Bash", {"command": "git fetch", "dangerouslyDisableSandbox": True})

    (rule,) = rules(3, build)
    assert "`git fetch`" in rule and "`git`" not in rule


@pytest.mark.parametrize("fix", [{"dangerouslyDisableSandbox": True}, {"command": "zorp pull --direct"}])
@pytest.mark.parametrize(("later", "expected"), [(0, 1), (2, 0)])
def test_trouble_that_is_over_makes_no_rule(fix, later, expected):
    def build(session, index):
        if index < 3:
            session.fail("zorp pull", "error: the hub has no route").call(
                "Bash", {"command": "zorp pull"} | fix
            )
        else:
            session.run("zorp pull")

    assert len(rules(3 + later, build)) == expected
