from collections import Counter

import click

from thrice.cli.common import json_option, optional_workspace, print_json, say
from thrice.cli.memory import say_counts
from thrice.lessons.damage import WARNINGS
from thrice.lessons.solution import Solution
from thrice.lessons.solution_store import SolutionStore
from thrice.lessons.topics import CATEGORIES
from thrice.privacy.redact import Redactor
from thrice.text import count, one_line


@click.group()
def compound() -> None:
    """Solutions made from fixes that held and related learnings."""
    WARNINGS.repeats = True


@compound.command("list")
@json_option
def list_solutions(as_json: bool) -> None:
    """List solutions by category."""
    solutions = SolutionStore().all()
    if as_json or not solutions:
        _report(solutions, as_json, "No solutions yet. `thrice compound run` makes them.")
        return
    redact = Redactor()
    for category, number in Counter(solution.category for solution in solutions).items():
        say(f"{category} ({number})")
        for solution in solutions:
            if solution.category == category:
                say(f"  {one_line(redact(solution.title))}")


@compound.command()
@click.argument("category", metavar="CATEGORY", type=click.Choice(CATEGORIES, case_sensitive=False))
@json_option
def show(category: str, as_json: bool) -> None:
    """Show the solutions in a category: security, performance, architecture, testing, debugging,
    deployment or general."""
    solutions = [solution for solution in SolutionStore().all() if solution.category == category]
    _report(solutions, as_json, f"No solutions in {category}.")


@compound.command()
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@json_option
def search(words: tuple[str, ...], as_json: bool) -> None:
    """Find solutions that hold every word."""
    _report(SolutionStore().search(" ".join(words)), as_json, "No solution matches.")


@compound.command()
@json_option
def run(as_json: bool) -> None:
    """Make solutions from this repository's logged sessions and from all stored learnings."""
    from thrice.scan.learn import learn_again  # loads the miners, which nothing else here needs

    learned = learn_again(optional_workspace())
    if as_json:
        print_json(learned._asdict())
    else:
        say(
            f"Made {count(learned.solutions, 'new solution')} and {count(learned.learnings, 'new learning')}."
        )


@compound.command()
@json_option
def stats(as_json: bool) -> None:
    """Count solutions by category and project, and how often they were applied."""
    store, redact = SolutionStore(), Redactor()
    solutions = store.all()
    by_category = {name: sum(solution.category == name for solution in solutions) for name in CATEGORIES}
    projects = Counter(
        one_line(redact(solution.text("source_project"))) or "unknown" for solution in solutions
    )
    by_project = dict(projects.most_common())
    applied = sum(int(solution.number("applied_count")) for solution in solutions)
    if as_json:
        totals = {"total": len(solutions), "applied": applied, "location": str(store.directory)}
        print_json({"by_category": by_category, "by_project": by_project} | totals)
        return
    say_counts("By category", by_category)
    say_counts("By project", by_project)
    say(f"{count(len(solutions), 'solution')} in {store.directory}, applied {count(applied, 'time')}.")


def _report(solutions: list[Solution], as_json: bool, when_empty: str) -> None:
    store, redact = SolutionStore(), Redactor()
    if as_json:
        reports = [redact.value(found.as_json()) | {"path": str(store.path(found.id))} for found in solutions]
        print_json({"solutions": reports})
        return
    blocks = [f"{redact(_describe(found))}\n  File: {store.path(found.id)}" for found in solutions]
    say("\n\n".join(blocks) or when_empty)


def _describe(solution: Solution) -> str:
    details = {
        "Tags": ", ".join(solution.items("tags")),
        "Symptoms": solution.text("symptoms"),
        "Root cause": solution.text("root_cause"),
        "Prevention": solution.text("prevention"),
        "Solution": solution.section("Solution").replace("\n", "\n    "),
        "From": f"{solution.text('source_project') or 'unknown'}, applied "
        + count(int(solution.number("applied_count")), "time"),
    }
    return "\n".join([solution.title, *(f"  {label}: {text}" for label, text in details.items() if text)])
