"""Finds the folder that Cursor names by a slug: its path, with a dash for each run of other characters."""

import os
import re
from pathlib import PurePosixPath, PureWindowsPath

from thrice.history.fields import default_shell


def folder_named(slug: str, mentioned: list[str]) -> str:
    """Looks above the paths that a session `mentioned`, then on this machine. Else dashes become slashes."""
    wanted = _slug_of(slug)
    for text in dict.fromkeys(filter(None, mentioned)):
        path = PureWindowsPath(text) if default_shell(text) else PurePosixPath(text)
        for folder in map(str, (path, *path.parents)):
            if _slug_of(folder) == wanted:
                return folder
    drive, _, below_drive = wanted.partition("-")
    found = _search(f"{drive}:\\", below_drive) if os.name == "nt" else _search("/", wanted)
    return found or "/" + slug.replace("-", "/")


def _search(folder: str, rest: str) -> str:
    if not rest:
        return folder
    try:
        names = sorted(os.listdir(folder))
    except OSError:
        return ""
    for name in names:
        slug, inner = _slug_of(name), os.path.join(folder, name)
        is_next = slug and f"{rest}-".startswith(f"{slug}-") and os.path.isdir(inner)
        if is_next and (found := _search(inner, rest[len(slug) + 1 :])):
            return found
    return ""


def _slug_of(path: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", path.lower()).strip("-")
