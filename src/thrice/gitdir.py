"""Finds a repository by reading `.git`. Starting git would cost more than the hook's whole budget."""

import os

STATE_FOLDER = "thrice"  # under the common git directory; `init` creates it


def locate(start: str) -> tuple[str, str, str] | None:
    """The worktree root, its git directory and the common git directory that hold `start`."""
    folder = os.path.realpath(start)
    while True:
        git_dir = _git_dir_of(folder)
        if git_dir:
            shared = read_pointer(os.path.join(git_dir, "commondir"))
            return folder, git_dir, os.path.realpath(os.path.join(git_dir, shared))
        parent = os.path.dirname(folder)
        if parent == folder:
            return None
        folder = parent


def read_pointer(path: str) -> str:
    """The content of one of git's one-line files, or "" when there is none."""
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read(4096)).strip()
    except (OSError, ValueError):
        return ""


def _git_dir_of(folder: str) -> str | None:
    git_dir = os.path.join(folder, ".git")
    if os.path.isfile(git_dir):
        git_dir = os.path.join(folder, read_pointer(git_dir).removeprefix("gitdir:").strip())
    return os.path.realpath(git_dir) if os.path.isfile(os.path.join(git_dir, "HEAD")) else None
