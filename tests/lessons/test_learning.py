import json

import pytest

from tests.lessons.helpers import ADVICE, activity, configure, descriptions, fix, write
from thrice.briefing.context import build_context
from thrice.lessons.learning import add_learning, learn_lessons, relearn, search_lessons
from thrice.lessons.offers import new_offers
from thrice.lessons.solution_store import SolutionStore
from thrice.workspace.user import user_store

ERROR = "error: unrecognized arguments: --fast"


def stumble(repo, path):
    session = repo.session().say("Run the suite").fail(f"pytest --fast {path}", ERROR)
    session.run(f"pytest {path}", "3 passed").save()


def scanned_offers(repo):
    repo.thrice("scan")
    return "\n".join(one.text for one in new_offers(repo.workspace))


def test_session_gives_learnings_of_each_type(repo):
    said = ["Never push to main", "Always sort imports"]
    remedy = fix(repo, signatures=["trap build"], advice="If it fails, run `make gen`.", is_remedy=True)
    assert learn_lessons(repo.workspace, [activity(repo, corrections=said)], [fix(repo), remedy]) == (4, 2)
    assert descriptions("patterns") == ["Always sort imports"]
    assert descriptions("mistakes") == ["Never push to main", ADVICE]
    assert descriptions("successes") == [remedy.advice]


@pytest.mark.parametrize("dedupe", [True, False])
def test_learning_twice_changes_nothing(repo, dedupe):
    configure(dedupe=dedupe, max_entries_per_type=1)
    sessions = [activity(repo, corrections=["Never push to main"])]

    def files():
        return {path: path.read_bytes() for path in user_store().rglob("*") if path.is_file()}

    learn_lessons(repo.workspace, sessions, [fix(repo)])
    before = files()
    assert learn_lessons(repo.workspace, sessions, [fix(repo)]) == (0, 0)
    assert files() == before


def test_a_fix_is_offered_once_it_holds_in_a_second_session_and_is_never_told(repo, monkeypatch, tmp_path):
    stumble(repo, "tests/cart.py")
    assert (scanned_offers(repo), SolutionStore().ids()) == ("", [])
    assert search_lessons("fast", 5, repo.workspace)[0]["doubt"]
    stumble(repo, "tests/user.py")
    assert (scanned_offers(repo).count(ERROR), build_context(repo.workspace).text) == (1, "")
    assert (len(descriptions("mistakes")), len(SolutionStore().ids())) == (1, 1)
    monkeypatch.setenv("THRICE_HOME", str(tmp_path / "another-store"))
    assert repo.json("compound", "run") == {"learnings": 1, "solutions": 1}


def test_a_fix_follows_the_detector_until_it_is_shared(repo):
    for minute, advice in enumerate(["Use `a`.", "Use `b`."]):
        learn_lessons(repo.workspace, [], [fix(repo, advice=advice, ts=f"2026-06-05T12:1{minute}:00.000Z")])
    repo.thrice("memory", "share", "Use `b`.")
    learn_lessons(repo.workspace, [], [fix(repo, advice="Use `c`.", ts="2026-06-05T12:30:00.000Z")])
    assert descriptions("mistakes") == ["Use `b`."]


def test_adding_the_text_of_a_mined_fix_shares_it(repo):
    learn_lessons(repo.workspace, [], [fix(repo, sessions=1)])
    assert build_context(repo.workspace).text == ""
    add_learning("mistakes", ADVICE, workspace=repo.workspace)
    assert ADVICE in build_context(repo.workspace).text


@pytest.mark.parametrize(
    ("failed", "error", "edited", "worked"),
    [
        ("pytest", "AssertionError: 3 != 4", "cart.py", "pytest"),
        ("npm test", "Cannot find module 'left-pad'", "package.json", "npm test"),
        ("git commit -m x", "error: the hook rejected this commit", "", "git commit --no-verify -m x"),
    ],
)
def test_a_bypass_or_a_pass_that_names_no_fix_is_no_lesson(repo, failed, error, edited, worked):
    for _ in range(2):
        session = repo.session().say("Go on").fail(failed, error)
        (session.edit(edited) if edited else session).run(worked).save()
    repo.thrice("scan")
    assert descriptions("mistakes") + descriptions("successes") == []


def test_a_retry_that_failed_for_another_reason_is_no_example(repo):
    for path in ("tests/cart.py", "tests/user.py"):
        stumble(repo, path)
    repo.session().say("Again").fail("pytest --fast a.py", ERROR).fail("pytest a.py", "1 failed").save()
    assert "For example: `pytest tests/" in scanned_offers(repo)
    assert "a.py" not in SolutionStore().all()[0].body


def test_a_fix_for_one_projects_layout_is_not_offered(repo):
    learn_lessons(repo.workspace, [], [fix(repo, is_narrow=True)])
    assert (new_offers(repo.workspace), descriptions("mistakes")) == ([], [ADVICE])


