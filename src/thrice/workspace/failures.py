"""Says why the system refused a file operation, and what would help."""

import errno
import os
import shutil
from pathlib import Path

from thrice.errors import UserError

_SANDBOX_SIGNS = ("CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED", "SANDBOX_RUNTIME", "SANDBOX")
_REFUSALS = (errno.EROFS, errno.EACCES, errno.EPERM)
_REMEDIES = {
    errno.ENOSPC: "Free some disk space, then run this again.",
    errno.EDQUOT: "Free some of your disk quota, then run this again.",
    errno.EFBIG: "Raise the limit on file size (`ulimit -f`), then run this again.",
    errno.EROFS: "It is mounted read-only. Run this where it can be written, outside any sandbox.",
    errno.EACCES: "Give your account access to it, or run this as its owner.",
    errno.EPERM: "Give your account access to it, or run this outside any sandbox.",
    errno.ENOENT: "Restore it, or correct the path.",
    errno.EISDIR: "A file belongs there. Move that folder away.",
    errno.ELOOP: "A link there leads back to itself. Correct or remove it.",
    errno.ENAMETOOLONG: "Use a shorter name, or move the repository to a shorter path.",
    errno.EMFILE: "Raise the limit on open files (`ulimit -n`), then run this again.",
}


def explained(error: OSError) -> UserError:
    """The error as a cause and a remedy."""
    cause = f"{error.strerror or error}{f' ({error.filename})' if error.filename else ''}."
    number = error.errno
    if isinstance(error, shutil.Error) and isinstance(
        error.args[0], list
    ):  # every file that a copy failed on
        cause = f"{error.args[0][0][-1]}."
        number = next((code for code in _REMEDIES if os.strerror(code) in cause), None)
    if number in _REFUSALS and any(map(os.environ.get, _SANDBOX_SIGNS)):
        return UserError(
            f"The agent's sandbox does not let thrice write there: {cause}",
            hint="Ask to run this command again outside the sandbox, with escalated permissions.",
        )
    path = Path(str(error.filename or "."))
    folder = {errno.EEXIST: path, errno.ENOTDIR: path, errno.ENOENT: path.parent}.get(number or 0)
    if folder and (obstacle := obstacle_to(folder)):
        return UserError(f"{obstacle[0]} {obstacle[1]}.", hint="Make it a folder, or a link to one.")
    return UserError(cause, hint=_REMEDIES.get(number or 0, "Correct that, then run this again."))


def obstacle_to(folder: Path) -> tuple[Path, str] | None:
    """The path that keeps `folder` from being a folder, and what is wrong with it."""
    for path in (*reversed(folder.parents), folder):
        if path.is_symlink() and not path.exists():
            return path, f"is a link to {os.readlink(path)}, which does not exist"
        if path.is_file():
            # Without `core.symlinks`, git writes a link as a file that holds its target.
            is_link = 0 < path.stat().st_size < 1000 and not {10, 32} & set(path.read_bytes())
            return path, "is a link that git checked out as a file" if is_link else "is a file, not a folder"
    return None
