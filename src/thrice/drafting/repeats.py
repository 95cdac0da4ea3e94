"""Describes a repeat as a candidate, with advice that fits its shape."""

import re
from collections import Counter
from pathlib import PurePosixPath
from typing import Any

from thrice.drafting import phrases
from thrice.drafting.cautions import safety_for
from thrice.drafting.evidence import entities_of, logged_entities, member_of, members_of, new_candidate
from thrice.drafting.generalise import Use, template_of
from thrice.drafting.markdown import code
from thrice.drafting.parameters import Parameters
from thrice.drafting.titles import in_sentence, title_of
from thrice.mining.detectors.repeat_shapes import REGEX, added_in, command_in, search_form, skipped_in
from thrice.mining.detectors.repeats import ADDITION, SEARCH, Repeat, values_of
from thrice.mining.knowledge import OVERRIDES, SEARCHES
from thrice.mining.steps.reader import Step, StepReader
from thrice.mining.steps.shell import unquote
from thrice.mining.words import words_of
from thrice.model.candidates import REPEAT, Candidate, Parameter, Plan, PlanStep, Run
from thrice.model.events import OK, SHELL, Event
from thrice.text import count, join_words, one_line
from thrice.times import seconds

_MAX_COMMANDS_READ = 60


def describe_repeat(repeat: Repeat) -> Candidate:
    events = repeat.events
    name, plan = plan_for(repeat)
    members = (
        members_of(repeat.steps) if repeat.steps and repeat.shape != ADDITION else map(member_of, events)
    )
    runs = [Run(event.ts, event.session) for event in events]
    if repeat.steps:  # within a session, doing it again is the same occurrence
        runs = list({run.session: run for run in runs}.values())
    candidate = new_candidate(REPEAT, name, repeat.signature, plan, members, runs)
    candidate.verb, candidate.subject, candidate.qualifiers_top = (
        repeat.verb,
        repeat.subject,
        list(repeat.qualifiers[:5]),
    )
    candidate.entities = entities_of(repeat.steps) if repeat.steps else logged_entities(events)
    candidate.projects = sorted({event.project for event in events} - {""})
    candidate.sample_run = [candidate.members[-1].payload_summary]
    if repeat.steps:
        candidate.value = round(candidate.sessions / (candidate.sessions + 1), 3)  # below any other kind
        candidate.why = f"One step, repeated in {count(candidate.sessions, 'session')}."
    else:
        hours = (seconds(candidate.last_seen) - seconds(candidate.first_seen)) / 3600
        candidate.why = f"Logged {len(events)} times within {count(max(round(hours), 1), 'hour')}."
    return candidate


def plan_from_members(candidate: Candidate) -> Plan:
    """For a Zeref candidate, which holds summaries of its events and no plan."""
    events = [
        Event(m.ts, "", candidate.verb, candidate.subject, {"action": m.payload_summary})
        for m in candidate.members
    ]
    blank = Event("", "", candidate.verb, candidate.subject, {})
    return plan_for(
        Repeat(candidate.verb or candidate.suggested_skill_name, candidate.subject, events or [blank])
    )[1]


def plan_for(repeat: Repeat) -> tuple[str, Plan]:
    """A name and a plan."""
    if repeat.shape == ADDITION:
        return _addition(repeat)
    steps = repeat.steps or _logged_commands(repeat.events)
    if steps or repeat.shape == SEARCH:
        return _command(repeat, steps)
    payload = repeat.events[-1].payload
    constants = {
        key: value
        for key, value in payload.items()
        if all(e.payload.get(key) == value for e in repeat.events)
    }
    parameters = [
        Parameter(re.sub(r"\W+", "-", key), one_line(" ".join(values_of(payload[key])), 70))
        for key in payload
        if key not in constants
    ]
    facts = [f"{key} {code(' '.join(values_of(value)))}" for key, value in constants.items()]
    facts += [f"<{parameter.name}>" for parameter in parameters]
    fields = _fields(repeat) | {"facts": join_words(facts) or "no further details"}
    words = {key: value for key, value in constants.items() if isinstance(value, str)}
    override = next((value for value in words.values() if value.lower() in OVERRIDES), "")
    others = [(key, value) for key, value in words.items() if value != override]
    if skipped := skipped_in(repeat.events[-1]):
        return _advised("skipped", fields | {"skipped": skipped}, [])
    if override and len(others) > 1:
        (first, first_value), (second, second_value) = others[:2]
        fields |= {
            "first": first,
            "first_value": code(first_value),
            "second": second,
            "second_value": code(second_value),
        }
        return _advised("override", fields | {"override": override.lower()}, parameters)
    is_problem = not set(phrases.ADVICE["problem"]["words"]).isdisjoint(words_of(repeat.verb))
    return _advised("problem" if is_problem else "same", fields, parameters)


