"""Writes a routine or a task as a skill."""

from thrice.drafting.cautions import safety_for, warnings_for
from thrice.drafting.evidence import entities_of, excerpt, member_of, members_of, new_candidate
from thrice.drafting.markdown import quoted
from thrice.drafting.naming import mission_of, name_from, requests_behind, routine_title
from thrice.drafting.operations import Operations, edits_before, usual_folder
from thrice.drafting.quotes import (
    asked_for,
    citations_for,
    other_quotes,
    request_in,
    sentences_for,
    wordings_of,
)
from thrice.drafting.self_check import flaws_in_runs
from thrice.drafting.titles import in_sentence
from thrice.mining.detectors.routines import Occurrence, Routine
from thrice.mining.detectors.tasks import Task
from thrice.mining.invocations import invoking_skill
from thrice.mining.knowledge import HANDING_IN
from thrice.mining.language.sentences import names_a_job
from thrice.mining.language.terms import with_links_named
from thrice.mining.run import Findings
from thrice.mining.steps.reader import Step
from thrice.mining.steps.roles import Role, check_of, is_distinctive, key_of, risk_of, role_of
from thrice.mining.steps.turns import prompt_text
from thrice.mining.thresholds import ALIKE, USUAL_SHARE
from thrice.mining.words import words_of
from thrice.model.candidates import REQUEST, ROUTINE, Candidate, Member, Plan, Run, Sample
from thrice.text import count, join_words, one_line, slug

_MAX_SAMPLE_LINES = 25
_MAX_TRIGGERS = 3
_MAX_SHORT_TRIGGER = 100


def describe_skill(routine: Routine, findings: Findings) -> Candidate:
    operations = Operations(routine)
    steps = [step for run in routine.runs for step in _contributing(run, routine)]
    plan = _plan(routine, operations)
    plan.warnings = warnings_for(routine, findings, operations.numbers)
    candidate = new_candidate(
        ROUTINE if routine.is_sequence else REQUEST,
        _name(plan.title, routine, operations),
        routine.signature,
        plan,
        members_of(steps) + _requests_cited(routine),
        [Run(event.ts, event.session) for event in routine.occasions],
    )
    candidate.why = _why(routine, findings)
    candidate.flaws = operations.flaws + flaws_in_runs(routine)
    candidate.invoked_by = invoking_skill(routine, findings.work.turns)
    candidate.distinctive = [key_of(symbol) for symbol in routine.own]
    candidate.verb, _, candidate.subject = (routine.own or [plan.title])[-1].partition(" ")
    candidate.qualifiers_top = list(routine.symbols)
    candidate.entities = entities_of(steps)
    candidate.sample, candidate.sample_run = _sample(routine)
    return candidate


def _requests_cited(routine: Routine) -> list[Member]:
    if routine.phrase:
        return citations_for(routine.phrase)
    return [member_of(event, "asked for it") for event in routine.occasions if isinstance(routine, Task)]


def _plan(routine: Routine, operations: Operations) -> Plan:
    phrase, occasions = routine.phrase, _occasions(routine)
    title = _title(routine, operations, occasions)
    said = [text for text in sentences_for(phrase) if not text.endswith(":")] if phrase else []
    triggers = (
        said[:1] if routine.opens_with_template else wordings_of(phrase, _MAX_TRIGGERS) if phrase else []
    )
    when = join_words(occasions) or f"whenever you are asked to {in_sentence(title)}"
    if triggers and len(triggers[0]) <= _MAX_SHORT_TRIGGER and words_of(triggers[0]) != words_of(title):
        when += f", or the user says {quoted(triggers[0])}"
    summary = f"{title}. " if occasions else ""  # otherwise `when` names the job
    return Plan(
        title=title,
        description=f"{summary}Use this skill {when}.",
        mission=mission_of(routine, operations.steps),
        triggers=triggers,
        occasions=[occasion[0].upper() + occasion[1:] for occasion in occasions],
        quotes=said,
        instructions=[]
        if _is_chain(routine) and not routine.opens_with_template
        else [text for text in said if text not in triggers],
        observations=other_quotes(phrase, triggers + said) if phrase and routine.is_lead else [],
        prerequisites=operations.prerequisites,
        variables=operations.variables,
        parameters=operations.parameters,
        steps=operations.steps,
        success=operations.success,
        safety=safety_for(operations.steps),
        paths=operations.paths,
    )


