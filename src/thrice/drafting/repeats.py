"""Makes a candidate of a repeat, with the shape of advice that fits it."""

import re
from collections import Counter
from pathlib import PurePosixPath

from thrice.drafting.commands import Placeholders, described_as, title_of
from thrice.drafting.evidence import (
    entities_of,
    examples_among,
    logged_entities,
    member_of,
    members_of,
    new_candidate,
    runs_at,
)
from thrice.drafting.wording import TOPICS, name_for
from thrice.mining.detectors.repeat_shapes import REGEX, added_in, command_in, search_form, skipped_in
from thrice.mining.detectors.repeats import ADDITION, SEARCH, Repeat, values_of
from thrice.mining.knowledge import OVERRIDES, PROBLEMS, SEARCHES
from thrice.mining.steps.forms import common_form
from thrice.mining.steps.reader import Step, StepReader
from thrice.model.candidates import REPEAT, Candidate, Facts, Parameter, PlanStep
from thrice.model.events import OK, SHELL, Event
from thrice.text import join_words, one_line
from thrice.text.inert import code
from thrice.text.shell import unquote
from thrice.text.words import words_of

_MAX_COMMANDS_READ = 60
_ANY_COMMAND = ("bash", "shell", "command", "run", "exec")  # verbs that do not name the job


def repeat_candidate(repeat: Repeat) -> Candidate | None:
    """None for a command in sessions that is not run nearly alike."""
    events, facts = repeat.occasions, _facts(repeat)
    if repeat.steps and facts.shape == "same":
        return None
    is_command = repeat.steps and repeat.shape != ADDITION
    members = members_of(repeat.steps) if is_command else list(map(member_of, events))
    runs = runs_at(events)
    if repeat.steps:  # within a session, doing it again is the same occurrence
        runs = list({run.session: run for run in runs}.values())
    candidate = new_candidate(REPEAT, name_for(facts), repeat.signature, members, runs)
    candidate.facts, candidate.verb, candidate.subject = facts, repeat.verb, repeat.subject
    candidate.qualifiers_top = list(repeat.qualifiers[:5])
    candidate.entities = entities_of(repeat.steps) if repeat.steps else logged_entities(events)
    candidate.examples = examples_among((e, member_of(e).payload_summary) for e in reversed(events))
    candidate.sample_run = [candidate.members[-1].payload_summary]
    return candidate


def facts_from_members(candidate: Candidate) -> Facts:
    """For a Zeref candidate, which holds only summaries of its events."""
    verb, subject = candidate.verb, candidate.subject
    events = [Event(m.ts, "", verb, subject, {"action": m.payload_summary}) for m in candidate.members]
    blank = Event("", "", verb, subject, {})
    return _facts(Repeat(verb or candidate.suggested_skill_name, subject, events or [blank]))


def _facts(repeat: Repeat) -> Facts:
    if repeat.shape == ADDITION:
        return _addition(repeat)
    steps = repeat.steps or _logged_commands(repeat.occasions)
    if steps and (facts := _search(steps) or _command(repeat, steps)):
        return facts
    return _logged_search(repeat) if repeat.shape == SEARCH else _logged_action(repeat)


def _logged_action(repeat: Repeat) -> Facts:
    events, payload = repeat.occasions, repeat.occasions[-1].payload
    constants = {
        key: value for key, value in payload.items() if all(e.payload.get(key) == value for e in events)
    }
    parameters = [
        Parameter(re.sub(r"\W+", "-", key), one_line(" ".join(values_of(payload[key])), 70))
        for key in payload
        if key not in constants
    ]
    details = [f"{key} {code(' '.join(values_of(value)))}" for key, value in constants.items()]
    details += [f"<{parameter.name}>" for parameter in parameters]
    fields = _fields(repeat) | {"facts": join_words(details) or "no further details"}
    words = {key: value for key, value in constants.items() if isinstance(value, str)}
    override = next((value for value in words.values() if value.lower() in OVERRIDES), "")
    others = [(key, value) for key, value in words.items() if value != override]
    if skipped := skipped_in(events[-1]):
        return Facts("skipped", fields | {"skipped": skipped})
    if override and len(others) > 1:
        for place, (key, value) in zip(("first", "second"), others, strict=False):
            fields |= {place: key, f"{place}_value": code(value)}
        return Facts("override", fields | {"override": override.lower()}, parameters=parameters)
    shape = "same" if PROBLEMS.isdisjoint(words_of(repeat.verb)) else "problem"
    return Facts(shape, fields, parameters=parameters)


def _fields(repeat: Repeat) -> dict[str, str]:
    place = f" in {code(repeat.subject)}" if repeat.subject else ""
    return {"verb": repeat.verb, "subject": repeat.subject, "place": place}


def _addition(repeat: Repeat) -> Facts:
    stem = " ".join(words_of(PurePosixPath(repeat.subject).stem))
    is_regex = repeat.qualifiers == [REGEX]
    example = Parameter("pattern" if is_regex else "entry", one_line(added_in(repeat.occasions[-1]), 120))
    fields = {"file": repeat.subject, "topic": TOPICS.get(stem, stem)}
    return Facts("regex" if is_regex else "line", fields, parameters=[example])


def _logged_search(repeat: Repeat) -> Facts:
    payload = repeat.occasions[-1].payload
    patterns = [one_line(str(payload[key]), 70) for key in ("pattern", "query", "regex") if key in payload]
    settings = f" with {code(repeat.qualifiers[0])}" if repeat.qualifiers[0] else ""
    step = PlanStep(f"Run {code(repeat.verb)} on {code(repeat.subject)} for <pattern>{settings}")
    return Facts(
        "search", {"folder": repeat.subject}, [step], [Parameter("pattern", p) for p in patterns[:1]]
    )


def _search(steps: list[Step]) -> Facts | None:
    forms = [search_form(step.command.words) if step.command else None for step in steps]
    if (last := forms[-1]) is None or steps[-1].command is None:
        return None
    (_, folder, pattern), words = last, list(steps[-1].command.words)
    step = PlanStep(f"Search {code(folder)}", key=steps[-1].key, seen=_occasions(steps))
    parameters = []
    if any(form and form[2] != pattern for form in forms):
        place = next(n for n, word in enumerate(words) if n and re.sub("['\"]", "", unquote(word)) == pattern)
        words[place], parameters = '"<pattern>"', [Parameter("pattern", one_line(pattern, 70))]
    else:
        step.note = "To look for something else, change only the pattern."
    step.command = " ".join(words)
    return Facts("search", {"folder": folder}, [step], parameters)


def _command(repeat: Repeat, steps: list[Step]) -> Facts | None:
    if (form := common_form(steps)) is None:
        return None
    placeholders, key = Placeholders(), steps[-1].key
    step = PlanStep(title_of(steps), placeholders.template(form), key=key, seen=_occasions(steps))
    # A task runner does many jobs, and the plain words after it say which this one is.
    main = (
        named[0] if (named := re.search(rf"{re.escape(key)}(?: [a-z][a-z:-]*(?!\S))+", step.command)) else key
    )
    step.title = step.title.replace(code(key), code(main))
    is_named = not repeat.steps and repeat.verb.lower() not in _ANY_COMMAND
    joiner = " in " if key in SEARCHES else " "
    task = joiner.join(filter(None, (repeat.verb, repeat.subject))) if is_named else described_as(steps)
    return Facts("command", {"task": task or f"run {main}", "main": main}, [step], placeholders.listed)


def _occasions(steps: list[Step]) -> int:
    return len({step.event.session for step in steps})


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
