import json

import pytest

from tests.lessons.helpers import SETUP_FIX, TRAP, activity, configure, descriptions, write
from thrice.lessons.learning import add_learning, learn_lessons, relearn
from thrice.lessons.solution_store import SolutionStore
from thrice.workspace.user import user_store


def test_session_gives_learnings_of_each_type(repo):
    said = ["Never push to main", "Always sort imports"]
    assert learn_lessons(repo.workspace, [activity(repo, TRAP, SETUP_FIX, corrections=said)]) == (4, 2)
    assert descriptions("patterns") == ["Always sort imports"]
    assert descriptions("mistakes") == [
        "Never push to main",
        "`pytest tests` failed (No module named 'shop'); `python -m pytest tests` worked.",
    ]
    assert "passed after changes to package.json" in descriptions("successes")[0]


@pytest.mark.parametrize("dedupe", [True, False])
def test_learning_twice_changes_nothing(repo, dedupe):
    configure(dedupe=dedupe, max_entries_per_type=1)
    sessions = [activity(repo, TRAP, SETUP_FIX, corrections=["Never push to main"])]

    def files():
        return {path: path.read_bytes() for path in user_store().rglob("*") if path.is_file()}

    learn_lessons(repo.workspace, sessions)
    before = files()
    assert learn_lessons(repo.workspace, sessions) == (0, 0)
    assert files() == before


def test_one_trap_with_other_arguments_is_one_learning(repo):
    again = TRAP._replace(
        failed="pytest tests/cart.py 2>&1 | tail -5", worked="python -m pytest tests/cart.py"
    )
    learn_lessons(repo.workspace, [activity(repo, TRAP)])
    assert learn_lessons(repo.workspace, [activity(repo, again, session="two")]) == (0, 0)


@pytest.mark.parametrize(
    "error", ["AssertionError: 3 != 4", "--- FAIL: TestCart (0.01s)", "cart.go:3:2: undefined: total", ""]
)
def test_ordinary_red_test_is_no_lesson(repo, error):
    fix = SETUP_FIX._replace(error=error, edited=("src/cart.go",))
    assert learn_lessons(repo.workspace, [activity(repo, fix)]) == (0, 0)


@pytest.mark.parametrize(
    ("failed", "error", "worked"),
    [
        ("hub view 7", "Not Found (HTTP 404)", "hub view 8"),
        ("tool --bogus", "Usage: tool [flags]", "tool version"),
        ("tool version", "unknown flag: --format", "tool version --json"),
        ("tool post -m 'one thing'", "Body rejected", "tool post -m 'another thing'"),
        ("tool sync", "17 0", "tool sync --all"),
    ],
)
def test_wrong_value_or_unexplained_change_is_no_lesson(repo, failed, error, worked):
    fix = TRAP._replace(step="tool", failed=failed, error=error, worked=worked)
    assert learn_lessons(repo.workspace, [activity(repo, fix)]) == (0, 0)


def test_lint_rule_is_one_lesson_wherever_it_is_broken(repo):
    errors = [f"{path}:4:1: B006 Do not use mutable defaults" for path in ("auth/a.py", "b.py")]
    fixes = [SETUP_FIX._replace(step="ruff check", error=error, edited=("auth/a.py",)) for error in errors]
    assert learn_lessons(repo.workspace, [activity(repo, *fixes)]) == (1, 1)
    assert SolutionStore().ids() == ["debugging/ruff-check-b006-do-not-use-mutable-defaults"]


def test_scan_learns_from_a_session_and_compound_run_finds_it_again(repo, monkeypatch, tmp_path):
    session = (
        repo.session().say("Run the suite").fail("pytest --fast", "error: unrecognized arguments: --fast")
    )
    session.run("pytest", "3 passed").save()
    repo.thrice("scan")
    assert "`pytest` worked" in repo.thrice("context").stdout
    monkeypatch.setenv("THRICE_HOME", str(tmp_path / "another-store"))
    assert repo.json("compound", "run") == {"learnings": 1, "solutions": 1}


def test_solution_has_its_fields_and_invents_no_root_cause(repo):
    unexplained = SETUP_FIX._replace(error="Worker stopped before it answered")
    learn_lessons(repo.workspace, [activity(repo, TRAP, unexplained)])
    unknown, named = SolutionStore().all()
    keys = (
        "title category tags symptoms root_cause prevention confidence source_project created applied_count"
    )
    assert list(named.fields)[:10] == keys.split()
    assert (named.fields["root_cause"], unknown.fields["root_cause"]) == ("No module named 'shop'", "")
    assert "python -m pytest tests" in named.section("Solution")
    assert "2026-06-05" in named.section("Context")


def test_cleared_learnings_and_deleted_solutions_stay_gone(repo, store):
    repo.write("CONTINUITY.md", "## Mistakes Made\n- Skipped the review\n")
    learn_lessons(repo.workspace, [activity(repo, TRAP, SETUP_FIX)])
    store.clear("mistakes")
    for solution_id in SolutionStore().ids():
        SolutionStore().path(solution_id).unlink()
    (repo.workspace.state / "lessons.json").unlink()
    assert learn_lessons(repo.workspace, [activity(repo, TRAP, SETUP_FIX)]) == (0, 0)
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
    assert learn_lessons(repo.workspace, [activity(repo, TRAP)]) == (0, 0)
    assert not user_store().exists()


def test_opting_out_holds_whichever_repository_is_scanned(repo, project):
    private = project("private", {"config/BUDGET.md": "---\nshare_lessons: false\n---\n"})
    private.write("CONTINUITY.md", "## Mistakes Made\n- Skipped the review\n")
    for scanned in (private, repo):
        assert learn_lessons(scanned.workspace, [activity(private, TRAP)]) == (0, 0)


def test_compound_commands(repo, thrice):
    learn_lessons(repo.workspace, [activity(repo, TRAP)])
    write(SolutionStore().directory / "testing/broken.md", "---\ntitle: [\n---\n")
    listed = thrice("compound", "list")
    assert (listed.stdout.splitlines()[0], "broken.md" in listed.stderr) == ("testing (1)", True)
    assert "Root cause: No module named 'shop'" in thrice("compound", "show", "Testing").stdout
    assert len(json.loads(thrice("compound", "search", "MODULE shop", "--json").stdout)["solutions"]) == 1
    assert json.loads(thrice("compound", "stats", "--json").stdout)["by_category"]["testing"] == 1
    assert "Made 0 new solutions" in thrice("compound", "run").stdout
    thrice("compound", "show", "../learnings", status=2)