def _title(routine: Routine, operations: Operations, occasions: list[str]) -> str:
    """The person's words where they are steady, or where the steps have no better ones."""
    phrase, by_steps = routine.phrase, routine_title(routine, operations.steps, occasions)
    is_checking = routine.is_checks or (routine.own and all(map(check_of, routine.own)))
    if (
        phrase is None
        or (is_checking and not routine.opens_with_template)
        or sum(role_of(s) is Role.SKILL for s in routine.own) > 2
    ):
        return by_steps
    is_order = phrase.opens_prompt or any(
        names_a_job(with_links_named(mention.clause)) for mention in phrase.mentions[:5]
    )
    main = [
        step
        for step in operations.steps
        if step.key in map(key_of, routine.own) and step.key not in HANDING_IN
    ]
    is_described = any(role_of(step.key) is Role.SPECIFIC and "`" not in step.title for step in main)
    has_steps = any(step.command and is_distinctive(step.key) for step in main)
    asked = request_in(phrase)
    is_vague = (
        not is_order
        or " " not in asked
        or (is_described and len(main) <= 2 and phrase.cohesion < ALIKE and len(by_steps.split()) > 2)
    )
    return by_steps if has_steps and is_vague else asked or by_steps


def _name(title: str, routine: Routine, operations: Operations) -> str:
    """A skill's name is in Latin letters, so for a request in another script the steps give it."""
    if len(slug(title)) < len(title) / 2 and routine.own:
        title = routine_title(routine, operations.steps, [])
    return name_from(title)


def _contributing(run: Occurrence, routine: Routine) -> list[Step]:
    wanted = {*routine.symbols, *["git add"] * ("git commit" in routine.symbols)}
    return [step for step in run.steps if step.symbol in wanted or (step.is_edit and not wanted)]


def _is_chain(routine: Routine) -> bool:
    return len(routine.own) > 1 and all(role_of(symbol) is Role.SKILL for symbol in routine.own)


def _occasions(routine: Routine) -> list[str]:
    """When the evidence shows it being done unasked."""
    runs = routine.runs
    is_chain = _is_chain(routine)
    is_asked = routine.phrase is not None and not routine.is_checks and not is_chain
    if isinstance(routine, Task) or is_asked or any(map(risk_of, routine.symbols)):
        return []
    if is_chain:
        turns = [next(t for t in reversed(r.episode.turns) if t.ts <= r.steps[0].event.ts) for r in runs]
        has_worked = sum(turn.follows_work or any(step.is_edit for step in turn.steps) for turn in turns)
        return ["when a change is finished"] if has_worked >= USUAL_SHARE * len(runs) else []
    occasions = []
    edits = [found for run in runs if (found := edits_before(run))]
    if len(edits) >= len(runs) * (0.5 if routine.is_checks else USUAL_SHARE):
        folder = usual_folder(edits)
        occasions.append(f"after you edit files under `{folder}`" if folder else "after you edit the code")
    ends = [(run.episode.steps, run.steps[-1].event.ts) for run in runs]
    commits = sum(any(s.key == "git commit" and s.event.ts >= end for s in steps) for steps, end in ends)
    if commits >= len(runs) * (1 / 3 if routine.is_checks else 0.6) and "git commit" not in routine.symbols:
        occasions.append("before you commit")
    return occasions


def _why(routine: Routine, findings: Findings) -> str:
    if isinstance(routine, Task):
        return asked_for(routine.occasions)
    mended = {failure.retry for trap in findings.traps for failure in trap.mended}
    stumbles = sum(not mended.isdisjoint(run.steps) for run in routine.runs)
    done = f"Done {count(len(routine.runs), 'time')} in {count(routine.sessions, 'session')}"
    return f"{done}, {stumbles} of them by trial and error." if stumbles else f"{done}."


def _sample(routine: Routine) -> tuple[Sample, list[str]]:
    """The latest run that holds every required step."""
    telling = [symbol for symbol in routine.required if is_distinctive(symbol)]
    run, occasion = max(
        zip(routine.runs, routine.occasions, strict=True),
        key=lambda pair: (sum(bool(pair[0].of(symbol)) for symbol in telling), pair[1].ts),
    )
    asked = requests_behind(routine, [run])
    lines = [one_line(excerpt(step)) for step in _contributing(run, routine)]
    distinct = [line for line, before in zip(lines, ["", *lines], strict=False) if line != before]
    prompt = one_line(prompt_text(asked[0]), 300) if asked else ""
    return Sample(occasion.ts, occasion.session, prompt), distinct[:_MAX_SAMPLE_LINES]
