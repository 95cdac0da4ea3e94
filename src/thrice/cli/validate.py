import click

from thrice.cli.common import json_option
from thrice.cli.findings import print_validation


@click.command()
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--github", is_flag=True, help="Add GitHub annotations (automatic in GitHub Actions).")
@json_option
def validate(strict: bool, github: bool, as_json: bool) -> int:
    """Check skills, drafts and provenance.

    An invalid skill or a changed PROVENANCE.md is an error. Pending drafts are a warning.
    """
    return print_validation(strict=strict, github=github, as_json=as_json)
