import contextlib
import itertools
import json

from hypothesis import example, given
from hypothesis import strategies as st

from tests.lessons.helpers import write
from thrice.errors import UserError
from thrice.lessons.continuity import parse_continuity
from thrice.lessons.entries import KINDS, fingerprint, is_entry
from thrice.lessons.importing import read_bundle
from thrice.lessons.learning_files import Contents, parse_learnings, render_learnings
from thrice.lessons.relevance import Situation, Subject
from thrice.lessons.solution import Solution, parse_solution
from thrice.lessons.solution_store import SolutionStore
from thrice.lessons.topics import CATEGORIES
from thrice.privacy.redact import Redactor
from thrice.text.markdown import bullets_in

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)
FIELDS = st.sampled_from(["project", "projects", "category", "timestamp", "stack", "fix", "other"])
ENTRIES = st.builds(
    lambda text, fields: {"description": "a" + text} | fields, st.text(), st.dictionaries(FIELDS, VALUES)
)


def documents(*pieces):
    return st.lists(st.sampled_from([*pieces, "\n", " "]) | st.text(max_size=5), max_size=25).map("".join)


@given(st.lists(ENTRIES, max_size=4))
@example([{"description": "a\\uDC9F is no surrogate", "other": "\x1f"}])
def test_learnings_survive_being_written_and_read(entries):
    found = parse_learnings(render_learnings(Contents({}, entries, {}), "now"))
    assert (found.entries, found.damaged) == (entries, {})


@given(documents('{"description":"a"}', '{"version":', "}", "[", '"\\udc9f"', "1e999", "\ufeff"))
def test_any_text_gives_only_whole_learnings(text):
    found = parse_learnings(text.encode(errors="replace"))
    assert all(map(is_entry, found.entries))
    assert list(parse_learnings(render_learnings(found, "now")).damaged.values()) == list(
        found.damaged.values()
    )


def test_a_comment_in_a_solutions_code_is_no_heading():
    cure = "Run:\n```sh\n## first\nmake\n```\n### Then\nWait."
    assert Solution({}, f"## Solution\n{cure}\n\n## Context\nOnce.\n").section("Solution") == cure


@given(VALUES | st.dictionaries(st.sampled_from(KINDS), st.lists(ENTRIES | VALUES, max_size=3)))
def test_any_import_is_refused_or_gives_learnings_that_can_be_ranked(tmp_path, value):
    with contextlib.suppress(UserError):
        bundle = read_bundle(write(tmp_path / "in.json", json.dumps(value)), Redactor())
        for entry in (entry for entries in bundle.learnings.values() for entry in entries):
            assert entry.keys() >= {"description", "project", "category", "timestamp"}
            assert Situation("a task", None, set(), []).score(Subject.of_learning(entry)) >= 0


@given(documents("## Mistakes\n", "### a: b\n", "- ", "  - ", "|a|b|\n|-|-|\n", "**", "```", "Why: "))
def test_any_continuity_gives_single_lines(text):
    for kind, said in parse_continuity(text):
        assert (kind in KINDS, bool(said), "\n" in said) == (True, True, False)


@given(documents("- ", "```", "<!--", "-->", "---\n", "# "))
def test_any_rules_file_gives_single_lines(text):
    assert not any("\n" in rule for rule in bullets_in(text))


@given(
    documents("title: ", "tags: ", "symptoms:\n  - ", '"', "[", "]", "2026-02-09", "!!set {a}", "&a ", "*a")
)
def test_any_solution_is_refused_or_can_be_reported(text):
    with contextlib.suppress(UserError):
        solution = parse_solution(f"---\n{text}\n---\n## Solution\nx\n", "file")
        assert json.loads(json.dumps(solution.as_json()))["category"] in CATEGORIES
        assert "\n" not in solution.summary


@given(documents("../", "---", ": ", "#", "no", "*x", "🙂").map(Redactor()), st.text())
def test_any_title_stays_in_its_folder_and_its_frontmatter(title, category):
    store, fields = SolutionStore(), {"title": title, "category": category}
    assert parse_solution(Solution(fields, "body\n").render(), "file").fields["title"] == title
    before = len(store.ids())
    store.save([Solution(fields, f"{before}\n")])
    assert len(store.ids()) == before + 1


@given(st.lists(st.text("abcé", min_size=1), min_size=1))
def test_fingerprint_ignores_case_and_spacing(words):
    assert fingerprint(" ".join(words)) == fingerprint(" \t".join(words).upper() + ".\n")


def test_solutions_with_one_title_never_share_a_file():
    by_short_hash = {}
    for number in itertools.count():
        body = f"{number}\n"
        twin = by_short_hash.setdefault(fingerprint("same" + body)[:6], body)
        if twin != body:
            break
    store = SolutionStore()
    store.save([Solution({"title": "same"}, text) for text in ("first\n", twin, body)])
    assert len(store.ids()) == 3
