"""The git operations that decisions need, named by intent."""

import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from thrice.errors import UserError
from thrice.workspace.git import Git, GitError, outside_sparse_checkout
from thrice.workspace.paths import DECISIONS, Workspace

_UNFINISHED = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}
_CONVENTIONAL = re.compile(r"[a-z]+(?:\([^)]*\))?!?: ")


class MessageRefusedError(GitError):
    """A commit failed in a repository that has a hook to check messages."""


class Repository:
    """Paths are relative to the worktree's root, as `name_of` gives them."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.git = Git(workspace.root)

    def name_of(self, path: Path) -> str | None:
        """What git calls the path, or None outside this worktree. Git follows no linked folder."""
        real = Path(os.path.realpath(path.parent)) / path.name
        root = self.workspace.root
        is_inside = real.is_relative_to(root) and not real.is_relative_to(self.workspace.state)
        return real.relative_to(root).as_posix() if is_inside else None

    @property
    def decisions_file(self) -> str:
        """DECISIONS.md, which may be behind a link."""
        return self.name_of(self.workspace.shared(DECISIONS).resolve()) or DECISIONS

    def head(self, reference: str = "HEAD") -> str:
        """Empty before the first commit."""
        return self.git.attempt("rev-parse", "-q", "--verify", reference)[1]

    def branch(self) -> str:
        return self.git.attempt("symbolic-ref", "-q", "HEAD")[1] or "HEAD"

    def author(self) -> str:
        status, identity, _ = self.git.attempt("var", "GIT_AUTHOR_IDENT")
        if status:
            raise UserError(
                "Git does not know who you are, and a decision is signed with your name.",
                hint="Run `git config --global user.name NAME` and `git config --global user.email ADDRESS`.",
            )
        return as_utf8(identity.rpartition(" <")[0])

    def require_idle(self) -> None:
        for marker, operation in _UNFINISHED.items():
            if (self.workspace.git_dir / marker).exists():
                raise UserError(
                    f"A git {operation} is in progress.",
                    hint=f"Finish it, or run `git {operation} --abort`, then try again.",
                )

    def require_checked_out(self, *paths: str) -> None:
        """Refuses where a sparse checkout has left out a tracked file: writing would replace it."""
        entries = self._listed("ls-files", "-t", "-z", "--", *_literal(paths))
        if any(entry[0] == "S" and not os.path.lexists(self.git.root / entry[2:]) for entry in entries):
            raise outside_sparse_checkout()

    def changed(self, *paths: str, staged_too: bool = True) -> list[str]:
        """Those of the paths, and the files under them, that hold uncommitted edits."""
        options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all")
        entries = self._listed("status", *options, "--", *_literal(paths))
        return [entry[3:] for entry in entries if staged_too or entry[1] != " "]

    def differs_from(self, commit: str, path: str) -> bool:
        return self.git.attempt("diff", "--quiet", commit, "--", *_literal([path]))[0] != 0

    def tracked(self, *paths: str) -> list[str]:
        return self.git.tracked(*_literal(paths))

    def is_ignored(self, path: str) -> bool:
        return self.git.attempt("check-ignore", "-q", "--", path)[0] == 0

    def ignored(self, paths: Iterable[str]) -> set[str]:
        """Those that a pattern ignores, tracked or not."""
        return {
            path for path in paths if not self.git.attempt("check-ignore", "-q", "--no-index", "--", path)[0]
        }

    def attribute(self, path: str, name: str) -> str:
        """Its value, or "set", "unset" or "unspecified"."""
        return self.git.run("check-attr", name, "--", path).rpartition(": ")[2]

    def index_entries(self, *paths: str) -> list[str]:
        return self._listed("ls-files", "--stage", "-z", "--", *_literal(paths))

    def restore_index(self, path: str, entries: list[str]) -> None:
        """Takes no lock where nothing differs, so rolling back works while another process holds it."""
        present = self.index_entries(path)
        if added := [entry.partition("\t")[2] for entry in present if entry not in entries]:
            self.git.run("update-index", "--force-remove", "--", *added)
        options = []
        for entry in entries:
            if entry not in present:
                facts, _, name = entry.partition("\t")
                options += ["--cacheinfo", ",".join([*facts.split()[:2], name])]
        if options:
            self.git.run("update-index", "--add", *options)

    def stage(self, *paths: str) -> None:
        """Forced, since drafts are hidden from git until they are decided. The caller checks the rest."""
        if paths:
            self.git.run("add", "--force", "--", *_literal(paths))

    def untrack(self, *paths: str) -> None:
        if files := self.tracked(*paths):
            self.git.run("update-index", "--force-remove", "--", *files)

    def move(self, source: str, target: str) -> None:
        self.git.run("mv", "--", source, target)

    def staged(self, *paths: str) -> list[str]:
        return self._listed("diff", "--cached", "--name-only", "--no-renames", "-z", "--", *_literal(paths))

    def stage_link(self, path: str, target: str, scratch: Path) -> None:
        """Stages a symbolic link that is not on the disk yet."""
        (scratch / "target").write_bytes(os.fsencode(target))
        blob = self.git.run("hash-object", "-w", "--no-filters", str(scratch / "target"))
        self.git.run("update-index", "--add", "--replace", "--cacheinfo", f"120000,{blob},{path}")

    def commit(self, message: list[str], paths: list[str], scratch: Path) -> None:
        """Commits what is staged at those paths, from a copy of the index. Whatever else is staged stays so.

        `git commit -- PATH` would not do: it takes from the disk, where the links are yet to be made.
        """
        index = Path(shutil.copy2(self.workspace.git_dir / "index", scratch / "index"))
        git = Git(self.workspace.root, index)
        git.run("reset", "--quiet", "--", ".", *(f":(exclude,literal){path}" for path in paths))
        # Otherwise a hook that sets unstaged changes aside would check the links out.
        if absent := [path for path in self.tracked(*paths) if not os.path.lexists(self.git.root / path)]:
            git.run("update-index", "--assume-unchanged", "--", *absent)
        try:
            git.run("commit", "--quiet", *(word for paragraph in message for word in ("-m", paragraph)))
        except GitError as error:
            if not self._has_hook("commit-msg"):
                raise
            hint = "If a hook refused the commit message, give your own with `--message TEXT`."
            raise MessageRefusedError(error.message, hint=f"{error.hint} {hint}") from None

    def commit_tree(self, tree: str, parent: str, message: list[str], scratch: Path) -> str:
        """A commit that is on no branch yet. It is signed, and its message checked, as `git commit` would."""
        file = scratch / "COMMIT_EDITMSG"
        file.write_bytes(("\n\n".join(message) + "\n").encode())
        for hook, arguments in (("prepare-commit-msg", ["message"]), ("commit-msg", [])):
            if self._has_hook(hook):
                self.git.run("hook", "run", hook, "--", str(file), *arguments)
        signs = self.git.attempt("config", "--type=bool", "commit.gpgSign")[1] == "true"
        return self.git.run(
            "commit-tree", tree, "-F", str(file), *["-S"] * signs, *["-p", parent] * bool(parent)
        )

    def is_only_here(self, start: str, tip: str) -> bool:
        """Whether there are commits after `start`, and no other branch, tag or remote holds any."""
        commits = self.git.run("rev-list", f"{start}..{tip}" if start else tip).split()
        holders = ("for-each-ref", "--format=%(refname)", "--contains")
        return bool(commits) and set(self.git.run(*holders, commits[-1]).split()) <= {self.branch()}

    def has_made(self, since: str, mark: str) -> bool:
        """Whether HEAD has moved on from `since`, to a commit that bears `mark`."""
        return self.head() != since and mark in self.git.attempt("log", "-1", "--format=%B")[1]

    def match_index_to_head(self, paths: list[str]) -> None:
        """A hook that restages a file does so in a temporary index, and leaves the real one behind."""
        if stale := self.staged(*paths):
            self.git.run("reset", "--quiet", "--", *_literal(stale))

    def take_back_commits(self, start: str, mark: str) -> None:
        """Moves the branch back to `start`, if all commits since bear `mark` and are on no other branch."""
        tip = self.head()
        if tip == start:
            return
        span = f"{start}..{tip}" if start else tip
        commits = self.git.run("rev-list", span).split()
        ours = self.git.run("rev-list", "--fixed-strings", f"--grep={mark}", span).split()
        if commits == ours and self.is_only_here(start, tip):
            change = ["HEAD", start, tip] if start else ["-d", "HEAD", tip]
            self.git.run("update-ref", "-m", "thrice: roll back", *change)

    def styled(self, subject: str) -> str:
        """Follows Conventional Commits where the project does, since its hook may insist."""
        recent = self.git.attempt("log", "-10", "--no-merges", "--no-show-signature", "--format=%s")[1]
        subjects = recent.splitlines()
        if sum(bool(_CONVENTIONAL.match(line)) for line in subjects) * 2 > len(subjects):
            return f"chore: {subject[0].lower()}{subject[1:]}"
        return subject

    def _has_hook(self, name: str) -> bool:
        return os.access(self.git.root / self.git.run("rev-parse", "--git-path", "hooks") / name, os.X_OK)

    def _listed(self, *arguments: str) -> list[str]:
        return [entry for entry in self.git.run(*arguments).split("\0") if entry]


def as_utf8(output: str) -> str:
    """Git prints UTF-8, which GitPython decodes by the locale."""
    return os.fsencode(output).decode(errors="replace")


def _literal(paths: tuple[str, ...] | list[str]) -> list[str]:
    return [f":(literal){path}" for path in paths]
