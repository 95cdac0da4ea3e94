"""Writes a routine or a task as a skill."""

from thrice.drafting.cautions import safety_for, warnings_for
from thrice.drafting.evidence import entities_of, excerpt, member_of, members_of, new_candidate
from thrice.drafting.markdown import code, quoted
from thrice.drafting.naming import mission_of, name_from, requests_behind, routine_title
from thrice.drafting.operations import Operations, edits_before, usual_folder
from thrice.drafting.quotes import asked_for, other_quotes, request_in, sentences_for, wordings_of
from thrice.drafting.titles import in_sentence
from thrice.mining.detectors.routines import Occurrence, Routine
from thrice.mining.detectors.tasks import Task
from thrice.mining.findings import Findings
from thrice.mining.invocations import invoking_skill
from thrice.mining.language.sentences import names_a_job
from thrice.mining.steps.reader import Step
from thrice.mining.steps.roles import Role, is_distinctive, key_of, role_of
from thrice.mining.steps.turns import prompt_text
from thrice.model.candidates import REQUEST, ROUTINE, Candidate, Plan, Run, Sample
from thrice.text import count, join_words, one_line, slug

_MAX_SAMPLE_LINES = 25
_MAX_TRIGGERS = 3


def describe_skill(routine: Routine, findings: Findings) -> Candidate:
    operations = Operations(routine)
    steps = [step for run in routine.runs for step in _contributing(run, routine)]
    plan = _plan(routine, operations)
    plan.warnings = warnings_for(routine, findings, operations.numbers)
    mentions = routine.phrase.mentions if routine.phrase else []
    candidate = new_candidate(
        REQUEST if isinstance(routine, Task) else ROUTINE,
        _name(plan.title, routine, operations),
        routine.signature,
        plan,
        members_of(steps) + [member_of(mention.prompt, f"asked: {mention.clause}") for mention in mentions],
        [Run(event.ts, event.session) for event in routine.occasions],
    )
    candidate.why = _why(routine, findings)
    candidate.flaws = operations.flaws
    candidate.invoked_by = invoking_skill(routine, findings.work.turns)
    candidate.distinctive = [key_of(symbol) for symbol in routine.own]
    candidate.verb, _, candidate.subject = (routine.own or [plan.title])[-1].partition(" ")
    candidate.qualifiers_top = list(routine.symbols)
    candidate.entities = entities_of(steps)
    candidate.sample, candidate.sample_run = _sample(routine)
    return candidate


def _plan(routine: Routine, operations: Operations) -> Plan:
    phrase, occasions = routine.phrase, _occasions(routine)
    title = _title(routine, operations, occasions)
    triggers = wordings_of(phrase, _MAX_TRIGGERS) if phrase else []
    said = sentences_for(phrase) if phrase else []
    keys = [code(key_of(s)) for s in routine.own if role_of(s) in (Role.SPECIFIC, Role.COMMON, Role.QUERY)]
    when = join_words(occasions) or f"when asked to {in_sentence(title)}"
    if triggers:
        asking = f"whenever the user says {quoted(triggers[0])} or asks for the same in other words"
        when = f"{when}, and {asking}" if occasions else asking
    tools = f", with {join_words(list(dict.fromkeys(keys))[:4])}" if keys else ""
    return Plan(
        title=title,
        description=f"{title} the way this project does it{tools}. Use this skill {when}.",
        mission=mission_of(routine, operations.steps),
        triggers=triggers,
        occasions=[occasion[0].upper() + occasion[1:] for occasion in occasions],
        quotes=said,
        instructions=[sentence for sentence in said if sentence not in triggers],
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
    if phrase is None or routine.is_checking or sum(role_of(s) is Role.SKILL for s in routine.own) > 2:
        return by_steps
    is_order = phrase.opens_prompt or any(names_a_job(mention.clause) for mention in phrase.mentions[:5])
    is_steady = phrase.is_verbatim or (phrase.action is not None and phrase.action.is_named)
    has_steps = any(step.command and step.key in map(key_of, routine.own) for step in operations.steps)
    return by_steps if has_steps and not (is_order and is_steady) else request_in(phrase) or by_steps


def _name(title: str, routine: Routine, operations: Operations) -> str:
    """A skill's name is in Latin letters, so for a request in another script the steps give it."""
    if len(slug(title)) < len(title) / 2 and routine.own:
        title = routine_title(routine, operations.steps, [])
    return name_from(title)


def _contributing(run: Occurrence, routine: Routine) -> list[Step]:
    wanted = {*routine.symbols, *["git add"] * ("git commit" in routine.symbols)}
    return [step for step in run.steps if step.symbol in wanted]


def _occasions(routine: Routine) -> list[str]:
    """When the evidence shows checks being run unasked."""
    runs = routine.runs
    if isinstance(routine, Task) or not routine.is_checking:
        return []
    occasions = []
    edits = [found for run in runs if (found := edits_before(run))]
    if len(edits) >= len(runs) / 2:
        folder = usual_folder(edits)
        occasions.append(f"after you edit code under `{folder}`" if folder else "after you edit the code")
    ends = [(run.episode.steps, run.steps[-1].event.ts) for run in runs]
    commits = sum(any(s.key == "git commit" and s.event.ts >= end for s in steps) for steps, end in ends)
    if commits >= len(runs) / 3:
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
