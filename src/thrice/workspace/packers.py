"""Keeps the private files from Docker and Hatch, which read no ignore file in a subfolder."""

import logging
import os
import re
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from thrice.hook import IN_WORKER
from thrice.text import printable
from thrice.workspace.files import append_lines, read_if_possible
from thrice.workspace.paths import Workspace

HEADING = "# thrice: private files"
_DOCKERFILES = ("Dockerfile*", "Containerfile*", "*.[Dd]ockerfile")
_COPIES_THEM = re.compile(  # the whole tree, or a folder that holds private files
    r'(?mi)^\s*(?:COPY|ADD)\b(?:\\\n|.)*?[ \t"](?:\./?|(?:\./)?(?:\*|memory|skills)/?)[" \t]+\S'
)


class IgnoreFile(NamedTuple):
    """What a tool that takes the whole tree reads. It may not exist yet."""

    product: str
    path: Path
    opening: str = ""

    def text_for(self, patterns: list[str]) -> str:
        return f"{HEADING}\n{self.opening}" + "".join(f"{pattern}\n" for pattern in patterns)

    def lacking(self, patterns: list[str]) -> list[str]:
        """Those that it does not cover. An exception, such as `!name`, goes with the pattern before it."""
        lines = [line.strip() for line in read_if_possible(self.path).splitlines()]
        theirs = [line for line in lines if not (line.startswith("!") and line in patterns)]
        found, is_covered = [], False
        for pattern in patterns:
            is_covered = is_covered if pattern.startswith("!") else _covers(theirs, pattern)
            if not is_covered:
                found.append(pattern)
        return found


def ignore_files(root: Path) -> list[IgnoreFile]:
    found = [IgnoreFile("A Docker image", path) for path in _read_by_docker(root)]
    if "hatchling.build" in read_if_possible(root / "pyproject.toml"):
        # Hatch also obeys Mercurial's file, which is free in a git project, whose .gitignore is tracked.
        found.append(IgnoreFile("A package from Hatch", root / ".hgignore", "syntax: glob\n"))
    return found


def complete(workspace: Workspace, file: IgnoreFile, patterns: list[str]) -> None:
    """Adds what a file of the project's own lacks, and says so. With our heading in it, it is left alone.

    A background scan must not change the tree under an agent, and a link could lead to any file.
    """
    if os.environ.get(IN_WORKER) or file.path.is_symlink() or not os.access(file.path, os.W_OK):
        return
    lacking = file.lacking(patterns)
    if lacking and file.path.is_file() and HEADING not in read_if_possible(file.path):
        append_lines(file.path, f"\n{file.text_for(lacking)}".encode())
        message = "%s could have taken thrice's private files, so %s now lists them. Commit that change."
        logging.getLogger("thrice").warning(message, file.product, printable(workspace.display(file.path)))


def _read_by_docker(root: Path) -> list[Path]:
    """A Dockerfile in a subfolder is taken to build from the root only where the root has an ignore file."""
    usual, podmans = root / ".dockerignore", root / ".containerignore"
    folders = ("", "*/") if usual.exists() or podmans.exists() else ("",)
    named = (path for folder in folders for name in _DOCKERFILES for path in root.glob(folder + name))
    copying = [path for path in named if _COPIES_THEM.search(read_if_possible(path))]
    outranking = (podmans, *(path.with_name(f"{path.name}.dockerignore") for path in copying))
    inside = (path for path in outranking if path.exists() and not path.parent.is_symlink())
    return [usual, *inside] if copying else []


def _covers(lines: list[str], pattern: str) -> bool:
    """Whether a line is the pattern, a folder above it or everything, and no later one may take that back."""
    covering = {"*", "**", pattern, *map(str, PurePosixPath(pattern).parents[:-1])}
    for line in reversed(lines):
        if re.sub(r"^(?:\*\*|\.)?/|/\**$", "", line) in covering:
            return True
        if line.startswith("!") and _may_overlap(line[1:].strip().lstrip("/"), pattern):
            return False
    return False


def _may_overlap(glob: str, pattern: str) -> bool:
    for theirs, ours in zip(PurePosixPath(glob).parts, PurePosixPath(pattern).parts, strict=False):
        if theirs == "**":
            return True
        if not (fnmatchcase(ours, theirs) or ours == "*"):
            return False
    return True
