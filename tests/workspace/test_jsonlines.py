from io import BytesIO

import msgspec
from hypothesis import given
from hypothesis import strategies as st

from thrice.workspace import jsonlines
from thrice.workspace.jsonlines import read_lines


def read(data, *shape, **options):
    return list(read_lines(BytesIO(data), *shape, **options))


def test_a_bad_byte_damages_only_its_own_line():
    lines = read('"café 日本語"\n'.encode() + b'"caf\xe9"\n2\n')
    assert [line.values for line in lines] == [["café 日本語"], [], [2]]
    assert (lines[1].number, lines[1].problem, lines[1].data) == (2, "it is not UTF-8", b'"caf\xe9"\n')


def test_a_foreign_line_may_be_windows_1252():
    assert read(b'"caf\xe9"\r\n', foreign=True)[0].values == ["café"]


def test_marked_blank_and_glued_lines_are_read():
    lines = read(b'\xef\xbb\xbf{"a":1}\n\n{"a":2}{"a":3}')
    assert [line.values for line in lines] == [[{"a": 1}], [], [{"a": 2}, {"a": 3}]]
    assert not any(line.problem for line in lines)


def test_a_line_of_the_wrong_shape_is_damaged():
    good, bad = read(b'{"a":1}\n{"a":"x"}\n', msgspec.defstruct("Record", [("a", int)]))
    assert good.values[0].a == 1 and "$.a" in bad.problem


def test_half_a_last_line_is_read_once_it_is_finished():
    first, half = read(b'1\n{"a"')
    assert half.is_unfinished and not first.is_unfinished
    (rest,) = read(b'1\n{"a":2}\n', offset=first.end, number=first.number)
    assert (rest.number, rest.values) == (2, [{"a": 2}])


def test_lines_beyond_the_limits_are_named(monkeypatch):
    monkeypatch.setattr(jsonlines, "MAX_LINE_BYTES", 1000)
    long, deep, good = read(b"1" * 5000 + b"\n" + b"[" * 200 + b"]" * 200 + b"\n3\n")
    assert "over" in long.problem and (long.data, long.end) == (b"", 5001)
    assert "nests" in deep.problem and good.values == [3]


@given(st.binary(), st.booleans())
def test_no_byte_is_lost(data, foreign):
    assert b"".join(line.data for line in read(data, foreign=foreign)) == data
