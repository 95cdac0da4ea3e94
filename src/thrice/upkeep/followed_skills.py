"""Approved and hand-written skills, with what the history needs to know of each."""

import os
from typing import NamedTuple

from thrice.review.queue.drafts import newest_provenance, provenance_in
from thrice.review.record.approved_items import is_about
from thrice.upkeep.file_ages import added_at
from thrice.workspace.agent_files import repository_skill_files
from thrice.workspace.decisions import Decision, read_decisions, standing
from thrice.workspace.paths import Workspace
from thrice.workspace.provenance import provenance_files
from thrice.workspace.skills import SKILL_FILE, Skill, approved_skills, read_skill


class Followed(NamedTuple):
    skill: Skill
    signature: list[str]  # its steps; empty where it has no routine
    decisions: list[Decision]  # those that stand, oldest first
    since: str = ""  # the start of its evidence; for a hand-written one, when it was added

    @property
    def names(self) -> set[str]:
        return {self.skill.name, *(decision.name for decision in self.decisions)}

    @property
    def approved_at(self) -> str:
        return next((decision.ts for decision in self.decisions if decision.action == "approved"), "")

    @property
    def revised_at(self) -> str:
        return max((d.ts for d in self.decisions if d.action in ("approved", "updated")), default="")


def followed_skills(workspace: Workspace) -> list[Followed]:
    """Every approved skill, with the steps of its routine and the decisions about it."""
    decisions = standing(read_decisions(workspace))
    followed = []
    for skill in approved_skills(workspace):
        facts = newest_provenance(skill).facts
        keys = [str(key) for key in facts["signature"]] if isinstance(facts.get("signature"), list) else []
        has_runs = not any(": " in key for key in keys)  # only a signature of commands can be followed
        own = [decision for decision in decisions if is_about(decision, skill)]
        followed.append(Followed(skill, keys if has_runs else [], own, _first_seen(skill)))
    return followed


def hand_written_skills(workspace: Workspace) -> list[Followed]:
    """The repository's skills that thrice did not approve, wherever they are. Copies count as one."""
    approved = {followed.skill.name for followed in followed_skills(workspace) if followed.approved_at}
    files = [path for path in repository_skill_files(workspace) if path.name == SKILL_FILE]
    folders = {path.parent.name: path.parent for path in reversed(files) if path.parent.name not in approved}
    return [
        Followed(skill, [], [], added_at(workspace, os.path.relpath(skill.file.resolve(), workspace.root)))
        for _, folder in sorted(folders.items())
        if os.access(folder / SKILL_FILE, os.R_OK) and (skill := read_skill(folder))
    ]


def _first_seen(skill: Skill) -> str:
    files = provenance_files(skill.folder)
    return str(provenance_in(files[0]).facts.get("first_seen") or "") if files else ""
