import click

from thrice.cli.common import current_workspace, json_option
from thrice.cli.decide import message_option, recovered
from thrice.cli.log import chosen_workspace, user_option
from thrice.cli.ui.outcomes import report
from thrice.review.retire import retire_skill
from thrice.review.undo import undo_latest


@click.command()
@click.argument("name")
@click.option("--reason", default="", metavar="TEXT", help="Why. It is committed, for your team to read.")
@user_option
@message_option
@json_option
def retire(name: str, reason: str, personal: bool, message: str, as_json: bool) -> None:
    """Take a skill or rule out of use, and move it to memory/retired/."""
    workspace = recovered(chosen_workspace(personal))
    report(workspace, retire_skill(workspace, name, reason, message=message), as_json=as_json)


@click.command()
@click.argument("name", required=False)
@user_option
@message_option
@json_option
def undo(name: str | None, personal: bool, message: str, as_json: bool) -> None:
    """Reverse your own latest decision, or your latest on NAME, with a new commit.

    Run it again to go further back. An approved skill becomes a draft again,
    unless it has changed since.
    """
    workspace = recovered(current_workspace())
    latest, outcome = undo_latest(workspace, name, personal=personal, message=message)
    report(
        workspace, outcome, as_json=as_json, headline=f"Undone: {latest.name} is no longer {latest.action}"
    )
