"""Where a checkout appears inside its development containers."""

import os
import posixpath
import re
from contextlib import suppress
from pathlib import Path

from thrice.errors import UserError
from thrice.workspace.files import read_optional

_FILES = (".devcontainer.json", ".devcontainer/devcontainer.json", ".devcontainer/*/devcontainer.json")
_MOUNTS = "/workspaces"  # the default, under which each checkout has its own name
# The file may have comments and trailing commas. Other strings and comments are matched only to pass them.
_SETTING = re.compile(r'"workspaceFolder"\s*:\s*"([^"\n]*)"|"(?:[^"\\\n]|\\.)*"|//[^\n]*|/\*.*?\*/', re.S)
_VARIABLE = re.compile(r"\$\{(?:localEnv|env):(\w+)(?::([^}]*))?\}")
_HOLDS_MANY_PROJECTS = re.compile(rf"/*|{_MOUNTS}|/root|/(?:home|Users)(?:/[^/]+)?")


def container_folders(checkout: Path) -> list[str]:
    """The `workspaceFolder` of each devcontainer.json in a checkout, or the default where one has none."""
    folders = []
    for file in (file for pattern in _FILES for file in checkout.glob(pattern)):
        with suppress(OSError, UserError):  # its sessions are then listed as skipped, and can be claimed
            folders.append(_folder_in(read_optional(file), checkout))
    return [folder for folder in folders if _is_one_project(folder)]


def _folder_in(settings: str, checkout: Path) -> str:
    default = f"{_MOUNTS}/{checkout.name}"
    folder = next(filter(None, _SETTING.findall(settings)), default).replace("\\/", "/")
    folder = folder.replace("${localWorkspaceFolderBasename}", checkout.name)
    folder = folder.replace("${localWorkspaceFolder}", checkout.as_posix())
    folder = _VARIABLE.sub(lambda name: os.environ.get(name[1]) or name[2] or name[0], folder)
    folder = posixpath.normpath(folder)
    # A container may open on a subfolder, and still has the whole checkout.
    return next((top for top in (default, checkout.as_posix()) if folder.startswith(f"{top}/")), folder)


def _is_one_project(folder: str) -> bool:
    is_whole_path = folder.startswith("/") and folder.isprintable() and "${" not in folder
    return is_whole_path and not _HOLDS_MANY_PROJECTS.fullmatch(folder)
