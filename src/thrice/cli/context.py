from pathlib import Path

import click

from thrice.briefing.context import build_context, count_applied
from thrice.cli.common import json_option, optional_workspace, print_json, say, warn
from thrice.workspace.files import write_atomic


@click.command()
@click.argument("task", nargs=-1)
@click.option(
    "--output",
    "-o",
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write to FILE, such as for aider's --read.",
)
@click.option(
    "--budget",
    type=click.IntRange(min=200),
    metavar="N",
    help="At most N characters. Default: `context_budget`, or 2,000.",
)
@json_option
def context(task: tuple[str, ...], output: Path | None, budget: int | None, as_json: bool) -> None:
    """Print the rules in _shared/rules.md, your memories and identity, and the lessons that fit TASK.

    With no TASK, lessons are chosen by this project's stack and recent errors.
    """
    built = build_context(optional_workspace(), " ".join(task), budget)
    if output:
        write_atomic(output, built.text)
    if as_json:
        print_json(built._asdict())
    elif output:
        say(f"Wrote {len(built.text):,} characters to {output}.")
    elif built.text:
        say(built.text.rstrip("\n"))
    else:
        warn("No rules, memories, identity or lessons apply here yet.")
    count_applied(built.solutions)
