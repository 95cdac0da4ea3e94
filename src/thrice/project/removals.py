"""What became of a file or a task that the repository no longer has."""

import posixpath
import re
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from typing import NamedTuple

from thrice.project.inventory import Inventory, paths_in
from thrice.project.tasks import Call, calls_in
from thrice.workspace.files import decode_text
from thrice.workspace.paths import Workspace

_CODE = re.compile(r"```.*?```|`[^`\n]+`", re.DOTALL)
_LOG = ("log", "--no-show-signature", "--no-renames", "--name-only", "--format=%x00%H")
_MAX_RENAMES = 10
_ALIKE = 0.8


class Removal(NamedTuple):
    commit: str = ""  # "" where git shows none
    renamed_to: str = ""  # as git tells it
    likely: str = ""  # a guess from the names alone


def absences(workspace: Workspace, body: str) -> Iterator[tuple[str, str]]:
    """Each thing that git once had and that is gone, with the name that git says it has now, or ""."""
    text = "\n".join(line for line in body.splitlines() if not line.startswith("|"))  # examples may age
    code = "\n".join(_CODE.findall(text))
    now = Inventory(workspace)
    missing = [path for path in paths_in(code) if not workspace.shared(path).exists() and not now.has(path)]
    for path, commit in removing_commits(now, missing).items():
        if not now.is_ignored(path):
            yield path, renamed_file(now, path, commit)
    for call in dict.fromkeys(calls_in(code)):
        if not now.defines(call) and (gone := removed_task(now, call, now.task_files(call))).commit:
            yield call.text, gone.renamed_to


def removing_commits(now: Inventory, paths: Collection[str]) -> dict[str, str]:
    """The latest commit that removed each path, for those that git ever had."""
    found: dict[str, str] = {}
    for commit, *removed in _log(now, paths, "--diff-filter=D"):
        for name in removed:
            while name and name not in found:
                found[name], name = commit, posixpath.dirname(name)
    return {path: found[path.rstrip("/")] for path in paths if path.rstrip("/") in found}


def renamed_file(now: Inventory, path: str, commit: str) -> str:
    """What a file or folder that `commit` removed is called now, or ""."""
    name = path.rstrip("/")
    for _ in range(_MAX_RENAMES if commit else 0):
        name = _moved_in(now, commit, name)
        if name and now.has(name):
            return name + "/" * path.endswith("/") if re.fullmatch(r"[\w./-]+", name) else ""
        if not name or not (commit := removing_commits(now, [name]).get(name, "")):
            break
    return ""


def likely_file(now: Inventory, path: str) -> str:
    """The only file whose path ends the same way, or else one in its folder with nearly its name."""
    folder, name = posixpath.split(path.rstrip("/"))
    parts = path.rstrip("/").split("/")
    for ending in ("/".join(parts[start:]) for start in range(len(parts))):
        if len(same := [ending] * now.has(ending) + now.ending_with(ending)) == 1:
            return same[0]
    beside = [file.rpartition("/")[2] for file in now.files if file.rpartition("/")[0] == folder]
    closest = get_close_matches(name, beside, 1, _ALIKE)
    return posixpath.join(folder, closest[0]) if closest else ""


def removed_task(now: Inventory, call: Call, files: Collection[str]) -> Removal:
    """The commit that took a task out of one of `files`, and the call that may have taken its place."""
    names, runner = now.tasks_for(call), call.text.removesuffix(call.task)
    commit, added = _added_in_place_of(now, call, files)
    renamed, likely = (_closest_task(call.task, among) for among in ({*added} & {*names}, names))
    if len(added) == 1 and added[0] in names and "*" not in added[0]:
        likely = added[0]
    return Removal(commit, renamed and runner + renamed, likely and runner + likely)


def _log(now: Inventory, paths: Collection[str], *options: str) -> list[list[str]]:
    """Commits that changed the paths, newest first: each is its hash, then its files."""
    literal = [f":(literal){path}" for path in paths]
    log = now.git.attempt(*_LOG, *options, "--", *literal)[1] if paths else ""
    return [[*filter(None, entry.split("\n"))] for entry in log.split("\0")[1:]]


def _moved_in(now: Inventory, commit: str, path: str) -> str:
    """Where a commit moved a file, or all that it moved out of a folder."""
    options = ("-r", "-M", "--diff-filter=R", "--name-status", "--no-commit-id", "-z")
    fields = now.git.attempt("diff-tree", *options, commit)[1].split("\0")
    places = {
        new.removesuffix(rest) if new.endswith(rest := old.removeprefix(path)) else ""
        for old, new in zip(fields[1::3], fields[2::3], strict=False)
        if f"{old}/".startswith(f"{path}/")
    }
    return places.pop() if len(places) == 1 else ""


def _added_in_place_of(now: Inventory, call: Call, files: Collection[str]) -> tuple[str, list[str]]:
    """The commit that removed the task, and the tasks that it added."""
    for commit, *changed in _log(now, files, "-10", "-G" + call.task.replace(".", "[.]")):
        for file in changed:
            versions = (now.git.file_at(revision, file) for revision in (f"{commit}^", commit))
            before, after = (call.runner.tasks_in(decode_text(data)) if data else [] for data in versions)
            if call.task in before and call.task not in after:
                return commit, [name for name in after if name not in before]
    return "", []


def _closest_task(task: str, names: Collection[str]) -> str:
    """One that is spelled nearly alike, or that has all of its words. With two such, neither is named."""
    names = {name for name in names if re.fullmatch(r"[\w:.-]+", name)}
    words = {name: set(re.findall(r"[a-zA-Z0-9]+", name)) for name in (task, *names)}
    alike = {name for name in names if words[task] and words[task] <= words[name]}
    alike.update(get_close_matches(task, names, cutoff=_ALIKE))
    longer = [name for name in alike if not words[name] < words[task]]
    return longer[0] if len(longer) == 1 else ""
