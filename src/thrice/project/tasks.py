"""How task runners are called, and which tasks their files define. The files are read, and never run."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from thrice.errors import UserError
from thrice.workspace.yamltext import load_mapping

ANY_TASK = "*"  # among a file's names: it may define others, by means that are not followed here
_TASK = r"[a-z][\w:.-]*(?<![:.-])"


class Runner(NamedTuple):
    call: str  # a pattern for the words before a task's name
    files: str  # a pattern for the paths of the files that define its tasks
    read: Callable[[str], list[str]]  # a file's task names, which may hold `*`
    runs_only_tasks: bool = True  # and no built-in command or installed program

    def defines_tasks_in(self, path: str) -> bool:
        return re.search(rf"(?:^|/)(?:{self.files})$", path) is not None

    def tasks_in(self, text: str) -> list[str]:
        with suppress(ValueError, TypeError, AttributeError, RecursionError, UserError):
            return self.read(text)
        return [ANY_TASK]  # a file that cannot be read proves nothing


class Call(NamedTuple):
    text: str  # such as "npm run build"
    task: str
    runner: Runner

    def is_among(self, names: list[str]) -> bool:
        return any(fnmatchcase(self.task, name) for name in names)


def calls_in(code: str) -> Iterator[Call]:
    """The tasks that shell code calls by a literal name."""
    for runner in _RUNNERS:
        start = r"(?m)(?:^|[;&|(`])[ \t]*(?:\$ )?(?:\w+=\S* )*"
        for found in re.finditer(rf"{start}((?:{runner.call}) ({_TASK}))(?=$|[\s;&|)`])", code):
            yield Call(found[1], found[2], runner)


def _json_tasks(text: str) -> list[str]:
    manifest = json.loads(text)
    return [*manifest.get("scripts", {}), *manifest.get("tasks", {})]


def _make_targets(text: str) -> list[str]:
    rules = re.findall(r"(?m)^([^\s#:=][^#:=\n]*)::?(?!=)", text.replace("\\\n", " "))
    targets = [re.sub(r"%|\$[({].*[)}]", "*", target) for rule in rules for target in rule.split()]
    return targets + [ANY_TASK] * bool(re.search(r"(?m)^[ -]*s?include |\$\(eval |^\.DEFAULT:", text))


def _just_recipes(text: str) -> list[str]:
    recipes = re.findall(r"(?m)^@?([\w-]+)[^:\n]*:(?!=)", text)
    modules = [f"{name}*" for name in re.findall(r"(?m)^mod\?? ([\w-]+)", text)]
    return recipes + modules + re.findall(r"(?m)^alias ([\w-]+)", text)


def _taskfile_tasks(text: str) -> list[str]:
    taskfile = load_mapping(text, "Taskfile")
    included = [f"{name}:*" for name in _with_aliases(taskfile.get("includes") or {}, "aliases")]
    return _with_aliases(taskfile.get("tasks") or {}, "aliases") + included


def _mise_tasks(text: str) -> list[str]:
    settings = tomllib.loads(text)
    is_included = not settings or "task_config" in settings  # then scripts, or other files, name tasks
    return _with_aliases(settings.get("tasks", {}), "alias") + [ANY_TASK] * is_included


def _with_aliases(tasks: dict[str, Any], key: str) -> list[str]:
    aliases = [task.get(key, []) for task in tasks.values() if isinstance(task, dict)]
    listed = [name for found in aliases for name in ([found] if isinstance(found, str) else found)]
    return [str(name) for name in (*tasks, *listed)]


_RUNNERS = (
    Runner("npm run|npm run-script|pnpm run", r"package\.json", _json_tasks),
    Runner("(?:yarn|bun) run|(?:pnpm|yarn|bun)(?! run)", r"package\.json", _json_tasks, False),
    Runner("deno task", r"(?:deno\.jsonc?|package\.json)", _json_tasks),
    Runner("composer run|composer run-script", r"composer\.json", _json_tasks),
    Runner("make", r"[Mm]akefile|GNUmakefile", _make_targets),
    Runner("just", r"\.?[Jj]ustfile|[^/]*\.just", _just_recipes),
    Runner("task", r"[Tt]askfile(?:\.dist)?\.ya?ml", _taskfile_tasks),
    # A script in one of mise's task folders is no TOML, so it stands for any task.
    Runner("mise run", r"\.?mise(?:\.\w+)?\.toml|\.?mise/[^/]+\.toml|\.?mise[-/]tasks/.+", _mise_tasks),
)