def test_a_solution_has_its_fields_and_says_more_than_its_learning(repo):
    bare = fix(repo, signatures=["other"], advice="`a` fails. Use `b`.", examples=(("a", "b"),))
    assert learn_lessons(repo.workspace, [], [fix(repo), bare]) == (2, 1)
    (solution,) = SolutionStore().all()
    keys = (
        "title category tags symptoms root_cause prevention confidence source_project created applied_count"
    )
    assert list(solution.fields)[:10] == keys.split()
    assert solution.fields["root_cause"] == "No module named 'shop'"
    assert solution.section("Solution") == f"{ADVICE} For example: `python -m pytest tests/cart.py`."
    assert "`python -m pytest tests/cart.py` worked" in solution.section("Context")


def test_cleared_learnings_and_deleted_solutions_stay_gone(repo, store):
    repo.write("CONTINUITY.md", "## Mistakes Made\n- Skipped the review\n")
    learn_lessons(repo.workspace, [], [fix(repo)])
    SolutionStore().path(*SolutionStore().ids()).unlink()
    assert learn_lessons(repo.workspace, [], [fix(repo)]) == (0, 0)
    store.clear("mistakes")
    assert learn_lessons(repo.workspace, [], [fix(repo)]) == (0, 0)
    assert (descriptions("mistakes"), SolutionStore().ids()) == ([], [])


def test_related_learnings_make_one_solution_that_grows_and_keeps_edits():
    for kind, text in [
        ("patterns", "Rotate JWT signing keys monthly"),
        ("mistakes", "Left the JWT expiry unchecked"),
        ("patterns", "Name branches after tickets"),
        ("patterns", "Name things plainly"),
    ]:
        add_learning(kind, text, "shop")
    assert [relearn(None, []).solutions for _ in range(2)] == [1, 0]
    path = SolutionStore().directory / "security/learnings-about-jwt.md"
    write(path, path.read_text().replace("monthly", "weekly"))
    add_learning("successes", "Short JWT lifetimes limited the damage", "blog")
    assert relearn(None, []).solutions == 0
    (solution,) = SolutionStore().all()
    assert solution.section("Solution").splitlines() == [
        "- Rotate JWT signing keys weekly",
        "- Mistake: Left the JWT expiry unchecked",
        "- Short JWT lifetimes limited the damage",
    ]
    assert (solution.fields["root_cause"], solution.fields["projects"]) == ("", ["shop", "blog"])


def test_learnings_added_by_hand_are_grouped_when_a_session_ends(repo):
    for text in ("Rotate JWT keys", "Check the JWT audience"):
        add_learning("patterns", text, "shop")
    assert learn_lessons(repo.workspace, []) == (0, 0)
    assert learn_lessons(repo.workspace, [activity(repo)]) == (0, 1)


def test_nothing_is_learned_while_memory_is_off(repo, monkeypatch):
    monkeypatch.setenv("LOKI_MEMORY_ENABLED", "false")
    assert learn_lessons(repo.workspace, [], [fix(repo)]) == (0, 0)
    assert not user_store().exists()


def test_opting_out_holds_whichever_repository_is_scanned(repo, project):
    private = project("private", {"config/BUDGET.md": "---\nshare_lessons: false\n---\n"})
    private.write("CONTINUITY.md", "## Mistakes Made\n- Skipped the review\n")
    for scanned in (private, repo):
        assert learn_lessons(scanned.workspace, [], [fix(private)]) == (0, 0)


def test_compound_commands(repo, thrice):
    learn_lessons(repo.workspace, [], [fix(repo)])
    write(SolutionStore().directory / "testing/broken.md", "---\ntitle: [\n---\n")
    listed = thrice("compound", "list")
    assert (listed.stdout.splitlines()[0], "broken.md" in listed.stderr) == ("testing (1)", True)
    assert "Root cause: No module named 'shop'" in thrice("compound", "show", "Testing").stdout
    assert len(json.loads(thrice("compound", "search", "MODULE shop", "--json").stdout)["solutions"]) == 1
    assert json.loads(thrice("compound", "stats", "--json").stdout)["by_category"]["testing"] == 1
    assert "Made 0 new solutions" in thrice("compound", "run").stdout
    thrice("compound", "show", "../learnings", status=2)


def test_learnings_are_related_by_any_form_of_a_word(repo):
    for text in ("Warm the cache at start", "Caching hides stale prices"):
        add_learning("patterns", text, "shop")
    relearn(None, [])
    assert [solution.title for solution in SolutionStore().all()] == ["Learnings about cache"]


def test_running_pytest_as_a_module_is_offered_after_two_sessions(repo):
    for _ in range(2):
        session = repo.session().say("Test it").fail("pytest tests", "E   No module named 'shop'")
        session.run("python -m pytest tests", "3 passed").save()
    assert "python -m pytest" in scanned_offers(repo)
