"""Keeps the private files out of commits and packages, and says where that cannot be done.

Each private folder gets a .gitignore of its own. Unlike info/exclude, that outranks the project's
patterns, holds behind a link, and is read by `npm pack`.
"""

import os
import re
from collections.abc import Collection
from pathlib import PurePosixPath
from typing import NamedTuple

from thrice.gitdir import STATE_FOLDER
from thrice.workspace import paths
from thrice.workspace.files import append_lines, read_if_possible, read_optional, write_atomic
from thrice.workspace.git import Git
from thrice.workspace.packers import HEADING, IgnoreFile, complete, ignore_files
from thrice.workspace.paths import Workspace

_PRIVATE = (paths.LOG, paths.LOCAL_LOG, paths.NOTES, paths.LOCAL_NOTES)
# Files are ignored and their folders are not, or `git add` would refuse a draft even once it is tracked.
_DRAFT_PATTERNS = ("/*/**", "!/**/", "/.unfinished/")
_WHOLE_DRAFTS_FOLDER = f"/{paths.DRAFTS}/"  # as earlier releases hid it


class Leak(NamedTuple):
    problem: str
    fix: str


def hide_private_files(workspace: Workspace) -> None:
    """A .gitignore that is already there is left alone. The private folders must exist."""
    drafts = [re.sub("/", f"/{paths.DRAFTS}/", pattern, count=1) for pattern in _DRAFT_PATTERNS]
    hide_from_git(workspace, [*(f"/{path}" for path in _PRIVATE), f"/{paths.CANDIDATES}/", *drafts])
    show_to_git(workspace, [_WHOLE_DRAFTS_FOLDER])
    for folder, patterns in _patterns_by_folder().items():
        file = workspace.private(folder) / ".gitignore"
        if not os.path.lexists(file):
            own = [f"!/{name}/**" for name in _own_folders(workspace)] if folder == paths.DRAFTS else []
            write_atomic(file, "\n".join([HEADING, "/.gitignore", "/.*.tmp", *patterns, *own, ""]))
    for ignore_file in ignore_files(workspace.private_root):
        _hide_from_packer(workspace, ignore_file)


def hide_from_git(workspace: Workspace, patterns: list[str]) -> None:
    """Adds patterns to info/exclude, so that an agent's `git add -A` cannot take those files."""
    exclude = workspace.common_dir / "info" / "exclude"
    present = set(read_optional(exclude).splitlines())
    missing = [line for line in [HEADING, *patterns] if line not in present]
    if missing:
        append_lines(exclude, "".join(f"{line}\n" for line in missing).encode())


def show_to_git(workspace: Workspace, patterns: Collection[str]) -> None:
    """Takes patterns out of info/exclude."""
    exclude = workspace.common_dir / "info" / "exclude"
    if exclude.exists():
        lines = exclude.read_bytes().splitlines(keepends=True)
        write_atomic(exclude, b"".join(line for line in lines if os.fsdecode(line.strip()) not in patterns))


def leaks(workspace: Workspace) -> list[Leak]:
    """Each way in which a private file could still be committed or packed, or a project's file be hidden."""
    root = workspace.private_root
    if root.is_relative_to(workspace.state):
        return []
    found = []
    for folder, patterns in _patterns_by_folder().items():
        for file in (workspace.private(folder) / name for name in (".gitignore", ".npmignore")):
            is_lacking = file.exists() and not set(patterns) <= set(read_optional(file).splitlines())
            takers = ["`git add -A`"] * (file.name == ".gitignore" and _git_sees(workspace, folder))
            takers += ["`npm pack`"] * (root / "package.json").exists()
            if is_lacking and takers:
                problem = f"{' and '.join(takers)} can take the private files in {folder}/."
                found.append(
                    Leak(problem, f"Add these lines to {workspace.display(file)}: {' '.join(patterns)}")
                )
    for packer in ignore_files(root):
        if lacking := packer.lacking(_unpackable(workspace)):
            fix = f"Add these lines to {workspace.display(packer.path)}: {' '.join(lacking)}"
            found.append(Leak(f"{packer.product} can take the private files.", fix))
    if _own_folders(workspace):
        problem = f"The project has folders of its own in {paths.DRAFTS}/, where git now ignores new folders."
        found.append(Leak(problem, "Add a new one with `git add --force`, or keep them elsewhere."))
    return found


def _hide_from_packer(workspace: Workspace, file: IgnoreFile) -> None:
    """Writes its ignore file, if there is none. That is hidden from git until the person changes it."""
    name, patterns = file.path.name, _unpackable(workspace)
    text = file.text_for(patterns)
    pattern = f"/[.]{name[1:]}"  # so spelled that it is no line of the person's
    copies = {file.path, *(root / name for root in workspace.worktrees())}  # they share one info/exclude
    if any(os.path.lexists(copy) and read_if_possible(copy) != text for copy in copies):
        show_to_git(workspace, [pattern])
        complete(workspace, file, patterns)
    elif not Git(workspace.private_root).attempt("ls-files", "--", name)[1]:
        hide_from_git(workspace, [pattern])
        write_atomic(file.path, text)


def _unpackable(workspace: Workspace) -> list[str]:
    """Patterns that Docker and Hatch read alike. They spare what the project itself keeps in these places."""
    tracked = Git(workspace.private_root).attempt("ls-files", "--", *_PRIVATE)[1].splitlines()
    own = [f"!{paths.DRAFTS}/{name}/*" for name in _own_folders(workspace)]
    private = [path for path in _PRIVATE if path not in tracked]
    return [*private, paths.CANDIDATES, f".git/{STATE_FOLDER}", f"{paths.DRAFTS}/*/*", *own]


def _patterns_by_folder() -> dict[str, list[str]]:
    patterns = {paths.CANDIDATES: ["/*"], paths.DRAFTS: list(_DRAFT_PATTERNS)}
    for path in map(PurePosixPath, _PRIVATE):
        patterns.setdefault(str(path.parent), []).append(f"/{path.name}")
    return patterns


def _git_sees(workspace: Workspace, folder: str) -> bool:
    samples = (*_PRIVATE, f"{paths.CANDIDATES}/0.json")
    names = [PurePosixPath(path).name for path in samples if str(PurePosixPath(path).parent) == folder]
    real = workspace.private(folder).resolve()
    git = Git(workspace.private_root)
    return any(
        git.attempt("check-ignore", "-q", "--no-index", "--", str(real / name))[0] == 1
        for name in names or ["draft/SKILL.md"]
    )


def _own_folders(workspace: Workspace) -> list[str]:
    """Tracked folders in skills/drafts/ that are not submitted drafts."""
    drafts = workspace.private(paths.DRAFTS)
    others = [path for path in drafts.glob("*/") if path.is_dir() and not any(path.glob("PROVENANCE*.md"))]
    if not others or drafts.is_relative_to(workspace.state):
        return []
    tracked = {
        name.partition("/")[0] for name in Git(drafts).attempt("ls-files", "-z")[1].split("\0") if name
    }
    return sorted(path.name for path in others if path.name in tracked)
