"""Digests each session for lessons and preferences."""

from collections import defaultdict
from collections.abc import Container

from thrice.mining.detectors.traps import corrections_in
from thrice.mining.findings import Work
from thrice.mining.knowledge import OPTIONAL_RUN
from thrice.mining.repairs import Repair
from thrice.mining.steps.episodes import prompt_text
from thrice.mining.steps.errors import BLIP
from thrice.mining.steps.reader import Step
from thrice.mining.steps.roles import Role
from thrice.model.activity import Activity, Fix, Ran
from thrice.model.events import EDIT, OK, PROMPT, Event
from thrice.text import one_line


def digest_sessions(work: Work, project: str, sessions: Container[str] | None = None) -> list[Activity]:
    """`project` names this repository. With `sessions`, only those are digested."""
    events_of: dict[str, list[Event]] = defaultdict(list)
    for event in work.events:
        if sessions is None or event.session in sessions:
            events_of[event.session].append(event)
    repairs_of: dict[str, list[Repair]] = defaultdict(list)
    for repair in work.repairs:
        repairs_of[repair.failed.event.session].append(repair)
    return [_digest(work, project, events, repairs_of[session]) for session, events in events_of.items()]


def _digest(work: Work, project: str, events: list[Event], repairs: list[Repair]) -> Activity:
    first = events[0]
    steps = [step for event in events for step in work.reader.by_event.get(event.id, ())]
    prompts = [(event.ts, prompt_text(event)) for event in events if event.event == PROMPT]
    doing = (step for step in steps if step.outcome == OK and step.role is not Role.LOOKING)
    if first.project:
        project = first.project if first.root else work.reader.roots.project_of(first)
    return Activity(
        session=first.session,
        project=project,
        ts=events[-1].ts,
        prompts=prompts,
        corrections=[(ts, rule) for ts, text in prompts for rule in corrections_in(text)],
        commands=list(dict.fromkeys(filter(None, map(_ran, doing)))),
        edited=list(dict.fromkeys(step.path for step in steps if step.event.event == EDIT)),
        fixes=[_fix(repair) for repair in repairs if _is_verified(repair)],
        errors=list(dict.fromkeys(repair.error for repair in repairs if repair.error)),
    )


def _ran(step: Step) -> Ran | None:
    if not (step.command and step.reading and step.key):
        return None
    words = tuple(step.command.words)
    runners, named = words[: step.reading.start], step.key.split()
    if named[0] in OPTIONAL_RUN and len(named) > 1:  # `pnpm vitest` runs Vitest
        runners += (named.pop(0),)
    return Ran(named[0].rpartition("/")[2], step.key, words, runners)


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
