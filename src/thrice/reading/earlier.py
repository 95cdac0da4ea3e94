"""Keeps the text that each rewrite replaced, so that the person can go back."""

import os
import re
import shutil
from pathlib import Path

from thrice.errors import UserError
from thrice.review.decisions.transaction import deciding
from thrice.review.queue.drafts import Draft
from thrice.review.queue.editing import apply_edit, copy_for_editing
from thrice.scan.triage import triage
from thrice.text import slug
from thrice.workspace.files import read_text, write_atomic
from thrice.workspace.git import is_tracked
from thrice.workspace.paths import DRAFTS, Workspace
from thrice.workspace.skills import Skill


def keep_earlier(workspace: Workspace, draft: Skill, text: str) -> Path:
    """An empty text says that there was no draft before."""
    kept = _kept_texts(workspace, draft)
    path = _folder(workspace, draft) / f"{int(kept[-1].stem) + 1 if kept else 1:06}.txt"
    write_atomic(path, text)
    return path


def replace_text(workspace: Workspace, draft: Draft, text: str) -> Draft:
    """Takes the text in as an edit, which fails if the draft has changed in the meantime."""
    copy = copy_for_editing(workspace, draft)
    write_atomic(copy, text)
    return apply_edit(workspace, draft, copy)


def go_back(workspace: Workspace, draft: Draft) -> Draft | None:
    """Restores the text before the latest rewrite. A draft that had none is withdrawn, and None returned."""
    skill = draft.skill
    kept = _kept_texts(workspace, skill)
    if not kept or not skill.field("written_by"):
        raise UserError(
            f"{draft.name} has no earlier text on this machine.",
            hint=f"Change it with `thrice edit {draft.name}`.",
        )
    earlier = read_text(kept[-1])
    if not earlier and is_tracked(workspace, f"{DRAFTS}/{draft.name}/{skill.file.name}"):
        raise UserError(f"{draft.name} is submitted.", hint="Reject it, or take it back with `thrice undo`.")
    shutil.copytree(skill.folder, workspace.state / "backups" / f"{draft.name}-{os.urandom(4).hex()}")
    restored = None
    if earlier:
        # The evidence may have been refreshed since.
        restored = replace_text(workspace, draft, _with_digest_of(skill, earlier))
    else:
        with deciding(workspace):
            shutil.rmtree(skill.folder)
            triage(workspace)
    kept[-1].unlink()
    return restored


def _with_digest_of(draft: Skill, text: str) -> str:
    return re.sub(
        r"(provenance_sha256: *['\"]?)\w+", rf"\g<1>{draft.field('provenance_sha256')}", text, count=1
    )


def _kept_texts(workspace: Workspace, draft: Skill) -> list[Path]:
    return sorted(_folder(workspace, draft).glob("[0-9]*.txt"))


def _folder(workspace: Workspace, draft: Skill) -> Path:
    return workspace.state / "backups" / "polished" / slug(draft.field("cluster_id") or draft.name)
