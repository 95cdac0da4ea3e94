"""Chooses the lessons that an agent can trust and that are worth its attention, best first."""

import re
from typing import NamedTuple

from thrice.lessons.entries import (
    MISTAKES,
    PATTERNS,
    SUCCESSES,
    TYPED,
    Entry,
    doubt_about,
    fingerprint,
    identities,
    is_local,
    is_prohibition,
    last_seen,
)
from thrice.lessons.learning_store import LearningStore
from thrice.lessons.relevance import Situation, Subject
from thrice.lessons.sharing import Withheld
from thrice.lessons.solution import Solution
from thrice.lessons.solution_store import SolutionStore
from thrice.lessons.words import keywords, words_of
from thrice.mining.reversals import Instructions

TOP_SOLUTIONS = 3
TOP_LEARNINGS = 5
_LABELS = {PATTERNS: "Pattern", MISTAKES: "Mistake", SUCCESSES: "Success", TYPED: "Instruction", "fix": "Fix"}
_FAR_BEHIND = 0.4  # of the best score for a task
_RESTATED = 0.7  # share of a lesson's keywords


class Lesson(NamedTuple):
    text: str
    solution: str = ""  # its id, if it is one


class TrustedLessons:
    def __init__(self, situation: Situation) -> None:
        store = LearningStore()
        self._situation, self._withheld = situation, Withheld()
        self._solutions = SolutionStore().all() if store.settings.enabled else []
        self._learnings = [
            (kind, entry)
            for kind, entries in (store.active() if store.settings.enabled else {}).items()
            for entry in entries
            if not doubt_about(entry) and (not is_local(entry) or situation.owns_learning(entry))
        ]

    def instructions(self) -> list[tuple[str, str]]:
        """The time and text of each learning that says what to do, and so can be reversed.

        Another project's sort first, so that they never reverse what was said here.
        """
        return [
            (f"{'' if self._situation.owns_learning(entry) else ' '}{last_seen(entry)}", entry["description"])
            for kind, entry in self._learnings
            if "fix" not in entry and (kind == PATTERNS or is_prohibition(entry["description"]))
        ]

    def best(self, rules: list[str], memories: list[str], instructions: Instructions) -> list[Lesson]:
        """Leaves out what a rule or a memory already says."""
        told = [set(words_of(rule)) for rule in rules]
        lessons: list[Lesson] = []
        covered = set(map(fingerprint, memories))
        entries = {mark: entry for _, entry in self._learnings for mark in identities(entry)}
        for solution in self._ranked_solutions():
            if len(lessons) == TOP_SOLUTIONS:
                break
            # What thrice made of learnings is only as good as they still are.
            sources = [] if solution.text("imported") else solution.items("evidence")
            texts = [entries[mark]["description"] if mark in entries else "" for mark in sources]
            is_current = all(text and instructions.what_stands(text) == text for text in texts)
            if is_current and not any(_is_told(text, told) for text in texts or [solution.summary]):
                covered.update(sources)
                line = _line("Solution", solution.text("source_project"), solution.summary)
                lessons.append(Lesson(line, solution.id))
        most = len(lessons) + TOP_LEARNINGS
        for kind, entry in self._ranked_learnings():
            if len(lessons) == most:
                break
            text = instructions.what_stands(entry["description"])
            if text and covered.isdisjoint(identities(entry)) and not _is_told(text, told):
                covered.update(identities(entry))
                label = _LABELS[TYPED if entry.get("source") == TYPED else "fix" if "fix" in entry else kind]
                lessons.append(Lesson(_line(label, entry.get("project"), text)))
        return lessons

    def _ranked_solutions(self) -> list[Solution]:
        scored = [(self._score(Subject.of_solution(one), mixed=True), one) for one in self._solutions]
        scored.sort(
            key=lambda item: (item[0], item[1].number("confidence"), item[1].text("created")), reverse=True
        )
        return [solution for score, solution in scored if score > self._floor(scored[0][0])]

    def _ranked_learnings(self) -> list[tuple[str, Entry]]:
        scored = [(self._score(Subject.of_learning(one[1])), one) for one in self._learnings]
        scored.sort(key=lambda item: (item[0], last_seen(item[1][1])), reverse=True)
        return [learning for score, learning in scored if score > self._floor(scored[0][0])]

    def _score(self, subject: Subject, *, mixed: bool = False) -> float:
        hidden = self._withheld.hides(subject.projects, subject.repositories, wholly=not mixed)
        return 0 if hidden and not self._situation.owns(subject) else self._situation.score(subject)

    def _floor(self, best: float) -> float:
        return _FAR_BEHIND * best if self._situation.has_task else 0


def _line(label: str, project: object, text: str) -> str:
    return f"{label} in {project}: {text}" if project else f"{label}: {text}"


def _is_told(text: str, told: list[set[str]]) -> bool:
    if len(commands := re.findall(r"`([^`]+)`", text)) > 1:
        # A rule words a trap in its own way, but it has to name the difference between the two commands.
        failed, worked = set(words_of(commands[0])), set(words_of(commands[-1]))
        if failed != worked and any(failed ^ worked <= words and failed & worked & words for words in told):
            return True
    telling = set(keywords(text))
    return len(telling) > 1 and any(len(telling & words) >= _RESTATED * len(telling) for words in told)
