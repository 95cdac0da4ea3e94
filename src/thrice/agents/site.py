"""Where `install` works, in one worktree or for the user, and its receipt for what it did there."""

import os
from functools import cached_property
from pathlib import Path

import msgspec

from thrice import gitdir, hook
from thrice.agents.additions import Added
from thrice.agents.links import folder_fault
from thrice.errors import UserError
from thrice.workspace.failures import obstacle_to
from thrice.workspace.git import Git
from thrice.workspace.paths import Workspace
from thrice.workspace.user import user_store

RECEIPT_VERSION = 1
RECEIPT = "installed.json"


class Receipt(msgspec.Struct):
    version: int = RECEIPT_VERSION
    agents: list[str] = []
    with_mcp: list[str] = []
    files: dict[str, Added] = {}
    folders: list[str] = []  # that we made


class Site:
    def __init__(self, workspace: Workspace | None) -> None:
        self.workspace = workspace
        self.root = workspace.root if workspace else None
        self.error_log = (workspace.state if workspace else user_store()) / hook.ERRORS
        self.receipt_file = (workspace.git_dir / gitdir.STATE_FOLDER if workspace else user_store()) / RECEIPT
        self.lock_file = self.receipt_file.with_suffix(".lock")

    @cached_property
    def receipt(self) -> Receipt:
        try:
            receipt = msgspec.json.decode(self.receipt_file.read_bytes(), type=Receipt)
        except FileNotFoundError:
            return Receipt()
        except msgspec.DecodeError as error:
            hint = "Delete it, then run `thrice install` again."
            raise UserError(f"{self.receipt_file} is damaged: {error}.", hint=hint) from None
        if receipt.version > RECEIPT_VERSION:
            raise UserError(f"A newer thrice wrote {self.receipt_file}.", hint="Upgrade thrice.")
        return receipt

    @property
    def has_guards(self) -> bool:
        return self.workspace is not None and os.path.exists(hook.guards_file(str(self.workspace.git_dir)))

    def key(self, path: Path) -> str:
        """A file's name in the receipt: with links followed, and relative, so the repository can move."""
        path = Path(os.path.realpath(path))
        return self.workspace.display(path) if self.workspace else str(path)

    def path(self, key: str) -> Path:
        return (self.root or Path()) / key

    def fault_in_the_way(self, path: Path) -> str:
        """Why a file of the repository cannot be made. A link to a real folder is the person's choice."""
        if self.workspace is None or not path.is_relative_to(self.workspace.root):
            return ""
        return folder_fault(self.workspace, path.parent) if obstacle_to(path.parent) else ""

    def must_hide(self, path: Path) -> bool:
        """Whether git must be told to ignore a file: one that we make, or that is local by convention."""
        key = self.key(path)
        if os.path.isabs(key) or key in self._tracked:
            return False
        if self.receipt.files.get(key, Added()).hidden:
            return True
        return (not path.exists() or ".local." in path.name) and not self._is_ignored(key)

    def is_shared(self, path: Path) -> bool:
        """Whether a file is committed or could be, and so must hold nothing about this machine."""
        key = self.key(path)
        return not (os.path.isabs(key) or self.must_hide(path) or self._is_ignored(key))

    @cached_property
    def _tracked(self) -> set[str]:
        return set(Git(self.path("")).tracked())

    def _is_ignored(self, key: str) -> bool:
        return Git(self.path("")).attempt("check-ignore", "-q", "--", key)[0] == 0
