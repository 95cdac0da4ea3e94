"""Which lessons the agents of one project may hear. Every way out to an agent asks this, and nothing else.

Projects' settings, decisions and notes are read as they are now, so a change holds without a scan.
"""

from contextlib import suppress
from functools import cache, cached_property

from thrice.errors import UserError
from thrice.lessons.continuity import notes_in
from thrice.lessons.entries import (
    KINDS,
    Entry,
    Project,
    fingerprint,
    identities,
    is_learned,
    is_shared,
    projects_of,
    repositories_of,
    strings,
)
from thrice.lessons.learning_store import LearningStore
from thrice.lessons.sharing import (
    TURNED_DOWN,
    last_verdicts_in,
    project_of,
    setting_of,
    sharing_projects,
    verdicts_in,
    withheld_projects,
)
from thrice.lessons.solution import Solution
from thrice.workspace.paths import Workspace, workspace_at
from thrice.workspace.redaction import redactor_for


class Audience:
    def __init__(self, workspace: Workspace | None) -> None:
        self._project = project_of(workspace) if workspace else None
        self._here = self._project.path if self._project else ""
        self._withheld, self._sharing = withheld_projects().read(), sharing_projects().read()
        self._at = at = cache(lambda path: workspace if path == self._here else workspace_at(path))
        self._setting = cache(lambda path: setting_of(at(path)))
        self._verdicts = cache(self._read_verdicts)
        self._notes = cache(lambda path: _marks_of_notes(at(path)))

    def hears(self, entry: Entry) -> bool:
        """Whether agents here may be told it unasked."""
        if self.is_turned_down(entry) or "approved" in self._verdicts_on(entry, self._here):
            return False  # an approved rule speaks for itself
        if self.owns(entry) and (is_shared(entry) or not is_learned(entry) or self._is_in(entry, self._here)):
            return True
        return self.is_for_all(entry) and not self._is_withheld(entry)

    def may_find(self, entry: Entry) -> bool:
        """Whether an agent here gets it by searching."""
        return self.hears(entry) or (self.owns(entry) and not self.is_turned_down(entry))

    def hears_solution(self, solution: Solution) -> bool:
        """One that thrice made goes no further than the learnings that it was made of."""
        if (sources := self.sources_of(solution)) is None or not all(map(self.hears, sources)):
            return False
        # A fix's solution also quotes commands, so sharing its learning does not share it.
        is_mere_list = not sources or bool(solution.items("topic"))
        is_allowed = solution.fields.get("shared", is_mere_list) is True
        if self._owns_solution(solution):
            return is_allowed or is_mere_list
        return is_allowed and not any(map(self._refuses, solution.items("repositories")))

    def may_find_solution(self, solution: Solution) -> bool:
        sources = self.sources_of(solution)
        is_own = self._owns_solution(solution) and sources is not None and all(map(self.may_find, sources))
        return is_own or self.hears_solution(solution)

    def sources_of(self, solution: Solution) -> list[Entry] | None:
        """The learnings that it was made of, or None if one of them has been cleared."""
        found = [self._learnings.get(mark) for mark in solution.items("evidence")]
        return list(filter(None, found)) if all(found) or solution.text("imported") else None

    def owns(self, entry: Entry) -> bool:
        return bool(self._project and self._project.is_among(projects_of(entry), repositories_of(entry)))

    def origin_of(self, entry: Entry) -> str:
        """The project to name beside it. Of several that saw it, not all need have shared it."""
        if self._project and self.owns(entry):
            return self._project.name
        return str(entry.get("project", "")) if len(projects_of(entry)) == 1 else ""

    def is_for_all(self, entry: Entry) -> bool:
        """Shared by itself, or with the whole of a CONTINUITY.md."""
        wholly = (path for path in repositories_of(entry) if path in self._sharing and self._setting(path))
        return is_shared(entry) or ("shared" not in entry and any(self._is_in(entry, one) for one in wholly))

    def is_ruled_out(self, entry: Entry) -> bool:
        return self.is_turned_down(entry) or self._is_withheld(entry)

    def is_turned_down(self, entry: Entry) -> bool:
        """Whether its trap's rule was rejected or retired, here or where it was learned."""
        places = (self._here, *repositories_of(entry)) if "traps" in entry else ()
        return any(self._verdicts_on(entry, path) & TURNED_DOWN for path in places)

    def _is_withheld(self, entry: Entry) -> bool:
        if paths := repositories_of(entry):
            return all(map(self._refuses, paths))
        return {Project.at(path).name for path in self._withheld}.issuperset(projects_of(entry))

    def _refuses(self, path: str) -> bool:
        if path in self._withheld and not self._still_at(path):
            return True  # this was its last word
        return self._setting(path) is False

    def _still_at(self, path: str) -> Workspace | None:
        found = self._at(path)
        return found if found and project_of(found).path == path else None

    def _read_verdicts(self, path: str) -> dict[str, str]:
        with suppress(UserError, OSError):  # that project's own commands report it
            if workspace := self._still_at(path):
                return verdicts_in(workspace)
        return last_verdicts_in(path)

    def _owns_solution(self, solution: Solution) -> bool:
        """Only if no other project had a part in it."""
        paths = solution.items("repositories")
        return self._project is not None and (
            set(paths) == {self._here} if paths else set(solution.projects) == {self._project.name}
        )

    def _verdicts_on(self, entry: Entry, path: str) -> set[str | None]:
        return {self._verdicts(path).get(name) for name in strings(entry.get("traps"))}

    def _is_in(self, entry: Entry, path: str) -> bool:
        return fingerprint(entry["description"]) in self._notes(path)

    @cached_property
    def _learnings(self) -> dict[str, Entry]:
        store = LearningStore()
        entries = (entry for kind in KINDS for entry in store.files(kind).everything)
        return {mark: entry for entry in entries for mark in identities(entry)}


def _marks_of_notes(workspace: Workspace | None) -> set[str]:
    try:
        notes = notes_in(workspace.root, redactor_for(workspace)) if workspace else []
    except (UserError, OSError):
        return set()  # that project's own scan reports it
    return {fingerprint(text) for _, text in notes}
