import click

from thrice.cli.common import current_workspace, json_option, print_json, say
from thrice.workspace.hiding import leaks
from thrice.workspace.scaffold import initialise


@click.command()
@json_option
def init(as_json: bool) -> None:
    """Prepare this repository: make the private folders and hide them from git.

    Nothing is replaced or committed, and running it again changes nothing.
    """
    workspace = current_workspace()
    created = [workspace.display(folder) for folder in initialise(workspace)]
    warnings = [f"{leak.problem} {leak.fix}" for leak in leaks(workspace)]
    if as_json:
        print_json({"root": str(workspace.root), "created": created, "warnings": warnings})
        return
    for folder in created:
        say(f"Created {folder}/ (hidden from git)")
    for warning in warnings:
        say(f"! {warning}")
    say(f"{'Ready' if created else 'Already set up'}. Next: `thrice review`.")
