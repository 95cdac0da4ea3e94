"""Keeps the private files out of commits and packages, and says where that cannot be done.

Each private folder gets a .gitignore of its own. Unlike info/exclude, that outranks the project's
patterns, holds behind a link, and is read by `npm pack`. Docker and Hatch read only files at the top.
"""

import os
import re
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from thrice.errors import UserError
from thrice.gitdir import STATE_FOLDER
from thrice.workspace import paths
from thrice.workspace.files import append_lines, read_optional, write_atomic
from thrice.workspace.git import Git
from thrice.workspace.paths import Workspace

_HEADING = "# thrice: private files"
_PRIVATE = (paths.LOG, paths.LOCAL_LOG, paths.NOTES, paths.LOCAL_NOTES)
# Files are ignored and their folders are not, or `git add` would refuse a draft even once it is tracked.
_DRAFT_PATTERNS = ("/*/**", "!/**/", "/.unfinished/")
_WHOLE_DRAFTS_FOLDER = f"/{paths.DRAFTS}/"  # as earlier releases hid it


class _Packer(NamedTuple):
    """A tool that takes the whole tree, and reads no .gitignore in a subfolder."""

    product: str
    marker: str
    sign: str  # in the marker file
    ignore_file: str
    opening: str = ""


_PACKERS = (
    _Packer("A Docker image", "Dockerfile", r"(?mi)^\s*(?:COPY|ADD) (?:--\S+ )*\./? ", ".dockerignore"),
    # Hatch also obeys Mercurial's file, which is free in a git project, whose .gitignore is tracked.
    _Packer("A package from Hatch", "pyproject.toml", r"hatchling\.build", ".hgignore", "syntax: glob\n"),
)


class Leak(NamedTuple):
    problem: str
    fix: str


def hide_private_files(workspace: Workspace) -> None:
    """A .gitignore that is already there is left alone. The private folders must exist."""
    drafts = [re.sub("/", f"/{paths.DRAFTS}/", pattern, count=1) for pattern in _DRAFT_PATTERNS]
    hide_from_git(workspace, [*(f"/{path}" for path in _PRIVATE), f"/{paths.CANDIDATES}/", *drafts])
    _show_to_git(workspace, _WHOLE_DRAFTS_FOLDER)
    for folder, patterns in _patterns_by_folder().items():
        file = workspace.private(folder) / ".gitignore"
        if not os.path.lexists(file):
            own = [f"!/{name}/**" for name in _own_folders(workspace)] if folder == paths.DRAFTS else []
            write_atomic(file, "\n".join([_HEADING, "/.gitignore", "/.*.tmp", *patterns, *own, ""]))
    for packer in _packers(workspace):
        _hide_from_packer(workspace, packer)


def hide_from_git(workspace: Workspace, patterns: list[str]) -> None:
    """Adds patterns to info/exclude, so that an agent's `git add -A` cannot take those files."""
    exclude = workspace.common_dir / "info" / "exclude"
    present = set(read_optional(exclude).splitlines())
    missing = [line for line in [_HEADING, *patterns] if line not in present]
    if missing:
        append_lines(exclude, "".join(f"{line}\n" for line in missing).encode())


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
    for packer in _packers(workspace):
        ignored = _text(root / packer.ignore_file)
        if lacking := [line for line in _unpackable(workspace) if not _is_covered(line, ignored)]:
            fix = f"Add these lines to {packer.ignore_file}: {' '.join(lacking)}"
            found.append(Leak(f"{packer.product} can take the private files.", fix))
    if _own_folders(workspace):
        problem = f"The project has folders of its own in {paths.DRAFTS}/, where git now ignores new folders."
        found.append(Leak(problem, "Add a new one with `git add --force`, or keep them elsewhere."))
    return found


def _packers(workspace: Workspace) -> list[_Packer]:
    return [packer for packer in _PACKERS if re.search(packer.sign, _text(workspace.private(packer.marker)))]


def _text(path: Path) -> str:
    """A file of the project's that cannot be read must not stop a scan."""
    with suppress(OSError, UserError):
        return read_optional(path)
    return ""


def _hide_from_packer(workspace: Workspace, packer: _Packer) -> None:
    """Writes its ignore file, if there is none. It is hidden from git until the person changes it."""
    name = packer.ignore_file
    text = f"{_HEADING}\n{packer.opening}" + "".join(f"{line}\n" for line in _unpackable(workspace))
    pattern = f"/[.]{name[1:]}"  # so spelled that it is no line of the person's
    files = [root / name for root in workspace.worktrees()]  # they share one info/exclude
    if any(os.path.lexists(file) and _text(file) != text for file in files):
        _show_to_git(workspace, pattern)
    elif not Git(workspace.private_root).attempt("ls-files", "--", name)[1]:
        hide_from_git(workspace, [pattern])
        write_atomic(workspace.private(name), text)


def _unpackable(workspace: Workspace) -> list[str]:
    """Patterns that Docker and Hatch read alike. They spare what the project itself keeps in these places."""
    tracked = Git(workspace.private_root).attempt("ls-files", "--", *_PRIVATE)[1].splitlines()
    own = [f"!{paths.DRAFTS}/{name}/*" for name in _own_folders(workspace)]
    private = [path for path in _PRIVATE if path not in tracked]
    return [*private, paths.CANDIDATES, f".git/{STATE_FOLDER}", f"{paths.DRAFTS}/*/*", *own]


def _is_covered(pattern: str, ignored: str) -> bool:
    """Whether a line of the ignore file is the pattern, a folder above it, or everything."""
    lines = {re.sub(r"^(?:\*\*|\.)?/|/\**$", "", line.strip()) for line in ignored.splitlines()}
    return not lines.isdisjoint(["*", "**", pattern, *map(str, PurePosixPath(pattern).parents)])


def _show_to_git(workspace: Workspace, pattern: str) -> None:
    exclude = workspace.common_dir / "info" / "exclude"
    lines = exclude.read_bytes().splitlines(keepends=True)
    write_atomic(exclude, b"".join(line for line in lines if line.strip() != pattern.encode()))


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
    tracked = {Path(name).parts[0] for name in Git(drafts).attempt("ls-files", "-z")[1].split("\0") if name}
    return sorted(path.name for path in others if path.name in tracked)
