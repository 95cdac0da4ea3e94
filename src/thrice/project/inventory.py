"""Whether the repository has the files and tasks that a text names, and what became of those it has not."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from functools import cached_property
from typing import NamedTuple

from thrice.project.tasks import Call, Runner, calls_in
from thrice.workspace.files import decode_text, read_optional
from thrice.workspace.git import Git
from thrice.workspace.paths import Workspace

_PATH = re.compile(
    r"(?<![\w/\\:.<>~$@*{}\]-])(?:\./)?"
    r"((?:[\w.-]+/)*[\w-][\w.-]*\.[A-Za-z]\w{0,5}|(?:[\w.-]+/)+(?:[\w.-]*\w)?)(?![\w/\\<(\[{*$-]|\.\S)"
)
_CODE = re.compile(r"```.*?```|`[^`\n]+`", re.DOTALL)
_MAX_RENAMES = 10
_ALIKE = 0.8


class Absence(NamedTuple):
    was_there: bool  # git once had it
    renamed_to: str = ""  # as git tells it
    likely: str = ""  # a guess from the names alone


def absences(workspace: Workspace, body: str) -> Iterator[tuple[str, str]]:
    """Each thing that git once had and that is gone, with the name that git says it has now, or ""."""
    text = "\n".join(line for line in body.splitlines() if not line.startswith("|"))  # examples may age
    code = "\n".join(_CODE.findall(text))
    inventory = Inventory(workspace)
    missing = [path for path in paths_in(code) if not workspace.shared(path).exists()]
    for path, absence in inventory.absent_files(missing).items():
        if absence.was_there:
            yield path, absence.renamed_to
    for call in dict.fromkeys(calls_in(code)):
        if (gone := inventory.absent_task(call)) and gone.was_there:
            yield call.text, gone.renamed_to


def paths_in(code: str) -> list[str]:
    """What looks like a relative path, and is no part of a pattern, a placeholder or an address."""
    return [path for path in dict.fromkeys(_PATH.findall(code)) if ".." not in path]


class Inventory:
    """What the repository has. Git is asked only when the files at hand do not answer."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._tasks: dict[Runner, list[str]] = {}
        self.task_files: list[str] = []  # those that have been read
        self.asked: set[str] = set()  # the paths that have been looked for

    @cached_property
    def files(self) -> list[str]:
        """Tracked files, also outside a sparse checkout, and new ones that git does not ignore."""
        listed = self._git.run("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        deleted = {"", *self._git.run("ls-files", "-z", "--deleted").split("\0")}
        return [path for path in dict.fromkeys(listed.split("\0")) if path not in deleted]

    def has(self, path: str) -> bool:
        """Whether it is a file or folder, or lies in a submodule."""
        path = path.rstrip("/")
        self.asked.add(path)
        if path in self._paths_by_name.get(posixpath.basename(path), ()):
            return True
        return any(path.startswith(f"{module}/") for module in self._submodules)

    def ending_with(self, path: str) -> list[str]:
        """The files and folders that a path may mean when its start is left out."""
        path = path.rstrip("/")
        named = self._paths_by_name.get(posixpath.basename(path), ())
        return sorted(found for found in named if found.endswith(f"/{path}"))

    def absent_files(self, paths: Collection[str]) -> dict[str, Absence]:
        """Those of the paths that are missing. What git ignores is generated or private, and not missing."""
        missing = [path for path in paths if not self.has(path) and not self._is_ignored(path)]
        removals = self._removals(missing)
        return {
            path: Absence(path in removals, self._renamed_to(path, removals.get(path, "")), self._like(path))
            for path in missing
        }

    def defines(self, call: Call) -> bool:
        """Whether any file of its runner has the task, since the text may mean another folder."""
        at_root = [path.name for path in self._workspace.root.iterdir()]
        if call.is_among(self._tasks_in(at_root, call.runner)):
            return True
        if call.runner not in self._tasks:
            self._tasks[call.runner] = self._tasks_in(self.files, call.runner)
        return call.is_among(self._tasks[call.runner])

    def absent_task(self, call: Call) -> Absence | None:
        """None where it is defined, or where nothing shows that it is missing."""
        if self.defines(call) or not (names := self._tasks[call.runner]):
            return None
        added = self._added_in_place_of(call)
        if added is None and not call.runner.runs_only_tasks and ":" not in call.task:
            return None
        renamed, likely = (_closest_task(call.task, among) for among in ({*(added or ())} & {*names}, names))
        if added and len(added) == 1 and added[0] in names:
            likely = added[0]
        runner = call.text.removesuffix(call.task)
        return Absence(added is not None, renamed and runner + renamed, likely and runner + likely)

    @cached_property
    def _git(self) -> Git:
        return Git(self._workspace.root)

    @cached_property
    def _paths_by_name(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = defaultdict(set)
        for path in self.files:
            while path and path not in found[name := posixpath.basename(path)]:
                found[name].add(path)
                path = posixpath.dirname(path)
        return found

    @cached_property
    def _submodules(self) -> list[str]:
        return re.findall(
            r"(?m)^\s*path\s*=\s*(.+?)\s*$", read_optional(self._workspace.shared(".gitmodules"))
        )

    def _is_ignored(self, path: str) -> bool:
        """A path that git will not judge, such as one beyond a link, counts as ignored."""
        return self._git.attempt("check-ignore", "--", path, f"{path.rstrip('/')}/")[0] != 1

    def _removals(self, paths: Collection[str]) -> dict[str, str]:
        """The latest commit that removed each path, for those that git ever had."""
        if not paths:
            return {}
        options = ("--diff-filter=D", "--no-renames", "--name-only", "--format=%x00%H")
        log = self._git.attempt("log", *options, "--", *(f":(literal){path}" for path in paths))[1]
        commits = [entry.split("\n") for entry in reversed(log.split("\0")[1:])]
        return {
            path: commit
            for commit, *removed in commits
            for path in paths
            if any(f"{name}/".startswith(f"{path.rstrip('/')}/") for name in removed)
        }

    def _renamed_to(self, path: str, commit: str) -> str:
        name = path.rstrip("/")
        for _ in range(_MAX_RENAMES if commit else 0):
            name = self._moved_in(commit, name)
            if name and self.has(name):
                return name + "/" * path.endswith("/") if re.fullmatch(r"[\w./-]+", name) else ""
            if not name or not (commit := self._removals([name]).get(name, "")):
                break
        return ""

    def _moved_in(self, commit: str, path: str) -> str:
        """Where a commit moved a file, or all that it moved out of a folder."""
        options = ("-M", "--diff-filter=R", "--name-status", "--format=", "-z")
        fields = self._git.run("show", *options, commit).split("\0")
        places = {
            new.removesuffix(old.removeprefix(path))
            for old, new in zip(fields[1::3], fields[2::3], strict=False)
            if f"{old}/".startswith(f"{path}/")
        }
        return places.pop() if len(places) == 1 else ""

    def _like(self, path: str) -> str:
        """The only file whose path ends the same way, or else one in its folder with nearly its name."""
        folder, name = posixpath.split(path.rstrip("/"))
        parts = path.rstrip("/").split("/")
        for ending in ("/".join(parts[start:]) for start in range(len(parts))):
            if len(same := [ending] * self.has(ending) + self.ending_with(ending)) == 1:
                return same[0]
        beside = [posixpath.basename(file) for file in self.files if posixpath.dirname(file) == folder]
        closest = get_close_matches(name, beside, 1, _ALIKE)
        return posixpath.join(folder, closest[0]) if closest else ""

    def _tasks_in(self, paths: list[str], runner: Runner) -> list[str]:
        files = [p for p in paths if runner.defines_tasks_in(p) and not self._workspace.shared(p).is_dir()]
        self.task_files += files
        return [
            name for file in files for name in runner.tasks_in(read_optional(self._workspace.shared(file)))
        ]

    def _added_in_place_of(self, call: Call) -> list[str] | None:
        """The tasks that were added by the commit that removed this one; None where no commit did."""
        files = [f":(literal){path}" for path in self.files if call.runner.defines_tasks_in(path)]
        pattern = "-G" + call.task.replace(".", "[.]")
        log = self._git.attempt("log", "-10", "--name-only", "--format=%x00%H", pattern, "--", *files)[1]
        for commit, *changed in (entry.split("\n") for entry in log.split("\0")[1:]):
            for file in filter(None, changed):
                versions = (self._git.file_at(revision, file) for revision in (f"{commit}^", commit))
                before, after = (call.runner.tasks_in(decode_text(data)) if data else [] for data in versions)
                if call.task in before and call.task not in after:
                    return [name for name in after if name not in before]
        return None


def _closest_task(task: str, names: Collection[str]) -> str:
    """One that is spelled nearly alike, or that has all of its words. With two such, neither is named."""
    words = {name: set(re.findall(r"[a-zA-Z0-9]+", name)) for name in (task, *names)}
    alike = {name for name in names if words[task] and words[task] <= words[name]}
    alike.update(get_close_matches(task, set(names), cutoff=_ALIKE))
    longer = [name for name in alike if not words[name] < words[task]]
    return longer[0] if len(longer) == 1 else ""
