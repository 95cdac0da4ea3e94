"""The decisions that keep a draft out of use: reject, reopen and defer."""

import re
from collections.abc import Sequence
from pathlib import Path

from thrice.errors import UserError
from thrice.model.candidates import DRAFTED, REJECTED, SUPPRESSED
from thrice.model.signatures import hash_steps, is_same_routine
from thrice.review.decisions import preconditions
from thrice.review.decisions.commit_message import Summary
from thrice.review.decisions.decision_line import decision_on
from thrice.review.decisions.transaction import Outcome, Transaction, deciding
from thrice.review.queue.defers import defer_key, set_defer_count
from thrice.review.queue.drafts import UPDATE, Draft, find_draft, find_drafts
from thrice.review.queue.ideas import idea_of
from thrice.text import slug
from thrice.workspace.candidates import CandidateStore
from thrice.workspace.decisions import Decision, read_decisions, standing
from thrice.workspace.log.events import log_own_event
from thrice.workspace.paths import DRAFTS, Workspace
from thrice.workspace.redaction import redactor_for


def reject_drafts(
    workspace: Workspace,
    references: Sequence[str],
    reason: str,
    *,
    shown: Sequence[str] = (),
    message: str = "",
) -> list[Outcome]:
    """All of them in one commit, or none."""
    if not reason.strip():
        raise UserError("A rejection needs a reason.", hint='Give one, such as `--reason "too rare"`.')
    with deciding(workspace):
        drafts = [draft.skill for draft in find_drafts(workspace, references, shown)]
        reason = redactor_for(workspace)(reason).strip()
        decisions = [
            idea_of(workspace, one).marked_on(decision_on(one, "rejected", reason)) for one in drafts
        ]
        with Transaction(workspace, decisions[0], message=message) as change:
            for draft, unsigned in zip(drafts, decisions, strict=True):
                preconditions.require_movable(workspace, workspace, draft)
                change.turn_to(unsigned)
                decision = change.journal.decision
                # Turning an update down says nothing against the skill.
                change.afterwards(draft, "" if decision.kind == UPDATE else REJECTED, decision.ts)
                change.copy(draft.folder, backup_of(workspace, decision))
                change.remove(draft.folder)
                change.record(Summary("Reject", "draft", decision.name, why=reason.splitlines()[0]))
            return change.outcomes()


def reject_draft(
    workspace: Workspace, reference: str, reason: str, *, shown: str | None = None, message: str = ""
) -> Outcome:
    digests = [] if shown is None else [shown]
    return reject_drafts(workspace, [reference], reason, shown=digests, message=message)[0]


def reopen_rejection(workspace: Workspace, reference: str, *, message: str = "") -> Outcome:
    """Takes back anyone's rejection, and brings the draft back where this machine has it."""
    with deciding(workspace):
        rejection = _find_rejection(workspace, reference)
        with Transaction(
            workspace, rejection._replace(action="reopened", reason="", words=(), events=()), message=message
        ) as change:
            return change.conclude(Summary("Reopen", "", rejection.name), restore_rejected(change, rejection))


def defer_draft(workspace: Workspace, reference: str, *, message: str = "") -> Draft:
    with deciding(workspace):
        draft = find_draft(workspace, reference)
        count = draft.defer_count + 1
        set_defer_count(workspace, defer_key(draft.skill), count)
        facts = {"cluster_id": draft.skill.field("cluster_id"), "defer_count": count}
        facts |= {"message": message} if message else {}
        log_own_event(workspace, "skill-deferred", draft.name, facts)
        return draft._replace(defer_count=count)


def restore_rejected(change: Transaction, rejection: Decision) -> Path | None:
    backup = backup_of(change.workspace, rejection)
    folder = change.workspace.private(DRAFTS) / slug(rejection.name)
    can_restore = backup.is_dir() and not folder.exists()
    if can_restore:
        change.copy(backup, folder)
    if rejection.kind != UPDATE:
        change.afterwards(None, DRAFTED if can_restore else SUPPRESSED)
    return folder if can_restore else None


def backup_of(workspace: Workspace, rejection: Decision) -> Path:
    moment = re.sub(r"\D", "", rejection.ts)
    return workspace.state / "backups" / "rejected" / f"{moment}-{slug(rejection.name)}"


def _find_rejection(workspace: Workspace, reference: str) -> Decision:
    latest = {found.cluster_id or found.name: found for found in standing(read_decisions(workspace))}
    rejections = [found for found in latest.values() if found.action == "rejected"]
    for found in reversed(rejections):
        if reference == found.name or (len(reference) >= 4 and found.cluster_id.startswith(reference)):
            return found
    candidate = CandidateStore(workspace).find(reference)
    signature = hash_steps(candidate.signature)
    for found in reversed(rejections):  # made under another id, perhaps by a teammate
        if candidate.cluster_id in (found.cluster_id, *found.merged) or is_same_routine(
            signature, found.signature
        ):
            return found
    if not candidate.rejected_at:
        raise UserError(f"{reference} is not rejected.", hint="Run `thrice candidates --all` for its state.")
    name = slug(candidate.suggested_skill_name) or "unnamed"
    return Decision("", "rejected", name, "", "", candidate.cluster_id, signature, kind=candidate.kind)
