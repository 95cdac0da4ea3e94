"""Names an edited file by its place in the project, also where the project is not on this machine."""

import re
from collections.abc import Iterable

from thrice.mining.steps.places import spelled_alike

_NESTED_WORKTREE = r"(?:\.\w+/)?\.?worktrees?/[^/]+"
_INNER_WORKTREE = re.compile(r"/(?:\.claude/|\.)worktrees/[^/]+(?:/[^/]+)?$")
_TEMPORARY = re.compile(r"(?i)(?:^|/)(?:\.?te?mp|\.?scratch(?:pad)?|var/folders)/")
_TOO_WIDE = re.compile(r"(?:[a-z]:)?(?:/(?:home|Users)(?:/[^/]+)?|/root|(?:/private)?/tmp)?|~")


def project_path(file: str, roots: Iterable[str]) -> str:
    """The file's path below the outermost of `roots` that holds it, or "" if none does."""
    file = spelled_alike(file)
    if not re.match(r"[/~]|[a-z]:|\.\./", file):
        return file.removeprefix("./")
    folders = {spelled_alike(root) for root in roots}
    # A worktree may be named after a branch with a slash in it, which only the session's folders show.
    for folder in sorted(folders, key=len):
        if file.startswith(folder + "/") and _INNER_WORKTREE.search(folder):
            return file[len(folder) + 1 :]
    folders |= {re.sub(r"/(?:\.claude/|\.)worktrees/.*", "", folder) for folder in folders}
    for folder in sorted(folders, key=len):
        if file.startswith(folder + "/") and not _TOO_WIDE.fullmatch(folder):
            return re.sub(f"^{_NESTED_WORKTREE}/", "", file[len(folder) + 1 :])
    return ""


def project_folders(visited: list[str]) -> list[str]:
    """Those of a session's folders that seem to be the project in which it began, or a worktree of it."""
    folders = [spelled_alike(folder) + "/" for folder in visited]
    return [
        folder
        for folder in folders
        if folder.startswith(folders[0])
        or folders[0].startswith(folder)
        or "worktree" in folder
        or folder.split("/")[-2:] == folders[0].split("/")[-2:]
    ]


def is_scratch(path: str) -> bool:
    return _TEMPORARY.search(spelled_alike(path)) is not None
