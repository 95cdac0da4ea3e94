"""The decisions that commit a draft: approve, as a skill, a rule or an update, and submit."""

from collections.abc import Collection
from pathlib import Path

from thrice.errors import UserError
from thrice.model.candidates import APPROVED
from thrice.review.decisions import preconditions
from thrice.review.decisions.decision_line import decision_on
from thrice.review.decisions.file_updates import apply_to_target
from thrice.review.decisions.markers import as_approved, loadable
from thrice.review.decisions.personal import create_personal_workspace
from thrice.review.decisions.transaction import Outcome, Transaction, deciding
from thrice.review.queue.drafts import RULE, UPDATE, file_digest, files_in, find_draft
from thrice.review.record.approved_items import RULE_RECORDS, WATCH_RECORDS
from thrice.review.record.guards import note_answer
from thrice.review.rules.pointers import add_pointers, keep_claude_file_read
from thrice.review.rules.rule_bullets import RULE_FILES, add_rule
from thrice.workspace.files import read_text
from thrice.workspace.locks import locked
from thrice.workspace.paths import DRAFTS, SKILLS, Workspace
from thrice.workspace.provenance import provenance_files
from thrice.workspace.skills import HIDDEN_SKILL_FILE, SKILL_FILE, Skill, read_skill


def approve_draft(
    workspace: Workspace,
    reference: str,
    *,
    shown: str | None = None,
    form: str = "",
    personal: bool = False,
    commits: bool = True,
    message: str = "",
    allowed: Collection[str] = (),
    deliver_to: Collection[str] = (),
) -> Outcome:
    """`shown` is the digest that the person saw. `form` is "rules", "agents" or "skill", for a rule draft.

    The agents in `deliver_to` get a line in their instructions that leads to the rule, where they need one.
    """
    with deciding(workspace):
        draft = find_draft(workspace, reference, shown).skill
        preconditions.require_fit_to_commit(workspace, draft, was_shown=shown is not None, allowed=allowed)
        rules = _rule_file_for(draft, form, personal)
        if deliver_to and not rules:
            raise UserError("Only a rule needs delivering.", hint="Leave out `--deliver`.")
        if personal and (draft.field("target") or draft.field("kind") in WATCH_RECORDS):
            raise UserError("Only skills can be personal.", hint="Leave out `--user`.")
        target = create_personal_workspace(workspace) if personal else workspace
        preconditions.require_movable(workspace, target, draft)
        name = draft.frontmatter["name"]
        is_update = draft.field("kind") == UPDATE
        decision = decision_on(draft, "updated" if is_update else "approved")._replace(name=name)
        with (
            locked(target.lock_file),
            Transaction(target, decision, origin=workspace, commits=commits, message=message) as change,
        ):
            if is_update:
                change.afterwards(draft, "")
                return apply_to_target(change, draft) if draft.field("target") else _update(change, draft)
            hint = f"Give the draft another `name` with `thrice edit {draft.name}`."
            preconditions.require_free_name(target, name, hint=hint, linked=not rules)
            change.afterwards(draft, APPROVED)
            if draft.field("kind") in WATCH_RECORDS:
                return _add_watch(change, draft, name)
            if rules:
                return _add_rule(change, draft, name, rules, deliver_to)
            return _add_skill(change, draft, name)


def submit_draft(
    workspace: Workspace,
    reference: str,
    *,
    shown: str | None = None,
    message: str = "",
    allowed: Collection[str] = (),
) -> Outcome:
    with deciding(workspace):
        draft = find_draft(workspace, reference, shown).skill
        preconditions.require_fit_to_commit(workspace, draft, was_shown=shown is not None, allowed=allowed)
        preconditions.require_movable(workspace, workspace, draft)
        with Transaction(workspace, decision_on(draft, "submitted"), message=message) as change:
            change.afterwards(draft, "")
            folder = _stage_draft(change, draft)
            if not change.has_staged():
                raise UserError(
                    f"{draft.name} is already submitted.", hint="Push the branch, for a teammate to review."
                )
            return change.conclude(f"Submit draft {change.journal.decision.name} for review", folder)


