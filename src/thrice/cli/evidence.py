import click

from thrice.cli.common import current_workspace, json_option, print_json, say
from thrice.polishing.pack import evidence_for


@click.command()
@click.argument("reference", metavar="NAME|ID")
@json_option
def evidence(reference: str, as_json: bool) -> None:
    """Print the evidence for a draft or candidate, redacted and bounded, as `polish` would send it."""
    pack = evidence_for(current_workspace(), reference)
    if as_json:
        print_json(pack.as_json())
    else:
        say(pack.as_text().rstrip())
