"""Edits are made on a copy and taken in under the lock, so no lock is held while an editor is open."""

import shutil
import tempfile
from pathlib import Path

from thrice.errors import UserError
from thrice.review.checks.content import draft_problems, provenance_problem
from thrice.review.decisions import preconditions
from thrice.review.decisions.repository import Repository
from thrice.review.decisions.transaction import deciding
from thrice.review.queue.defers import defer_key, set_defer_count
from thrice.review.queue.drafts import UPDATE, Draft, find_draft
from thrice.workspace.files import read_text, write_atomic
from thrice.workspace.log.events import log_own_event
from thrice.workspace.paths import Workspace
from thrice.workspace.skills import SKILL_FILE, Skill, read_skill


def copy_for_editing(workspace: Workspace, draft: Draft) -> Path:
    edits = workspace.state / "edits"
    edits.mkdir(parents=True, exist_ok=True)
    copy = Path(tempfile.mkdtemp(dir=edits)) / SKILL_FILE
    write_atomic(copy, read_text(draft.skill.file))
    return copy


def discard_copy(copy: Path) -> None:
    shutil.rmtree(copy.parent)


def apply_edit(workspace: Workspace, draft: Draft, copy: Path) -> Draft:
    """Takes a valid edit in, and renames the draft if `name` changed. Refuses an invalid one."""
    edited = read_skill(copy.parent)
    problems = draft_problems(edited) if edited else ["the file is gone"]
    if edited is None or problems:
        raise UserError(f"The edit is not valid: {'; '.join(problems)}.", hint="Correct that.")
    _require_same_evidence(draft.skill, edited)
    with deciding(workspace):
        current = find_draft(workspace, draft.name)
        if current.digest != draft.digest:
            raise UserError(f"{draft.name} changed while you were editing.", hint="Edit it again.")
        folder = _folder_for(workspace, draft.skill, edited.frontmatter["name"])
        is_changed = write_atomic(draft.skill.file, read_text(copy))
        if folder != draft.skill.folder:
            draft.skill.folder.rename(folder)
            set_defer_count(
                workspace, defer_key(draft.skill._replace(file=folder / SKILL_FILE)), draft.defer_count
            )
        if is_changed:
            log_own_event(workspace, "skill-edited", folder.name, {"cluster_id": edited.field("cluster_id")})
        discard_copy(copy)
        return find_draft(workspace, folder.name)


def _require_same_evidence(draft: Skill, edited: Skill) -> None:
    if provenance_problem(draft):
        return  # the edit may be the repair
    for key in ("cluster_id", "provenance_sha256", "signature", "kind", "base_sha256", "target"):
        if draft.field(key) and edited.field(key) != draft.field(key):
            raise UserError(
                f"`{key}` ties the draft to its evidence.", hint=f"Set it back to {draft.field(key)}."
            )


def _folder_for(workspace: Workspace, draft: Skill, name: str) -> Path:
    if name == draft.name:
        return draft.folder
    if draft.field("kind") == UPDATE:
        raise UserError("An update cannot rename its skill.", hint=f"Set `name` back to {draft.name}.")
    preconditions.require_free_name(workspace, name, hint="Choose another name.")
    preconditions.require_absent(workspace, draft.folder.with_name(name), hint="Choose another name.")
    repository = Repository(workspace)
    in_git = repository.name_of(draft.folder)
    # Editing is local, so a submitted draft keeps its folder until approval moves it to the new name.
    return draft.folder if in_git and repository.tracked(in_git) else draft.folder.with_name(name)
