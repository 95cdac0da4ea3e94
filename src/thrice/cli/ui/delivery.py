"""Says how each agent gets the approved rules."""

from collections.abc import Collection

import click

from thrice.agents.clients import CLIENTS
from thrice.agents.instructions import READERS
from thrice.cli.common import say
from thrice.review.rules.delivery import (
    DIRECT,
    IMPORT,
    POINTER,
    Delivery,
    Offer,
    agents_in_use,
    deliveries,
    offers_in,
)
from thrice.text import count, join_words
from thrice.workspace.paths import Workspace

_ALL = "all"
_ROUTES = {
    DIRECT: "reads {through} itself",
    IMPORT: "gets it through an import in {through}",
    POINTER: "is told to read it, in {through}",
}
agent_choice = click.Choice([*READERS, _ALL])


def named_agents(names: Collection[str]) -> list[str]:
    return list(READERS if _ALL in names else names)


def titles_of(agents: Collection[str]) -> str:
    return join_words([CLIENTS[agent].TITLE for agent in agents])


def deliveries_in_use(workspace: Workspace, rules: str) -> list[Delivery]:
    used = agents_in_use(workspace)
    return [delivery for delivery in deliveries(workspace, rules) if delivery.agent in used]


def report_deliveries(found: list[Delivery]) -> None:
    if found:
        say(f"How {'each agent gets' if len(found) == len(READERS) else 'your agents get'} {found[0].rules}:")
    for delivery in found:
        say(f"  {titles_of([delivery.agent]):13}{_how(delivery)}")


def report_offers(found: list[Delivery]) -> None:
    for offer, agents in offers_in(found).items():
        say(f"For {titles_of(agents)}, run `thrice deliver {agents[0]}`.")
        for change in offer.changes:
            say(f"  It adds {change}")


def report_added(added: list[Offer], commit: str) -> None:
    for offer in added:
        for change in offer.changes:
            say(f"Added {change}")
    if commit:
        say(f"Committed as {commit[:7]}.")


def _how(delivery: Delivery) -> str:
    if delivery.route:
        how = _ROUTES[delivery.route].format(through=delivery.through)
        how += f", and {count(delivery.copies - 1, 'more time')} through an import" * (delivery.copies > 1)
        return how if delivery.in_clones else f"{how}, but not in a clone"
    if delivery.hook:
        return "gets it only from thrice's hook, so not in a clone"
    return f"does NOT get it: {delivery.problem}" if delivery.problem else "does NOT get it"
