"""What is checked before a draft's text enters a commit."""

import os
from collections.abc import Collection
from pathlib import Path

from thrice.agents.links import links_of
from thrice.errors import UserError
from thrice.review.checks.content import draft_problems, provenance_problem
from thrice.review.checks.private_text import DoubtError, doubts_about
from thrice.review.queue.drafts import files_in, target_of
from thrice.review.record.approved_items import RULE_RECORDS
from thrice.text import printable
from thrice.workspace.files import read_text
from thrice.workspace.git import is_tracked
from thrice.workspace.paths import DRAFTS, SKILLS, Workspace
from thrice.workspace.skills import SKILL_FILES, Skill


def require_fit_to_commit(
    workspace: Workspace, draft: Skill, *, was_shown: bool, allowed: Collection[str]
) -> None:
    """Personal text passes once it has been shown. A possible secret passes only if its id is `allowed`."""
    edit = f"`thrice edit {draft.name}`"
    refresh = f"`thrice draft --refresh {draft.field('cluster_id') or draft.name}`"
    if problems := draft_problems(draft):
        raise UserError(f"{draft.name} is not valid: {'; '.join(problems)}.", hint=f"Correct it with {edit}.")
    if problem := provenance_problem(draft):
        raise UserError(f"{draft.name}: {problem}.", hint=f"Restore it, or write a new one with {refresh}.")
    for path in [draft.folder, *files_in(draft.folder)]:
        _require_reviewable(workspace, draft, path)
    doubts = [doubt for doubt in doubts_about(workspace, draft) if doubt.id not in allowed]
    if doubts := [doubt for doubt in doubts if doubt.is_secret or not was_shown]:
        raise DoubtError(draft, doubts)


def _require_reviewable(workspace: Workspace, draft: Skill, path: Path) -> None:
    place = workspace.display(path)
    if path.is_symlink():
        raise UserError(f"{place} is a link, so it cannot be reviewed.", hint="Replace it with a copy.")
    if path != draft.file and path.name in SKILL_FILES:
        raise UserError(f"{place} is a second skill inside {draft.name}.", hint="Rename or remove it.")
    name = path.relative_to(draft.folder.parent).as_posix()
    if printable(name) != name:
        raise UserError(f"The name {name!a} holds an invisible character.", hint="Rename that file.")
    text = read_text(path) if path.is_file() else ""
    is_asset = "\0" in text and path != draft.file and path.suffix != ".md" and not text.startswith("#!")
    target = target_of(workspace, draft)
    agreed = set(read_text(target).split("\n")) if target else set()
    lines = [] if is_asset or printable(text) == text else enumerate(text.split("\n"), 1)
    if line := next((n for n, part in lines if printable(part) != part and part not in agreed), 0):
        raise UserError(
            f"Line {line} of {place} holds an invisible or control character, which a review does not show.",
            hint="Remove it with `thrice doctor --redact`, or by hand.",
        )


def require_movable(origin: Workspace, target: Workspace, draft: Skill) -> None:
    """A submitted draft belongs to the branch that holds it. Taking it would leave that worktree dirty."""
    is_here = draft.folder.parent == target.shared(DRAFTS)
    if not is_here and is_tracked(origin, f"{DRAFTS}/{draft.name}/{draft.file.name}"):
        raise UserError(
            f"{draft.name} was submitted in {origin.private_root}.",
            hint="Decide it there, or take it back with `thrice undo`.",
        )


def require_free_name(workspace: Workspace, name: str, *, hint: str, linked: bool = True) -> None:
    places = [workspace.shared(SKILLS) / name, workspace.shared(RULE_RECORDS) / name]
    places += [link.path for link in links_of(workspace, name) if linked and link.is_taken]
    require_absent(workspace, *places, hint=hint)


def require_absent(workspace: Workspace, *places: Path, hint: str) -> None:
    for place in places:
        if os.path.lexists(place):
            raise UserError(f"{workspace.display(place)} already exists.", hint=hint)
