"""Reverses the person's own latest decision with a new one, so that the record of both stays."""

from pathlib import Path

from thrice.agents.links import draft_file_name
from thrice.errors import UserError
from thrice.model.candidates import APPROVED, DRAFTED, REJECTED
from thrice.review.checks.content import rule_text
from thrice.review.decisions import preconditions
from thrice.review.decisions.commit_message import Summary
from thrice.review.decisions.markers import as_draft, with_rule
from thrice.review.decisions.personal import personal_workspace, require_personal_workspace
from thrice.review.decisions.reject import backup_of, restore_rejected
from thrice.review.decisions.repository import Repository
from thrice.review.decisions.transaction import Outcome, Transaction, deciding
from thrice.review.decisions.updates import take_back_update
from thrice.review.queue.drafts import UPDATE, files_in
from thrice.review.record.approved_items import RULE_RECORDS, WATCH_RECORDS, Kept, everything_kept, is_about
from thrice.review.record.commits import first_committed
from thrice.review.record.guards import approved_guards, note_answer
from thrice.review.rules.rule_bullets import add_rule, remove_rule
from thrice.review.rules.rule_lines import RuleFinder, rule_file
from thrice.text import slug
from thrice.workspace.candidates import CandidateStore
from thrice.workspace.decisions import Decision, read_decisions, standing
from thrice.workspace.files import read_text
from thrice.workspace.locks import locked
from thrice.workspace.paths import DRAFTS, SKILLS, Workspace
from thrice.workspace.provenance import provenance_files
from thrice.workspace.skills import HIDDEN_SKILL_FILE, RETIRED_SKILL_FILE, SKILL_FILE, drafted_skills


def undo_latest(
    workspace: Workspace, name: str | None = None, *, personal: bool = False, message: str = ""
) -> tuple[Decision, Outcome]:
    """The decision that was reversed, and the one that reversed it."""
    with deciding(workspace):
        place, latest = _latest_own(workspace, name, personal)
        reversal = latest._replace(action="undone", reason=f"was {latest.action}", undoes=latest.ts)
        with (
            locked(place.lock_file),
            Transaction(place, reversal, origin=workspace, message=message) as change,
        ):
            path = _REVERSALS[latest.action](change, workspace, latest._replace(name=slug(latest.name)))
            return latest, change.conclude(Summary("Undo:", "", f"{latest.name} {latest.action}"), path)


def withdraw_agreement(workspace: Workspace, name: str) -> bool:
    """Says whether NAME is a teammate's guard that this person had agreed to. Only they are affected."""
    agreed = [
        guard.record for guard in approved_guards(workspace) if guard.answer and guard.record.name == name
    ]
    if not agreed or any(made.name == name for made in _own_decisions(workspace)):
        return False
    note_answer(workspace, agreed[0], agrees=False)
    return True


def _unapprove(change: Transaction, origin: Workspace, approval: Decision) -> Path:
    kept, _ = _unchanged_since(change, approval)
    removed = remove_rule(change, kept.skill) if kept.state == "rule" else None
    if kept.state == "rule" and not removed:
        raise _changed(rule_file(kept.skill), approval)
    draft = _back_to_draft(change, origin, kept)
    if removed and removed.wording != rule_text(kept.skill):
        file = draft / draft_file_name(origin)
        change.write(file, with_rule(read_text(file), removed.wording).encode())
    change.unlink(approval.name)
    change.remove(kept.skill.folder)
    change.afterwards(None, DRAFTED)
    return draft


def _unupdate(change: Transaction, origin: Workspace, update: Decision) -> Path:
    kept, commit = _unchanged_since(change, update)
    draft = _back_to_draft(change, origin, kept)
    take_back_update(change, kept, commit, draft / draft_file_name(origin))
    return draft


def _unreject(change: Transaction, _: Workspace, rejection: Decision) -> Path | None:
    return restore_rejected(change, rejection)


def _unreopen(change: Transaction, origin: Workspace, reopening: Decision) -> None:
    rejections = [
        found
        for found in standing(read_decisions(origin))
        if (found.action, found.cluster_id, found.name) == ("rejected", reopening.cluster_id, reopening.name)
    ]
    rejection = rejections[-1] if rejections else reopening
    for draft in drafted_skills(origin):
        if is_about(reopening, draft):
            change.remove(backup_of(origin, rejection))
            change.copy(draft.folder, backup_of(origin, rejection))
            change.remove(draft.folder)
    change.afterwards(None, "" if reopening.kind == UPDATE else REJECTED, rejection.ts)


