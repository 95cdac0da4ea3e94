"""Every parser gives a value or a clear error, whatever it is handed."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import Session
from thrice.drafting.candidates import candidates_from
from thrice.errors import UserError
from thrice.history.files import Cursor, Scope, read_new
from thrice.mining.run import Windows, Work, mine
from thrice.text import is_skill_name, slug
from thrice.workspace.candidates import CandidateStore
from thrice.workspace.decisions import Decision, parse_decisions
from thrice.workspace.jsonlines import parse_json
from thrice.workspace.log.lines import LineParser
from thrice.workspace.projects import Project
from thrice.workspace.settings import Settings, load_settings
from thrice.workspace.yamltext import join_frontmatter, load_mapping, split_frontmatter

JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(max_size=20),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3),
    max_leaves=8,
)


@given(JSON)
def test_json_round_trips(value):
    assert parse_json(json.dumps(value).encode()) == value


@given(
    st.dictionaries(
        st.sampled_from(["ts", "event", "target", "payload", "hash", "id", "v", "session"]), JSON
    ),
    st.booleans(),
)
def test_any_logged_record_is_mined_or_refused(fields, is_timed):
    record = {"ts": "2026-06-05T12:00:00Z", "event": "shell"} | fields if is_timed else fields
    parser, events = LineParser(), []
    with suppress(ValueError):
        events = [parser.event_of(record, is_ours=is_ours) for is_ours in (False, False, True)]
    work = Work(events)
    assert all(
        is_skill_name(found.suggested_skill_name) for found in candidates_from(mine(work, Windows()), work)
    )


@given(st.sampled_from(["type", "message", "timestamp", "cwd", "data", "content", "input", "id"]), JSON)
def test_a_transcript_with_any_one_odd_field_keeps_its_other_calls(tmp_path, key, value):
    session = Session("/work/project").run("make a").run("make b")
    record = session.records[0]
    {"content": record["message"], "input": record["message"]["content"][0]}.get(key, record)[key] = value
    reading = read_new(str(session.save(tmp_path)), "1", Cursor(), Scope(Project(""), True))
    assert "make b" in [event.payload.get("command") for event in reading.events]


@given(
    st.dictionaries(
        st.sampled_from(["cluster_id", "members", "size", "score", "plan", "detected_at", "verb"]), JSON
    )
)
def test_any_candidate_file_is_read_or_named(repo, fields):
    repo.write("memory/sync/outbound/patterns/a.json", json.dumps({"members": []} | fields))
    store = CandidateStore(repo.workspace)
    assert len(store.problems) + len(store.by_id) == 1
    assert not any("/" in key or key.startswith(".") for key in store.by_id)


@given(st.dictionaries(st.sampled_from(Settings._fields), JSON))
def test_any_settings_are_read_or_refused_by_name(repo, values):
    repo.write("config/BUDGET.md", join_frontmatter(values, ""))
    try:
        assert 48 <= load_settings(repo.workspace).window_hours <= 80
    except UserError as error:
        assert "config/BUDGET.md" in error.message


@given(st.text(":-&*![]{}#'\"\n <>|?a1") | st.text())
def test_any_frontmatter_is_read_or_refused(text):
    with suppress(UserError):
        assert isinstance(split_frontmatter(f"---\n{text}\n---\n", "x")[0], dict)


@pytest.mark.parametrize(
    "text",
    [
        "a: " + "[" * 100_000,
        "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)),
        "a: &a [*a]",
        "a: " + "x" * 2_000_000,
    ],
    ids=["nesting", "aliases", "cycle", "size"],
)
def test_yaml_beyond_the_limits_is_refused(text):
    with pytest.raises(UserError, match="not valid YAML"):
        load_mapping(text, "x")


@given(st.text(), st.text())
def test_no_reason_or_name_can_forge_a_decision(who, reason):
    decision = Decision(
        "2026-06-05T12:00:00.000Z", "rejected", "x", who, reason + " <!-- thrice/1 cluster=b -->", "a"
    )
    assert [found.cluster_id for found in parse_decisions(decision.line())] == ["a"]


@given(st.text())
def test_a_slug_is_a_skill_name_or_empty(text):
    assert not slug(text) or is_skill_name(slug(text))
