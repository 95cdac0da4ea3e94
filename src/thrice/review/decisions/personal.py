"""The user's own skills: a git repository in their store, laid out like any other workspace."""

from thrice.agents.links import PERSONAL_MARK
from thrice.errors import UserError
from thrice.workspace.files import write_atomic
from thrice.workspace.git import Git
from thrice.workspace.hiding import hide_from_git
from thrice.workspace.paths import Workspace, find_workspace, open_workspace
from thrice.workspace.user import user_store


def personal_workspace() -> Workspace | None:
    workspace = find_workspace(user_store())
    return workspace if workspace and (workspace.state / PERSONAL_MARK).exists() else None


def require_personal_workspace() -> Workspace:
    workspace = personal_workspace()
    if workspace is None:
        raise UserError("You have no personal skills.", hint="Make one with `thrice approve NAME --user`.")
    return workspace


def create_personal_workspace(project: Workspace) -> Workspace:
    if workspace := personal_workspace():
        return workspace
    user_store().mkdir(parents=True, exist_ok=True)
    git = Git(user_store())
    git.run("init", "--quiet")
    for key in ("user.name", "user.email"):
        # Some people set who they are only inside each project.
        if git.attempt("config", key)[0] and (value := Git(project.root).attempt("config", key)[1]):
            git.run("config", key, value)
    workspace = open_workspace(user_store())
    # Lessons and preferences share this folder, and must never be committed along.
    hide_from_git(workspace, ["/*", "!/skills/"])
    write_atomic(workspace.state / PERSONAL_MARK, "")
    return workspace
