import click

from thrice.cli.common import current_workspace, json_option, print_json, say
from thrice.reading.dossier import Dossier


@click.command()
@click.argument("reference", metavar="NAME|ID")
@json_option
def evidence(reference: str, as_json: bool) -> None:
    """Print the evidence for a draft or an id, redacted and bounded, as `polish` would send it."""
    dossier = Dossier(current_workspace(), reference)
    if as_json:
        print_json(dossier.as_json())
    else:
        say(dossier.as_text())
