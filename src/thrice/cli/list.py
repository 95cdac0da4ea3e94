import click

from thrice.cli.common import json_option
from thrice.cli.listing import print_drafts


@click.command("list")
@json_option
def list_drafts(as_json: bool) -> None:
    """List the drafts that await a decision, best first."""
    print_drafts(as_json=as_json)
