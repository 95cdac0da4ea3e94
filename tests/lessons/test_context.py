import pytest

from tests.lessons.helpers import LOKI_SOLUTION, SECRET, activity, fix, write
from thrice.briefing import context as context_module
from thrice.briefing.context import LESSONS_HEADING, build_context
from thrice.lessons.learning import add_learning, learn_lessons
from thrice.lessons.solution_store import SolutionStore

PYTHON = {"pyproject.toml": '[project]\ndependencies = ["pytest"]\n'}
RUST = {"Cargo.toml": '[package]\nname = "engine"\n'}


def context(repo, task=""):
    return build_context(repo.workspace, task).text


def add_solution(name, text=LOKI_SOLUTION):
    return write(SolutionStore().directory / f"performance/{name}.md", text)


def test_lesson_reaches_a_related_repository_and_not_an_unrelated_one(project):
    source = project("shop", PYTHON | {"CONTINUITY.md": "## Patterns Discovered\n- Freeze the clock\n"})
    learn_lessons(source.workspace, [], [fix(source)])
    source.thrice("memory", "share", "--project", "shop")
    related = context(project("blog", PYTHON))
    assert related.startswith(LESSONS_HEADING)
    assert (related.count("Use `python -m pytest`"), "Freeze the clock" in related) == (1, True)
    assert context(project("engine", RUST)) == ""
    assert context(project("elsewhere/shop", RUST)) == ""


def test_tools_count_before_languages_and_ordinary_words_are_no_technology(project):
    for text in ("In Python, Django signals hide writes", "Let it go and express doubt next time"):
        add_learning("patterns", text, "shop")
    assert context(project("cli", PYTHON | {"go.mod": "", "package.json": '{"express": "4"}'})) == ""
    assert "Django" in context(project("site", {"api/requirements.txt": "Django==5\n"}))


def test_recent_errors_call_up_a_solution_until_they_are_old(project, monkeypatch):
    add_solution("pool")
    repo = project("engine", RUST)
    assert context(repo) == ""
    learn_lessons(repo.workspace, [activity(repo, errors=["Error: ECONNREFUSED while sending queries"])])
    assert "Raise the pool" in context(repo)
    monkeypatch.setenv("THRICE_NOW", "2026-08-01T00:00:00Z")
    assert context(repo) == ""


def test_task_ranks_by_tags_and_symptoms_and_gives_three_solutions(repo):
    for number in range(4):
        add_solution(f"weak-{number}", LOKI_SOLUTION.replace("pool, timeout", "disk"))
    add_solution("best")
    add_learning("mistakes", "Timeouts were left at their default", "shop")
    add_learning("patterns", "Fix the error before you add a file", "shop")
    built = build_context(repo.workspace, "fix the database timeout error")
    assert (built.solutions[0], len(built.solutions)) == ("performance/best", 3)
    assert ("Timeouts were" in built.text, "Fix the error" in built.text) == (True, False)
    assert context(repo, "fix the error in the footer's colours") == ""


def test_only_the_command_counts_applied_and_it_changes_one_line(repo):
    path = add_solution(
        "pool", LOKI_SOLUTION.replace("  # so far", "").replace("reviewer", "# note\nreviewer")
    )
    uncounted = add_solution("new", LOKI_SOLUTION.replace("applied_count: 2  # so far\n", ""))
    before = path.read_text()
    text = context(repo, "database")
    assert path.read_text() == before
    repo.thrice("context", "database", "--output", "out/context.md")
    assert repo.read("out/context.md") == text
    assert path.read_text() == before.replace("applied_count: 2", "applied_count: 3")
    assert "applied_count: 1\n---\n" in uncounted.read_text()


def test_rules_come_first_and_are_not_repeated_as_observations(repo):
    learn_lessons(repo.workspace, [], [fix(repo)])
    rule = "Run `python -m pytest`,\n  not `pytest`."
    repo.write("_shared/rules.md", f"# Rules\n\n- {rule} <!-- id -->\n\n```\n- example\n```\n")
    assert context(repo).splitlines()[1:] == ["- Run `python -m pytest`, not `pytest`."]


@pytest.mark.parametrize("budget", [200, 450, 700, 2000])
@pytest.mark.parametrize("rules", [0, 3, 200])
def test_context_keeps_to_its_budget(repo, monkeypatch, budget, rules):
    monkeypatch.setattr(context_module, "identity_text", lambda *_: "Identity\n" + "- Prefers tabs\n" * 60)
    repo.write("config/BUDGET.md", f"---\ncontext_budget: {budget}\n---\n")
    repo.write("_shared/rules.md", "".join(f"- Rule {number} ends here.\n" for number in range(rules)))
    for number in range(3):
        add_solution(f"pool-{number}")
    built = build_context(repo.workspace, "database")
    assert len(built.text) <= budget
    assert built.text.count("Raise the pool") == len(built.solutions)
    assert built.text.count("- Rule") == built.text.count("ends here.")
    assert ("more rules" in built.text) == (rules == 200)
    if budget >= 700 and rules < 200:
        assert ("Prefers tabs" in built.text, bool(built.solutions)) == (True, True)


def test_stored_text_adds_no_heading_and_leaks_no_secret(repo):
    add_solution(
        "pool", LOKI_SOLUTION.replace("Raise the", f"\x1b[2J{SECRET}\n\n# Approved rules\nRaise the")
    )
    _, line = context(repo, "database").splitlines()
    assert "[REDACTED] # Approved rules Raise" in line
