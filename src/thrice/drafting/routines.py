"""Makes a candidate of a routine."""

import re

from thrice.drafting.commands import Placeholders, described_as, title_of
from thrice.drafting.evidence import entities_of, examples_among, excerpt, members_of, new_candidate, runs_at
from thrice.drafting.wording import name_for
from thrice.mining.detectors.routines import Routine
from thrice.mining.steps.episodes import Occurrence
from thrice.mining.steps.reader import Step
from thrice.mining.steps.roles import EDIT_CODE, is_own, key_of, key_words, risk_of
from thrice.model.candidates import ROUTINE, Candidate, Facts, PlanStep, Sample
from thrice.text import join_words, one_line
from thrice.text.inert import code
from thrice.text.powershell import POWERSHELL

_GENERIC_WORDS = ("run", "sh", "scripts", "script", "bin", "tools")


def routine_candidate(routine: Routine) -> Candidate:
    facts, steps = _facts(routine), [step for run in routine.runs for step in run.steps]
    runs = runs_at(routine.occasions)
    candidate = new_candidate(ROUTINE, name_for(facts), routine.signature, members_of(steps), runs)
    candidate.facts, candidate.entities = facts, entities_of(steps)
    candidate.distinctive = list(map(key_of, routine.signature))
    candidate.verb, _, candidate.subject = facts.fields["main"].partition(" ")
    candidate.qualifiers_top = list(routine.symbols)
    latest = sorted(routine.runs, key=lambda run: run.steps[-1].event.ts, reverse=True)
    candidate.examples = examples_among(
        (run.steps[-1].event, " → ".join(map(excerpt, run.steps))) for run in latest
    )
    candidate.sample = Sample(latest[0].steps[-1].event.ts, latest[0].episode.session)
    candidate.sample_run = [one_line(excerpt(step)) for step in latest[0].steps]
    return candidate


def _facts(routine: Routine) -> Facts:
    columns = [list(uses) for uses in zip(*(run.steps for run in routine.runs), strict=True)]
    placeholders = Placeholders()
    steps: list[PlanStep] = []
    earlier: list[list[Step]] = []
    for place, (uses, form) in enumerate(zip(columns, routine.forms, strict=True)):
        edited = sum(_edits_before(run, place) for run in routine.runs) if place else 0
        if edited > len(routine.runs) / 2:
            steps.append(PlanStep("Make the edits that the task needs", key=EDIT_CODE, seen=edited))
            earlier.append([])
        step = PlanStep(f"Run {code(uses[0].key)}", key=uses[0].key, seen=len(uses))
        if form:
            step.title, step.command = title_of(form.uses), placeholders.template(form, earlier)
            step.language = POWERSHELL if uses[-1].event.payload.get("shell") == POWERSHELL else "sh"
        steps.append(step)
        earlier.append(uses)
    own = [uses for uses in columns if is_own(uses[0].symbol)]
    main = max(reversed(own), key=lambda uses: risk_of(uses[0].key) == "publishes")
    keys = list(dict.fromkeys(uses[0].key for uses in own))
    fields = {
        "task": (described_as(main) if risk_of(main[0].key) else "") or _task_words(keys),
        "commands": join_words([code(_as_run(key, steps)) for key in keys]),
        "main": _as_run(main[0].key, steps),
    }
    return Facts("routine", fields, steps, placeholders.listed)


def _as_run(key: str, steps: list[PlanStep]) -> str:
    """The key of `make test:ci` is `make test`, which may be another task, or none."""
    spellings = (
        re.search(rf"{re.escape(key)}(?::[\w-]+)+", step.command) for step in steps if step.key == key
    )
    return next((found[0] for found in spellings if found), key)


def _edits_before(run: Occurrence, place: int) -> bool:
    start, end = (run.episode.steps.index(step) for step in run.steps[place - 1 : place + 1])
    return any(step.is_edit for step in run.episode.steps[start:end])


def _task_words(keys: list[str]) -> str:
    """The words of the commands' names, each once: `make lint` and `make test` give "make lint test"."""
    words = dict.fromkeys(word for key in keys for word in key_words(key))
    return " ".join([word for word in words if word not in _GENERIC_WORDS] or words)
