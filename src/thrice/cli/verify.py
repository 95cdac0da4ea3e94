import click

from thrice.cli.annotations import plain_line
from thrice.cli.common import json_option, print_json, say
from thrice.cli.log import chosen_workspace, user_option
from thrice.review.checks.verification import FAILED, OK, UNCHECKED, verify_kept
from thrice.text import count

_SIGNS = {OK: "✓", FAILED: "✗", UNCHECKED: "? not checked:"}


@click.command()
@click.argument("name", required=False)
@user_option
@json_option
def verify(name: str | None, personal: bool, as_json: bool) -> int:
    """Check provenance against SKILL.md, DECISIONS.md, its first commit and the local event log."""
    verdicts = verify_kept(chosen_workspace(personal), name)
    failed = sum(verdict.has_failed for verdict in verdicts)
    if as_json:
        listed = [
            found._asdict() | {"checks": [check._asdict() for check in found.checks]} for found in verdicts
        ]
        print_json({"ok": not failed, "skills": listed})
        return int(bool(failed))
    for verdict in verdicts:
        say(plain_line(verdict.name if verdict.state == "skill" else f"{verdict.name} ({verdict.state})"))
        for check in verdict.checks:
            say(f"  {_SIGNS[check.result]} {plain_line(check.detail)}")
    unchecked = sum(check.result == UNCHECKED for verdict in verdicts for check in verdict.checks)
    if failed:
        say(f"\nFailed for {failed} of {len(verdicts)}. `git log -p -- FOLDER` shows who changed what.")
    elif verdicts:
        say(f"\nNo mismatch; {count(unchecked, 'check')} could not be made." if unchecked else "\nVerified.")
    else:
        say("Nothing has been approved yet. Start with `thrice review`.")
    return int(bool(failed))
