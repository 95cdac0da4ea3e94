"""Keeps the text that each rewrite replaced, so that the person can go back."""

import os
import re
import shutil
from pathlib import Path

from thrice.errors import UserError
from thrice.review.queue.drafts import Draft
from thrice.review.queue.editing import apply_edit, copy_for_editing
from thrice.text import slug
from thrice.workspace.files import read_text, write_atomic
from thrice.workspace.paths import Workspace
from thrice.workspace.skills import Skill


def keep_earlier(workspace: Workspace, draft: Skill, text: str) -> Path:
    kept = _kept_texts(workspace, draft)
    path = _folder(workspace, draft) / f"{int(kept[-1].stem) + 1 if kept else 1:06}.txt"
    write_atomic(path, text)
    return path


def replace_text(workspace: Workspace, draft: Draft, text: str) -> Draft:
    """Takes the text in as an edit, which fails if the draft has changed in the meantime."""
    copy = copy_for_editing(workspace, draft)
    write_atomic(copy, text)
    return apply_edit(workspace, draft, copy)


def go_back(workspace: Workspace, draft: Draft) -> Draft:
    """Restores the text before the latest rewrite."""
    skill = draft.skill
    kept = _kept_texts(workspace, skill)
    if not (kept and skill.field("written_by") and (earlier := read_text(kept[-1]))):
        raise UserError(
            f"{draft.name} has no earlier text on this machine.",
            hint=f"Change it with `thrice edit {draft.name}`.",
        )
    shutil.copytree(skill.folder, workspace.state / "backups" / f"{draft.name}-{os.urandom(4).hex()}")
    restored = replace_text(workspace, draft, _with_digest_of(skill, earlier))  # it may have been refreshed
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
