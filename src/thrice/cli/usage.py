from datetime import datetime

import click

from thrice.cli.common import current_workspace, json_option, print_json, say
from thrice.errors import UserError
from thrice.text import count, join_words
from thrice.times import age, local_day, seconds
from thrice.upkeep.followed_skills import followed_skills, hand_written_skills
from thrice.upkeep.logged_work import logged_work
from thrice.upkeep.usage import Failures, Usage, usage_of
from thrice.workspace import clock
from thrice.workspace.settings import load_settings

_WEEKS = 12
_BARS = "·▁▂▃▄▅▆▇█"


@click.command()
@click.argument("name", required=False)
@json_option
def usage(name: str | None, as_json: bool) -> None:
    """Show how often each skill was loaded, how often its routine was done without it, and its failures.

    It covers hand-written skills too, and reads the event log as the last scan left it.
    """
    workspace, now = current_workspace(), clock.now()
    approved = [followed for followed in followed_skills(workspace) if followed.approved_at]
    skills = [
        found for found in approved + hand_written_skills(workspace) if name in (None, found.skill.name)
    ]
    if name and not skills:
        raise UserError(f"No skill here is named {name!r}.", hint="Run `thrice usage` to see them all.")
    work, unused_days = logged_work(workspace), load_settings(workspace).unused_days
    found = [usage_of(followed, work) for followed in skills]
    if as_json:
        print_json({"skills": [_as_json(one, one.is_unused(now, unused_days)) for one in found]})
        return
    for one in found:
        _print(one, now, one.is_unused(now, unused_days))
    say("Each mark is a week; the last is this one." if found else "No skills yet. Run `thrice review`.")


def _print(found: Usage, now: datetime, is_unused: bool) -> None:
    say(found.name + (f"  (approved {local_day(found.approved_at)})" if found.approved_at else ""))
    for label, times in [("loaded", found.loads), ("missed", found.missed)][: 1 + found.has_routine]:
        last = f", last {age(max(times), now)}" if times else ""
        say(f"  {label}  {_timeline(times, now)}  {count(len(times), 'time')}{last}")
    if found.has_routine and found.approved_at:
        say(f"  failed steps: {_rate(found.before)} before approval, {_rate(found.after)} after")
        say(f"                {found.verdict}")
    if found.suggested_triggers:
        quoted = join_words([f'"{phrase}"' for phrase in found.suggested_triggers])
        say(f"  When it was missed you said {quoted}. Add that to its description.")
    if is_unused:
        say(f"  Long unused. If it has had its day: `thrice retire {found.name}`.")
    say()


def _rate(failures: Failures) -> str:
    return f"{failures.failed_steps} in {count(failures.runs, 'run')}"


def _timeline(times: list[str], now: datetime) -> str:
    weeks_ago = [max(int((now.timestamp() - seconds(ts)) // (7 * 86400)), 0) for ts in times]
    return "".join(_BARS[min(weeks_ago.count(week), len(_BARS) - 1)] for week in reversed(range(_WEEKS)))


def _as_json(found: Usage, is_unused: bool) -> dict[str, object]:
    return {
        "name": found.name,
        "approved_at": found.approved_at or None,
        "loaded": len(found.loads),
        "missed": len(found.missed),
        "loaded_at": found.loads,
        "missed_at": found.missed,
        "before": found.before._asdict(),
        "after": found.after._asdict(),
        "verdict": found.verdict,
        "suggested_triggers": found.suggested_triggers,
        "unused": is_unused,
    }