def _fields(repeat: Repeat) -> dict[str, str]:
    return {
        "facts": "",
        "verb": repeat.verb,
        "subject": repeat.subject,
        "place": f" in {code(repeat.subject)}" if repeat.subject else "",
    }


def _advised(shape: str, fields: dict[str, str], parameters: list[Parameter]) -> tuple[str, Plan]:
    advice: dict[str, Any] = phrases.ADVICE[shape]
    name, title, summary, occasion = (
        advice[key].format(**fields) for key in ("name", "title", "summary", "occasion")
    )
    plan = Plan(
        title=(title[:1].upper() + title[1:]).replace("`", ""),
        description=f"{summary}. Use {in_sentence(occasion)}.",
        mission=f"{summary}.",
        occasions=[occasion],
        parameters=parameters,
        steps=[PlanStep(step.format(**fields).removesuffix(".")) for step in advice["steps"]],
    )
    return name, plan


def _addition(repeat: Repeat) -> tuple[str, Plan]:
    stem = " ".join(words_of(PurePosixPath(repeat.subject).stem))
    is_regex = repeat.qualifiers == [REGEX]
    example = Parameter("pattern" if is_regex else "entry", one_line(added_in(repeat.events[-1]), 120))
    fields = {"file": repeat.subject, "topic": phrases.TOPICS.get(stem, stem)}
    return _advised("regex" if is_regex else "line", fields, [example])


def _command(repeat: Repeat, steps: list[Step]) -> tuple[str, Plan]:
    form = search_form(steps[-1].command.words) if steps and steps[-1].command else None
    if not steps:
        name, plan = _advised("search", {"folder": repeat.subject}, [])
        payload = repeat.events[-1].payload
        plan.parameters = [
            Parameter("pattern", one_line(str(payload[key]), 70))
            for key in ("pattern", "query", "regex")
            if key in payload
        ][:1]
        settings = f" with {code(repeat.qualifiers[0])}" if repeat.qualifiers[0] else ""
        plan.steps.insert(
            0, PlanStep(f"Run {code(repeat.verb)} on {code(repeat.subject)} for <pattern>{settings}")
        )
        return name, plan
    parameters = Parameters()
    command = (
        _search_template(steps, parameters)
        if form
        else template_of([Use(run, step) for run, step in enumerate(steps)], parameters)
    )
    step = PlanStep(
        title_of(steps), command, key=steps[-1].key, seen=len({s.event.session or s.event.id for s in steps})
    )
    if form or step.key in SEARCHES:
        folder = form[1] if form else repeat.subject or "the repository"
        name, plan = _advised("search", {"folder": folder}, parameters.listed([], {}))
        step.title = f"Search {code(folder)}"
        step.note = "" if plan.parameters else "To look for something else, change only the pattern."
        plan.steps.insert(0, step)
        return (
            name if form else f"{repeat.verb} in {repeat.subject}" if repeat.subject else repeat.verb
        ), plan
    name, plan = _advised("same", _fields(repeat), parameters.listed([], {}))
    if repeat.steps or repeat.verb.lower() in ("bash", "shell", "command", "run", "exec"):
        name = plan.title = step.title.replace("`", "")
        plan.mission = f"{step.title}, with the arguments that this project needs."
        plan.occasions = [f"When asked to {in_sentence(step.title)}"]
        plan.description = f"{plan.mission} Use {in_sentence(plan.occasions[0])}."
    plan.steps, plan.safety = [step], safety_for([step])
    return name, plan


def _search_template(steps: list[Step], parameters: Parameters) -> str:
    forms = {
        run: form
        for run, step in enumerate(steps)
        if step.command and (form := search_form(step.command.words))
    }
    patterns = {run: form[2] for run, form in forms.items()}
    words = list(steps[-1].command.words) if steps[-1].command else []
    if len(set(patterns.values())) > 1:
        place = next(
            place
            for place, word in enumerate(words)
            if place and re.sub("['\"]", "", unquote(word)) == patterns[len(steps) - 1]
        )
        words[place] = f'"{parameters.placeholder("pattern", patterns, is_text=True)}"'
    return " ".join(words)


def _logged_commands(events: list[Event]) -> list[Step]:
    """Logged events that hold a command line, read as if an agent had run each in its own session."""
    calls = [
        Event(
            event.ts,
            event.agent,
            SHELL,
            "",
            {"command": line, "outcome": OK},
            id=str(place),
            session=str(place),
        )
        for place, event in enumerate(events[-_MAX_COMMANDS_READ:])
        if (line := command_in(event))
    ]
    found = StepReader(calls, skip_looking=False).by_event.values()
    steps = [steps[0] for steps in found if len(steps) == 1 and steps[0].key]
    usual = Counter(step.key for step in steps).most_common(1)
    return [step for step in steps if step.key == usual[0][0]] if len(steps) > len(calls) / 2 else []
