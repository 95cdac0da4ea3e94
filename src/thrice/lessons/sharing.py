"""What a project says about its lessons: its `share_lessons` setting, and its decisions on traps."""

import os
from pathlib import Path

from thrice.errors import UserError
from thrice.lessons.entries import Project
from thrice.lessons.mark_files import MarkFile
from thrice.privacy.redact import Redactor
from thrice.workspace.decisions import read_decisions, standing
from thrice.workspace.git import Git
from thrice.workspace.locks import locked
from thrice.workspace.paths import SETTINGS, Workspace, find_workspace
from thrice.workspace.settings import load_settings
from thrice.workspace.user import user_store


def project_of(workspace: Workspace) -> Project:
    return Project.at(Redactor()(str(workspace.project)))


def workspace_at(path: str) -> Workspace | None:
    """The repository that a lesson names, if it is still there."""
    folder = Path(os.path.expanduser(path))
    return find_workspace(folder) if folder.is_absolute() and os.path.isdir(folder) else None


def setting_of(workspace: Workspace | None) -> bool | None:
    """Its `share_lessons`. Settings that cannot be read may hold a refusal, so they count as one."""
    try:
        return load_settings(workspace).share_lessons if workspace else None
    except (UserError, OSError):
        return False


def verdicts_in(workspace: Workspace | None) -> dict[str, str]:
    """The latest decision on each trap, by every name that the decision has for it."""
    decisions = standing(read_decisions(workspace)) if workspace else []
    return {
        name: decision.action
        for decision in decisions
        if decision.kind != "update" and decision.action != "submitted"
        for name in (decision.cluster_id, *decision.merged, *decision.signature)
    }


def withheld_projects() -> MarkFile:
    """Those that said `false` when last seen, which holds after their folder has moved or gone."""
    return MarkFile(user_store() / "withheld.json")


def sharing_projects() -> MarkFile:
    """Those in which the person wrote `true`."""
    return MarkFile(user_store() / "sharing.json")


def record_setting(workspace: Workspace) -> bool | None:
    """Notes this project's `share_lessons` in the user's store, and returns it."""
    setting, path = load_settings(workspace).share_lessons, project_of(workspace).path
    shares = bool(setting) and _is_own_setting(workspace)
    for file, belongs in ((withheld_projects(), setting is False), (sharing_projects(), shares)):
        if belongs != (path in file.read()):
            with locked(file.path.with_suffix(".lock")):
                file.write(file.read() | {path} if belongs else file.read() - {path})
    return setting


def _is_own_setting(workspace: Workspace) -> bool:
    """A cloned repository must not be able to put its notes into the person's other projects."""
    git = Git(workspace.root)
    edits = git.attempt("diff", "--name-only", "-Gshare.lessons", "HEAD", "--", SETTINGS)[1]
    options = ("-1", "--no-show-signature", "--format=<%ae>", "-i", "-Gshare.lessons")
    author = git.attempt("log", *options, "--", SETTINGS)[1]
    if edits or not git.tracked(SETTINGS):
        return workspace.shared(SETTINGS).resolve() == workspace.shared(SETTINGS)  # no link leads to it
    return bool(author) and author in git.attempt("var", "GIT_AUTHOR_IDENT")[1]
