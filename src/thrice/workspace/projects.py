"""Says which repository a working directory belongs to, also after the directory is gone."""

import os
import re
from collections.abc import Iterable
from pathlib import Path, PurePath
from typing import NamedTuple

from thrice import gitdir
from thrice.errors import UserError
from thrice.workspace.devcontainers import container_folders
from thrice.workspace.files import read_optional, write_atomic
from thrice.workspace.git import Git
from thrice.workspace.paths import Workspace

_WORKTREES, _CLAIMED = "worktrees", "claimed"  # files in the state folder, with a path on each line
_RECENT_COMMITS = 20_000
_SHORT_HASH = 7
# Unrelated repositories have these too.
_USUAL_BRANCH = re.compile(
    r"(?i)HEAD|main|master|trunk|dev|develop(?:ment)?|next|staging|stable|prod(?:uction)?|gh-pages"
    r"|docs?|fix(?:es)?|feature|tests?|wip|te?mp|cleanup|refactor|patch-\d+|(?:release[/-]?|v)[\d.x]*"
)


class Place(NamedTuple):
    root: str  # the worktree, where it is known
    project: str  # empty for this repository


class Project(NamedTuple):
    """The folders that count as this repository's."""

    common_dir: str
    worktrees: tuple[
        str, ...
    ] = ()  # also removed ones, earlier places of the checkout, and those in containers
    claimed: tuple[str, ...] = ()  # by the person, each with all that is below it

    def place_of(self, cwd: str) -> Place:
        if not cwd:
            return Place("", "")
        if "\0" in cwd:
            return Place("", cwd)
        place = self._locate(cwd)
        if place.project and any(is_within(cwd, folder) for folder in self.claimed):
            return place._replace(project="")
        return place

    def _locate(self, cwd: str) -> Place:
        local = _local_spelling(cwd)
        if not os.path.isabs(local):
            return self._by_spelling(cwd)
        real = PurePath(os.path.realpath(local))
        ours = max((root for root in self.worktrees if real.is_relative_to(root)), key=len, default="")
        root, _, common_dir = gitdir.locate(local) or ("", "", "")
        if root and len(root) >= len(ours) and not _is_same_folder(common_dir, self.common_dir):
            is_hidden = os.path.basename(common_dir).startswith(".")
            return Place(_as_written(root, real, cwd), os.path.dirname(common_dir) if is_hidden else root)
        return Place(_as_written(ours or root, real, cwd), "") if ours or root else self._by_spelling(cwd)

    def _by_spelling(self, cwd: str) -> Place:
        """For a container's folder, which this system may resolve otherwise or not at all."""
        root = max((root for root in self.worktrees if is_within(cwd, root)), key=len, default="")
        return Place(root, "" if root else cwd)


def known_project(workspace: Workspace, found: Iterable[str] = ()) -> Project:
    """Remembers the present worktrees and those `found`, since git forgets one that is removed."""
    real = [os.path.realpath(_local_spelling(folder)) for folder in found]
    mounted = container_folders(workspace.root)
    worktrees = _extend(workspace.state / _WORKTREES, [*map(str, workspace.worktrees()), *real, *mounted])
    claimed = read_optional(workspace.state / _CLAIMED).splitlines()
    return Project(str(workspace.common_dir), worktrees, tuple(filter(None, claimed)))


def claim_folder(workspace: Workspace, folder: str) -> None:
    """Counts work that was done in `folder`, or below it, as this project's from now on."""
    is_foreign = re.match(r"[A-Za-z]:|\\\\", folder)  # as Windows wrote it
    path = folder.rstrip("\\/") if is_foreign else os.path.abspath(os.path.expanduser(folder))
    if "\n" in path or len(path) < 3 or Path.home().is_relative_to(path) or not folder.strip():
        raise UserError(
            f"{folder!r} cannot be claimed as a folder of this project.",
            hint="Name a folder that held this project, or use `--all-projects` to count all work.",
        )
    _extend(workspace.state / _CLAIMED, [path])


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith((f"{folder}/", f"{folder}\\"))


def is_gone(folder: str) -> bool:
    return not os.path.exists(_local_spelling(folder))


def clue(kind: str, value: str) -> str:
    """A "branch", "commit" or "remote" as clues are compared, or "" if it says nothing."""
    if kind == "remote":  # only the last two names, which leaves out the protocol and any password
        value = "/".join(re.split(r"[/:\\]", value.lower().rstrip("/").removesuffix(".git"))[-2:])
    if not value or (kind == "branch" and _USUAL_BRANCH.fullmatch(value)):
        return ""
    return f"{kind} {value[:_SHORT_HASH] if kind == 'commit' else value}"


def repository_clues(workspace: Workspace) -> set[str]:
    """This repository's branches, commits and remotes, by which a session in a lost folder is recognised."""
    git = Git(workspace.root)
    branches = git.attempt("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")[1].split()
    branches += git.attempt("for-each-ref", "--format=%(refname:lstrip=3)", "refs/remotes")[1].split()
    commits = git.attempt("rev-list", "--all", "--reflog", f"--max-count={_RECENT_COMMITS}")[1].split()
    remotes = git.attempt("config", "--get-regexp", r"^remote\..*\.url$")[1].split()[1::2]
    found = {"branch": branches, "commit": commits, "remote": remotes}
    return {clue(kind, value) for kind, values in found.items() for value in values} - {""}


def is_recognised(seen: Iterable[str], ours: set[str]) -> bool:
    """Whether a session's clues are this repository's. Another remote outweighs a branch's name."""
    kinds = {found.partition(" ")[0] for found in seen}
    shared = {found.partition(" ")[0] for found in ours.intersection(seen)}
    return bool(shared - {"branch"}) or (bool(shared) and "remote" not in kinds)


def _extend(file: Path, paths: list[str]) -> tuple[str, ...]:
    known = sorted({*read_optional(file).splitlines(), *paths} - {""})
    write_atomic(file, os.fsencode("".join(f"{path}\n" for path in known)))
    return tuple(known)


def _local_spelling(path: str) -> str:
    """A path that was written on the other side of WSL, or by Git Bash, as this system spells it."""
    if os.name == "nt":
        return re.sub(r"^(?:/mnt|/cygdrive)?/([a-z])(?:/|$)", r"\1:/", path.removeprefix("\\\\?\\"))
    if inside := re.match(r"(?i)\\\\wsl(?:\$|\.localhost)\\[^\\]+(.*)", path):
        return inside[1].replace("\\", "/")
    drive = re.match(r"([A-Za-z]):(.*)", path)
    return f"/mnt/{drive[1].lower()}{drive[2]}".replace("\\", "/") if drive else path


def _is_same_folder(one: str, other: str) -> bool:
    """Also through a second mount, or in another letter case where the disk ignores case."""
    try:
        return one == other or os.path.samefile(one, other)
    except OSError:
        return False


def _as_written(root: str, real: PurePath, cwd: str) -> str:
    """The root as the agent spelled it, which may be through a link."""
    depth = len(real.relative_to(root).parts)
    return re.sub(rf"(?:[/\\]+[^/\\]+){{{depth}}}[/\\]*$", "", cwd) or cwd
