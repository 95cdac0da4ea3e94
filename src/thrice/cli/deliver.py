from contextlib import nullcontext

import click

from thrice.cli.common import current_workspace, json_option, print_json, say
from thrice.cli.decide import message_option, recovered
from thrice.cli.ui.delivery import agent_choice, named_agents, report_added, report_deliveries, report_offers
from thrice.cli.ui.outcomes import already_done
from thrice.review.decisions.repository import Repository
from thrice.review.decisions.transaction import DETACHED
from thrice.review.rules.delivery import Offer, deliveries
from thrice.review.rules.pointers import deliver_rules, files_with_rules
from thrice.workspace.paths import Workspace


@click.command()
@click.argument("agents", nargs=-1, type=agent_choice)
@message_option
@json_option
def deliver(agents: tuple[str, ...], message: str, as_json: bool) -> None:
    """Show how each agent gets the approved rules. For those named, add the line they need, and commit it."""
    workspace = current_workspace()
    files = files_with_rules(recovered(workspace) if agents else workspace)
    added, made = (
        deliver_rules(workspace, named_agents(agents), files, message=message)
        if agents and files
        else ([], None)
    )
    with already_done("The line is committed") if made else nullcontext():
        _report(workspace, files, added, made.last if made else "", as_json, is_asked_to_add=bool(agents))


def _report(
    workspace: Workspace,
    files: list[str],
    added: list[Offer],
    commit: str,
    as_json: bool,
    *,
    is_asked_to_add: bool,
) -> None:
    by_file = [deliveries(workspace, rules) for rules in files]
    if as_json:
        print_json(
            {
                "added": [offer.as_json() for offer in added],
                "commit": commit or None,
                "delivery": [one.as_json() for found in by_file for one in found],
            }
        )
        return
    if not files:
        say("No rule is approved yet. Run `thrice review`.")
    elif is_asked_to_add and not added:
        say("There was no line to add.")
    report_added(added, commit)
    if commit and Repository(workspace).branch() == "HEAD":
        say(DETACHED)
    for found in by_file:
        report_deliveries(found)
        report_offers(found)
