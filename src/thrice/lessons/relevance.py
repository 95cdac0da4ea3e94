"""How well a lesson fits a task or, with no task, a project's stack and recent errors. Zero is no fit."""

from collections.abc import Iterable
from typing import NamedTuple

from thrice.lessons.entries import Entry, Project, projects_of, strings
from thrice.lessons.solution import Solution
from thrice.lessons.stack import fits, technologies_in, technologies_tagged
from thrice.lessons.topics import category_of, keywords
from thrice.text import stem

_PREFIX = 3  # words with one stem start alike, which spares stemming all the others
_SHORT_TASK = 3
_SAME_ERROR = 0.6  # share of the shorter text's keywords


class Subject(NamedTuple):
    """What ranking needs to know of a learning or a solution."""

    text: str
    tags: list[str]
    symptoms: list[str]
    technologies: set[str]  # that it names
    source_stack: list[str]  # the languages of the projects that it came from
    projects: list[str]
    repositories: list[str]
    is_narrow: bool  # fits only someone who meets the same error

    @classmethod
    def of_learning(cls, entry: Entry) -> "Subject":
        text = entry["description"]
        sources = (strings(entry.get("stack")), projects_of(entry), strings(entry.get("repositories")))
        narrow = bool(entry.get("narrow"))
        return cls(text, strings(entry.get("category")), [], technologies_in(text), *sources, narrow)

    @classmethod
    def of_solution(cls, solution: Solution) -> "Subject":
        tags = solution.items("tags")
        technologies = technologies_tagged(tags) | technologies_in(solution.title)
        sources = (solution.items("stack"), solution.projects, solution.items("repositories"))
        narrow = bool(solution.fields.get("narrow"))
        return cls(solution.title, tags, solution.items("symptoms"), technologies, *sources, narrow)


class Situation:
    def __init__(self, task: str, project: Project | None, stack: set[str], errors: list[str]) -> None:
        self.project = project
        self._task_words = keywords(task)
        self._has_task = bool(task.strip())
        self._task_technologies = technologies_in(task)
        self._stems = {stem(word) for word in self._task_words}
        self._prefixes = {word[:_PREFIX] for word in self._task_words}
        self._stack = stack | self._task_technologies
        self._errors = [words for error in errors if len(words := set(keywords(error))) > 1]

    def owns(self, subject: Subject) -> bool:
        return self.project is not None and self.project.is_among(subject.projects, subject.repositories)

    def score(self, subject: Subject) -> float:
        return self._for_task(subject) if self._has_task else self._for_project(subject)

    def _for_task(self, subject: Subject) -> float:
        tags, symptoms, text = map(self._shared, (subject.tags, subject.symptoms, [subject.text]))
        named = subject.technologies & self._task_technologies
        shared = tags | symptoms | text
        familiar = self.owns(subject) or not (subject.technologies and self._stack)
        foreign = not familiar and self._stack.isdisjoint(subject.technologies)
        # One word in common is chance, unless it is a subject or nearly the whole task.
        telling = tags or named or len(self._stems) <= _SHORT_TASK or self._is_a_subject(shared)
        if max(len(shared), len(named)) < (3 if foreign else 1 if telling and not subject.is_narrow else 2):
            return 0
        return 3 * len(tags) + 2 * len(symptoms) + len(text) + len(named) + 0.5 * self.owns(subject)

    def _for_project(self, subject: Subject) -> float:
        met_lately = self._errors and any(map(self._met_lately, subject.symptoms or [subject.text]))
        if subject.is_narrow and not met_lately:
            return 0
        if subject.technologies:
            related = 2.0 * fits(subject.technologies, self._stack)
        else:
            related = 1.0 * (not self._stack.isdisjoint(subject.source_stack))
        return 5 * bool(met_lately) + 2 * self.owns(subject) + related

    def _met_lately(self, text: str) -> bool:
        words = set(keywords(text))
        return any(
            len(words & error) >= max(2, _SAME_ERROR * min(len(words), len(error))) for error in self._errors
        )

    def _shared(self, texts: Iterable[str]) -> set[str]:
        words = keywords(" ".join(texts))
        return self._stems.intersection(stem(word) for word in words if word[:_PREFIX] in self._prefixes)

    def _is_a_subject(self, stems: set[str]) -> bool:
        return any(category_of(word) and stem(word) in stems for word in self._task_words)
