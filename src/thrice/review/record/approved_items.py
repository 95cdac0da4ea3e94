"""What has been approved: skills, rules and retired ones, each with the decisions that made it."""

from typing import NamedTuple

from thrice.errors import UserError
from thrice.workspace.decisions import Decision, standing
from thrice.workspace.paths import RETIRED, Workspace
from thrice.workspace.skills import Skill, approved_skills, skills_in

# A rule is one bullet in a shared file. Its approved draft and provenance go here, where no agent looks.
RULE_RECORDS = "memory/rules"
UPDATE_RECORDS = "memory/updates"  # likewise, for an update to a file that a person wrote
WATCH_RECORDS = {"watch": "memory/watches", "guard": "memory/guards"}  # by kind; neither adds to a file


class Kept(NamedTuple):
    skill: Skill
    state: str  # "skill", "rule", "update", "watch", "guard" or "retired"


def everything_kept(workspace: Workspace) -> list[Kept]:
    return [
        *(Kept(skill, "skill") for skill in approved_skills(workspace)),
        *(Kept(skill, "rule") for skill in skills_in(workspace.shared(RULE_RECORDS))),
        *(Kept(skill, "update") for skill in skills_in(workspace.shared(UPDATE_RECORDS))),
        *(Kept(one, kind) for kind, at in WATCH_RECORDS.items() for one in skills_in(workspace.shared(at))),
        *(Kept(skill, "retired") for skill in skills_in(workspace.shared(RETIRED))),
    ]


def find_kept(workspace: Workspace, name: str) -> Kept:
    for kept in everything_kept(workspace):
        if kept.skill.name == name:
            return kept
    raise UserError(f"No approved skill or rule is named {name!r}.", hint="Run `thrice log` to list them.")


def is_about(decision: Decision, skill: Skill) -> bool:
    """A cluster id outlives a rename. The name serves where either side has none."""
    cluster_id = skill.field("cluster_id")
    if cluster_id and decision.cluster_id:
        return cluster_id == decision.cluster_id or (
            decision.kind == "update" and decision.name == skill.name
        )
    return decision.name == skill.name


def approvals_of(kept: Kept, decisions: list[Decision]) -> list[Decision]:
    """The approval that this copy stems from, and the updates since."""
    current: list[Decision] = []
    retired: list[Decision] = []
    for decision in standing(decisions):
        if not is_about(decision, kept.skill):
            continue
        if decision.action == "approved":
            # Two teammates may have approved one routine under two names.
            if decision.name == kept.skill.name or not any(d.name == kept.skill.name for d in current):
                current = [decision]
        elif decision.action == "updated":
            current.append(decision)
        elif decision.action == "retired" and not _is_twin(decision, current, kept):
            current, retired = [], current
    return retired if kept.state == "retired" else current


def _is_twin(decision: Decision, current: list[Decision], kept: Kept) -> bool:
    name = kept.skill.name
    return kept.state != "retired" and decision.name != name and any(d.name == name for d in current)
