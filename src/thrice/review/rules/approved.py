"""The rules that are in force, as people have since worded them."""

from pathlib import Path
from typing import NamedTuple

from thrice.review.checks.content import rule_text
from thrice.review.record.approved_items import approvals_of, everything_kept
from thrice.review.rules.rule_lines import RuleFinder
from thrice.workspace.decisions import read_decisions
from thrice.workspace.paths import Workspace


class ApprovedRule(NamedTuple):
    name: str
    wording: str  # as it now stands; as it was approved, if its line is gone
    file: str  # that now holds it; empty if its line is gone
    folder: Path  # its record, with every file of the draft
    approved_at: str  # empty where DECISIONS.md lacks its approval


def rules_in_force(workspace: Workspace) -> list[ApprovedRule]:
    """Every rule that is approved and not retired."""
    records = [kept for kept in everything_kept(workspace) if kept.state == "rule"]
    if not records:
        return []
    finder, decisions = RuleFinder(workspace), read_decisions(workspace)
    rules = []
    for kept in records:
        places = [(bullet.wording, bullet.file) for bullet in finder.copies_of(kept.skill)]
        wording, file = places[0] if places else (rule_text(kept.skill), "")
        approved_at = next((decision.ts for decision in approvals_of(kept, decisions)), "")
        rules.append(ApprovedRule(kept.skill.name, wording, file, kept.skill.folder, approved_at))
    return rules
