"""Long, glued and broken lines in a transcript."""

import json

import pytest

from tests.history.support import read, runs
from tests.support import Session
from thrice.history.files import Cursor, Scope, read_new
from thrice.history.source import Source
from thrice.workspace.projects import Project

COPY = {"stdout": 'a "quoted" line\n' * 1000}


def as_written(record):
    return json.dumps(record, separators=(",", ":")) + "\n"


def call_and_result(command, failed=False, copy=COPY, **between):
    """Two lines with the keys in Claude Code's order, the second with a long copy of its result."""
    call, result = Session("/project").run(command, "done", failed=failed).records
    parent = call["uuid"]
    result = {"parentUuid": parent, **result, "toolUseResult": copy, **between}
    return as_written(call), as_written(result | {"sourceToolAssistantUUID": parent})


def read_text(tmp_path, *lines):
    (tmp_path / "session.jsonl").write_text("".join(lines))
    found = Source(tmp_path / "session.jsonl")
    return runs(read(found, "claude")), found


@pytest.mark.parametrize("is_cut_off", [False, True])
def test_a_record_glued_to_a_long_result_is_read_or_named(tmp_path, is_cut_off):
    (call, result), (other_call, other_result) = call_and_result("make a"), call_and_result("make b", True)
    found, file = read_text(tmp_path, call, other_call, result[: -9000 if is_cut_off else -1], other_result)
    if is_cut_off:
        assert [line.partition(":")[0] for line in file.damaged] == ["3"]
    else:
        assert (found, file.damaged) == ([("make a", "ok"), ("make b", "failed")], [])


def test_a_denial_after_a_long_copy_is_seen(tmp_path):
    lines = call_and_result("make a", failed=True, toolDenialKind="user-rejected")
    assert read_text(tmp_path, *lines)[0] == [("make a", "refused")]


def test_the_same_key_deeper_in_a_record_costs_nothing(tmp_path):
    call, result = call_and_result("make a")
    found, file = read_text(
        tmp_path, call, result.replace('"role":"user"', '"role":"user","toolUseResult":1')
    )
    assert (found, file.damaged) == ([("make a", "ok")], [])


def test_damaged_lines_are_numbered_and_half_a_last_line_waits(tmp_path):
    whole = [*call_and_result("make a"), "{broken\n", '{"type":"user"}\n', "\n", *call_and_result("make b")]
    found, file = read_text(tmp_path, *whole, call_and_result("make c")[0][:-30])
    assert found == [("make a", "ok"), ("make b", "ok")]
    assert [line.partition(":")[0] for line in file.damaged] == ["3", "4"]
    assert (file.line, file.offset) == (7, len("".join(whole)))


@pytest.mark.parametrize("odd", ["\n", '{"type":"system"}{"type":"system"}\n', '{"type":\n"system"}\n'])
def test_line_numbers_stay_right_where_lines_and_records_differ_in_number(tmp_path, odd):
    found, file = read_text(tmp_path, *call_and_result("make a"), odd, '{"type":"user"}\n')
    assert found == [("make a", "ok")]
    assert file.damaged[-1] == f"{3 + odd.count(chr(10))}: it has no message"


def test_a_format_that_shows_only_after_a_long_first_field_is_recognised(tmp_path):
    session = Session("/project").run("make a")
    session.records[0] = {"padding": "x" * 20_000} | session.records[0]
    reading = read_new(str(session.save(tmp_path)), "", Cursor(), Scope(Project(""), True))
    assert (reading.cursor.reader, len(reading.events)) == ("claude", 1)
