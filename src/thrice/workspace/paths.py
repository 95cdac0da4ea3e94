"""Where everything lives in a person's repository."""

import os
from pathlib import Path
from typing import NamedTuple

from thrice import gitdir
from thrice.errors import UserError

SETTINGS = "config/BUDGET.md"
TEMPLATES = "config/templates"
LOG = "memory/patterns/PATTERNS.jsonl"
LOCAL_LOG = "memory/patterns/PATTERNS.local.jsonl"
CANDIDATES = "memory/sync/outbound/patterns"
NOTES = "memory/MEMORY.md"
LOCAL_NOTES = "memory/MEMORY.local.md"
DECISIONS = "memory/DECISIONS.md"
RETIRED = "memory/retired"
SKILLS = "skills"
DRAFTS = "skills/drafts"
RULES = "_shared/rules.md"
# Under `Workspace.state`
REPLIES = "polish"
DIGEST = "cache/digest.json"


class Workspace(NamedTuple):
    root: Path  # the current worktree: committed files are read and written here
    git_dir: Path
    common_dir: Path  # the git directory that all worktrees share

    @property
    def state(self) -> Path:
        """Caches, locks, journals and backups: out of reach of `git add` and `git clean`."""
        return self.common_dir / gitdir.STATE_FOLDER

    @property
    def private_root(self) -> Path:
        """Holds private files and drafts, so that removing a linked worktree loses nothing."""
        if self.common_dir.name == ".git" and not self._is_bare():
            return self.common_dir.parent
        if self.git_dir == self.common_dir and not self._is_bare():
            return self.root
        return self.state / "workspace"

    @property
    def project(self) -> Path:
        """The folder that names this repository, whichever worktree is current."""
        if self.private_root != self.state / "workspace":
            return self.private_root
        return self.common_dir.parent if self.common_dir.name.startswith(".") else self.common_dir

    @property
    def is_initialised(self) -> bool:
        return (self.state / "version").exists()

    @property
    def lock_file(self) -> Path:
        """Held by whatever writes candidates, drafts or decisions."""
        return self.state / "workspace.lock"

    @property
    def log_lock_file(self) -> Path:
        """Take `lock_file` first, if you need both."""
        return self.state / "log.lock"

    def shared(self, path: str) -> Path:
        return self.root / path

    def private(self, path: str) -> Path:
        return self.private_root / path

    def display(self, path: Path) -> str:
        """A path as the person would write it: relative to the repository where it can be."""
        return path.relative_to(self.root).as_posix() if path.is_relative_to(self.root) else str(path)

    def worktrees(self) -> list[Path]:
        """Every worktree that git knows of, including those whose folder is gone."""
        found = {self.root, self.project}
        for pointer in self.common_dir.glob("worktrees/*/gitdir"):
            found.add(Path(os.path.normpath(pointer.parent / gitdir.read_pointer(str(pointer)))).parent)
        return sorted(found)

    def checkouts(self) -> list["Workspace"]:
        """One for each worktree, to read its committed files."""
        return [self._replace(root=root) for root in self.worktrees()]

    def _is_bare(self) -> bool:
        return "bare=true" in gitdir.read_pointer(str(self.common_dir / "config")).replace(" ", "").split()


def find_workspace(start: Path) -> Workspace | None:
    found = gitdir.locate(str(start))
    return Workspace(*map(Path, found)) if found else None


def workspace_at(path: str) -> Workspace | None:
    """The repository at a stored path, which has ~ for the home folder, if it is still there."""
    folder = Path(os.path.expanduser(path))
    return find_workspace(folder) if folder.is_absolute() and os.path.isdir(folder) else None


def open_workspace(start: Path) -> Workspace:
    workspace = find_workspace(start)
    if workspace is None:
        raise UserError(
            f"{start.resolve()} is not inside a git repository.",
            hint="Change to your project's folder, pass `-C DIR`, or run `git init`.",
        )
    return workspace
