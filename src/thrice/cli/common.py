"""What most commands share. Quick commands import it, so it imports little."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from thrice.text import printable
from thrice.workspace.paths import Workspace, find_workspace, open_workspace

_Command = TypeVar("_Command", bound=Callable[..., Any])


def json_option(command: _Command) -> _Command:
    import click  # `list` and `validate` use this module without it

    return click.option("--json", "as_json", is_flag=True, help="Print JSON.")(command)


def current_workspace() -> Workspace:
    return open_workspace(Path.cwd())


def optional_workspace() -> Workspace | None:
    """For commands on the user's store, which also work outside a repository."""
    return find_workspace(Path.cwd())


def say(text: str = "") -> None:
    print(printable(text), flush=True)


def warn(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def print_json(value: Any) -> None:
    say(json.dumps(value, indent=2, ensure_ascii=False))


def at_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()
