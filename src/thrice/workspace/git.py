"""The one module that runs git. Only `repo.git.*` calls are used: GitPython's own index code ignores
signing and hooks, and its parsers fail on some repository formats."""

import os
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from thrice.errors import UserError
from thrice.workspace.paths import LOCAL_NOTES, NOTES, Workspace

# A git hook exports these for its own repository; they would send our commands there.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
# Digests ignore line ends, so git may convert them in our files.
_SETTINGS = ("-c", "core.quotePath=false", "-c", "core.safecrlf=false")
_CHUNK_BYTES = 2**16
_LOCK_RETRY_SECONDS = (0.1, 0.3, 0.6, 1.0)


class GitError(UserError):
    """Git refused. The message holds what git, or its hook, printed."""


def outside_sparse_checkout() -> GitError:
    return GitError(
        "This is a sparse checkout, and it leaves out a folder that a decision must commit to.",
        hint="Run `git sparse-checkout add skills memory _shared .claude .agents`, then try again.",
    )


def require_git() -> None:
    if shutil.which("git") is None:
        raise UserError("git is not installed, or is not on PATH.", hint="Install git, then run this again.")


class Git:
    def __init__(self, root: Path, index: Path | None = None, *, offline: bool = False) -> None:
        """`index` is used in place of the repository's own. `offline` keeps a partial clone from fetching."""
        require_git()
        from git.cmd import Git as Command  # slow to import, and raises where git is missing

        for name in _INHERITED:
            os.environ.pop(name, None)
        self.root = root
        self._command = Command(root)
        if index:
            self._command.update_environment(GIT_INDEX_FILE=str(index))
        if offline:  # older gits know only the second
            self._command.update_environment(GIT_NO_LAZY_FETCH="1", GIT_ALLOW_PROTOCOL="none")

    def attempt(self, *arguments: str) -> tuple[int, str, str]:
        """Runs git once, and gives its status, output and errors."""
        status, output, errors = self._command.execute(
            ["git", "--no-optional-locks", *_SETTINGS, *arguments],
            with_extended_output=True,
            with_exceptions=False,
            as_process=False,
            stdout_as_string=True,
        )
        return status, output, errors

    def run(self, *arguments: str) -> str:
        """Runs git, waiting briefly for another process's index lock."""
        status, output, errors = self.attempt(*arguments)
        for pause in _LOCK_RETRY_SECONDS:
            if status == 0 or not _is_locked(errors):
                break
            time.sleep(pause)
            status, output, errors = self.attempt(*arguments)
        if status == 0:
            return output
        if "sparse-checkout" in errors:
            raise outside_sparse_checkout()
        if _is_locked(errors):
            raise GitError(
                "Another git process holds this repository's index.lock.",
                hint="Let it finish and try again. If none is running, delete that file yourself.",
            )
        printed = "\n".join(filter(None, (output.strip(), errors.strip())))
        raise GitError(f"git {arguments[0]} failed:\n{printed}", hint="Fix what git reports, then try again.")

    def records(self, separator: bytes, *arguments: str) -> Iterator[bytes]:
        """Git's output piece by piece. Git is stopped once the caller has read enough."""
        command = ["git", "--no-optional-locks", *_SETTINGS, *arguments]
        buffered = {"GIT_FLUSH": "0"}
        process = self._command.execute(command, as_process=True, env=buffered)  # it ends git when dropped
        rest = bytearray()
        while chunk := process.stdout.read1(_CHUNK_BYTES):
            searched = max(len(rest) - len(separator), 0)
            rest += chunk
            if rest.find(separator, searched) >= 0:
                *whole, rest = rest.split(separator)
                yield from map(bytes, whole)
        if process.proc is None or process.proc.wait():
            raise GitError(f"git {arguments[0]} failed.", hint="Run `git fsck` to see what it lacks.")
        yield bytes(rest)

    def file_at(self, revision: str, path: str) -> bytes | None:
        """A committed file's exact bytes, or None when that revision does not have it."""
        status, content, _ = self._command.execute(
            ["git", "cat-file", "blob", f"{revision}:{path}"],
            with_extended_output=True,
            with_exceptions=False,
            stdout_as_string=False,
            strip_newline_in_stdout=False,
        )
        return None if status else bytes(content)

    def tracked(self, *paths: str) -> list[str]:
        return [path for path in self.run("ls-files", "-z", "--", *paths).split("\0") if path]


def _is_locked(errors: str) -> bool:
    """A full or read-only disk names the lock too, but waiting will not help with that."""
    return (
        "index.lock" in errors
        and not any(cause in errors for cause in ("Read-only", "Permission denied", "not permitted"))
        and "sha1 file" not in errors
        and "space" not in errors.rpartition("index.lock")[2]
    )


def is_tracked(workspace: Workspace, path: str) -> bool:
    """Whether git tracks the private file at `path`."""
    if workspace.private_root.is_relative_to(workspace.state):  # in no worktree
        return False
    return bool(Git(workspace.private_root).tracked(path))


def writable_notes(workspace: Workspace) -> str:
    """The notes file, or its ignored sibling where git tracks it."""
    return LOCAL_NOTES if is_tracked(workspace, NOTES) else NOTES
