"""Drops steps from a draft, with no editor. The change can be looked at before it is made."""

import difflib
import os
import re
import shutil
from collections.abc import Collection
from typing import NamedTuple

from thrice.drafting.render import SIDE_FILE
from thrice.errors import UserError
from thrice.review.checks.content import draft_problems
from thrice.review.checks.steps import commands_in
from thrice.review.decisions.transaction import deciding
from thrice.review.queue.drafts import RULE, Draft, find_draft, side_files
from thrice.review.queue.numbered_steps import DROPPED, NumberedStep, numbered_steps, without_steps
from thrice.text import count, one_line
from thrice.workspace.files import read_text, write_atomic
from thrice.workspace.log.events import log_own_event
from thrice.workspace.paths import Workspace


class Drop(NamedTuple):
    draft: Draft
    texts: dict[str, str]  # the new text of each file that changes
    diffs: dict[str, list[str]]
    notes: list[str]  # what the person may still want to edit


def droppable_steps(draft: Draft) -> list[NumberedStep]:
    """None in a rule, in a change to a person's own file, or where one step is all there is."""
    if draft.kind == RULE or draft.skill.field("target") or draft_problems(draft.skill):
        return []
    steps = numbered_steps(draft.skill.body)
    return steps if len(steps) > 1 else []


def plan_drop(draft: Draft, numbers: Collection[int]) -> Drop:
    """Changes nothing."""
    skill, steps = draft.skill, droppable_steps(draft)
    _require_droppable(draft, len(steps), set(numbers))
    text, side_file = read_text(skill.file), skill.folder / SIDE_FILE
    side = read_text(side_file) if side_file in side_files(skill) else ""
    body, new_side = without_steps(skill.body, side, numbers)
    new_text = text.removesuffix(skill.body) + body
    versions = {skill.file.name: (text, new_text), SIDE_FILE: (side, new_side)}
    versions = {name: (old, new) for name, (old, new) in versions.items() if new != old}
    diffs = {
        name: list(difflib.unified_diff(old.splitlines(), new.splitlines(), name, name, lineterm="", n=1))
        for name, (old, new) in versions.items()
    }
    gone = commands_in("\n".join(step.text for step in steps if step.number in numbers))
    gone = [command for command in gone if command not in commands_in(body)]
    notes = [f"It still mentions `{one_line(command, 80)}`" for command in gone if f"`{command}`" in new_text]
    notes += [f'It now speaks of "{DROPPED}"'] * bool(re.search(DROPPED, body, re.IGNORECASE))
    return Drop(draft, {name: new for name, (_, new) in versions.items()}, diffs, notes)


def apply_drop(workspace: Workspace, drop: Drop) -> Draft:
    """Refuses if the draft has changed since. What it was goes to a backup."""
    with deciding(workspace):
        skill = find_draft(workspace, drop.draft.name, drop.draft.digest).skill
        backup = workspace.state / "backups" / f"{skill.name}-{os.urandom(4).hex()}"
        shutil.copytree(skill.folder, backup, symlinks=True)
        for name, text in drop.texts.items():
            write_atomic(skill.folder / name, text)
        log_own_event(workspace, "skill-edited", skill.name, {"cluster_id": skill.field("cluster_id")})
        return find_draft(workspace, skill.name)


def _require_droppable(draft: Draft, total: int, numbers: set[int]) -> None:
    if not total:
        raise UserError(
            f"{draft.name} has no step that can be dropped.",
            hint=f"Change it with `thrice edit {draft.name}`.",
        )
    if unknown := numbers - set(range(1, total + 1)):
        raise UserError(
            f"{draft.name} has {count(total, 'step')}, and no step {min(unknown)}.",
            hint=f"See them with `thrice show {draft.name}`.",
        )
    if len(numbers) == total:
        raise UserError("That would drop every step.", hint="Keep one, or reject the draft.")
