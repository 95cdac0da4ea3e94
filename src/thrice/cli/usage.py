from datetime import datetime

import click
import msgspec

from thrice.cli.common import current_workspace, json_option, print_json, say
from thrice.cli.ui.scan_report import warn_of
from thrice.drafting.watches import in_words
from thrice.errors import UserError
from thrice.review.record.guards import approved_guards
from thrice.scan.run import ScanOptions, log_history
from thrice.text import count, join_words, one_line
from thrice.times import age, local_day, seconds
from thrice.upkeep.followed_skills import followed_skills, hand_written_skills
from thrice.upkeep.logged_work import last_scan_took_all_projects, logged_work
from thrice.upkeep.usage import Failures, Usage, usage_of
from thrice.upkeep.watches.follow_up import FollowUp, follow_ups
from thrice.upkeep.watches.verdicts import STILL_HAPPENING, TOO_EARLY, WORKING, Tally
from thrice.upkeep.watches.watched import Watched, watched_rules
from thrice.workspace import clock
from thrice.workspace.log.reading import is_read_only
from thrice.workspace.paths import Workspace
from thrice.workspace.settings import load_settings

_WEEKS = 12
_NOTHING_YET = "No skills or rules yet. Run `thrice review`."
_MEANINGS = {
    TOO_EARLY: "There have been too few chances to tell.",
    WORKING: "It has become rarer than luck would explain. The counts cannot show why.",
    STILL_HAPPENING: "`thrice review` offers a guard, or a rewording.",
}
_GUARDED = "It has a guard now. A call that the guard stops does not count."
_BARS = "·▁▂▃▄▅▆▇█"


@click.command()
@click.argument("name", required=False)
@json_option
def usage(name: str | None, as_json: bool) -> None:
    """Show whether each rule helped, and how often each skill was loaded or missed.

    It takes in new history first, and covers hand-written skills too.
    """
    workspace = current_workspace()
    if (
        workspace.is_initialised
        and load_settings(workspace).pattern_detection
        and not is_read_only(workspace)
    ):
        options = ScanOptions(all_projects=last_scan_took_all_projects(workspace))
        warn_of(workspace, log_history(workspace, options))
    print_usage(workspace, name, as_json=as_json)


def print_usage(workspace: Workspace, name: str | None = None, *, as_json: bool = False) -> None:
    now = clock.now()
    approved = [followed for followed in followed_skills(workspace) if followed.approved_at]
    skills = [
        found for found in approved + hand_written_skills(workspace) if name in (None, found.skill.name)
    ]
    followed_up = zip(watched_rules(workspace), follow_ups(workspace), strict=True)
    rules = [(rule, counts) for rule, counts in followed_up if name in (None, rule.name)]
    if name and not (skills or rules):
        raise UserError(
            f"No skill or rule here is named {name!r}.", hint="Run `thrice usage` to see them all."
        )
    work, unused_days = logged_work(workspace), load_settings(workspace).unused_days
    found = [usage_of(followed, work) for followed in skills]
    if as_json:
        listed = [_as_json(one, one.is_unused(now, unused_days)) for one in found]
        print_json({"skills": listed, "rules": [_rule_as_json(*rule) for rule in rules]})
        return
    guarded = {guard.rule.name for guard in approved_guards(workspace) if guard.answer}
    of_skills = {rule.name: (rule, counts) for rule, counts in rules if rule.state == "skill"}
    for rule, counts in rules:
        if rule.name not in of_skills:
            start = f"in {rule.record.field('line_in')} since" if rule.state == "watch" else "approved"
            say(f"{rule.name}  ({start} {local_day(rule.since)})")
            _print_counts(rule, counts, now, is_guarded=rule.name in guarded)
            say()
    for one in found:
        _print(one, now, one.is_unused(now, unused_days))
        if one.name in of_skills:
            _print_counts(*of_skills[one.name], now, is_guarded=one.name in guarded)
        say()
    say("Each mark is a week; the last is this one." if found or rules else _NOTHING_YET)


def _print_counts(rule: Watched, counts: FollowUp, now: datetime, *, is_guarded: bool) -> None:
    if rule.watch:
        say(f"  counts    {in_words(rule.watch)}")
        last = f"  last {age(max(counts.times), now)}" if counts.times else ""
        say(f"  happened  {_timeline(list(counts.times), now)}{last}")
        say(f"  before    {_out_of(counts.before)}\n  since     {_out_of(counts.after)}")
    meaning = _GUARDED if is_guarded and counts.verdict == STILL_HAPPENING else _MEANINGS.get(counts.verdict)
    say(f"  {counts.verdict}: {one_line(counts.note, 300) or meaning}")


def _out_of(tally: Tally) -> str:
    if not tally.chances:
        return "no session had the chance"
    sessions = f"{tally.sessions} of {count(tally.chances, 'session')}"
    return f"{count(tally.times, 'time')}, in {sessions} that had the chance"


def _rule_as_json(rule: Watched, counts: FollowUp) -> dict[str, object]:
    return {
        "name": rule.name,
        "verdict": counts.verdict,
        "note": counts.note,
        "since": rule.since,
        "watch": msgspec.to_builtins(rule.watch or None),
        "before": counts.before._asdict(),
        "after": counts.after._asdict(),
        "happened_at": counts.times,
    }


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
