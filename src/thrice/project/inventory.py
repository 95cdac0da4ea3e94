"""Whether the repository has a file, a task or a name: now, or at an earlier commit."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import filter as matching
from functools import cached_property
from itertools import chain

from thrice.errors import UserError
from thrice.project.names import is_prose, is_put_together, spellings, without_comments, words_in
from thrice.project.tasks import ANY_TASK, Call, Runner
from thrice.workspace.files import decode_text, read_text
from thrice.workspace.git import Git
from thrice.workspace.paths import Workspace

_PATH = re.compile(
    r"(?<![\w/\\:.<>~$@*{}\]-])(?:\./)?"
    r"((?:[\w.-]+/)*\.?[\w-][\w.-]*\.[A-Za-z]\w{0,5}|(?:[\w.-]+/)+(?:[\w.-]*\w)?)(?![\w/\\<(\[{*$-]|\.\S)"
)
_BINARY_WITHIN = 8000  # bytes, as git judges it


def paths_in(code: str) -> list[str]:
    """What looks like a relative path, and is no part of a pattern, a placeholder or an address."""
    return [path for path in dict.fromkeys(_PATH.findall(code)) if ".." not in path]


class Inventory:
    def __init__(self, workspace: Workspace, commit: str = "") -> None:
        """Without a `commit`, it is of the files as they stand."""
        self.workspace, self._commit = workspace, commit
        self._task_files: dict[Runner, dict[str, str | None]] = {}
        self._tasks: dict[tuple[Runner, str], list[str]] = {}

    @cached_property
    def git(self) -> Git:
        return Git(self.workspace.root, offline=True)

    @cached_property
    def files(self) -> list[str]:
        """Tracked files, also outside a sparse checkout, and new ones that git does not ignore."""
        if self._commit:
            return self.git.attempt("ls-tree", "-rz", "--name-only", self._commit)[1].split("\0")[:-1]
        listed = self.git.run("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        deleted = {"", *self.git.run("ls-files", "-z", "--deleted").split("\0")}
        return [path for path in dict.fromkeys(listed.split("\0")) if path not in deleted]

    @cached_property
    def left_out(self) -> list[str]:
        """The files that a sparse checkout does not hold."""
        skipped = [entry[2:] for entry in self.git.run("ls-files", "-zt").split("\0") if entry[:1] == "S"]
        return [path for path in skipped if not self.workspace.shared(path).exists()]

    def has(self, path: str) -> bool:
        """Whether it is a file or folder, or lies in a submodule."""
        path = path.rstrip("/")
        if path in self._paths_by_name.get(posixpath.basename(path), ()):
            return True
        return any(path.startswith(f"{module}/") for module in self.submodules)

    def ending_with(self, path: str) -> list[str]:
        """The files and folders that a path may mean when its start is left out."""
        path = path.rstrip("/")
        named = self._paths_by_name.get(posixpath.basename(path), ())
        return sorted(found for found in named if found.endswith(f"/{path}"))

    def matching(self, glob: str) -> list[str]:
        """Clients' globs differ, so this errs toward a match: `*` crosses folders, and `{a,b}` is a `*`."""
        loose = re.sub(r"\*\*/?|\{.*\}|\[.*\]", "*", glob.rstrip("/"))
        return matching(self.files, loose) or matching(self.files, f"{loose}/*")

    def is_ignored(self, path: str) -> bool:
        """Such a file is generated or private. One that git will not judge, as beyond a link, counts too."""
        return self.git.attempt("check-ignore", "--", path, f"{path.rstrip('/')}/")[0] != 1

    def has_name(self, name: str) -> bool:
        """Whether code holds it as a word, or a file is called by it."""
        return not self._words.isdisjoint(spellings(name)) or is_put_together(name, self._words)

    def quoted_in_code(self, paths: Iterable[str]) -> set[str]:
        """Code may name a path in order to make it, or to read it if it is there."""
        quoted = [
            f"-e{quote}{path}{end}{quote}"
            for path in paths
            for quote in "\"'"
            for end in ("", "/")
            if re.search(r"[./]", path + end)  # a plain word may be anything
        ]
        found = self.git.attempt("grep", "-IFoz", "--no-color", *quoted)[1] if quoted else ""
        matches = [line.split("\0") for line in found.splitlines()]
        return {match[-1].strip("\"'/") for match in matches if not is_prose(match[0])}

    def defines(self, call: Call) -> bool:
        """Whether any file of its runner may define the task, since the text may mean another folder."""
        return call.is_among(self.tasks_for(call))

    def tasks_for(self, call: Call) -> list[str]:
        """All that its runner can run in its package. A name may hold `*`."""
        key = (call.runner, call.package)
        if key not in self._tasks:
            files = self.task_files(call)
            folders = set(map(posixpath.dirname, files))
            beside = [name for folder, name in map(posixpath.split, self.files) if folder in folders]
            read = [[ANY_TASK] if text is None else call.runner.tasks_in(text) for text in files.values()]
            self._tasks[key] = [*filter(None, map(call.runner.implies, beside)), *chain(*read)]
        return self._tasks[key]

    def task_files(self, call: Call) -> dict[str, str | None]:
        """The text of each, or None where it cannot be read."""
        if call.runner not in self._task_files:
            at_root = [] if self._commit else [path.name for path in self.workspace.root.iterdir()]
            paths = filter(call.runner.defines_tasks_in, [*self.files, *at_root])  # some may be ignored
            self._task_files[call.runner] = {path: self.read(path) for path in paths}
        files = self._task_files[call.runner].items()
        return {path: text for path, text in files if text is None or call.may_run_from(path, text)}

    def read(self, path: str) -> str | None:
        """A file outside a sparse checkout is read from git. None where that lacks it too."""
        if not self._commit:
            with suppress(OSError, UserError):
                return read_text(self.workspace.shared(path))
        data = self.git.file_at(self._commit or "HEAD", path)
        return None if data is None else decode_text(data)

    @cached_property
    def _words(self) -> set[bytes]:
        return words_in(self._code())

    def _code(self) -> Iterator[bytes]:
        nested = self.git.attempt("ls-files", "-z", "--recurse-submodules")[1] if self.submodules else ""
        for path in {*self.files, *nested.split("\0")}:
            yield os.fsencode(path)
            if not is_prose(path):
                with (
                    suppress(OSError),
                    open(f"{self.workspace.root}/{path}", "rb", 0, opener=_no_links) as file,
                ):
                    if b"\0" not in (start := file.read(_BINARY_WITHIN)):
                        yield without_comments(start if len(start) < _BINARY_WITHIN else start + file.read())

    @cached_property
    def _paths_by_name(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = defaultdict(set)
        for path in self.files:
            while path:
                folder, _, name = path.rpartition("/")
                if path in found[name]:
                    break
                found[name].add(path)
                path = folder
        return found

    @cached_property
    def submodules(self) -> list[str]:
        text = self.read(".gitmodules") if ".gitmodules" in self._paths_by_name else ""
        return re.findall(r"(?m)^\s*path\s*=\s*(.+?)\s*$", text or "")


def _no_links(path: str, flags: int) -> int:
    """A link could lead to a device that never ends."""
    return os.open(path, flags | getattr(os, "O_NOFOLLOW", 0))
