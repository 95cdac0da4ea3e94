"""An update to a file that a person wrote. Its draft names a `target`, and its body is the whole new text.

Approval changes only that text in the target. The diff and the provenance are kept where no agent looks.
"""

import difflib
from pathlib import Path

from thrice.errors import UserError
from thrice.project.documents import read_documents
from thrice.review.decisions import preconditions
from thrice.review.decisions.lines import Lines
from thrice.review.decisions.markers import as_approved, as_draft
from thrice.review.decisions.transaction import Outcome, Transaction
from thrice.review.queue.drafts import file_digest, target_of
from thrice.review.record.approved_items import UPDATE_RECORDS
from thrice.workspace.files import decode_text, read_text
from thrice.workspace.git import Git
from thrice.workspace.paths import Workspace
from thrice.workspace.provenance import provenance_files
from thrice.workspace.skills import HIDDEN_SKILL_FILE, Skill
from thrice.workspace.yamltext import join_frontmatter


def diff_of(target: Path, draft: Skill) -> list[str]:
    before, after = read_text(target).splitlines(), draft.body.splitlines()
    return list(difflib.unified_diff(before, after, draft.field("target"), draft.name, lineterm=""))


def apply_to_target(change: Transaction, draft: Skill) -> Outcome:
    workspace = change.workspace
    target, record = _target_to_update(workspace, draft), workspace.shared(UPDATE_RECORDS) / draft.name
    preconditions.require_absent(workspace, record, hint=f"Run `thrice draft --refresh {draft.name}`.")
    change.require_committed(target)
    diff = "".join(f"    {line}".rstrip() + "\n" for line in diff_of(target, draft))
    if change.repository.is_ignored(change.git_name(target)):
        diff = ""  # the record is committed, and this file is private
    summary = as_approved(join_frontmatter(draft.frontmatter, f"\n{diff}"))
    change.protect(record)
    change.write(record / HIDDEN_SKILL_FILE, summary.encode())
    for path in provenance_files(draft.folder):
        change.copy(path, record / path.name)
    change.stage(record)
    change.write(target, _saved_like(target.read_bytes(), draft.body))
    change.stage(target)
    change.remove(draft.folder)
    return change.conclude(f"Update {draft.field('target')}", target)


def restore_target(change: Transaction, record: Skill, commit: str, draft_file: Path) -> None:
    """Puts the target back as it was before `commit`, and the approved text into the draft."""
    repository, target = change.repository, target_of(change.workspace, record)
    name = change.git_name(target) if target else ""
    before = repository.git.file_at(f"{commit}^", name) if target else None
    if target is None or before is None or repository.changed(name) or repository.differs_from(commit, name):
        raise UserError(
            f"{record.field('target')} has changed since this update, and undoing would lose that.",
            hint=f"Edit it by hand: `git show {commit[:7]}` shows what the update changed.",
        )
    approved = join_frontmatter(record.frontmatter, read_text(target))
    change.write(target, _saved_like(target.read_bytes(), decode_text(before)))
    change.write(draft_file, as_draft(approved, base_sha256=file_digest(target)).encode())
    change.stage(target)
    change.remove(record.folder)


def _target_to_update(workspace: Workspace, draft: Skill) -> Path:
    """Anyone may have written the draft, so it can change only what agents read."""
    target, name = target_of(workspace, draft), draft.field("target")
    if target is None:
        raise UserError(f"{name}, which this draft updates, is not in this repository.", hint="Reject it.")
    documents = read_documents(workspace, Git(workspace.root).tracked())
    if target.resolve() not in (workspace.shared(document.path).resolve() for document in documents):
        raise UserError(f"{name} is no instruction file, command or skill.", hint="Reject the draft.")
    if file_digest(target) != draft.field("base_sha256"):
        raise UserError(
            f"{name} has changed since this update was drafted.",
            hint=f"Run `thrice draft --refresh {draft.name}`, which keeps your edits to that file.",
        )
    return target


def _saved_like(original: bytes, text: str) -> bytes:
    """With the original's encoding, byte order mark and line ends."""
    saved = Lines.of(original)
    mark = "\ufeff" if saved.lines and saved.lines[0].startswith("\ufeff") else ""
    lines = (mark + text.removeprefix("\ufeff")).removesuffix("\n").split("\n")
    return saved._replace(lines=lines).encode()
