"""Makes paths relative to the repository, also for a history whose repository is not on this machine."""

import posixpath
import re
from collections import Counter
from functools import lru_cache

from thrice.model.events import Event

_WORKTREE = re.compile(r"^(?:.*/)?[^/]*worktrees?/[^/]+/?")


class Roots:
    def __init__(self, events: list[Event]) -> None:
        self._uses = Counter([event.cwd for event in events if not event.root])
        self._starts = Counter({event.session: event.cwd for event in reversed(events)}.values())
        self._guesses: dict[str, str] = {}

    def of(self, event: Event) -> str:
        if event.root or not event.cwd:
            return event.root
        if event.cwd not in self._guesses:
            self._guesses[event.cwd] = self._guess(event.cwd)
        return self._guesses[event.cwd]

    def project_of(self, event: Event) -> str:
        """The root, or for a worktree kept inside its repository, that repository."""
        return re.sub(r"(?:/\.\w+)?/[^/]*worktrees?/.*", "", self.of(event))

    def _guess(self, cwd: str) -> str:
        """Of the folders at or above `cwd`, the one in which most sessions start."""
        above = [
            folder
            for folder in self._uses
            if f"{spelled_alike(cwd)}/".startswith(f"{spelled_alike(folder)}/")
            and "worktree" not in cwd[len(folder) :]
        ]
        return max(
            above,
            key=lambda folder: (folder not in ("~", ""), self._starts[folder], self._uses[folder], folder),
        )


def relative_text(text: str, root: str) -> str:
    if len(root) < 2 or root not in text:
        return text
    return re.sub(re.escape(root) + r"(?:[/\\](?=[\w.*\[])|(/?)(?![\w.-]))", _relative, text)


@lru_cache(4096)
def relative_path(path: str, root: str) -> str:
    if root and f"{spelled_alike(path)}/".startswith(f"{spelled_alike(root)}/"):
        path = path[len(root) + 1 :].replace("\\", "/")
    return _WORKTREE.sub("", path) if "worktree" in path else path


@lru_cache(4096)
def folder_of(cwd: str, moved_to: str, root: str) -> str:
    """Where a command ran, relative to the root; "" for the root itself."""
    if not moved_to:
        return relative_path(cwd, root)
    start = "" if moved_to.startswith("~") or moved_to[1:2] == ":" else cwd.replace("\\", "/")
    return relative_path(posixpath.normpath(posixpath.join(start, moved_to)), root).removesuffix(".")


def is_inside(path: str) -> bool:
    return not path.startswith(("/", "~", "..", "$")) and path[1:2] != ":"


@lru_cache(4096)
def spelled_alike(path: str) -> str:
    """One spelling for `D:\\a`, `d:/a` and Git Bash's `/d/a`."""
    path = path.replace("\\", "/").rstrip("/")
    return re.sub(r"^(?:([A-Za-z]):|/([a-z])(?=/))", lambda drive: f"{drive[1] or drive[2]}:".lower(), path)


def _relative(match: re.Match[str]) -> str:
    return "" if match[1] is None else "." + match[1]
