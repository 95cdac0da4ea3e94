from functools import partial

import click

from thrice.cli.common import current_workspace, json_option, print_json, say
from thrice.cli.decide import message_option, recovered
from thrice.cli.log import chosen_workspace, user_option
from thrice.cli.ui.ignored import asking_about_ignored, ignored_option
from thrice.cli.ui.outcomes import report
from thrice.review.decisions.retire import retire_skill
from thrice.review.decisions.undo import undo_latest, withdraw_agreement
from thrice.upkeep.guards.arming import arm_guards


@click.command()
@click.argument("name")
@click.option("--reason", default="", metavar="TEXT", help="Why. It is committed, for your team to read.")
@user_option
@ignored_option
@message_option
@json_option
def retire(name: str, reason: str, personal: bool, allow_ignored: bool, message: str, as_json: bool) -> None:
    """Take a skill or rule out of use, and move it to memory/retired/."""
    workspace = recovered(chosen_workspace(personal))
    attempt = partial(retire_skill, workspace, name, reason, message=message)
    report(workspace, asking_about_ignored(workspace, attempt, allow_ignored), as_json=as_json)


@click.command()
@click.argument("name", required=False)
@user_option
@ignored_option
@message_option
@json_option
def undo(name: str | None, personal: bool, allow_ignored: bool, message: str, as_json: bool) -> None:
    """Reverse your own latest decision, or your latest on NAME, with a new commit.

    Run it again to go further back. An approved skill becomes a draft again,
    unless it has changed since.
    """
    workspace = recovered(current_workspace())
    if name and withdraw_agreement(workspace, name):
        arm_guards(workspace)
        print_json({"disagreed": [name]}) if as_json else say(f"The guard {name} no longer acts for you.")
        return
    attempt = partial(undo_latest, workspace, name, personal=personal, message=message)
    latest, outcome = asking_about_ignored(workspace, attempt, allow_ignored)
    report(
        workspace, outcome, as_json=as_json, headline=f"Undone: {latest.name} is no longer {latest.action}"
    )
