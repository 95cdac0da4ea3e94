"""Describes a routine or a recurring request as a candidate."""

from collections import Counter

from thrice.drafting import phrases
from thrice.drafting.cautions import safety_for, warnings_for
from thrice.drafting.evidence import entities_of, excerpt, member_of, members_of, new_candidate
from thrice.drafting.operations import Operations, check_verbs, edits_before, usual_folder
from thrice.drafting.titles import in_sentence, with_fuller_object
from thrice.drafting.triggers import PromptIndex, recurring_phrases
from thrice.mining.episodes import prompt_text
from thrice.mining.knowledge import ONE_SUBCOMMAND, ORDERS, STOP_WORDS
from thrice.mining.ranking import invoking_skill, routine_value
from thrice.mining.repairs import Repair
from thrice.mining.roles import EDIT_CODE, Role, check_of, key_of, key_words, risk_of, role_of, weight_of
from thrice.mining.routines import Occurrence, Routine
from thrice.mining.steps import Step
from thrice.mining.words import content_stems, words_of
from thrice.model.candidates import REQUEST, ROUTINE, Candidate, Plan, PlanStep, Run
from thrice.model.events import Event
from thrice.text import count, join_words, one_line

_MAX_SAMPLE_LINES = 25


def describe_routine(routine: Routine, all_repairs: list[Repair], prompts: PromptIndex) -> Candidate:
    runs = routine.occurrences
    operations = Operations(routine)
    steps = [step for run in runs for step in _contributing(run, routine, operations)]
    within = set(steps)
    repairs = [r for r in all_repairs if r.worked in within and r.failed.symbol in operations.numbers]
    stumbles = sum(any(r.is_trap and r.worked in run.steps for r in repairs) for run in runs)

    requests = _requests(routine)
    topic = _topic(routine, operations.steps)
    phrases_used = recurring_phrases(requests, topic, prompts)
    if all(map(check_of, routine.own)):  # checks follow any request, so only words about them are triggers
        phrases_used = [
            used for used in phrases_used if topic.intersection(content_stems(used[0])) or _is_order(used[0])
        ]
    triggers = [phrase for phrase, _ in phrases_used]
    occasions = _occasions(routine)
    title = _title(routine, operations.steps, phrases_used, occasions)
    mission = _mission(routine, operations.steps)
    plan = Plan(
        title=title,
        description=f"{mission} {_when(title, triggers, occasions)}",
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
        _name(title),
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


def _requests(routine: Routine) -> list[Event]:
    found: list[Event | None] = []
    symbols = routine.own
    for run in routine.occurrences:
        own = [step for step in run.steps if step.symbol in symbols] or run.steps
        found += (
            [run.request] if run.request else [run.episode.prompt_before(step) for step in (own[0], own[-1])]
        )
    return [prompt for prompt in found if prompt]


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


def _title(routine: Routine, steps: list[PlanStep], used: list[tuple[str, int]], occasions: list[str]) -> str:
    for phrase, sessions in used:
        is_order = _is_order(phrase)
        if (
            is_order
            and sessions >= routine.sessions / 2
            and len(content_stems(phrase)) > 1
            and len(phrase) < 50
            and phrase.isascii()
        ):
            return phrase[0].upper() + phrase[1:]
    if all(map(check_of, routine.own)):
        checks = check_verbs([symbol for symbol in routine.required if check_of(symbol)])
        is_committed = "before you commit" in occasions
        if " " not in checks:
            return f"Run every {checks} step" + " before commit" * is_committed
        return checks.capitalize() + (" before commit" if is_committed else " changes")
    own = [step for step in steps if step.key in map(key_of, routine.own) and not check_of(step.key)]
    doing = [step for step in own if role_of(step.key) in (Role.SPECIFIC, Role.COMMON)]
    if not doing:
        known = [phrases.TASKS[step.key] for step in own if step.key in phrases.TASKS]
        return known[0] if known else own[-1].title.partition(",")[0].replace("`", "")
    main = max(reversed(doing), key=lambda step: risk_of(step.key) == "publishes")
    if "`" not in main.title:
        main.title = with_fuller_object(main.title, [step.title for step in own])
        return main.title
    return _title_from_keys(routine, steps, main)


def _title_from_keys(routine: Routine, steps: list[PlanStep], main: PlanStep) -> str:
    """Where no description says what the steps are for, the verb that the person used may."""
    program = key_words(main.key.split()[0].rpartition("/")[2].partition(".")[0] or main.key)
    asked = Counter(
        verb for verb, _ in {(_first_order(prompt), prompt.session) for prompt in _requests(routine)}
    )
    verbs = [verb for verb, sessions in sorted(asked.items()) if verb and sessions > routine.sessions / 2]
    if not verbs:
        tasks = [
            _task_word(step.key)
            for step in steps
            if step.command and not step.optional and weight_of(step.key) > 0.5
        ]
        verbs = list(dict.fromkeys([task for task in tasks if task in ORDERS] or tasks))[-3:]
    tool = " ".join(program)
    return join_words(verbs).capitalize() + (
        "" if tool in verbs or tool in ONE_SUBCOMMAND else f" with {tool}"
    )


def _first_order(prompt: Event) -> str:
    words = [word for word in words_of(prompt_text(prompt)[:80]) if word not in STOP_WORDS]
    return words[0] if words and words[0] in ORDERS - {"add", "fix", "make", "do", "run", "update"} else ""


def _task_word(key: str) -> str:
    if check_of(key):
        return phrases.CHECKS[check_of(key)]["verb"]
    words = key_words(key if " " in key else key.rpartition("/")[2].partition(".")[0] or key)
    return next(
        (word for word in words[1:] if word in ORDERS and word != "run"), words[-1] if words else "run"
    )


def _is_order(phrase: str) -> bool:
    return words_of(phrase)[0] in ORDERS


def _name(title: str) -> str:
    kept = {"and", "to", "with", "up", "on", "in", "out"}
    return " ".join(word for word in words_of(title) if word in kept or word not in STOP_WORDS)


def _mission(routine: Routine, steps: list[PlanStep]) -> str:
    if all(map(check_of, routine.required)):
        commands = list(
            dict.fromkeys(f"`{step.key}`" for step in steps if not step.optional and step.command)
        )
        return (
            f"{check_verbs(routine.required).capitalize()} this project's code, with {join_words(commands)}."
        )
    clauses = [
        "edit the code"
        if step.key == EDIT_CODE
        else in_sentence(step.title.partition(". ")[0].partition(", following")[0])
        for step in steps
        if not step.optional
    ]
    clauses = list(dict.fromkeys(clauses))
    separator = "; " if any("," in clause for clause in clauses) else ", "
    sentence = (
        f"{separator.join(clauses[:-1])}{separator}then {clauses[-1]}" if len(clauses) > 1 else clauses[0]
    )
    return sentence[0].upper() + sentence[1:] + "."


def _when(title: str, triggers: list[str], occasions: list[str]) -> str:
    when = join_words(occasions) or f"when asked to {in_sentence(title)}"
    quoted = [f'"{phrase}"' for phrase in triggers if phrase.lower() != title.lower()]
    return f"Use {when}, or when the user says {join_words(quoted, 'or')}." if quoted else f"Use {when}."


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
