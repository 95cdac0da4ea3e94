"""Runs a scan, and says what it found."""

from collections import Counter
from typing import Any

import msgspec

from thrice.cli.common import current_workspace, print_json, say, warn
from thrice.cli.list import kind_in_words
from thrice.drafting.render import plan_of
from thrice.model.candidates import COVERED, DRAFTED, SUPPRESSED, SURFACED, Candidate
from thrice.privacy.redact import Redactor
from thrice.scan.ingest import Intake
from thrice.scan.run import ScanOptions, ScanReport
from thrice.scan.run import scan as scan_workspace
from thrice.scan.triage import competes
from thrice.text import count, join_words, one_line
from thrice.times import age, local_day
from thrice.workspace import clock
from thrice.workspace.paths import SETTINGS, Workspace
from thrice.workspace.warnings import not_yet_warned_of

_NAMED = 5
_WHAT_A_READING_ADDS = """\
By itself, thrice finds only exact repeats. Your own agent can also find what you
keep asking for or correcting in other words, and errors with subtler fixes.
With Claude Code or Codex installed, run `thrice review --read`.
Or run `thrice install`, and then /review-skill inside your agent."""
_BULKY = ("members", "runs", "facts", "plan", "examples", "entities", "sample_run")


def print_scan(options: ScanOptions, *, as_json: bool) -> None:
    _print_report(run_scan(current_workspace(), options), as_json)


def run_scan(workspace: Workspace, options: ScanOptions) -> ScanReport:
    """Scans, and warns of whatever could not be read."""
    report = scan_workspace(workspace, options)
    warn_of(workspace, report.intake)
    return report


def warn_of(workspace: Workspace, intake: Intake) -> None:
    """Gives each warning once. `--json` and `doctor` keep those that still hold."""
    redact, is_new = Redactor(), not_yet_warned_of(workspace, _warnings_in(intake)).__contains__
    lines, problems = list(filter(is_new, intake.damaged)), list(filter(is_new, intake.problems))
    damaged = len(lines) + intake.unnamed_damage
    for heading, total, named in (
        (f"Skipped {count(damaged, 'damaged line')}:", damaged, lines),
        (f"{count(len(problems), 'warning')}:", len(problems), problems),
    ):
        if named:
            rest = [f"… and {total - _NAMED:,} more (see `--json`)"] * (total > _NAMED)
            warn("\n  ".join([heading, *(redact.without_secrets(line) for line in named[:_NAMED]), *rest]))
    if any(map(is_new, intake.unknown)):
        kinds = ", ".join(
            f"{one_line(redact(kind), 40)} ({number})" for kind, number in intake.unknown.most_common(_NAMED)
        )
        warn(f"Passed over {count(intake.unknown.total(), 'record')} of unknown type: {kinds}.")
    if lost := {folder: number for folder, number in intake.lost_folders.items() if is_new(folder)}:
        warn(_describe_lost(lost))


def _warnings_in(intake: Intake) -> list[str]:
    return [*intake.damaged, *intake.problems, *intake.unknown, *intake.lost_folders]


def _describe_lost(folders: dict[str, int]) -> str:
    busiest = sorted(folders, key=lambda folder: -folders[folder])
    sessions, redact = count(sum(folders.values()), "session"), Redactor().without_secrets
    lines = [f"Skipped {sessions} whose folder is gone:"]
    lines += [f"  {one_line(redact(folder))} ({folders[folder]})" for folder in busiest[:_NAMED]]
    lines += [f"  … and {len(folders) - _NAMED:,} more (see `thrice scan --json`)"] * (len(folders) > _NAMED)
    return "\n".join([*lines, "If one held this project, run `thrice scan --claim FOLDER`."])


