"""A repository's `share_lessons: false`, remembered so that what it shared earlier is held back too."""

import os
from collections.abc import Iterable
from pathlib import Path

from thrice.errors import UserError
from thrice.lessons.entries import Entry, Project, projects_of, strings
from thrice.lessons.mark_files import MarkFile
from thrice.privacy.redact import Redactor
from thrice.workspace.locks import locked
from thrice.workspace.paths import Workspace, find_workspace
from thrice.workspace.settings import load_settings
from thrice.workspace.user import user_store


def project_of(workspace: Workspace) -> Project:
    return Project.at(Redactor()(str(workspace.project)))


def other_project_shares(path: str) -> bool:
    """For sessions that `--all-projects` brought in. Settings that cannot be read may hold a refusal."""
    folder = Path(os.path.expanduser(path))
    try:
        workspace = find_workspace(folder) if folder.is_absolute() and folder.is_dir() else None
        return workspace is None or load_settings(workspace).share_lessons
    except (UserError, OSError):
        return False


class Withheld:
    def __init__(self) -> None:
        self._file = MarkFile(user_store() / "withheld.json")
        self._projects = [Project.at(path) for path in self._file.read()]

    def record(self, project: Project, shares: bool) -> None:
        if shares == (project in self._projects):
            with locked(self._file.path.with_suffix(".lock")):
                paths = self._file.read()
                self._file.write(paths - {project.path} if shares else paths | {project.path})

    def hides_learning(self, entry: Entry) -> bool:
        return self.hides(projects_of(entry), strings(entry.get("repositories")))

    def hides(self, names: Iterable[str], paths: list[str], *, wholly: bool = True) -> bool:
        """A learning is free once a sharing project has seen it too. A solution may mix sources."""
        if not self._projects:
            return False
        ours = {project.path if paths else project.name for project in self._projects}
        return (all if wholly else any)(source in ours for source in paths or names)
