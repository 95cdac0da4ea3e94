"""Says which repository a working directory belongs to, also after the directory is gone."""

import os
from pathlib import PurePath
from typing import NamedTuple

from thrice import gitdir
from thrice.workspace.files import read_optional, write_atomic
from thrice.workspace.paths import Workspace


class Place(NamedTuple):
    root: str  # the worktree, where it is known
    project: str  # empty for this repository


def remember_worktrees(workspace: Workspace) -> list[str]:
    """Every worktree that a scan has seen: git forgets a removed one, and its history still counts."""
    file = workspace.state / "worktrees"
    known = sorted({*read_optional(file).splitlines(), *map(str, workspace.worktrees())})
    write_atomic(file, os.fsencode("".join(f"{path}\n" for path in known)))
    return known


def place_of(cwd: str, common_dir: str, worktrees: list[str]) -> Place:
    if not cwd:
        return Place("", "")
    if not os.path.isabs(cwd) or "\0" in cwd:
        return Place("", cwd)
    real = PurePath(os.path.realpath(cwd))
    ours = max((root for root in worktrees if real.is_relative_to(root)), key=len, default="")
    found = gitdir.locate(cwd)
    if found and found[2] != common_dir and len(found[0]) >= len(ours):
        other = found[2]
        is_hidden = os.path.basename(other).startswith(".")
        return Place(_as_written(found[0], real, cwd), os.path.dirname(other) if is_hidden else found[0])
    if ours or found:
        return Place(_as_written(ours or (found[0] if found else ""), real, cwd), "")
    return Place("", cwd)


def _as_written(root: str, real: PurePath, cwd: str) -> str:
    """The root as the agent spelled it, which may be through a link."""
    written = PurePath(cwd)
    depth = len(real.relative_to(root).parts)
    return str(written.parents[depth - 1]) if 0 < depth <= len(written.parents) else cwd
