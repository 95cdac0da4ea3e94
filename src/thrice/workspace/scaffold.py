"""`init`: prepares a repository without changing anything that is there."""

from pathlib import Path

from thrice.errors import UserError
from thrice.gitdir import read_pointer
from thrice.workspace import paths
from thrice.workspace.failures import obstacle_to
from thrice.workspace.files import write_atomic
from thrice.workspace.git import require_git
from thrice.workspace.hiding import hide_private_files
from thrice.workspace.locks import locked
from thrice.workspace.log.events import open_log
from thrice.workspace.paths import Workspace
from thrice.workspace.projects import known_project

WORKSPACE_VERSION = 1


def initialise(workspace: Workspace) -> list[Path]:
    """Creates what is missing, and lists it. Nothing that it makes shows in `git status`."""
    require_git()
    _check_version(workspace)
    folders = [workspace.private(paths.LOG).parent, *map(workspace.private, (paths.CANDIDATES, paths.DRAFTS))]
    with locked(workspace.lock_file):
        created = [folder for folder in folders if not folder.is_dir()]
        for folder in created:
            if obstacle := obstacle_to(folder):
                raise UserError(
                    f"{workspace.display(obstacle[0])} {obstacle[1]}, so it is in the way of the folder "
                    f"{workspace.display(folder)}.",
                    hint="Rename it, or make it a folder or a link to one.",
                )
            folder.mkdir(parents=True, exist_ok=True)
        hide_private_files(workspace)
        if not workspace.private(paths.LOG).exists():
            with open_log(workspace, create=True):
                pass
        known_project(workspace)  # notes where the checkout is, in case it moves before a scan
        write_atomic(workspace.state / "version", f"{WORKSPACE_VERSION}\n")
    return created


def _check_version(workspace: Workspace) -> None:
    stored = read_pointer(str(workspace.state / "version"))
    if stored.isdigit() and int(stored) > WORKSPACE_VERSION:
        raise UserError(f"A newer thrice wrote this workspace (format {stored}).", hint="Upgrade thrice.")
