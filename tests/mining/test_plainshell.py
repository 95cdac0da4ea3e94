"""The quick reading of plain chains agrees with the syntax tree."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import to_builtins

from tests.history.support import read
from thrice.mining.plainshell import plain_chain
from thrice.mining.shell import parse_by_tree, parse_commands

MESSAGE = '"$(cat <<\'EOF\'\nMend `it` && say "why"\n\nEOF\n)"'
PROGRAMS = ["git", "cd", "./run.sh", "tail", "jq", "source", "bash -c", "export", "if", "A=1 make"]
PIECES = [*"a1./=:,_@%+~*^é#$\\\"'`(){[!&", "-x", '"a b"', "'c; d'", '"$a\\"\n"', '"$(a)"', MESSAGE]
ENDINGS = ["", " 2>&1", " > out.txt", " 2>/dev/null", " >>log 2>&1", " < in", " 2>&1 more", " &"]

words = st.lists(st.sampled_from(PIECES), min_size=1, max_size=2).map("".join)
arguments = st.lists(st.tuples(st.sampled_from([" ", "  ", " \\\n  "]), words).map("".join), max_size=3)
commands = st.tuples(st.sampled_from(PROGRAMS), arguments.map("".join), st.sampled_from(ENDINGS)).map("".join)
joined = st.tuples(commands, st.sampled_from([" && ", " || ", " | ", "|", "; ", "\n", " &&\n  "])).map(
    "".join
)


def agrees(text):
    return to_builtins(parse_commands(text)) == to_builtins(parse_by_tree(text))


@given(st.lists(joined, max_size=2), commands)
def test_both_readings_agree(earlier, last):
    assert agrees("".join([*earlier, last]))


@pytest.mark.parametrize(
    "text",
    [
        "go test ./... -run 'A|B' -count=1 2>&1 | tail -50",
        f"git add \\\n  a.py b.py && git commit -m {MESSAGE}",
        'cd web; pnpm build --mode="a b" > build.log || echo "no $CI"',
    ],
)
def test_everyday_calls_are_plain(text):
    assert plain_chain(text) and agrees(text)


@pytest.mark.parametrize(
    "text",
    ["for a in b; do c; done", "a $(b)", 'a "`b`"', "a &", "a &&", "A=1 b", "a # b", "a <<X\nb\nX", "a '\0'"],
)
def test_anything_else_is_left_to_the_tree(text):
    assert plain_chain(text) == []


def test_a_lone_dash_before_a_redirect_is_kept():
    assert parse_commands("git checkout - 2>&1")[0].words == ["git", "checkout", "-"]


def test_both_readings_agree_on_a_real_history(histories):
    events = [event for path in histories("go-cli-b").rglob("*.jsonl") for event in read(path, "claude")]
    plain = [text for event in events if plain_chain(text := event.payload.get("command", ""))]
    assert plain and [text for text in plain if not agrees(text)] == []
