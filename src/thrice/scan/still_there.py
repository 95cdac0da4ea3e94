"""Checks that the files and tasks that a candidate names are still in the repository."""

import re

import msgspec

from thrice.model.candidates import Candidate, Plan
from thrice.upkeep.missing_files import absences
from thrice.workspace.paths import Workspace


def check_against_repository(workspace: Workspace, candidate: Candidate) -> None:
    """Follows a rename. What is gone makes it a lead. Another project's history cannot be checked here."""
    if candidate.lead or candidate.projects:
        return
    plan = candidate.plan
    commands = [f"```\n{step.command}\n```" for step in plan.steps if step.command]
    text = "\n".join([plan.rule, *commands, *(f"`{path.rstrip('/')}`" for path in plan.paths)])
    for name, renamed_to in list(absences(workspace, text)):
        if renamed_to:
            candidate.plan = _renamed(candidate.plan, name, renamed_to)
            candidate.steps = [step.command for step in candidate.plan.steps if step.command]
        else:
            candidate.flaws.append(f"`{name}` is gone from this repository.")
            candidate.lead = True


def _renamed(plan: Plan, old: str, new: str) -> Plan:
    text = msgspec.json.encode(plan).decode()
    return msgspec.json.decode(re.sub(rf"(?<![\w-]){re.escape(old)}(?![\w-])", new, text), type=Plan)
