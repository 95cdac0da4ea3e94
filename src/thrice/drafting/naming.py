"""What a routine is called, and the sentences that say what it does and when."""

import re
from collections import Counter

from thrice.drafting import phrases
from thrice.drafting.evidence import MAX_NAME
from thrice.drafting.operations import check_verbs
from thrice.drafting.titles import in_sentence, title_from_key, with_fuller_object
from thrice.mining.detectors.routines import Occurrence, Routine
from thrice.mining.knowledge import ONE_SUBCOMMAND, ORDERS, SERVICES, STOP_WORDS
from thrice.mining.steps.roles import (
    LOCALLY,
    Role,
    check_of,
    is_act,
    key_of,
    key_words,
    risk_of,
    role_of,
    serves,
    weight_of,
)
from thrice.mining.steps.turns import prompt_text
from thrice.mining.steps.vocabulary import SCRATCH_BUILD
from thrice.mining.words import words_of
from thrice.model.candidates import PlanStep
from thrice.model.events import Event
from thrice.text import join_words, slug


def requests_behind(routine: Routine, runs: list[Occurrence]) -> list[Event]:
    found = (
        run.request
        or run.episode.prompt_before(next((s for s in run.steps if s.symbol in routine.own), run.steps[0]))
        for run in runs
    )
    return [prompt for prompt in found if prompt]


def routine_title(routine: Routine, steps: list[PlanStep], occasions: list[str]) -> str:
    """From its steps, for a routine that the person has no steady words for."""
    skills = [s.rpartition(":")[2].split()[-1] for s in routine.required if role_of(s) is Role.SKILL]
    if skills and not any(map(is_act, routine.own)):
        return f"Run {join_words(skills)} in turn" if len(skills) > 1 else f"Run {skills[0]}"
    if any(symbol.startswith(SCRATCH_BUILD) for symbol in routine.own):
        return "Try a change with a scratch build"
    if any(map(serves, routine.own)) and any(key_of(symbol).endswith(LOCALLY) for symbol in routine.own):
        return "Try a change on a local server"
    if routine.is_checks or (routine.own and all(map(check_of, routine.own))):
        checks = check_verbs(routine.required)
        if " " not in checks:
            checks += f" with {routine.own[0].split()[0]}"
        when = (
            " before commit" if "before you commit" in occasions else "" if " with " in checks else " changes"
        )
        return checks[0].upper() + checks[1:] + when
    own = [step for step in steps if step.key in map(key_of, routine.own) and not check_of(step.key)]
    doing = [step for step in own if role_of(step.key) in (Role.SPECIFIC, Role.COMMON)]
    if not own:
        return "Repeat the usual steps"
    if not doing:
        known = [phrases.TASKS[step.key] for step in own if step.key in phrases.TASKS]
        return known[0] if known else own[-1].title.partition(",")[0].replace("`", "")
    main = max(reversed(doing), key=lambda step: risk_of(step.key) == "publishes")
    is_described = "`" not in main.title and main.title != title_from_key(main.key)
    if (
        main.key in phrases.TITLES
        or main.key.startswith("mcp__")
        or (is_described and len(main.title.split()) > 2)
    ):
        return with_fuller_object(main.title, [step.title for step in own])
    if main.key.split()[0] in SERVICES and "`" not in main.title and len(main.title.split()) > 1:
        return main.title
    if occasions:
        tools = list(dict.fromkeys(step.key for step in doing))
        when = " before commit" if "before you commit" in occasions else " after a change"
        return f"Run {join_words(tools[:3])}{when}"
    return _title_from_keys(routine, steps, main)


def _title_from_keys(routine: Routine, steps: list[PlanStep], main: PlanStep) -> str:
    """Where no description says what the steps are for, the verb that the person used may."""
    program = key_words(main.key.split()[0].rpartition("/")[2].partition(".")[0] or main.key)
    asked = Counter(
        verb
        for verb, _ in {
            (_first_order(prompt), prompt.session) for prompt in requests_behind(routine, routine.runs)
        }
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


def name_from(title: str) -> str:
    kept = {"and", "to", "with", "up", "on", "in", "out"}
    words = [word for word in words_of(title) if word in kept or word not in STOP_WORDS or len(word) == 1]
    return slug(" ".join(word for word in words if word not in ("a", "s")), MAX_NAME)


def mission_of(routine: Routine, steps: list[PlanStep]) -> str:
    if routine.is_checks:
        commands = [step for step in steps if not step.optional and step.command]
        named = [f"`{step.key}`" for step in commands if step.key in step.command]
        passes = join_words(named) if named and len(named) == len(commands) else "the checks below"
        return f"Hand back only work that passes {passes}."
    if len(steps) == 1 and steps[0].command:
        return f"Do it with `{steps[0].key}`. Keep the fixed values below, which are the ones that work here."
    clauses = [in_sentence(re.split(r"\. |, | \(", step.title)[0]) for step in steps if not step.optional]
    clauses = list(dict.fromkeys(clauses)) or ["do what the user asks for below"]
    separator = "; " if any("," in clause for clause in clauses) else ", "
    sentence = (
        f"{separator.join(clauses[:-1])}{separator}then {clauses[-1]}" if len(clauses) > 1 else clauses[0]
    )
    return sentence[0].upper() + sentence[1:] + "."
