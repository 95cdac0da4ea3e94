"""Finds a pending draft by its name, or else whatever was approved or retired under it."""

from typing import NamedTuple

from thrice.errors import UserError
from thrice.review.decisions.personal import personal_workspace
from thrice.review.queue.drafts import Draft, describe_draft, find_draft
from thrice.review.record.approved_items import everything_kept, is_about
from thrice.workspace.decisions import Decision, read_decisions, standing
from thrice.workspace.paths import Workspace

DRAFT = "draft"


class Found(NamedTuple):
    draft: Draft
    state: str  # "draft", "skill", "rule", "update" or "retired"
    decision: Decision | None = None  # the latest that made it so


def look_up(workspace: Workspace, name: str) -> Found:
    try:
        return Found(find_draft(workspace, name), DRAFT)
    except UserError:
        for place in filter(None, (workspace, personal_workspace())):
            for skill, state in everything_kept(place):
                if skill.name == name:
                    actions = ("retired",) if state == "retired" else ("approved", "updated")
                    made = [
                        d
                        for d in standing(read_decisions(place))
                        if is_about(d, skill) and d.action in actions
                    ]
                    return Found(describe_draft(workspace, skill), state, made[-1] if made else None)
        raise
