"""How task runners are called, and which tasks their files define. The files are read, and never run."""

import json
import posixpath
import re
import tomllib
from collections.abc import Callable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache
from typing import Any, NamedTuple

from thrice.errors import UserError
from thrice.workspace.yamltext import load_mapping

ANY_TASK = "*"  # among a file's names: it may define others, by means that are not followed here
_TASK = r"[a-z][\w:.-]*(?<![:.-])"
_IN_PACKAGE = r"(?:--filter|-F|--workspace|-w(?! run)|workspace|--prefix|--dir|--directory|--cwd|-C)[ =]"
_OPTIONS = rf"(?: {_IN_PACKAGE}\S+| -[rsw]| -j\d+| --recursive| --silent)*"
_PACKAGE = re.compile(rf"""(?:^cd | {_IN_PACKAGE})["']?(?:\./)?([\w@][\w@/-]*\w)/?["']?(?= |$)""")
# What a runner does by itself, whatever its files say.
_BUILT_IN = re.compile(
    r"bun (?:test|build)|p?npm run (?:env|restart)"
    r"|(?:pnpm|yarn|bun)(?!.* run )(?: \S+)* (?:run|add|audit|exec|install|link|pack|publish|update|version)"
)


class Runner(NamedTuple):
    call: str  # a pattern for the words before a task's name
    files: str  # a pattern for the paths of the files that define its tasks
    read: Callable[[str], list[str]]  # a file's task names, which may hold `*`
    is_plain: bool = False  # its files list all that it can run, so a task that they lack is surely missing
    implies: Callable[[str], str] = lambda _: ""  # the task that a file of this name defines by being there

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
    package: str = ""  # the one that it is run in, by name or folder; "" for any

    def is_among(self, names: list[str]) -> bool:
        return any(fnmatchcase(self.task, name) for name in names)

    def may_run_from(self, path: str, text: str) -> bool:
        """Whether a file of its runner is that of its package."""
        is_named = re.search(rf'"name":\s*"(?:@[\w.-]+/)?{re.escape(self.package)}"', text)
        return (
            not self.package or f"/{posixpath.dirname(path)}".endswith(f"/{self.package}") or bool(is_named)
        )


def calls_in(code: str) -> Iterator[Call]:
    """The tasks that shell code calls by a literal name."""
    for runner in _RUNNERS:
        for found in _pattern_of(runner.call).finditer(code):
            before, text, task, after = found.groups("")
            own_options = after.partition(" -- ")[0] if text.startswith(("npm", "make")) else ""
            packages = _PACKAGE.findall(text + own_options) or _PACKAGE.findall(before)
            if not _BUILT_IN.fullmatch(text):
                yield Call(text, task, runner, packages[0] if len(packages) == 1 else "")


@cache
def _pattern_of(call: str) -> re.Pattern[str]:
    start = r"(?m)(?:^|[;&|(`])[ \t]*(?:\$ )?(cd \S+ && )?(?:\w+=\S* )*"
    words = f"(?:{call}) ".replace(" ", f"{_OPTIONS} ")
    return re.compile(rf"{start}({words}(?!workspace )({_TASK}))(?=$|[\s;&|)`])(?=([^\n;&|)`]*))")


def _json_tasks(text: str) -> list[str]:
    manifest = json.loads(text)
    return [*manifest.get("scripts", {}), *manifest.get("tasks", {})]


def _scripts_and_programs(text: str) -> list[str]:
    """Where no script has the name, these runners start a dependency's program."""
    manifest = json.loads(text)
    return [*_json_tasks(text), *manifest.get("dependencies", {}), *manifest.get("devDependencies", {})]


def _make_targets(text: str) -> list[str]:
    rules = re.findall(r"(?m)^ *([^\s#:=][^#:=\n]*)::?(?![:=])", text.replace("\\\n", " "))
    targets = [re.sub(r"%|\$[({].*[)}]", "*", target) for rule in rules for target in rule.split()]
    return targets + [ANY_TASK] * len(re.findall(r"(?m)^[ -]*s?include |\$\(eval |^\.DEFAULT:", text))


def _just_recipes(text: str) -> list[str]:
    recipes = re.findall(r"(?m)^@?([\w-]+)[^:\n]*:(?!=)", text)
    modules = [f"{name}*" for name in re.findall(r"(?m)^mod\?? ([\w-]+)", text)]
    imports = [ANY_TASK] * len(re.findall(r"(?m)^import\?? ", text))
    return recipes + modules + imports + re.findall(r"(?m)^alias ([\w-]+)", text)


def _taskfile_tasks(text: str) -> list[str]:
    taskfile = load_mapping(text, "Taskfile")
    includes = taskfile.get("includes") or {}
    included = [f"{name}:*" for name in _with_aliases(includes, "aliases")]
    included += [ANY_TASK for file in includes.values() if isinstance(file, dict) and file.get("flatten")]
    return _with_aliases(taskfile.get("tasks") or {}, "aliases") + included


def _mise_tasks(text: str) -> list[str]:
    settings = tomllib.loads(text)
    is_included = not settings or "task_config" in settings  # then scripts, or other files, name tasks
    return _with_aliases(settings.get("tasks", {}), "alias") + [ANY_TASK] * is_included


def _with_aliases(tasks: dict[str, Any], key: str) -> list[str]:
    aliases = [task.get(key, []) for task in tasks.values() if isinstance(task, dict)]
    listed = [name for found in aliases for name in ([found] if isinstance(found, str) else found)]
    return [str(name) for name in (*tasks, *listed)]


def _start_script(file: str) -> str:
    return "start" if file == "server.js" else ""


def _implicit_target(file: str) -> str:
    stem, suffix = posixpath.splitext(file)
    return stem if suffix in (".c", ".cc", ".cpp", ".f", ".s", ".sh") else ""


_RUNNERS = (
    Runner(
        r"p?npm run|npm run-script|npm(?=\stest|\sstart)", r"package\.json", _json_tasks, True, _start_script
    ),
    Runner("(?:yarn|bun) run|pnpm|yarn|bun", r"package\.json", _scripts_and_programs, False, _start_script),
    Runner("deno task", r"(?:deno\.jsonc?|package\.json)", _json_tasks, True),
    Runner("composer run|composer run-script", r"composer\.json", _json_tasks, True),
    Runner("make", r"[Mm]akefile|GNUmakefile|[^/]*\.mk", _make_targets, False, _implicit_target),
    Runner("just", r"\.?[Jj]ustfile|[^/]*\.just(?:file)?", _just_recipes),
    Runner("task", r"[Tt]askfile(?:\.dist)?\.ya?ml", _taskfile_tasks),
    # A script in one of mise's task folders is no TOML, so it stands for any task.
    Runner("mise run", r"\.?mise(?:\.\w+)?\.toml|\.?mise/[^/]+\.toml|\.?mise[-/]tasks/.+", _mise_tasks),
)
