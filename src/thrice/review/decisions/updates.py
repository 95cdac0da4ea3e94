"""Shows, applies and takes back every update draft.

One to an approved skill adds its provenance to the skill's folder. One that names a `target` leaves a record.
"""

import difflib
from pathlib import Path

from thrice.errors import UserError
from thrice.review.checks.content import draft_problems
from thrice.review.decisions.file_updates import apply_to_target, diff_of, restore_target
from thrice.review.decisions.markers import as_approved, as_draft
from thrice.review.decisions.transaction import Transaction
from thrice.review.queue.drafts import UPDATE, Draft, file_digest, files_in, target_of
from thrice.review.record.approved_items import Kept
from thrice.workspace.files import read_text
from thrice.workspace.paths import SKILLS, Workspace
from thrice.workspace.provenance import provenance_files
from thrice.workspace.skills import Skill, read_skill


def update_diff(workspace: Workspace, draft: Draft) -> list[str]:
    """What approving an update would change. Empty for any other draft."""
    if target := target_of(workspace, draft.skill):
        return diff_of(target, draft.skill)
    skill = read_skill(workspace.shared(SKILLS) / draft.name) if draft.kind == UPDATE else None
    if skill is None or draft_problems(draft.skill):
        return []
    before, after = read_text(skill.file).splitlines(), _updated_text(skill, draft.skill).splitlines()
    names = (workspace.display(skill.file), workspace.display(draft.skill.file))
    return list(difflib.unified_diff(before, after, *names, lineterm=""))


def apply_update(change: Transaction, draft: Skill) -> Path:
    """Gives the file or the skill's folder that it changed."""
    if draft.field("target"):
        return apply_to_target(change, draft)
    folder = change.workspace.shared(SKILLS) / draft.name
    skill = _skill_to_update(draft, folder)
    change.require_committed(folder)
    for path in files_in(draft.folder):
        if path != draft.file:
            change.copy(path, folder / path.relative_to(draft.folder))
    change.write(skill.file, _updated_text(skill, draft).encode())
    change.stage(folder)
    change.remove(draft.folder)
    change.link(draft.name)
    return folder


def take_back_update(change: Transaction, kept: Kept, commit: str, draft_file: Path) -> None:
    """`commit` applied it. `draft_file` is in a copy of what it made, which becomes the draft again."""
    skill = kept.skill
    if kept.state == "update":
        restore_target(change, skill, commit, draft_file)
        return
    for path in files_in(skill.folder):
        before = change.repository.git.file_at(f"{commit}^", change.git_name(path))
        if before is None and path == skill.file:
            raise UserError(
                f"Git does not have {skill.name} as it was before the update.",
                hint=f"Edit the skill by hand, or run `thrice retire {skill.name}`.",
            )
        if before is None:
            change.remove(path)
        elif path in provenance_files(skill.folder):
            change.remove(draft_file.with_name(path.name))
        else:
            change.write(path, before)
    text = as_draft(read_text(draft_file), kind=UPDATE, base_sha256=file_digest(skill.file))
    change.write(draft_file, text.encode())
    change.stage(skill.folder)
    change.link(skill.name)


def _updated_text(skill: Skill, draft: Skill) -> str:
    is_internal = skill.field("internal") == "True"
    return as_approved(read_text(draft.file), kind=skill.field("kind"), internal=is_internal)


def _skill_to_update(draft: Skill, folder: Path) -> Skill:
    skill = read_skill(folder)
    redo = f"Run `thrice draft --refresh {draft.name}`, which keeps your edits to the skill."
    if skill is None:
        raise UserError(
            f"{SKILLS}/{draft.name}, which this draft updates, is gone.", hint="Reject the draft."
        )
    if draft.frontmatter["name"] != draft.name:
        raise UserError("An update cannot rename its skill.", hint=f"Set `name` back to {draft.name}.")
    if file_digest(skill.file) != draft.field("base_sha256"):
        raise UserError(f"{SKILLS}/{draft.name} has changed since this update was drafted.", hint=redo)
    for path in provenance_files(draft.folder):
        if (folder / path.name).exists():
            raise UserError(f"This update would replace {path.name}, which never changes.", hint=redo)
    return skill
