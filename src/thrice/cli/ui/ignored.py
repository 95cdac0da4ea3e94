"""Asks before a decision touches a file that git ignores."""

from collections.abc import Callable
from typing import TypeVar

import click

from thrice.cli.common import at_terminal, say
from thrice.errors import UserError
from thrice.review.decisions.ignored import IgnoredError, agree
from thrice.workspace.paths import Workspace

T = TypeVar("T")

ignored_option = click.option(
    "--allow-ignored", is_flag=True, help="Go on, without asking, where git ignores a file that this needs."
)


def asking_about_ignored(workspace: Workspace, attempt: Callable[[], T], is_allowed: bool = False) -> T:
    while True:
        try:
            return attempt()
        except IgnoredError as error:
            if not is_allowed:
                if not at_terminal():
                    raise
                say(error.message)
                if not click.confirm("Go on?"):
                    raise UserError("Nothing was changed.", hint="Change what git ignores first.") from None
            agree(workspace, error)
