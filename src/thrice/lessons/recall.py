"""Chooses the lessons that are worth an agent's attention, best first."""

import re
from itertools import islice
from typing import NamedTuple

from thrice.lessons.entries import MISTAKES, PATTERNS, SUCCESSES, identities
from thrice.lessons.recent import Recent
from thrice.lessons.relevance import Situation, Subject
from thrice.lessons.sharing import Withheld, project_of
from thrice.lessons.solution import Solution
from thrice.lessons.solutions import SolutionStore
from thrice.lessons.stack import project_stack
from thrice.lessons.store import LearningStore
from thrice.lessons.topics import keywords, words_of
from thrice.workspace.clock import now
from thrice.workspace.paths import Workspace

TOP_SOLUTIONS = 3
TOP_LEARNINGS = 5
_LABELS = {PATTERNS: "Pattern", MISTAKES: "Mistake", SUCCESSES: "Worked"}
_FAR_BEHIND = 0.4  # of the best score for a task
_RESTATED = 0.7  # share of a lesson's keywords


class Observation(NamedTuple):
    text: str
    solution: str = ""  # its id, if it is one


def recall(workspace: Workspace | None, task: str, rules: list[str]) -> list[Observation]:
    store = LearningStore()
    if not store.settings.enabled:
        return []
    learnings, solutions = store.active(), SolutionStore().all()
    if not solutions and not any(learnings.values()):
        return []
    situation, withheld = _situation(workspace, task), Withheld()
    ruled = [set(words_of(rule)) for rule in rules]

    def score(subject: Subject, *, mixed: bool = False) -> float:
        hidden = withheld.hides(subject.projects, subject.repositories, wholly=not mixed)
        return 0 if hidden and not situation.owns(subject) else situation.score(subject)

    ranked = [(score(Subject.of_solution(solution), mixed=True), solution) for solution in solutions]
    ranked.sort(key=lambda item: (item[0], *_merit(item[1])), reverse=True)
    floor = _FAR_BEHIND * ranked[0][0] if ranked and task else 0
    fitting = (
        solution for found, solution in ranked if found > floor and not _is_ruled(solution.summary, ruled)
    )
    best = list(islice(fitting, TOP_SOLUTIONS))
    observations = [_solution_observation(solution) for solution in best]

    scored = [
        (found, str(entry.get("timestamp")), kind, entry)
        for kind, entries in learnings.items()
        for entry in entries
        if (found := score(Subject.of_learning(entry)))
    ]
    floor = _FAR_BEHIND * max(item[0] for item in scored) if scored and task else 0
    told = {mark for solution in best for mark in solution.items("evidence")}
    for found, _, kind, entry in sorted(scored, key=lambda item: item[:2], reverse=True):
        if found <= floor or len(observations) == len(best) + TOP_LEARNINGS:
            break
        if told.isdisjoint(marks := identities(entry)) and not _is_ruled(entry["description"], ruled):
            told.update(marks)
            source = f" in {entry['project']}" if entry.get("project") else ""
            observations.append(Observation(f"{_LABELS[kind]}{source}: {entry['description']}"))
    return observations


def _situation(workspace: Workspace | None, task: str) -> Situation:
    if workspace is None:
        return Situation(task, None, set(), [])
    recent = Recent(workspace)
    stack = project_stack(workspace.root) | recent.tools()
    return Situation(task, project_of(workspace), stack, recent.errors(now()))


def _merit(solution: Solution) -> tuple[float, bool, str]:
    return solution.number("confidence"), bool(solution.text("root_cause")), solution.text("created")


def _is_ruled(text: str, rules: list[set[str]]) -> bool:
    if len(commands := re.findall(r"`([^`]+)`", text)) > 1:
        # A rule words a trap in its own way, but it has to name the difference between the two commands.
        failed, worked = set(words_of(commands[0])), set(words_of(commands[-1]))
        if failed != worked and any(failed ^ worked <= rule and failed & worked & rule for rule in rules):
            return True
    words = set(keywords(text))
    return len(words) > 1 and any(len(words & rule) >= _RESTATED * len(words) for rule in rules)


def _solution_observation(solution: Solution) -> Observation:
    source = f" in {solution.text('source_project')}" if solution.text("source_project") else ""
    return Observation(f"Solution{source}: {solution.summary}", solution.id)
