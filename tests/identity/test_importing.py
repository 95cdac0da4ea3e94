import json
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.identity.helpers import ago, contents, findings, report, thrice
from thrice.errors import UserError
from thrice.identity import preferences as identity
from thrice.identity.importing import by_profile, parse_entries, read_entries
from thrice.identity.profiles import profile_file, profile_names
from thrice.identity.tags import parse_tags
from thrice.privacy.redact import Redactor
from thrice.text import printable

TEXT = "# Notes\n\n- Vue at the café\n  2. Avoid Redux\n---\n"
RECORDS = [{"content": "Vue at the café"}, {"Text": "Avoid Redux"}]
LINES = "\n\n".join(json.dumps(record, ensure_ascii=False) for record in RECORDS)


@pytest.fixture
def load(tmp_path):
    def imported(content, name="memories"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return identity.import_memories(None, read_entries(tmp_path / name), ())

    return imported


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "content",
    [
        TEXT,
        LINES,
        json.dumps(RECORDS, indent=2),
        f"```json\n// saved\n{json.dumps({'memories': RECORDS})}\n```",
    ],
    ids=["text", "lines", "list", "export"],
)
def test_files_as_people_save_them(load, content, encoding):
    load(content.replace("\n", "\r\n").encode(encoding))
    assert contents() == ["Avoid Redux", "Vue at the café"]
    assert set(findings()) == {"Vue", "-Redux"}


@pytest.mark.parametrize("date", ["2026-06-01", "2026/6/1", "1 June 2026", "June 1, 2026", 1780272000])
def test_spellings_of_dates(load, date):
    load(json.dumps({"content": "Vue", "Created At": date}))
    assert findings()["Vue"].pattern.last_seen == "2026-06-01T00:00:00.000Z"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"content": "Vue", "date": "01/02/2026"}', "ambiguous"),
        ('{"content": "Vue', "not valid JSON"),
        ('{"title": "Vue"}', "has no text"),
        ("[" * 500 + "]" * 500, "nests more than"),
        (json.dumps({"content": "x" * 1_000_001}), "over 1,000,000 characters"),
    ],
    ids=["date", "cut", "field", "nesting", "size"],
)
def test_a_bad_line_is_named_and_nothing_is_imported(load, line, cause):
    with pytest.raises(UserError, match=f"Line 2 of memories.*{cause}"):
        load('{"content": "Django"}\n' + line)
    assert contents() == []


def test_importing_again_adds_only_what_is_new(load):
    assert load("Vue\nVue\n") == [("default", 2, 0)]
    assert load("Django\nVue\nVue\n") == [("default", 1, 2)]


def test_lone_surrogates_are_replaced_on_import(load):
    load('{"content": "Vue \\udc9f", "tags": ["\\udc9f"]}')
    assert contents() == ["Vue \ufffd"]


def test_import_from_standard_input_with_tags():
    assert report("remember", "--import", "-", "--tags", "preference", stdin=TEXT)["added"] == 2
    assert findings()["Vue"].pattern.evidence == 1.5


def memory_db(path, columns, rows):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(f"CREATE TABLE memories ({columns})")
        db.executemany(f"INSERT INTO memories VALUES ({', '.join('?' * len(rows[0]))})", rows)
    return path


def test_superlocalmemory_keeps_its_profiles_tags_and_utc_times(tmp_path):
    rows = [
        ("Vue", '["preference", "caf\\u00e9"]', "2026-06-01 08:00:00", "default"),
        ("Django", "a, b", None, "Day Job"),
        ("Svelte", None, None, "../../out"),
        ("", None, None, "default"),
    ]
    path = memory_db(tmp_path / "my #1 memory.db", "content, tags, created_at, profile", rows)
    before = path.read_bytes()
    assert report("remember", "--import", path, env={"TZ": "America/Denver"})["added"] == 3
    [vue] = identity.list_memories("default", 0, scanned=False)
    assert (vue.tags, vue.created_at) == (("preference", "café"), "2026-06-01T08:00:00.000Z")
    assert (profile_names(), contents("day-job")) == (["day-job", "default", "out"], ["Django"])
    assert path.read_bytes() == before


def test_superlocalmemory_without_profiles_goes_to_the_current_one(tmp_path):
    identity.switch_profile("work")
    thrice("remember", "--import", memory_db(tmp_path / "memory.db", "content", [("Vue",)]))
    assert contents("work") == ["Vue"]


def test_other_databases_and_binary_files_are_refused(tmp_path, load):
    with pytest.raises(UserError, match="no table `memories`"):
        read_entries(memory_db(tmp_path / "other.db", "title", [("Vue",)]))
    with pytest.raises(UserError, match="not text"):
        load(b"PK\x03\x04\x14\x00\x00\x00")


VALUES = st.recursive(st.none() | st.text() | st.floats() | st.integers(), st.lists, max_leaves=4)
FIELDS = st.fixed_dictionaries(
    {"content": st.text() | VALUES}, optional=dict.fromkeys(("tags", "date", "profile"), VALUES)
)


@given(st.lists(FIELDS.map(json.dumps) | st.text(), max_size=3).map("\n".join))
def test_any_file_gives_clean_memories_or_a_message(text):
    try:
        batches = by_profile(parse_entries(text, "notes"), "default", (), ago(0), Redactor())
    except UserError as error:
        assert "notes" in error.message
        return
    for profile, memories in batches.items():
        assert profile_file(profile).parent.name == "identity"
        assert len({memory.key for memory in memories}) == len(memories)
        assert all(memory.content == printable(memory.content) != "" for memory in memories)


@given(st.lists(st.text().map(printable)))
def test_tags_read_back_as_they_were_stored(given_tags):
    tags = parse_tags(given_tags)
    assert parse_tags(json.dumps(tags, ensure_ascii=False)) == tags
