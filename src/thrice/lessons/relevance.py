"""How well a lesson fits a task or, with no task, a project's stack and recent errors. Zero is no fit."""

from collections.abc import Iterable
from typing import NamedTuple

from thrice.identity.technologies import languages_among, named_in, spelled
from thrice.lessons.entries import Entry, Project, projects_of, strings
from thrice.lessons.recent_work import RecentWork
from thrice.lessons.sharing import project_of
from thrice.lessons.solution import Solution
from thrice.lessons.topics import category_of, keywords, stem_of
from thrice.workspace.clock import now
from thrice.workspace.paths import Workspace

_SHORT_TASK = 3
_SAME_ERROR = 0.6  # share of the shorter text's keywords


class Subject(NamedTuple):
    """What ranking needs to know of a learning or a solution."""

    text: str
    tags: list[str]
    symptoms: list[str]
    technologies: set[str]  # that it names
    source_stack: set[str]  # the languages of the projects that it came from
    projects: list[str]
    repositories: list[str]

    @classmethod
    def of_text(cls, text: str, tags: list[str]) -> "Subject":
        """For what the person stated, which belongs to no project and so is foreign to none."""
        return cls(text, tags, [], named_in(text), set(), [], [])

    @classmethod
    def of_learning(cls, entry: Entry) -> "Subject":
        text = entry["description"]
        stack, paths = spelled(strings(entry.get("stack"))), strings(entry.get("repositories"))
        tags = strings(entry.get("category"))
        return cls(text, tags, [], named_in(text), stack, projects_of(entry), paths)

    @classmethod
    def of_solution(cls, solution: Solution) -> "Subject":
        tags = solution.items("tags")
        technologies = spelled(tags) | named_in(solution.title)
        sources = (spelled(solution.items("stack")), solution.projects, solution.items("repositories"))
        return cls(solution.title, tags, solution.items("symptoms"), technologies, *sources)


class Situation:
    def __init__(self, task: str, project: Project | None, stack: set[str], errors: list[str]) -> None:
        self.project, self.stack = project, stack
        self._task_words = keywords(task)
        self.has_task = bool(task.strip())
        self._task_technologies = named_in(task)
        self._stems = {stem_of(word) for word in self._task_words}
        self._stack = stack | self._task_technologies
        self._errors = [words for error in errors if len(words := set(keywords(error))) > 1]

    def owns(self, subject: Subject) -> bool:
        return self.project is not None and self.project.is_among(subject.projects, subject.repositories)

    def score(self, subject: Subject) -> float:
        return self._for_task(subject) if self.has_task else self._for_project(subject)

    def _for_task(self, subject: Subject) -> float:
        tags, symptoms, text = map(self._shared, (subject.tags, subject.symptoms, [subject.text]))
        named = subject.technologies & self._task_technologies
        shared = tags | symptoms | text
        familiar = self.owns(subject) or not (subject.technologies and self._stack and subject.projects)
        foreign = not familiar and self._stack.isdisjoint(subject.technologies)
        # One word in common is chance, unless it is a subject or nearly the whole task.
        telling = tags or named or len(self._stems) <= _SHORT_TASK or self._is_a_subject(shared)
        if max(len(shared), len(named)) < (3 if foreign else 1 if telling else 2):
            return 0
        return 3 * len(tags) + 2 * len(symptoms) + len(text) + len(named) + 0.5 * self.owns(subject)

    def _for_project(self, subject: Subject) -> float:
        met_lately = self._errors and any(map(self._met_lately, subject.symptoms or [subject.text]))
        if subject.technologies:
            # A lesson about Django does not fit every Python project: tools count before languages.
            tools = subject.technologies - languages_among(subject.technologies)
            related = 2.0 * (not self._stack.isdisjoint(tools or subject.technologies))
        else:
            related = 1.0 * (not self._stack.isdisjoint(subject.source_stack))
        return 5 * bool(met_lately) + 2 * self.owns(subject) + related

    def _met_lately(self, text: str) -> bool:
        words = set(keywords(text))
        return any(
            len(words & error) >= max(2, _SAME_ERROR * min(len(words), len(error))) for error in self._errors
        )

    def _shared(self, texts: Iterable[str]) -> set[str]:
        return self._stems.intersection(map(stem_of, keywords(" ".join(texts))))

    def _is_a_subject(self, stems: set[str]) -> bool:
        """Chinese and Japanese have no list of subjects, so there any keyword is one."""
        return any(
            (category_of(word) or word >= "\u3040") and stem_of(word) in stems for word in self._task_words
        )


def situation_in(workspace: Workspace | None, task: str) -> Situation:
    if workspace is None:
        return Situation(task, None, set(), [])
    recent = RecentWork(workspace)
    return Situation(task, project_of(workspace), recent.stack(), recent.errors(now()))
