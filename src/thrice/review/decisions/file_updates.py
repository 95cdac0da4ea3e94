"""An update to a file that a person wrote. Its draft names a `target`, and its body is the whole new text.

Approval changes only that text in the target. The diff and the provenance are kept where no agent looks.
"""

import difflib
import textwrap
from pathlib import Path

from thrice.errors import UserError
from thrice.project.documents import read_documents
from thrice.review.decisions import preconditions
from thrice.review.decisions.lines import Lines
from thrice.review.decisions.marked_text import marked_regions
from thrice.review.decisions.markers import as_approved, as_draft
from thrice.review.decisions.reverse_diff import without_diff
from thrice.review.decisions.transaction import Transaction
from thrice.review.queue.drafts import file_digest, files_in, target_of
from thrice.review.record.approved_items import UPDATE_RECORDS
from thrice.workspace.files import decode_text, read_text
from thrice.workspace.git import Git
from thrice.workspace.paths import Workspace
from thrice.workspace.skills import HIDDEN_SKILL_FILE, Skill
from thrice.workspace.yamltext import join_frontmatter


def diff_of(target: Path, draft: Skill) -> list[str]:
    before, after = read_text(target).splitlines(), draft.body.splitlines()
    return list(difflib.unified_diff(before, after, draft.field("target"), draft.name, lineterm=""))


def apply_to_target(change: Transaction, draft: Skill) -> Path:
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
    for path in set(files_in(draft.folder)) - {draft.file}:
        change.copy(path, record / path.relative_to(draft.folder))
    change.stage(record)
    change.write(target, _saved_like(target.read_bytes(), draft.body))
    change.stage(target)
    change.remove(draft.folder)
    return target


def restore_target(change: Transaction, record: Skill, commit: str, draft_file: Path) -> None:
    """Takes the update's own lines back, since `commit` may hold other decisions, and remakes the draft."""
    repository, target = change.repository, target_of(change.workspace, record)
    name = change.git_name(target) if target else ""
    before = repository.git.file_at(f"{commit}^", name) if target else None
    restored = None
    if target and before is not None and not repository.changed(name):
        restored = without_diff(read_text(target), textwrap.dedent(record.body), decode_text(before))
    if target is None or restored is None:
        raise UserError(
            f"{record.field('target')} has changed since this update, and undoing would lose that.",
            hint=f"Edit it by hand: `git show {commit[:7]}` shows what the update changed.",
        )
    approved = join_frontmatter(record.frontmatter, read_text(target))
    change.write(target, _saved_like(target.read_bytes(), restored))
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
    if _changes_a_tools_text(read_text(target).splitlines(), draft.body.splitlines()):
        raise UserError(
            f"This changes text in {name} that is marked as another tool's, which would overwrite it.",
            hint=f"Change that tool's source, or move the change with `thrice edit {draft.name}`.",
        )
    return target


def _changes_a_tools_text(before: list[str], after: list[str]) -> bool:
    def theirs(lines: list[str]) -> list[list[str]]:
        return [[lines[n] for n in region.lines] for region in marked_regions(lines) if region.is_claimed]

    return any(text not in theirs(after) for text in theirs(before))


def _saved_like(original: bytes, text: str) -> bytes:
    """With the original's encoding, byte order mark and line ends."""
    return (
        Lines.of(original)._replace(lines=text.removeprefix("\ufeff").removesuffix("\n").split("\n")).encode()
    )
