"""The decisions that commit a draft: approve, as a skill, a rule or an update, and submit."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from thrice.errors import UserError
from thrice.model.candidates import APPROVED, GUARD
from thrice.review.checks.content import rule_text
from thrice.review.decisions import preconditions
from thrice.review.decisions.commit_message import Summary
from thrice.review.decisions.decision_line import decision_on
from thrice.review.decisions.markers import as_approved, loadable
from thrice.review.decisions.personal import create_personal_workspace
from thrice.review.decisions.transaction import Outcome, Transaction, deciding
from thrice.review.decisions.updates import apply_update
from thrice.review.queue.drafts import RULE, UPDATE, find_draft, find_drafts, newest_provenance
from thrice.review.record.approved_items import RULE_RECORDS, WATCH_RECORDS
from thrice.review.record.guards import note_answer
from thrice.review.rules.placement import Placement, placement_for
from thrice.review.rules.pointers import add_offer, add_pointers
from thrice.review.rules.rule_bullets import add_rule
from thrice.workspace.decisions import Decision
from thrice.workspace.files import read_text
from thrice.workspace.locks import locked
from thrice.workspace.paths import DRAFTS, SKILLS, Workspace
from thrice.workspace.skills import HIDDEN_SKILL_FILE, SKILL_FILE, Skill


def approve_drafts(
    workspace: Workspace,
    references: Sequence[str],
    *,
    shown: Sequence[str] = (),
    form: str = "",
    personal: bool = False,
    commits: bool = True,
    message: str = "",
    allowed: Collection[str] = (),
    deliver_to: Collection[str] = (),
) -> list[Outcome]:
    """All of them in two commits, or none. `shown` are the digests that the person saw.

    `form` is "rules", "agents" or "skill", for the rule drafts. The agents in `deliver_to` get what leads
    them to the rules, where they need it.
    """
    with deciding(workspace):
        drafts = [draft.skill for draft in find_drafts(workspace, references, shown)]
        # An update replaces its whole file, so it comes before any rule that is added there.
        drafts.sort(key=lambda draft: not _is_update(draft))
        for draft in drafts:
            preconditions.require_fit_to_commit(workspace, draft, was_shown=bool(shown), allowed=allowed)
        place = _placement(workspace, drafts, form, personal, deliver_to)
        target = create_personal_workspace(workspace) if personal else workspace
        _require_room(workspace, target, drafts, place)
        with (
            locked(target.lock_file),
            Transaction(
                target, _decision(drafts[0]), origin=workspace, commits=commits, message=message
            ) as change,
        ):
            drafts = _commit_drafts(change, drafts, place)
            for draft in drafts:
                change.turn_to(_decision(draft))
                change.afterwards(draft, "" if _is_update(draft) else APPROVED)
                if _is_update(draft):
                    _apply_update(change, draft)
                elif draft.field("kind") in WATCH_RECORDS:
                    _add_watch(change, draft)
                elif place and _is_rule(draft):
                    _add_rule(change, draft, place, deliver_to)
                else:
                    _add_skill(change, draft)
            return change.outcomes()


def approve_draft(
    workspace: Workspace, reference: str, *, shown: str | None = None, **options: Any
) -> Outcome:
    return approve_drafts(workspace, [reference], shown=[] if shown is None else [shown], **options)[0]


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
            summary = _summary("Submit", "draft", change.journal.decision.name, draft)
            folder = _stage_draft(change, draft)
            if not change.has_staged():
                raise UserError(
                    f"{draft.name} is already submitted.", hint="Push the branch, for a teammate to review."
                )
            return change.conclude(summary, folder)


def _commit_drafts(change: Transaction, drafts: list[Skill], place: Placement | None) -> list[Skill]:
    """`git log --follow` traces only what was committed before a move. Gives the drafts as now placed."""
    if place:
        change.require_committed(change.workspace.shared(place.file))  # before any hook has run
    staged = [
        draft if _is_update(draft) else draft._replace(file=_stage_draft(change, draft) / HIDDEN_SKILL_FILE)
        for draft in drafts
    ]
    change.commit_drafts([draft.frontmatter["name"] for draft in drafts if not _is_update(draft)])
    return staged


def _add_skill(change: Transaction, draft: Skill) -> None:
    name = draft.frontmatter["name"]
    folder = change.workspace.shared(SKILLS) / name
    summary = _summary("Approve", "skill", name, draft)
    _promote(change, draft, folder / SKILL_FILE)
    change.link(name)
    change.record(summary, folder)


def _add_rule(change: Transaction, draft: Skill, place: Placement, agents: Collection[str]) -> None:
    name, shared = draft.frontmatter["name"], change.workspace.shared
    record = shared(RULE_RECORDS) / name / HIDDEN_SKILL_FILE
    summary = _summary("Approve", "rule", name, draft)
    _promote(change, draft, record, added_to=place.file)
    if place.first and not shared(place.first.file).exists():
        add_offer(change, place.first)
    add_rule(change, name, rule_text(draft), place.file)
    add_pointers(change, place.file, agents)
    change.record(summary, shared(place.file), place.file)


def _add_watch(change: Transaction, draft: Skill) -> None:
    name, kind = draft.frontmatter["name"], draft.field("kind")
    folder = change.workspace.shared(WATCH_RECORDS[kind]) / name
    summary = _summary("Approve", kind, name, draft)
    _promote(change, draft, folder / HIDDEN_SKILL_FILE)
    if kind == GUARD:
        note_answer(change.workspace, draft, agrees=True)
    change.record(summary, folder)


def _apply_update(change: Transaction, draft: Skill) -> None:
    summary = _summary("Update", "skill", draft.name, draft)._replace(what="")
    if target := draft.field("target"):
        summary = _summary("Update", "file", target, draft)
    change.record(summary, apply_update(change, draft))


def _promote(change: Transaction, draft: Skill, file: Path, **metadata: str) -> None:
    folder = file.parent
    change.move(draft.folder, folder)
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


def _placement(
    workspace: Workspace, drafts: list[Skill], form: str, personal: bool, deliver_to: Collection[str]
) -> Placement | None:
    """Where the rules go. None where no draft becomes one. It refuses options that fit no draft."""
    has_rules = any(map(_is_rule, drafts))
    if form not in ("", "skill") and not has_rules:
        raise UserError(f"{drafts[0].name} is not a rule draft.", hint="Leave out `--as`.")
    if form not in ("", "skill") and personal:
        raise UserError("Only skills can be personal.", hint="Leave out `--user`, or use `--as skill`.")
    if personal and any(draft.field("target") or draft.field("kind") in WATCH_RECORDS for draft in drafts):
        raise UserError("Only skills can be personal.", hint="Leave out `--user`.")
    if has_rules and not personal and form != "skill":
        return placement_for(workspace, form)
    if deliver_to:
        raise UserError("Only a rule needs delivering.", hint="Leave out `--deliver`.")
    return None


def _require_room(origin: Workspace, target: Workspace, drafts: list[Skill], place: Placement | None) -> None:
    taken: dict[str, str] = {}
    for draft in drafts:
        preconditions.require_movable(origin, target, draft)
        name = draft.field("target") or draft.frontmatter["name"]
        if (other := taken.setdefault(name, draft.name)) != draft.name:
            raise UserError(
                f"{other} and {draft.name} would both write {name}.", hint="Approve one at a time."
            )
        if not _is_update(draft):
            hint = f"Give the draft another `name` with `thrice edit {draft.name}`."
            preconditions.require_free_name(target, name, hint=hint, linked=not (place and _is_rule(draft)))


def _summary(verb: str, noun: str, name: str, draft: Skill) -> Summary:
    """Only from what the same commit holds, and the person has seen."""
    what = rule_text(draft) if _is_rule(draft) else draft.field("description")
    return Summary(verb, noun, name, what, str(newest_provenance(draft).facts.get("why") or ""))


def _decision(draft: Skill) -> Decision:
    decision = decision_on(draft, "updated" if _is_update(draft) else "approved")
    return decision._replace(name=draft.frontmatter["name"])


def _is_update(draft: Skill) -> bool:
    return draft.field("kind") == UPDATE


def _is_rule(draft: Skill) -> bool:
    return draft.field("kind") == RULE
