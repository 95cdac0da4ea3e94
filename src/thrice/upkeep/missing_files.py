"""Files and tasks that a skill names, and that the repository once had and no longer has."""

import re
from collections.abc import Iterator

from thrice.workspace.files import read_optional
from thrice.workspace.git import Git
from thrice.workspace.paths import Workspace

_PATH = re.compile(
    r"(?<![\w/:.<>~$-])(?:\./)?((?:[\w.-]+/)*[\w-][\w.-]*\.[A-Za-z]\w{0,5}|(?:[\w.-]+/)+[\w.-]+)(?![\w/<(-])"
)
_CODE = re.compile(r"```.*?```|`[^`\n]+`", re.DOTALL)
# How each runner is called, and the files in which it defines its tasks.
_RUNNERS = (
    (r"(?:npm|pnpm|yarn|bun) run|pnpm|yarn", ("package.json",)),
    ("make", ("Makefile", "makefile", "GNUmakefile")),
    ("just", ("justfile", "Justfile")),
    ("mise run", ("mise.toml", ".mise.toml")),
    ("task", ("Taskfile.yml", "Taskfile.yaml")),
    ("deno task", ("deno.json",)),
    ("composer run", ("composer.json",)),
)
_MAX_RENAMES = 10


def absences(workspace: Workspace, body: str) -> Iterator[tuple[str, str]]:
    """Each thing that is gone, with the name that git says it has now, or ""."""
    text = "\n".join(line for line in body.splitlines() if not line.startswith("|"))  # examples may age
    code = "\n".join(_CODE.findall(text))
    missing = [
        path
        for path in dict.fromkeys(_PATH.findall(code))
        if ".." not in path and not workspace.shared(path).exists()
    ]
    for path in missing:
        if removal := _removal(workspace, path):
            yield path, _renamed_to(workspace, path, removal)
    for runner, names in _RUNNERS:
        for call in dict.fromkeys(re.findall(rf"(?<![\w-])((?:{runner}) ([a-z][\w:.-]*))", code)):
            if _task_is_gone(workspace, call[1], names):
                yield call[0], ""


def _removal(workspace: Workspace, path: str) -> str:
    """The commit that removed a path; "" for one that git never had, such as a build product."""
    status, commit, _ = Git(workspace.root).attempt("log", "-1", "--format=%H", "--diff-filter=D", "--", path)
    return commit.strip() if status == 0 else ""


def _renamed_to(workspace: Workspace, path: str, commit: str) -> str:
    for _ in range(_MAX_RENAMES):
        moves = Git(workspace.root).run(
            "show", "-M", "--diff-filter=R", "--name-status", "--format=", "-z", commit
        )
        fields = moves.split("\0")
        path = dict(zip(fields[1::3], fields[2::3], strict=False)).get(path, "")
        if not path or workspace.shared(path).exists() or not (commit := _removal(workspace, path)):
            break
    return path if path and workspace.shared(path).exists() and re.fullmatch(r"[\w./-]+", path) else ""


def _task_is_gone(workspace: Workspace, task: str, names: tuple[str, ...]) -> bool:
    definition = re.compile(rf"(?m)(?:^[\s@]*|[\"']|tasks\.){re.escape(task)}[\"']?(?: [\w=\"' ]*)?\s*[:=\]]")
    for name in names:
        if workspace.shared(name).is_file() and not definition.search(read_optional(workspace.shared(name))):
            _, patches, _ = Git(workspace.root).attempt(
                "log", "-5", "-p", "--format=", f"-S{task}", "--", name
            )
            return any(definition.search(line[1:]) for line in patches.splitlines() if line.startswith("-"))
    return False