def _add_skill(change: Transaction, draft: Skill, name: str) -> Outcome:
    folder = change.workspace.shared(SKILLS) / name
    _promote(change, draft, folder / SKILL_FILE)
    change.link(name)
    return change.conclude(f"Approve skill {name}", folder)


def _add_rule(change: Transaction, draft: Skill, name: str, file: str, agents: Collection[str]) -> Outcome:
    change.require_committed(change.workspace.shared(file))
    _promote(change, draft, change.workspace.shared(RULE_RECORDS) / name / HIDDEN_SKILL_FILE, added_to=file)
    kept = keep_claude_file_read(change, file)
    add_rule(change, draft, file)
    added = [f"Added to {offer.file}: {offer.line}" for offer in add_pointers(change, file, agents)]
    outcome = change.conclude(f"Approve rule {name}", change.workspace.shared(file))
    return outcome._replace(rules=file, notes=outcome.notes + kept + added)


def _add_watch(change: Transaction, draft: Skill, name: str) -> Outcome:
    kind = draft.field("kind")
    folder = change.workspace.shared(WATCH_RECORDS[kind]) / name
    _promote(change, draft, folder / HIDDEN_SKILL_FILE)
    if kind == "guard":
        note_answer(change.workspace, draft, agrees=True)
    return change.conclude(f"Approve {kind} {name}", folder)


def _update(change: Transaction, draft: Skill) -> Outcome:
    folder = change.workspace.shared(SKILLS) / draft.name
    skill = _skill_to_update(draft, folder)
    change.require_committed(folder)
    for path in files_in(draft.folder):
        if path != draft.file:
            change.copy(path, folder / path.relative_to(draft.folder))
    kept = {"kind": skill.field("kind"), "internal": skill.field("internal") == "True"}
    change.write(skill.file, as_approved(read_text(draft.file), **kept).encode())
    change.stage(folder)
    change.remove(draft.folder)
    change.link(draft.name)
    return change.conclude(f"Update skill {draft.name}", folder)


def _promote(change: Transaction, draft: Skill, file: Path, **metadata: str) -> None:
    """Commits the draft, then moves it: `git log --follow` traces only what was committed before a move."""
    source, folder = _stage_draft(change, draft), file.parent
    change.commit(f"Draft {folder.name}")
    change.move(source, folder)
    change.rename_skill_file(folder / HIDDEN_SKILL_FILE, file.name)
    change.write(file, as_approved(read_text(file), **metadata).encode())
    change.stage(folder)


def _stage_draft(change: Transaction, draft: Skill) -> Path:
    """Stages the draft in the worktree that commits it: as UTF-8 with LF, named so that nothing loads it."""
    folder = change.workspace.shared(DRAFTS) / draft.name
    if folder != draft.folder:
        preconditions.require_absent(change.workspace, folder, hint="Move it away, then try again.")
        change.copy(draft.folder, folder)
        change.remove(draft.folder)
    change.protect(folder)
    file = folder / draft.file.name
    change.write(file, loadable(read_text(file)).encode())
    file.replace(folder / HIDDEN_SKILL_FILE)
    change.stage(folder)
    return folder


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


def _rule_file_for(draft: Skill, form: str, personal: bool) -> str:
    """The file that a rule goes to, or "" when the draft becomes a skill."""
    is_rule = draft.field("kind") == RULE
    if form in RULE_FILES and not is_rule:
        raise UserError(f"{draft.name} is not a rule draft.", hint="Leave out `--as`.")
    if form in RULE_FILES and personal:
        raise UserError("Only skills can be personal.", hint="Leave out `--user`, or use `--as skill`.")
    return RULE_FILES.get(form or "rules", "") if is_rule and not personal else ""
