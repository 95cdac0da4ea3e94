"""Keeps all that one queue decides in two commits: the drafts, then their moves.

Each decision is committed as it is made, with the project's hooks, so an interruption loses none. Its commits
are then joined to the sitting's. That changes no file, and moves the branch in one step.
"""

import tempfile
from contextlib import suppress
from pathlib import Path

from thrice.errors import UserError
from thrice.review.decisions.commit_message import drafts_subject
from thrice.review.decisions.repository import Repository
from thrice.review.decisions.transaction import Commits
from thrice.workspace.git import Git
from thrice.workspace.locks import locked
from thrice.workspace.paths import Workspace


class Sitting:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._parts: list[Commits] = []
        self._branch = ""
        self.tip = ""  # the latest commit that it has made

    def add(self, made: Commits) -> None:
        """Commits that cannot be joined stay as they are: others came between, or they have been shared."""
        repository = Repository(self._workspace)
        follows = (made.parent, repository.branch()) == (self.tip, self._branch)
        if not follows or not repository.is_only_here(self._parts[0].parent, self.tip):
            self._parts = []
        self._parts.append(made)
        self._branch, self.tip = repository.branch(), made.last
        if len(self._parts) > 1:
            with (
                suppress(OSError, UserError),
                locked(self._workspace.lock_file),
                tempfile.TemporaryDirectory(dir=self._workspace.state) as scratch,
            ):
                self.tip = self._join(repository, Path(scratch))

    def _join(self, repository: Repository, scratch: Path) -> str:
        parts = self._parts
        whole = parts[0]._replace(
            summaries=[one for part in parts for one in part.summaries],
            decisions=[one for part in parts for one in part.decisions],
            message=next((part.message for part in parts if part.message), ""),
        )
        parent = whole.parent
        if names := [name for part in parts for name in part.drafted]:
            message = whole.paragraphs(repository, drafts_subject(names))
            parent = repository.commit_tree(self._drafts_tree(scratch), parent, message, scratch)
        joined = repository.commit_tree(f"{self.tip}^{{tree}}", parent, whole.paragraphs(repository), scratch)
        repository.git.run("update-ref", "-m", "thrice: join a sitting", self._branch, joined, self.tip)
        return joined

    def _drafts_tree(self, scratch: Path) -> str:
        """The tree that the sitting started from, with what each commit of drafts changed."""
        git = Git(self._workspace.root, scratch / "index")
        git.run("read-tree", self._parts[0].parent or "--empty")
        for commit in filter(None, (part.drafts for part in self._parts)):
            changes = git.run("diff-tree", "-r", "-z", "--root", "--no-commit-id", commit).split("\0")
            for facts, path in zip(changes[::2], changes[1::2], strict=False):
                _, mode, _, blob, status = facts.split()
                entry = ("--add", "--cacheinfo", f"{mode},{blob},{path}")
                git.run("update-index", *(("--force-remove", "--", path) if status == "D" else entry))
        return git.run("write-tree")
