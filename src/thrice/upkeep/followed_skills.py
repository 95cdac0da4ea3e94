"""Approved skills, with what the history needs to know of each."""

from typing import NamedTuple

from thrice.review.approved_items import is_about
from thrice.review.drafts import newest_provenance
from thrice.workspace.decisions import Decision, read_decisions, standing
from thrice.workspace.paths import Workspace
from thrice.workspace.skills import Skill, approved_skills


class Followed(NamedTuple):
    skill: Skill
    signature: list[str]  # empty for a skill that has no routine, such as a hand-written one
    decisions: list[Decision]  # those that stand, oldest first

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
        listed = newest_provenance(skill).facts.get("signature")
        keys = [str(key) for key in listed] if isinstance(listed, list) else []
        signature = (
            [] if any(": " in key for key in keys) else keys
        )  # repeats and traps have no steps to follow
        followed.append(Followed(skill, signature, [d for d in decisions if is_about(d, skill)]))
    return followed
