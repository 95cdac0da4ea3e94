"""`init`: prepares a repository without changing anything that is there."""

from pathlib import Path

from thrice.errors import UserError
from thrice.gitdir import read_pointer
from thrice.workspace import paths
from thrice.workspace.files import append_lines, read_optional, write_atomic
from thrice.workspace.git import require_git
from thrice.workspace.locks import locked
from thrice.workspace.log.files import restore_logs
from thrice.workspace.paths import Workspace

WORKSPACE_VERSION = 1
_HIDDEN = (
    paths.LOG,
    paths.LOCAL_LOG,
    f"{paths.CANDIDATES}/",
    paths.NOTES,
    paths.LOCAL_NOTES,
    f"{paths.DRAFTS}/",
)


def initialise(workspace: Workspace) -> list[Path]:
    """Creates what is missing, and lists it. Nothing that it makes shows in `git status`."""
    require_git()
    _check_version(workspace)
    folders = [workspace.private(paths.LOG).parent, *map(workspace.private, (paths.CANDIDATES, paths.DRAFTS))]
    with locked(workspace.lock_file):
        hide_from_git(workspace, [f"/{path}" for path in _HIDDEN])
        created = [folder for folder in folders if not folder.is_dir()]
        for folder in created:
            try:
                folder.mkdir(parents=True, exist_ok=True)
            except (FileExistsError, NotADirectoryError):
                raise UserError(
                    f"A file is in the way of the folder {workspace.display(folder)}.",
                    hint="Rename that file.",
                ) from None
        with locked(workspace.log_lock_file):
            restore_logs(workspace, create=True)
        write_atomic(workspace.state / "version", f"{WORKSPACE_VERSION}\n")
    return created


def hide_from_git(workspace: Workspace, patterns: list[str]) -> None:
    """Adds patterns to info/exclude, so that an agent's `git add -A` cannot take those files."""
    exclude = workspace.common_dir / "info" / "exclude"
    present = set(read_optional(exclude).splitlines())
    missing = [line for line in ["# thrice: private files", *patterns] if line not in present]
    if missing:
        append_lines(exclude, "".join(f"{line}\n" for line in missing).encode())


def _check_version(workspace: Workspace) -> None:
    stored = read_pointer(str(workspace.state / "version"))
    if stored.isdigit() and int(stored) > WORKSPACE_VERSION:
        raise UserError(f"A newer thrice wrote this workspace (format {stored}).", hint="Upgrade thrice.")
