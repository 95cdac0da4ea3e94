import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.mined import running, sessions, work_of
from thrice.mining.steps.turns import continues_task
from thrice.text.shell import parse_commands


def keys(*commands):
    return [step.key for episode in work_of(running(1, *commands)).episodes for step in episode.steps]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("cd api && FOO=1 timeout 60 make build 2>&1 | tail -20", ["make build"]),
        ("make fmt && make lint 2>&1 | head -5 && make test", ["make fmt", "make lint", "make test"]),
        ("git -C /work/project add . && git -C /work/project commit -m 'a && b'", ["git add", "git commit"]),
        ("git commit -m \"$(cat <<'EOF'\nfix; make clean\nEOF\n)\" && git push", ["git commit", "git push"]),
        ("bash -lc 'cargo fmt && cargo clippy'", ["cargo fmt", "cargo clippy"]),
        ("uv run pytest -q; python -m pytest; .venv/bin/pytest", ["pytest"] * 3),
        ("pnpm --filter web run build && pnpm build", ["pnpm build"] * 2),
        ("python3 scripts/sync.py --all", ["scripts/sync.py"]),
        ("cat schema.sql | psql app", ["psql"]),
        ("echo-server --port 1", ["echo-server"]),
        ("git status && find-bugs --all", ["find-bugs"]),
        ("id=$(zorp create --quiet) && zorp start $id", ["zorp create", "zorp start"]),
        ("for f in a b; do zorp upload $f; done", ["zorp upload"]),
        ("git switch -c topic", ["git checkout -b"]),
        ("gh api repos/o/r/pulls/7/comments/9/replies -f body=hi", ["gh api POST replies"]),
        (
            "gh api graphql -f query='mutation { a: closeIssue(input: {}) { id } }'",
            ["gh api POST closeIssue"],
        ),
        ("ls -la && cat x | grep y; git status; git tag -l; sleep 3", []),
        ("python3 - <<'EOF'\nprint(1)\nEOF", []),
        ("/tmp/scratch.sh run; zorp deploy --help", []),
    ],
)
def test_the_real_commands_are_found(command, expected):
    assert keys(command) == expected


def test_a_wrapper_is_learned_from_the_history():
    assert keys("quux git status", "quux git add .", "quux make test") == ["git add", "make test"]


def test_subcommands_are_learned_and_arguments_are_not():
    def build(session, index):
        session.run(f"zorp wibble {['ash', 'elm', 'fir', 'oak'][index]}").run("zorp db flurb").run(
            "zorp db gronk"
        )

    found = {step.key for step in work_of(sessions(4, build)).steps}
    assert found == {"zorp wibble", "zorp db flurb", "zorp db gronk"}


def test_a_failure_hidden_by_a_pipe_is_a_failure_and_a_refusal_is_no_step():
    def build(session, _):
        session.run("make test 2>&1 | tail -3", "FAILED tests/test_a.py\n1 failed")
        session.run("make test 2>&1 | tail -3", "12 passed, 0 failed")
        session.run("zorp logs | tail", "ERROR: an old line in the log")
        session.run("make deploy", "The user doesn't want to proceed with this tool use.", failed=True)

    outcomes = [(step.key, step.outcome) for step in work_of(sessions(1, build)).steps]
    assert outcomes == [("make test", "failed"), ("make test", "ok"), ("zorp logs", "ok")]


def test_the_step_that_the_error_names_is_blamed():
    made = sessions(1, lambda session, _: session.fail("make lint && make test", "make: *** [lint] Error 1"))
    assert [step.outcome for step in work_of(made).steps] == ["failed", ""]


@pytest.mark.parametrize("text", ["yes please", "ok, go ahead", "1", "commit and push", "great, open a PR"])
def test_assent_and_finishing_continue_a_task(text):
    assert continues_task(text)


@pytest.mark.parametrize("text", ["now add a login page", "yes, but why is the cache slow?"])
def test_a_new_request_starts_one(text):
    assert not continues_task(text)


@given(st.text(" \n\t'\"`$(){}<>|&;\\#=*-aE0é") | st.text())
def test_any_text_parses_into_commands_with_words(text):
    assert all(command.words and all(command.words) for command in parse_commands(text))


def test_deep_nesting_is_survived():
    assert parse_commands("make a; " + "( " * 3000 + "x" + " )" * 3000)[0].words == ["make", "a"]


def test_the_step_that_holds_a_refused_flag_is_blamed():
    made = sessions(
        1, lambda session, _: session.fail("zorp pack --fast && zorp ship", "unknown flag: --fast")
    )
    assert [step.outcome for step in work_of(made).steps] == ["failed", ""]


def test_high_code_points_after_a_brace_do_not_crash_the_parser():
    words = ["{" + chr(point) + "}" for point in range(0x10000, 0x110000, 0x1000)]
    assert parse_commands("zorp " + " ".join(words))[0].words == ["zorp", *words]


def test_a_line_after_a_long_pipeline_is_a_command_of_its_own():
    text = "oven heat 2>&1 | grep -i hot | tail -5\necho next\noven bake 2>&1 | grep -i done | tail -5"
    assert [command.words[:2] for command in parse_commands(text)] == [
        ["oven", "heat"],
        ["echo", "next"],
        ["oven", "bake"],
    ]
