"""Checks that the files and tasks that a candidate names are still in the repository."""

import re

import msgspec

from thrice.drafting.wording import worded
from thrice.model.candidates import REPEAT, Candidate, Facts
from thrice.project.removals import absences
from thrice.workspace.paths import Workspace


def check_against_repository(workspace: Workspace, candidate: Candidate) -> None:
    """Follows a rename, and holds back what names something that is gone."""
    if candidate.projects or candidate.kind == REPEAT:  # another project's files are not here
        return
    text = "\n".join([worded(candidate.facts).rule, *(f"```\n{command}\n```" for command in candidate.steps)])
    for name, renamed_to in list(absences(workspace, text)):
        if renamed_to:
            candidate.facts = _renamed(candidate.facts, name, renamed_to)
            candidate.steps = [step.command for step in candidate.facts.steps if step.command]
        else:
            candidate.flaws.append(f"`{name}` is gone from this repository.")
            candidate.lead = True


def _renamed(facts: Facts, old: str, new: str) -> Facts:
    text = msgspec.json.encode(facts).decode()
    return msgspec.json.decode(re.sub(rf"(?<![\w-]){re.escape(old)}(?![\w-])", new, text), type=Facts)
