"""The person's choice of which lessons other projects may hear."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from thrice.errors import UserError
from thrice.lessons.audience import Audience
from thrice.lessons.entries import (
    KINDS,
    LEAST_SESSIONS,
    TYPED,
    Entry,
    id_of,
    last_seen,
    projects_of,
    repositories_of,
    sessions_of,
)
from thrice.lessons.learning_store import LearningStore
from thrice.lessons.mark_files import MarkFile
from thrice.lessons.search import matcher
from thrice.lessons.solution_store import SolutionStore
from thrice.privacy.redact import Redactor
from thrice.text import count, one_line
from thrice.workspace.locks import locked
from thrice.workspace.paths import Workspace
from thrice.workspace.user import user_store

_HINTED = "hint"  # among the marks of what was offered


class Shareable(NamedTuple):
    """A learning or a solution."""

    id: str
    text: str  # all that another project would get
    projects: list[str]
    is_shared: bool
    learnings: list[Entry]  # itself, or those that it was made of

    @property
    def repositories(self) -> set[str]:
        return {path for entry in self.learnings for path in repositories_of(entry)}

    def as_json(self) -> dict[str, object]:
        return {"id": self.id, "text": self.text, "projects": self.projects, "shared": self.is_shared}


def shareable_lessons() -> list[Shareable]:
    """Solutions, then learnings, newest first. What a decision or a setting rules out is not among them."""
    store, elsewhere = LearningStore(), Audience(None)
    found = [
        Shareable(one.id, one.in_full, one.projects, elsewhere.hears_solution(one), sources)
        for one in SolutionStore().all()
        if (sources := elsewhere.sources_of(one)) is not None
    ]
    entries = sorted((one for kind in KINDS for one in store.files(kind).everything), key=last_seen)
    learnings = {
        id_of(one): Shareable(id_of(one), one["description"], projects_of(one), elsewhere.hears(one), [one])
        for one in reversed(entries)
    }
    return [
        one for one in (*found, *learnings.values()) if not any(map(elsewhere.is_ruled_out, one.learnings))
    ]


def new_offers(workspace: Workspace) -> list[Shareable]:
    """This project's unshared lessons that could serve elsewhere, and that were never offered."""
    if not LearningStore().settings.enabled:
        return []
    here, offered = Audience(workspace), _offered().read()
    fresh = [
        one
        for one in shareable_lessons()
        if one.learnings and not one.is_shared and one.id not in offered
        if all(here.owns(entry) and _could_serve_elsewhere(entry) for entry in one.learnings)
    ]
    # A fix's solution holds its learning. A list of related ones is shared by sharing each of them.
    fixes = [one for one in fresh if "/" in one.id and "fix" in one.learnings[0]]
    held = {id_of(one.learnings[0]) for one in fixes}
    return fixes + [one for one in fresh if "/" not in one.id and one.id not in held]


def note_offered(lessons: Iterable[Shareable]) -> None:
    _note([mark for one in lessons for mark in (one.id, *map(id_of, one.learnings))])


def find_lessons(references: Sequence[str], project: str = "") -> list[Shareable]:
    """Each reference is an id, or words that only one lesson holds. `project` adds all of that project's."""
    lessons = shareable_lessons()
    found = _taught_by(project, lessons) if project else []
    return list({one.id: one for one in (*found, *(_named(text, lessons) for text in references))}.values())


def set_shared(lessons: Sequence[Shareable], shared: bool) -> None:
    """Doing so to a solution does it to the learnings that it holds too."""
    ids = {id_of(entry) for one in lessons for entry in one.learnings}
    LearningStore().revise(lambda entry: entry.update(shared=shared) if id_of(entry) in ids else None)
    store, chosen = SolutionStore(), {one.id for one in lessons}
    with store.changing():
        for solution in store.all():
            if solution.id in chosen:
                store.set_field(solution, "shared", shared)


def sharing_hint() -> str:
    """How to share what was learned, the first time that there is any. After that, nothing."""
    if _HINTED in _offered().read() or not LearningStore().settings.enabled:
        return ""
    if not (unshared := sum(not one.is_shared for one in shareable_lessons())):
        return ""
    _note([_HINTED])
    return (
        f"No other project hears of {count(unshared, 'lesson')} in your store until you agree.\n"
        "Tick them at the end of `thrice review`, or run `thrice memory share`."
    )


def _could_serve_elsewhere(entry: Entry) -> bool:
    is_lasting = "fix" not in entry or sessions_of(entry) >= LEAST_SESSIONS
    is_open = not {"shared", "narrow", "doubt"} & entry.keys()  # earlier releases noted a fix that failed
    return is_lasting and is_open and entry.get("source") != TYPED


def _taught_by(project: str, lessons: list[Shareable]) -> list[Shareable]:
    """`project` is a name, or a path where several repositories have that name."""
    named = [one for one in lessons if set(one.projects) == {project}]
    if len(paths := sorted({path for one in named for path in one.repositories})) > 1:
        raise UserError(
            f"{len(paths):,} repositories are called {one_line(project)!r}.",
            hint=f"Give one of their paths as --project: {one_line(', '.join(paths), 2000)}",
        )
    given = Redactor()(project.rstrip("/\\"))  # as paths are stored
    if not (found := named or [one for one in lessons if given in one.repositories]):
        raise UserError(
            f"No lesson that can be shared comes from {one_line(project)!r}.",
            hint="Run `thrice memory share` to list the lessons with their projects.",
        )
    return found


def _named(reference: str, lessons: list[Shareable]) -> Shareable:
    matches = matcher(reference)
    exact = [one for one in lessons if one.id in (reference.strip(), id_of({"description": reference}))]
    found = exact or [one for one in lessons if matches(one.text)]
    if len(found) == 1:
        return found[0]
    if found:
        ids = ", ".join(one.id for one in found[:5])
        raise UserError(f"{len(found):,} lessons hold {one_line(reference)!r}.", hint=f"Give an id: {ids}.")
    raise UserError(
        f"No lesson that can be shared matches {one_line(reference)!r}.",
        hint="Run `thrice memory share` to list them. A rejected or retired fix is not among them, "
        "nor is a lesson of a project with `share_lessons: false`.",
    )


def _note(marks: list[str]) -> None:
    with locked(_offered().path.with_suffix(".lock")):
        _offered().add(marks)


def _offered() -> MarkFile:
    return MarkFile(user_store() / "offered.json")
