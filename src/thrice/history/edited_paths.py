"""Names an edited file by its place in the project, also where the project is not on this machine."""

import re
from collections.abc import Iterable

_NESTED_WORKTREE = r"(?:\.\w+/)?\.?worktrees?/[^/]+"
_TEMPORARY = re.compile(r"(?i)(?:^|/)(?:\.?te?mp|\.?scratch(?:pad)?|var/folders)/")
_TOO_WIDE = re.compile(r"(?:[a-z]:)?(?:/(?:home|Users)(?:/[^/]+)?|/root|(?:/private)?/tmp)?|~")


def project_path(file: str, roots: Iterable[str]) -> str:
    """The file's path below the outermost of `roots` that holds it, or "" if none does."""
    file = _spelled_alike(file)
    if not re.match(r"[/~]|[a-z]:|\.\./", file):
        return file.removeprefix("./")
    folders = {_spelled_alike(root) for root in roots}
    folders |= {re.sub(r"/(?:\.claude/|\.)worktrees/.*", "", folder) for folder in folders}
    for folder in sorted(folders, key=len):
        if file.startswith(folder + "/") and not _TOO_WIDE.fullmatch(folder):
            return re.sub(f"^{_NESTED_WORKTREE}/", "", file[len(folder) + 1 :])
    return ""


def is_scratch(path: str) -> bool:
    return _TEMPORARY.search(_spelled_alike(path)) is not None


def _spelled_alike(path: str) -> str:
    """One spelling for `D:\\a`, `d:/a` and Git Bash's `/d/a`."""
    path = path.replace("\\", "/").rstrip("/")
    return re.sub(r"^(?:([A-Za-z]):|/([a-z])(?=/))", lambda drive: f"{drive[1] or drive[2]}:".lower(), path)
