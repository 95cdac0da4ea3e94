"""Checks a plan before a person sees it. A candidate with a flaw becomes a lead."""

import ast
import re
from collections.abc import Iterator
from statistics import median

from thrice.drafting.phrases import PROSE_FLAGS
from thrice.drafting.shared_form import GAP
from thrice.mining.detectors.routines import Routine
from thrice.mining.steps.roles import Role, is_act, role_of
from thrice.mining.steps.shell import is_well_formed
from thrice.model.candidates import Plan, PlanStep

_PLACEHOLDER = re.compile(r"<([a-z][a-z0-9-]*)>")
_SENSELESS_NAME = re.compile(r".|value|name|number|input|(?:value|name|number|target|path|file)-\d+")
_SINGLE_QUOTED = re.compile(r"'[^']*'")
_VARIABLE = re.compile(r"(?<!\\)\$\{?([A-Za-z_]\w*)")
_ALWAYS_SET = frozenset(("HOME", "PWD", "PATH", "USER", "TMPDIR", "RANDOM", "SHELL"))
_OF_ONE_RUN = re.compile(r"20\d\d-\d\d-\d\d|\b(?=[a-f]*\d)[0-9a-f]{12,}\b|[0-9a-f]{8}-[0-9a-f]{4}-")
_MAX_STRAYS = 2
_MAX_COMMAND = 600
_MAX_PARAMETERS = 5


def flaws_in(plan: Plan) -> list[str]:
    flaws = [
        f"Step {number} {flaw}."
        for number, step in enumerate(plan.steps, 1)
        if step.command and step.language == "sh"
        for flaw in command_flaws(step.command, plan.variables)
    ]
    flaws += [
        f"Step {number} needs <{found.name}>, which only a later step could list."
        for found in plan.parameters
        for number, step in enumerate(plan.steps, 1)
        if found.name.endswith("-id") and not found.source and f"<{found.name}>" in step.command
        if any(_lists_for(later, step, found.name) for later in plan.steps[number:])
    ]
    for name, text in plan.files.items():
        if name.endswith(".py") and not _is_python(text):
            flaws.append(f"{name} is not valid Python.")
    if any(_OF_ONE_RUN.search(text) for text in (plan.rule, plan.title)):
        flaws.append("It holds a date or an id from one run.")
    if "REDACTED" in plan.rule:
        flaws.append("It names something that was redacted.")
    return flaws


def flaws_in_runs(routine: Routine) -> list[str]:
    """A skill promises that its steps are the job. Its runs have to bear that out."""
    if routine.is_checks:
        return []
    whole = {run.episode.session for run in routine.runs if all(map(run.of, routine.own))}
    strays = median(
        len({step.symbol for step in run.steps if is_act(step.symbol)} - {*routine.symbols})
        for run in routine.runs
    )
    flaws = ["Few of its runs hold all of its steps."] * (len(whole) <= routine.sessions / 2)
    return flaws + ["Its runs hold much that it leaves out."] * (strays > max(_MAX_STRAYS, len(routine.own)))


def command_flaws(command: str, known_variables: list[str]) -> Iterator[str]:
    names = set(_PLACEHOLDER.findall(command))
    filled = _PLACEHOLDER.sub("x", command)
    if not is_well_formed(filled):
        yield "does not parse"
    if GAP in command or command.split()[-1] in PROSE_FLAGS:
        yield "is incomplete"
    for variable in sorted(set(_VARIABLE.findall(_SINGLE_QUOTED.sub("", filled)))):
        if variable not in (*_ALWAYS_SET, *known_variables) and not re.search(
            rf"\b{variable}(?:=| in )", filled
        ):
            yield f"uses ${variable}, which nothing sets"
    if len(names) > _MAX_PARAMETERS or any(map(_SENSELESS_NAME.fullmatch, names)):
        yield "varies too much to be written as one command"
    if len(command) > _MAX_COMMAND or _OF_ONE_RUN.search(command):
        yield "holds text from one run"


def _lists_for(later: PlanStep, step: PlanStep, name: str) -> bool:
    is_same_program = later.key.split()[:1] == step.key.split()[:1]
    return is_same_program and role_of(later.key) is Role.QUERY and f"<{name}>" not in later.command


def _is_python(text: str) -> bool:
    try:
        ast.parse(text)
    except (SyntaxError, ValueError):
        return False
    return True
