"""Describes a routine or a recurring request as a candidate."""

from thrice.drafting.cautions import safety_for, warnings_for
from thrice.drafting.evidence import entities_of, excerpt, member_of, members_of, new_candidate
from thrice.drafting.naming import (
    is_an_order,
    mission_of,
    name_from,
    requests_behind,
    routine_title,
    when_to_use,
)
from thrice.drafting.operations import Operations, edits_before, usual_folder
from thrice.drafting.triggers import PromptIndex, recurring_phrases
from thrice.mining.detectors.routines import Occurrence, Routine
from thrice.mining.ranking import invoking_skill, routine_value
from thrice.mining.repairs import Repair
from thrice.mining.steps.episodes import prompt_text
from thrice.mining.steps.reader import Step
from thrice.mining.steps.roles import Role, check_of, key_of, key_words, role_of
from thrice.mining.words import content_stems
from thrice.model.candidates import REQUEST, ROUTINE, Candidate, Plan, PlanStep, Run
from thrice.text import count, one_line

_MAX_SAMPLE_LINES = 25


def describe_routine(routine: Routine, all_repairs: list[Repair], prompts: PromptIndex) -> Candidate:
    runs = routine.occurrences
    operations = Operations(routine)
    steps = [step for run in runs for step in _contributing(run, routine, operations)]
    within = set(steps)
    repairs = [r for r in all_repairs if r.worked in within and r.failed.symbol in operations.numbers]
    mended = {repair.worked for repair in repairs if repair.is_trap}
    stumbles = sum(not mended.isdisjoint(run.steps) for run in runs)

    requests = requests_behind(routine)
    topic = _topic(routine, operations.steps)
    phrases_used = recurring_phrases(requests, topic, prompts)
    if all(map(check_of, routine.own)):  # checks follow any request, so only words about them are triggers
        phrases_used = [
            used
            for used in phrases_used
            if topic.intersection(content_stems(used[0])) or is_an_order(used[0])
        ]
    triggers = [phrase for phrase, _ in phrases_used]
    occasions = _occasions(routine)
    title = routine_title(routine, operations.steps, phrases_used, occasions)
    mission = mission_of(routine, operations.steps)
    plan = Plan(
        title=title,
        description=f"{mission} {when_to_use(title, triggers, occasions)}",
        mission=mission,
        triggers=triggers,
        occasions=[occasion[0].upper() + occasion[1:] for occasion in occasions],
        parameters=operations.parameters,
        steps=operations.steps,
        warnings=warnings_for(repairs, operations.numbers),
        safety=safety_for(operations.steps),
    )
    members = members_of(steps) + [
        member_of(prompt, f'asked: "{phrase}"')
        for prompt in requests
        for phrase in triggers
        if phrase.lower() in prompt_text(prompt).lower().replace("@", "")
    ]
    candidate = new_candidate(
        REQUEST if routine.is_request else ROUTINE,
        name_from(title),
        routine.signature,
        plan,
        members,
        [Run(run.steps[-1].event.ts, run.episode.session) for run in runs],
    )
    candidate.value = routine_value(routine, stumbles)
    candidate.why = _why(routine, stumbles)
    candidate.invoked_by = invoking_skill(routine)
    candidate.verb, _, candidate.subject = routine.own[-1].partition(" ")
    candidate.qualifiers_top = list(routine.symbols)
    candidate.entities = entities_of(steps)
    candidate.projects = sorted({step.event.project for step in steps} - {""})
    candidate.sample_run = _sample(routine, operations)
    return candidate


def _contributing(run: Occurrence, routine: Routine, operations: Operations) -> list[Step]:
    wanted = {*routine.symbols, *(step.key for step in operations.steps)}
    if "git commit" in wanted:
        wanted.add("git add")
    return [step for step in run.steps if step.symbol in wanted]


def _topic(routine: Routine, steps: list[PlanStep]) -> set[str]:
    own = [
        step
        for step in steps
        if step.key.partition(":")[0] in routine.own or step.key in map(key_of, routine.own)
    ]
    texts = [f"{step.title if step.command else ''} {' '.join(key_words(step.key))}" for step in own]
    return set(content_stems(" ".join(texts))) - set(content_stems("run code get git edit"))


def _occasions(routine: Routine) -> list[str]:
    """When the evidence shows it being done unasked."""
    runs = routine.occurrences
    if not all(map(check_of, routine.own)):
        return []
    occasions = []
    edits = [found for run in runs if (found := edits_before(run))]
    if len(edits) >= len(runs) / 2:
        folder = usual_folder(edits)
        occasions.append(
            f"after you edit the code (usually under `{folder}`)" if folder else "after you edit the code"
        )
    ends = [(run.episode.steps, run.steps[-1].event.ts) for run in runs]
    commits = sum(
        any(step.key == "git commit" and step.event.ts >= end for step in steps) for steps, end in ends
    )
    if commits >= len(runs) / 3:
        occasions.append("before you commit")
    return occasions


def _why(routine: Routine, stumbles: int) -> str:
    specific = sum(
        role_of(symbol) in (Role.SPECIFIC, Role.QUERY, Role.DOCUMENT) for symbol in routine.symbols
    )
    reasons = [f"{'Asked for' if routine.is_request else 'Done'} in {count(routine.sessions, 'session')}"]
    if specific:
        reasons.append(f"{count(specific, 'step')} specific to this project")
    if stumbles:
        reasons.append(f"trial and error in {stumbles} of {count(len(routine.occurrences), 'run')}")
    return "; ".join(reasons) + "."


def _sample(routine: Routine, operations: Operations) -> list[str]:
    """The latest run that holds every required step."""
    run = max(
        routine.occurrences,
        key=lambda run: (sum(bool(run.of(s)) for s in routine.required), run.steps[-1].event.ts),
    )
    lines = [one_line(excerpt(step)) for step in _contributing(run, routine, operations)]
    return [line for line, before in zip(lines, ["", *lines], strict=False) if line != before][
        :_MAX_SAMPLE_LINES
    ]