def _unsubmit(change: Transaction, origin: Workspace, submission: Decision) -> Path | None:
    submitted, private = origin.shared(DRAFTS) / submission.name, origin.private(DRAFTS) / submission.name
    if not submitted.is_dir():
        return None
    if private != submitted:
        preconditions.require_absent(origin, private, hint="Decide that draft first.")
    change.untrack(submitted)
    if private != submitted:
        change.copy(submitted, private)
        change.remove(submitted)
    if (private / HIDDEN_SKILL_FILE).exists():
        (private / HIDDEN_SKILL_FILE).replace(private / draft_file_name(origin))
    return private


def _unretire(change: Transaction, _: Workspace, retirement: Decision) -> Path:
    workspace = change.workspace
    retired = [
        kept.skill
        for kept in everything_kept(workspace)
        if kept.state == "retired" and slug(kept.skill.name.partition(".")[0]) == retirement.name
    ]
    if not retired:
        raise UserError(f"The retired copy of {retirement.name} is gone.", hint="Restore it from git.")
    skill = max(retired, key=lambda skill: (len(skill.name), skill.name))
    rules = rule_file(skill)
    records = RULE_RECORDS if rules else WATCH_RECORDS.get(skill.field("kind"))
    preconditions.require_free_name(
        workspace, retirement.name, hint="Retire or rename it first.", linked=not records
    )
    change.require_committed(skill.folder)
    last = RuleFinder(workspace).last_seen(skill) if rules else None
    folder = workspace.shared(records or SKILLS) / retirement.name
    change.move(skill.folder, folder)
    for path in files_in(folder):
        if path.name == RETIRED_SKILL_FILE:
            change.rename_skill_file(path, HIDDEN_SKILL_FILE if records else SKILL_FILE)
    if rules:
        add_rule(change, retirement.name, *(last.wording, last.file) if last else (rule_text(skill), rules))
    elif provenance_files(folder) and not records:
        change.link(retirement.name)
    change.afterwards(None, APPROVED)
    return folder


_REVERSALS = {
    "approved": _unapprove,
    "updated": _unupdate,
    "rejected": _unreject,
    "reopened": _unreopen,
    "submitted": _unsubmit,
    "retired": _unretire,
}


def _latest_own(workspace: Workspace, name: str | None, personal: bool) -> tuple[Workspace, Decision]:
    """A personal skill's approval counts too, where its candidate is this repository's."""
    found = [] if personal else [(workspace, decision) for decision in _own_decisions(workspace)]
    if store := (require_personal_workspace() if personal else personal_workspace()):
        ours = CandidateStore(workspace).by_id
        found += [(store, made) for made in _own_decisions(store) if personal or made.cluster_id in ours]
    if name:
        named = [pair for pair in found if pair[1].name == name]
        found = named or [pair for pair in found if len(name) >= 4 and pair[1].cluster_id.startswith(name)]
    if not found:
        about = f" on {name!r}" if name else ""
        raise UserError(
            f"You have made no decision{about} to undo.", hint="Run `thrice log` to see everyone's."
        )
    place, latest = sorted(found, key=lambda pair: pair[1].ts)[-1]
    for later in standing(read_decisions(place)):
        if later.ts > latest.ts and (later.cluster_id, later.name) == (latest.cluster_id, latest.name):
            raise UserError(
                f"{later.who} has since {later.action} {later.name}.", hint="Ask them to undo that first."
            )
    return place, latest


def _own_decisions(workspace: Workspace) -> list[Decision]:
    me = Repository(workspace).author()
    decisions = standing(read_decisions(workspace))
    return [
        made
        for made in decisions
        if made.action in _REVERSALS and made.line() == made._replace(who=me).line()
    ]


def _unchanged_since(change: Transaction, decision: Decision) -> tuple[Kept, str]:
    """What the decision made, and its commit."""
    repository = change.repository
    committed = first_committed(repository).get(decision[:3])
    for kept in everything_kept(change.workspace):
        if committed and kept.state != "retired" and kept.skill.name == decision.name:
            folder = change.git_name(kept.skill.folder)
            if not repository.changed(folder) and not repository.differs_from(committed[1], folder):
                return kept, committed[1]
    raise _changed(decision.name, decision)


def _changed(what: str, decision: Decision) -> UserError:
    return UserError(
        f"{what} has changed since it was {decision.action}, and undoing would lose that.",
        hint=f"Run `thrice retire {decision.name}` to take it out of use.",
    )


def _back_to_draft(change: Transaction, origin: Workspace, kept: Kept) -> Path:
    draft = origin.private(DRAFTS) / kept.skill.name
    preconditions.require_absent(origin, draft, hint="Decide that draft first.")
    change.copy(kept.skill.folder, draft)
    change.remove(draft / kept.skill.file.name)
    change.write(draft / draft_file_name(origin), as_draft(read_text(kept.skill.file)).encode())
    return draft
