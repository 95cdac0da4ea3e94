import json

import pytest

from tests.lessons.helpers import LOKI_SOLUTION, SECRET, configure, descriptions, entry, write, write_lines
from thrice.errors import UserError
from thrice.lessons.learning import add_learning, import_lessons, loki_hint
from thrice.lessons.solution_store import SolutionStore

EXPORT = {
    "patterns": [entry("Café menus need UTF-8", projects=["shop", "blog"], votes={"up": 2}), entry("Second")],
    "mistakes": [entry("Skipped the backup", timestamp="2026-02-02T12:30:00.123456Z", category="session")],
    "successes": [],
}


@pytest.mark.parametrize("settings", [{}, {"max_entries_per_type": 1}, {"dedupe": False}])
def test_round_trip_loses_nothing_and_importing_twice_adds_nothing(tmp_path, thrice, settings):
    configure(**settings)
    source = write(tmp_path / "in.json", json.dumps(EXPORT))
    assert [import_lessons(source).learnings for _ in range(2)] == [3, 0]
    thrice("memory", "export", "out.json")
    assert json.loads((tmp_path / "out.json").read_bytes()) == EXPORT


def test_import_merges(tmp_path, store):
    add_learning("patterns", "second.", "wiki")
    import_lessons(write(tmp_path / "in.json", json.dumps(EXPORT)))
    assert descriptions("patterns") == ["second.", "Café menus need UTF-8"]
    assert store.files("patterns").active[0]["projects"] == ["wiki", "shop"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_import_as_people_save_it(tmp_path, store, encoding):
    saved = {"Patterns": [{"Description": "Café", "PROJECT": "shop", "Timestamp": "5 June 2026 12:00"}]}
    text = "\r\n" + json.dumps(saved, indent=1, ensure_ascii=False).replace("\n", "\r\n\r\n")
    import_lessons(write(tmp_path / "in.json", text.encode(encoding)))
    assert store.files("patterns").active == [entry("Café")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"patterns": [', "not valid JSON"),
        ('{"patterns": 3}', "does not hold lists"),
        ('{"patterns": [{"text": "a"}]}', "Entry 1 of patterns has no description"),
        ("[]", "does not hold lists"),
        ("[" * 5000 + "]" * 5000, "nests more than"),
        ('{"version": "2.0", "patterns": []}', "newer format"),
    ],
    ids=lambda value: value[:20],
)
def test_unusable_import_names_the_cause(tmp_path, content, cause):
    with pytest.raises(UserError, match=cause):
        import_lessons(write(tmp_path / "in.json", content))


@pytest.mark.parametrize("layout", ["[{},{}]", "{},\n{},\n", "{}{}"])
def test_lines_saved_as_a_list_or_glued_together(tmp_path, layout):
    import_lessons(write(tmp_path / "mistakes.jsonl", layout.format(*map(json.dumps, map(entry, "ab")))))
    assert descriptions("mistakes") == ["a", "b"]


def test_loki_folder_is_suggested_imported_whole_and_left_alone(home, thrice):
    assert loki_hint() == ""
    learnings = write_lines(home / ".loki/learnings/mistakes.jsonl", [entry(f"Logged {SECRET}")])
    write(learnings, before := learnings.read_bytes() + b"{cut off\n")
    write(home / ".loki/solutions/performance/pool.md", LOKI_SOLUTION.replace("Ten", '"Ten"'))
    assert "thrice memory import ~/.loki" in loki_hint()
    result = thrice("memory", "import", "~/.loki")
    assert "1 learning and 1 solution" in result.stdout
    assert "Line 3" in result.stderr
    assert descriptions("mistakes") == ["Logged [REDACTED]"]
    (solution,) = SolutionStore().all()
    assert solution.fields["root_cause"] == '"Ten" connections for forty workers'
    assert (solution.fields["reviewer"], solution.fields["applied_count"]) == ("kept", 2)
    assert solution.section("Solution") == "Raise the pool to eighty."
    assert import_lessons(home / ".loki")[:3] == (0, 0, 2)
    assert (loki_hint(), learnings.read_bytes()) == ("", before)


def test_no_title_or_category_escapes_the_solutions_folder(tmp_path):
    for number, title in enumerate(["../../../escaped", "/tmp/escaped", "..", "CON", "日本語", "日本"]):
        text = f"---\ntitle: {title}\ncategory: ../../out\nid: ../../out\n---\nBody\n"
        write(tmp_path / f"loki/solutions/odd/{number}.md", text)
    assert import_lessons(tmp_path / "loki").solutions == 6
    solutions = SolutionStore()
    assert len(list(solutions.directory.glob("general/*.md"))) == 6
    outside = write(solutions.directory.parent / "outside.md", LOKI_SOLUTION)
    solutions.count_applied(["../outside", "general/../../outside"])
    assert outside.read_text() == LOKI_SOLUTION
