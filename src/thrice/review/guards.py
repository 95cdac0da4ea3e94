"""What is checked before a draft's text enters a commit."""

import os
from pathlib import Path

from thrice.agents.links import links_of
from thrice.errors import UserError
from thrice.privacy.redact import Redactor
from thrice.review.approved_items import RULE_RECORDS
from thrice.review.checks import draft_problems, provenance_problem
from thrice.review.drafts import files_in
from thrice.text import printable
from thrice.workspace.files import read_text
from thrice.workspace.git import is_tracked
from thrice.workspace.paths import DRAFTS, SKILLS, Workspace
from thrice.workspace.provenance import provenance_files
from thrice.workspace.settings import load_settings
from thrice.workspace.skills import Skill


def require_fit_to_commit(workspace: Workspace, draft: Skill) -> None:
    edit = f"`thrice edit {draft.name}`"
    refresh = f"`thrice draft --refresh {draft.field('cluster_id') or draft.name}`"
    if problems := draft_problems(draft):
        raise UserError(f"{draft.name} is not valid: {'; '.join(problems)}.", hint=f"Correct it with {edit}.")
    if problem := provenance_problem(draft):
        raise UserError(f"{draft.name}: {problem}.", hint=f"Restore it, or write a new one with {refresh}.")
    redactor = Redactor(load_settings(workspace).redact)
    for path in [draft.folder, *files_in(draft.folder)]:
        place = workspace.display(path)
        if path.is_symlink():
            raise UserError(f"{place} is a link, so it cannot be reviewed.", hint="Replace it with a copy.")
        text = read_text(path) if path.is_file() else ""
        if secrets := [find for find in redactor.finds_in(text) if find.replacement == "[REDACTED]"]:
            line, kind = text.count("\n", 0, secrets[0].start) + 1, secrets[0].kind
            is_evidence = path in provenance_files(draft.folder)
            raise UserError(
                f"Line {line} of {place} looks like a secret ({kind}).",
                hint=f"Redact it with {refresh}."
                if is_evidence
                else "Replace it with a <placeholder> or $VARIABLE.",
            )
        if path == draft.file and printable(text) != text:
            line = next(n for n, part in enumerate(text.split("\n"), 1) if printable(part) != part)
            raise UserError(
                f"Line {line} of {place} holds a control character, which a review does not show.",
                hint=f"Remove it with {edit}.",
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
