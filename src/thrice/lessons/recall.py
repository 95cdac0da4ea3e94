"""Of the lessons that an agent may hear, chooses those that are worth its attention, best first."""

from typing import NamedTuple, TypeVar

from thrice.lessons.audience import Audience
from thrice.lessons.entries import MISTAKES, PATTERNS, SUCCESSES, Entry, fingerprint, identities, last_seen
from thrice.lessons.learning_store import LearningStore
from thrice.lessons.relevance import Situation, Subject
from thrice.lessons.solution import Solution
from thrice.lessons.solution_store import SolutionStore

TOP_SOLUTIONS = 3
TOP_LEARNINGS = 5
_LABELS = {PATTERNS: "Pattern", MISTAKES: "Mistake", SUCCESSES: "Success"}
_FAR_BEHIND = 0.4  # of the best score for a task

T = TypeVar("T")


class Lesson(NamedTuple):
    text: str
    solution: str = ""  # its id, if it is one


def best_lessons(audience: Audience, situation: Situation, said: list[str]) -> list[Lesson]:
    """Leaves out a learning that is in one of the solutions, or that is `said` word for word."""
    store = LearningStore()
    if not store.settings.enabled:
        return []
    solutions = _ranked_solutions(audience, situation)[:TOP_SOLUTIONS]
    lessons = [
        Lesson(_line("Solution", one.text("source_project"), one.summary), one.id) for one in solutions
    ]
    covered = set(map(fingerprint, said)).union(*(one.items("evidence") for one in solutions))
    for kind, entry in _ranked_learnings(store, audience, situation):
        if len(lessons) == len(solutions) + TOP_LEARNINGS:
            break
        if covered.isdisjoint(identities(entry)):
            covered.update(identities(entry))
            lessons.append(Lesson(_line(_LABELS[kind], audience.origin_of(entry), entry["description"])))
    return lessons


def _ranked_solutions(audience: Audience, situation: Situation) -> list[Solution]:
    heard = list(filter(audience.hears_solution, SolutionStore().all()))
    heard.sort(key=lambda one: (one.number("confidence"), one.text("created")), reverse=True)
    return _fitting([(situation.score(Subject.of_solution(one)), one) for one in heard], situation)


def _ranked_learnings(
    store: LearningStore, audience: Audience, situation: Situation
) -> list[tuple[str, Entry]]:
    heard = [
        (kind, one) for kind, entries in store.active().items() for one in filter(audience.hears, entries)
    ]
    heard.sort(key=lambda one: last_seen(one[1]), reverse=True)
    return _fitting([(situation.score(Subject.of_learning(one[1])), one) for one in heard], situation)


def _fitting(scored: list[tuple[float, T]], situation: Situation) -> list[T]:
    """The best first. Equals keep their order."""
    scored.sort(key=lambda item: -item[0])
    floor = _FAR_BEHIND * scored[0][0] if scored and situation.has_task else 0
    return [lesson for score, lesson in scored if score > floor]


def _line(label: str, project: str, text: str) -> str:
    return f"{label} in {project}: {text}" if project else f"{label}: {text}"
