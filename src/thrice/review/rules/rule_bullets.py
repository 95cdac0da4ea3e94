"""Adds an approved rule to a file that agents read, as one bullet, and takes it out again."""

import difflib
from collections.abc import Sequence
from pathlib import Path

from thrice.errors import UserError
from thrice.review.checks.content import rule_text
from thrice.review.decisions.lines import Lines
from thrice.review.decisions.transaction import Transaction
from thrice.review.queue.drafts import file_digest, target_of
from thrice.review.rules.delivery import InstructionFiles
from thrice.review.rules.placement import Placement
from thrice.review.rules.rule_lines import Bullet, RuleFinder, bullet_for, rule_file
from thrice.workspace.agent_files import instruction_files
from thrice.workspace.files import read_text
from thrice.workspace.git import is_tracked
from thrice.workspace.paths import DRAFTS, RULES, Workspace
from thrice.workspace.skills import Skill, drafted_skills

_HEADING = "## Learned rules"


def rules_diff(workspace: Workspace, drafts: Sequence[Skill], place: Placement) -> list[str]:
    """What approving the rule drafts would change in the file that agents read."""
    before = Lines.at(workspace.shared(place.file))
    after = before._replace(lines=list(before.lines))
    if place.first and place.first.line:
        after.add_paragraph([place.first.line])
    for draft in drafts:
        after.add(bullet_for(draft.field("name"), rule_text(draft)), _heading(place.file, after))
    return list(difflib.unified_diff(before.lines, after.lines, place.file, place.file, n=2, lineterm=""))


def add_rule(change: Transaction, name: str, wording: str, file: str) -> None:
    path, bullet = change.workspace.shared(file), bullet_for(name, wording)
    change.require_committed(path)
    if not InstructionFiles(change.workspace, file).is_writable(file):
        raise UserError(
            f"{file} is another tool's or project's, which would overwrite the rule.",
            hint="Leave out `--as`, or add the rule where that tool reads it from.",
        )
    if file == RULES:
        change.merge_by_union(path)
    waiting = _waiting_updates(change, path)
    heading = _heading(file, Lines.at(path))
    change.add_line(path, bullet, heading)
    change.note(f"Added to {file}: - {wording}")
    for update in waiting:
        text, body = read_text(update.file), Lines.of(update.body.encode())
        body.add(bullet, heading)
        head = text.removesuffix(update.body).replace(
            update.field("base_sha256"), file_digest(path.resolve())
        )
        change.write(update.file, head.encode() + body.encode())


def remove_rule(change: Transaction, record: Skill) -> Bullet | None:
    """Takes out every copy, as it is now worded and wherever it has been moved. Gives the first."""
    found = RuleFinder(change.workspace).copies_of(record)
    for bullet in reversed(found):
        if not bullet.is_alone:
            raise UserError(
                f"At line {bullet.lines.start + 1} of {bullet.file}, {record.name} is joined to other text.",
                hint="Give the rule a bullet of its own, with its comment and nothing under it, and commit.",
            )
        path = change.workspace.shared(bullet.file)
        change.require_committed(path)
        content = Lines.at(path)
        del content.lines[bullet.lines.start : bullet.lines.stop]
        _drop_empty_section(content.lines, bullet.lines.start)
        is_linked = any(f.is_symlink() and f.resolve() == path for f in instruction_files(change.workspace))
        if content.lines or is_linked or bullet.file != rule_file(record):
            change.write(path, content.encode())
            change.stage(path)
        else:
            change.remove(path)
        change.note(f"Removed from {bullet.file}: - {bullet.wording}")
    return found[0] if found else None


def _heading(file: str, content: Lines) -> str:
    if file == RULES:
        return "" if content.lines else "# Rules"
    return _HEADING


def _drop_empty_section(lines: list[str], place: int) -> None:
    """`place` is where the bullet stood."""
    if lines[max(place - 2, 0) : place] == [_HEADING, ""] and lines[place : place + 1] in ([], [""]):
        following = next((line for line in lines[place:] if line), "#")
        if following.startswith(("#", "<")):
            del lines[slice(place - 3, place) if place > 2 else slice(0, place + 1)]


def _waiting_updates(change: Transaction, path: Path) -> list[Skill]:
    """Private drafts that hold this file's whole text, and would go stale. A model's is made again anyway."""
    return [
        draft
        for draft in drafted_skills(change.workspace)
        if (target := target_of(change.workspace, draft))
        and target.resolve() == path.resolve()
        and draft.field("base_sha256") == file_digest(path.resolve())
        and not draft.field("written_by")
        and not is_tracked(change.workspace, f"{DRAFTS}/{draft.name}")
    ]
