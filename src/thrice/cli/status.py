import click

from thrice.cli.common import current_workspace, json_option, print_json, say
from thrice.cli.list import kind_in_words
from thrice.cli.scan import scan_options
from thrice.cli.ui.scan_report import explain_nothing_found, run_scan, summary_of
from thrice.lessons.learning import loki_hint
from thrice.lessons.offers import sharing_hint
from thrice.model.candidates import COVERED, RULE, SUPPRESSED, SURFACED
from thrice.scan.run import ScanOptions
from thrice.scan.triage import waiting_behind
from thrice.text import count, one_line
from thrice.upkeep.status import AUDIT_COMMAND, Status, status_of
from thrice.workspace.git import writable_notes

_LISTED = 4


@click.command()
@json_option
@scan_options
def status(options: ScanOptions, as_json: bool) -> None:
    """Scan, then say what awaits review, which rules and skills need attention, and what to run next."""
    workspace = current_workspace()
    report = run_scan(workspace, options)
    found = status_of(workspace, report.candidates)
    rules = [c for c in found.candidates if c.kind == RULE and c.state in (SURFACED, SUPPRESSED)]
    if as_json:
        print_json(
            {
                "drafts": [draft.as_json(workspace) for draft in found.drafts],
                "candidates": [summary_of(candidate) for candidate in report.surfaced],
                "suppressed": len(_names(found, SUPPRESSED)),
                "covered": len(_names(found, COVERED)),
                "traps": {"first_strikes": found.first_strikes, "rules": len(rules)},
                "skills": found.skills,
                "rules": found.verdicts,
                "attention": [item._asdict() for item in found.attention],
                "next": found.next_command or None,
            }
        )
        return
    overdue = [draft for draft in found.drafts if draft.is_overdue]
    _section(
        "Decide", [f"{d.name}: deferred {d.defer_count} times. Please approve or reject it." for d in overdue]
    )
    waiting = [
        f"{draft.name} ({kind_in_words(draft.kind)})" for draft in found.drafts if not draft.is_overdue
    ]
    _section("To review", waiting + [f"{c.suggested_skill_name}: {c.why}" for c in report.surfaced])
    if later := waiting_behind(found.candidates):
        _section("After those", [f"{len(later)} more: {', '.join(c.suggested_skill_name for c in later)}"])
    if said := _names(found, COVERED):
        _section("Not needed", [f"{len(said)} that agents are already told: {', '.join(said)}"])
    if found.first_strikes:
        errors = count(found.first_strikes, "error")
        _section("Seen once", [f"{errors}, noted in {writable_notes(workspace)}"])
    audit = [item for item in found.attention if item.command == AUDIT_COMMAND]
    others = [item for item in found.attention if item not in audit]
    _section("Attention", [f"{item.skill}: {item.problem}".removeprefix(": ") for item in others])
    _section("Audit", [f"{item.problem} Run `{item.command}`." for item in audit])
    if found.skills:
        _section("Skills", [f"{found.skills} approved"])
    verdicts = [f"{number} {verdict.replace('-', ' ')}" for verdict, number in found.verdicts.items()]
    _section("Verdicts", [f"{', '.join(verdicts)} (`thrice usage`)"] * bool(verdicts))
    is_empty = report.is_off or not (found.candidates or found.drafts or found.skills or verdicts)
    if is_empty:
        explain_nothing_found(report)
    for hint in filter(None, (loki_hint(), sharing_hint())):
        say(hint)
    if found.next_command:
        say(f"\nNext: `{found.next_command}`")
    elif not is_empty:  # which has named its own next step
        say("\nNothing needs you.")


def _names(found: Status, state: str) -> list[str]:
    return [candidate.suggested_skill_name for candidate in found.candidates if candidate.state == state]


def _section(label: str, lines: list[str]) -> None:
    shown = lines if len(lines) <= _LISTED + 1 else [*lines[:_LISTED], f"and {len(lines) - _LISTED} more"]
    for place, line in enumerate(shown):
        say(f"{'' if place else label:12}{one_line(line, 120)}")
