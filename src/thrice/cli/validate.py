import click

from thrice.cli.annotations import annotation, github_option, plain_line, wants_annotations
from thrice.cli.common import current_workspace, json_option, print_json, say
from thrice.review.checks.validation import validate_workspace
from thrice.text import count


@click.command()
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@github_option
@json_option
def validate(strict: bool, github: bool, as_json: bool) -> int:
    """Check skills, drafts and provenance.

    An invalid skill or a changed PROVENANCE.md is an error. Pending drafts are a warning.
    """
    result = validate_workspace(current_workspace())
    is_ok = not result.errors and not (strict and result.warnings)
    if as_json:
        findings = {
            key: [found._asdict() for found in getattr(result, key)] for key in ("errors", "warnings")
        }
        print_json({"ok": is_ok, "skills": result.skills, "drafts": result.drafts} | findings)
        return int(not is_ok)
    for title, sign, found in (("Errors", "✗", result.errors), ("Warnings", "!", result.warnings)):
        if found:
            say(
                "\n".join(
                    [f"{title}:", *(f"  {sign} {plain_line(finding.message)}" for finding in found), ""]
                )
            )
    if wants_annotations(github):
        for level, found in (("error", result.errors), ("warning", result.warnings)):
            for finding in found:
                say(annotation(level, finding.message, finding.path))
    counts = f"{count(len(result.errors), 'error')}, {count(len(result.warnings), 'warning')}"
    say(f"{'Passed' if is_ok else 'Failed'}: {count(result.skills, 'skill')}, {counts}.")
    return int(not is_ok)
