"""Digests each session for lessons and preferences."""

from collections.abc import Container
from typing import NamedTuple

from thrice.mining.episodes import prompt_text
from thrice.mining.findings import Work
from thrice.mining.knowledge import BLIP
from thrice.mining.repairs import Repair
from thrice.mining.roles import Role
from thrice.mining.steps import Step
from thrice.mining.traps import corrections_in
from thrice.model.activity import Activity, Fix
from thrice.model.events import EDIT, OK, Event
from thrice.text import one_line


class _Session(NamedTuple):
    first: Event
    last_ts: str
    prompts: list[tuple[str, str]]
    steps: list[Step]
    repairs: list[Repair]


def digest_sessions(work: Work, project: str, sessions: Container[str] | None = None) -> list[Activity]:
    """`project` names this repository. With `sessions`, only those are digested."""
    lasts = {event.session: event for event in work.events}
    firsts = {event.session: event for event in reversed(work.events)}
    parts = {key: _Session(firsts[key], last.ts, [], [], []) for key, last in lasts.items()}
    for event in work.prompts:
        parts[event.session].prompts.append((event.ts, prompt_text(event)))
    for step in work.steps:
        parts[step.event.session].steps.append(step)
    for repair in work.repairs:
        parts[repair.failed.event.session].repairs.append(repair)
    return [
        _digest(work, project, part) for key, part in parts.items() if sessions is None or key in sessions
    ]


def _digest(work: Work, project: str, session: _Session) -> Activity:
    first, last_ts, prompts, steps, repairs = session
    doing = (step for step in steps if step.command and step.outcome == OK and step.role is not Role.LOOKING)
    if first.project:
        project = first.project if first.root else work.reader.roots.project_of(first)
    return Activity(
        session=first.session,
        project=project,
        ts=last_ts,
        prompts=prompts,
        corrections=[(ts, rule) for ts, text in prompts for rule in corrections_in(text)],
        commands=list(dict.fromkeys(step.text[:200].partition("\n")[0] for step in doing)),
        edited=list(dict.fromkeys(step.path for step in steps if step.event.event == EDIT)),
        fixes=[_fix(repair) for repair in repairs if _is_verified(repair)],
        errors=list(dict.fromkeys(repair.error for repair in repairs if repair.error)),
    )


def _is_verified(repair: Repair) -> bool:
    if repair.is_trap:
        return True
    is_rerun = repair.failed.text == repair.worked.text and repair.failed.role is not Role.LOOKING
    return is_rerun and bool(repair.edited) and repair.worked.outcome == OK and not BLIP.search(repair.error)


def _fix(repair: Repair) -> Fix:
    failed, worked = one_line(repair.failed.text), one_line(repair.worked.text)
    if repair.failed.path != repair.worked.path:
        worked = f"cd {repair.worked.path or '<repository root>'} && {worked}"
    edited = () if repair.is_trap else tuple(repair.edited)
    return Fix(
        repair.worked.event.ts, repair.failed.key, failed, repair.error, worked, edited, repair.is_trap
    )