def explain_nothing_found(report: ScanReport) -> None:
    """Says what was read, what nearly counted, and how to widen the search."""
    from thrice.scan.nothing_found import outlook

    if report.is_off:
        say(f"Pattern detection is off. Remove `pattern_detection: false` from {SETTINGS} to turn it on.")
        return
    options, seen = report.options, outlook(current_workspace(), report.options)
    again = _review_again(options)
    if not seen.events:
        if report.intake.sessions_elsewhere:
            say(f"No history is known to be this project's. To use all of it: `{again} --all-projects`.")
            if report.intake.lost_folders:
                say("If this project has moved, run `thrice scan --claim OLD_FOLDER`.")
        else:
            places = join_words(
                [Redactor().without_homes(str(place)) for place in sorted(report.intake.places)], "or"
            )
            say(f"No agent history was found in {places}.")
            say("Work here with an agent first, or point to a history with `thrice review --from PATH`.")
        return
    read = (
        f"{count(seen.sessions, 'session')} ({count(seen.events, 'event')})"
        if seen.sessions
        else count(seen.events, "event")
    )
    verdict = (
        "Nothing new repeats exactly" if report.candidates else "Nothing repeats exactly often enough yet"
    )
    span = f"{read} from {local_day(seen.first)} to {local_day(seen.last)}"
    if seen.too_old == seen.events:
        say(f"All of the history is too old to be searched for exact repeats:\n{span}.")
    else:
        if seen.too_old:
            say(f"{seen.too_old:,} of {count(seen.events, 'event')} are too old to be searched.")
        say(f"{verdict} in {span}.")
    if seen.twice:
        say("\n  ".join(["Seen only twice:", *seen.twice]))
    if seen.sessions:
        say(_WHAT_A_READING_ADDS)
    has_others = not options.all_projects and (seen.elsewhere or report.intake.sessions_elsewhere)
    if seen.too_old and options.since != "all":
        say(f"To widen the search: `{again} --since all{' --all-projects' * options.all_projects}`.")
    elif has_others:
        say(f"To widen the search: `{again} --since all --all-projects`.")


def mention_older_history(workspace: Workspace, options: ScanOptions) -> None:
    from thrice.scan.nothing_found import unsearched_before

    if start := unsearched_before(workspace, options):
        say(f"History before {local_day(start)} was not searched for exact repeats.")
        say(
            f"To search it: `{_review_again(options)} --since all{' --all-projects' * options.all_projects}`."
        )


def _review_again(options: ScanOptions) -> str:
    return " ".join(["thrice review", *(f"--from {source}" for source in options.sources)])


def summary_of(candidate: Candidate) -> dict[str, Any]:
    values = msgspec.to_builtins(candidate)
    return {key: value for key, value in values.items() if key not in _BULKY} | {
        "description": plan_of(candidate).description
    }


def print_candidate(candidate: Candidate) -> None:
    plan, state = plan_of(candidate), _state_in_words(candidate)
    kind = "rule" if plan.rule else kind_in_words(candidate.kind)
    say(f"{candidate.suggested_skill_name}  {candidate.cluster_id}  {kind}, {state}")
    note = f" {candidate.mentioned_in} already mentions it." if candidate.mentioned_in else ""
    say(f"  {candidate.why} Last seen {age(candidate.last_seen, clock.now())}.{note}")
    keys = [step.key for step in plan.steps if step.command and step.key and not step.optional]
    gist = plan.rule or " → ".join(keys) or plan.mission or plan.description
    say(f"  {one_line(gist, 200)}\n")


def _state_in_words(candidate: Candidate) -> str:
    if candidate.state == COVERED:
        return f"already in {candidate.covered_by}"
    if candidate.state == SUPPRESSED:
        return "waiting" if competes(candidate) else "no longer borne out"
    return "next to review" if candidate.state == SURFACED else candidate.state


def _print_report(report: ScanReport, as_json: bool) -> None:
    intake = report.intake
    totals = {
        state: sum(c.state == state for c in report.candidates) for state in (SUPPRESSED, COVERED, DRAFTED)
    }
    if as_json:
        redact = Redactor().without_secrets
        print_json(
            {
                "candidates": [summary_of(candidate) for candidate in report.surfaced],
                **totals,
                "pattern_detection": not report.is_off,
                "files": intake.files,
                "new_events": intake.new_events,
                "revised_events": intake.revised_events,
                "sessions_elsewhere": intake.sessions_elsewhere,
                "lost_folders": {redact(folder): number for folder, number in intake.lost_folders.items()},
                "damaged_lines": len(intake.damaged) + intake.unnamed_damage,
                "damaged": list(map(redact, intake.damaged)),
                "unknown_records": {redact(kind): number for kind, number in intake.unknown.items()},
                "problems": list(map(redact, intake.problems)),
            }
        )
        return
    if intake.revised_events:
        say(f"Updated {count(intake.revised_events, 'logged event')} from the transcripts.")
    if report.candidates:
        say(f"Read {count(intake.new_events, 'new event')} from {count(intake.files.total(), 'file')}.\n")
    for candidate in report.surfaced:
        print_candidate(candidate)
    others = Counter(
        "not needed" if c.state == COVERED else _state_in_words(c)
        for c in report.candidates
        if c.state in totals
    )
    if others:
        counted = join_words([f"{number} {state}" for state, number in others.items()])
        say(f"{'Also ' if report.surfaced else ''}{counted}: see `thrice candidates --all`.")
    if report.surfaced or totals[DRAFTED]:
        say("Next: `thrice review`.")
    elif not report.candidates:
        explain_nothing_found(report)
    else:
        say("Nothing new to review.")
