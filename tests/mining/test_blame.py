import pytest

from thrice.mining.steps.blame import culprit_of
from thrice.mining.steps.errors import error_line
from thrice.text.shell import parse_commands

TRACEBACK = "Traceback (most recent call last):\n  File \"<string>\", line 1\nKeyError: 'id'"


@pytest.mark.parametrize(
    ("call", "output", "culprit"),
    [
        ("zorp up && make test", "sh: 1: zorp: not found", "zorp up"),
        ("make lint && make test", "make: *** [lint] Error 1", "make lint"),
        ("make test && make lint", "make: *** [lint] Error 1", "make lint"),
        ("zorp a --now && zorp b", "unknown flag: --now", "zorp a --now"),
        ("make fmt && make test && ls", "it broke", "make test"),
        ("python3 gen.py && make test", TRACEBACK, "python3 gen.py"),
        ("zorp list | python3 -c 'x'", TRACEBACK, None),
        ("zorp list | jq .id", "jq: error (at <stdin>:1): no", None),
    ],
)
def test_the_command_that_the_error_names_is_blamed(call, output, culprit):
    commands = parse_commands(call)
    place = culprit_of(commands, output)
    assert (None if place is None else commands[place].line()) == culprit


@pytest.mark.parametrize(
    "line",
    [
        "KeyError: 'id'",
        "error[E0507]: cannot move out of `x`",
        "A.cs(2,5): error CS0234: no such type",
        "a.swift:14:2: error: it is private",
        "a.go:11:2: imported and not used",
        "CONFLICT (content): Merge conflict in a",
        "zorp : The term 'zorp' is not recognized as the name of a cmdlet",
    ],
)
def test_the_cause_is_preferred_to_a_runners_summary(line):
    assert error_line(f"Exit code 1\nFAIL\n{line}\nusage: x\nerror: script exited with code 1\nbye") == line
