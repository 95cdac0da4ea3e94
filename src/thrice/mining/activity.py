"""Digests each session for lessons and preferences."""

import re
from collections import defaultdict

from thrice.mining.knowledge import OPTIONAL_RUN
from thrice.mining.steps.reader import Step
from thrice.mining.steps.retries import error_of
from thrice.mining.steps.roles import Role
from thrice.mining.steps.turns import prompt_text
from thrice.mining.work import Work
from thrice.model.activity import Activity, Ran
from thrice.model.events import EDIT, FAILED, OK, PROMPT, Event

# A sentence that opens with one of these words. It is only kept for searching, so a wrong match is harmless.
_INSTRUCTION = re.compile(
    r"(?im)(?:^|(?<=[.!?] ))((?:always|never|from now on,?)(?: \S*[^\s.!?？]){2,30})(?:[.!]+ |[.!]*$)"
)


def digest_sessions(work: Work, project: str, only: list[Event] | None = None) -> list[Activity]:
    """`project` names this repository. `only` narrows it to some of the work's events."""
    events_of: dict[str, list[Event]] = defaultdict(list)
    for event in work.events if only is None else only:
        events_of[event.session].append(event)
    return [_digest(work, project, events) for events in events_of.values()]


def project_of(event: Event, work: Work, this_project: str) -> str:
    if not event.project:
        return this_project
    return event.project if event.root else work.reader.roots.project_of(event)


def _digest(work: Work, project: str, events: list[Event]) -> Activity:
    steps = [step for event in events for step in work.reader.by_event.get(event.id, ())]
    prompts = [(event.ts, prompt_text(event)) for event in events if event.event == PROMPT]
    doing = [step for step in steps if step.role is not Role.LOOKING]
    return Activity(
        session=events[0].session,
        project=project_of(events[0], work, project),
        ts=events[-1].ts,
        prompts=prompts,
        corrections=[(ts, rule) for ts, text in prompts for rule in _INSTRUCTION.findall(text)],
        commands=list(dict.fromkeys(filter(None, (_ran(step) for step in doing if step.outcome == OK)))),
        edited=list(dict.fromkeys(step.path for step in steps if step.event.event == EDIT)),
        errors=list(
            dict.fromkeys(filter(None, (error_of(step) for step in doing if step.outcome == FAILED)))
        ),
    )


def _ran(step: Step) -> Ran | None:
    if not (step.command and step.reading and step.key):
        return None
    words = tuple(step.command.words)
    runners, named = words[: step.reading.start], step.key.split()
    if named[0] in OPTIONAL_RUN and len(named) > 1:  # `pnpm vitest` runs Vitest
        runners += (named.pop(0),)
    return Ran(named[0].rpartition("/")[2], step.key, words, runners)
