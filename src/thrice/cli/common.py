"""What most commands share. Quick commands import it, so it imports little."""

import json
import sys
from pathlib import Path
from typing import Any

import click

from thrice.text import printable
from thrice.workspace.paths import Workspace, find_workspace, open_workspace

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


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
