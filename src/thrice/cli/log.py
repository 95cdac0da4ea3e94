import click

from thrice.cli.common import current_workspace, json_option, print_json, say
from thrice.review.decisions.personal import require_personal_workspace
from thrice.review.record.skill_log import Entry, skill_logs
from thrice.text import one_line
from thrice.times import local_day
from thrice.workspace.paths import Workspace

_CHANGES_SHOWN = 6

user_option = click.option("--user", "personal", is_flag=True, help="Work on your personal skills.")


def chosen_workspace(personal: bool) -> Workspace:
    return require_personal_workspace() if personal else current_workspace()


@click.command()
@click.argument("name", required=False)
@user_option
@json_option
def log(name: str | None, personal: bool, as_json: bool) -> None:
    """Show from git what each skill or rule was drafted from, how it was edited, and who decided it."""
    found = skill_logs(chosen_workspace(personal), name)
    if as_json:
        told = [
            skill._asdict() | {"entries": [entry._asdict() for entry in skill.entries]} for skill in found
        ]
        print_json({"skills": told})
        return
    if not found:
        say("Nothing has been decided yet. Start with `thrice review`.")
    for place, skill in enumerate(found):
        if place:
            say()
        say(f"{skill.name} ({skill.state})")
        for entry in skill.entries:
            _print_entry(entry)


def _print_entry(entry: Entry) -> None:
    words = ": ".join(filter(None, (entry.who and f"by {entry.who}", entry.detail)))
    say(f"  {local_day(entry.ts)}  {entry.commit[:7] or 'pending'}  {entry.action} {words}")
    for change in entry.changes[:_CHANGES_SHOWN]:
        say(f"{'':25}{one_line(change, 90)}")
    if len(entry.changes) > _CHANGES_SHOWN:
        say(f"{'':25}… {len(entry.changes) - _CHANGES_SHOWN} more")
