"""Writes drafts. A draft that exists is never written over."""

import os
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from thrice.agents.links import draft_file_name
from thrice.drafting import file_updates
from thrice.drafting.render import SIDE_FILE, Renderer
from thrice.errors import UserError
from thrice.mishaps import surviving
from thrice.model.candidates import APPROVED, REJECTED, SURFACED, Candidate
from thrice.model.signatures import hash_steps, is_same_routine
from thrice.privacy.names import name_pattern
from thrice.privacy.redact import Redactor
from thrice.review.queue.drafts import UPDATE, file_digest, target_of
from thrice.review.record.approved_items import RULE_RECORDS, UPDATE_RECORDS, WATCH_RECORDS
from thrice.scan.combine import combined, merged_ids
from thrice.scan.triage import competes, triage
from thrice.text import slug
from thrice.upkeep.audit.summary import latest_findings
from thrice.upkeep.audit.updates import FileUpdate, due_updates, files_for
from thrice.upkeep.checkup import check_skills
from thrice.upkeep.drift import Drift, find_drift, update_files
from thrice.upkeep.followed_skills import followed_skills
from thrice.upkeep.guards.offers import due_guards
from thrice.upkeep.logged_work import logged_work
from thrice.workspace.candidates import CandidateStore
from thrice.workspace.files import read_optional, read_text, write_atomic
from thrice.workspace.git import Git
from thrice.workspace.locks import locked
from thrice.workspace.log.events import log_own_event
from thrice.workspace.mishaps import recording_mishaps
from thrice.workspace.paths import DRAFTS, SKILLS, TEMPLATES, Workspace
from thrice.workspace.person import names_of_person
from thrice.workspace.scaffold import initialise
from thrice.workspace.settings import Settings, load_settings
from thrice.workspace.skills import (
    PROVENANCE_FILE,
    SKILL_FILE,
    Skill,
    approved_skills,
    digest,
    drafted_skills,
    read_skill,
    skills_in,
)

_SCRIPT_PATH = re.compile(r"scripts/[\w-]+\.\w+")  # a candidate is a file that anyone may have edited


class Drafted(NamedTuple):
    written: list[Skill]
    held_back: int  # candidates not drafted because `max_pending` drafts are waiting
    mishaps: tuple[str, ...] = ()


def draft_candidates(workspace: Workspace, references: Sequence[str] = ()) -> Drafted:
    """Drafts the named candidates, or else those that have surfaced and the updates that are due."""
    settings = load_settings(workspace)
    initialise(workspace)
    with locked(workspace.lock_file), recording_mishaps(workspace, "drafting") as mishaps:
        store = CandidateStore(workspace)
        # A scan with `--top` may have surfaced more or fewer than the setting would.
        states = [candidate.state for candidate in store.ranked() if competes(candidate)]
        top = max((place for place, state in enumerate(states, 1) if state == SURFACED), default=None)
        ranked = triage(workspace, top, store)
        chosen = [_undecided(store.find(name)) for name in references] or [
            c for c in ranked if c.state == SURFACED
        ]
        pending = drafted_skills(workspace)
        drafted = {key for draft in pending for key in (draft.field("cluster_id"), *merged_ids(draft))}
        chosen = list({c.cluster_id: c for c in chosen if c.cluster_id not in drafted}.values())
        if not references:
            chosen = [c for c in chosen if c.kind != UPDATE or _updated_text(workspace, c) is not None]
        drifts = [] if references else _drift(workspace, settings, {draft.name for draft in pending})
        updates = [] if references else _file_updates(workspace, settings, pending, drifts)
        guards = [] if references else due_guards(workspace, settings)
        due = [
            *(partial(_write, workspace, settings, candidate) for candidate in chosen),
            *(partial(_write, workspace, settings, guard) for guard in guards),
            *(partial(_write_update, workspace, settings, drift) for drift in drifts),
            *(partial(_write_file_update, workspace, settings, update) for update in updates),
        ]
        written, room = [], max(settings.max_pending - len(pending), 0)
        for write in due[:room]:
            with surviving("one draft"):
                written.append(write())
        if written:
            triage(workspace, top, store)
    return Drafted(written, len(due[room:]), tuple(mishaps))


def follow_changed_targets(workspace: Workspace) -> None:
    """Makes a model's untouched updates again, where their file has changed since. Two may share a file."""
    for draft in drafted_skills(workspace):
        target = target_of(workspace, draft)
        if target and draft.field("written_by") and file_digest(target) != draft.field("base_sha256"):
            with suppress(UserError):  # approval says why it cannot be applied
                if _is_untouched(workspace, draft):
                    refresh_draft(workspace, draft.name)


def refresh_draft(workspace: Workspace, reference: str) -> Skill:
    """Renews an uncommitted draft's evidence and redaction. SKILL.md keeps the person's edits."""
    settings = load_settings(workspace)
    with locked(workspace.lock_file):
        store, drafts = CandidateStore(workspace), drafted_skills(workspace)
        named = next((draft for draft in drafts if draft.name == reference), None)
        if named and named.field("target") and not named.field("written_by"):
            return _redraft_file_update(workspace, settings, named)
        if named and named.field("kind") == UPDATE and not named.field("target"):
            return _redraft_update(workspace, settings, named)
        candidate = store.find(named.field("cluster_id") if named else reference)
        draft = named or next((d for d in drafts if d.field("cluster_id") == candidate.cluster_id), None)
        if draft is None or (draft.field("kind") == UPDATE and candidate.kind != UPDATE):
            raise UserError(f"{reference} has no draft to refresh.", hint=f"Run `thrice draft {reference}`.")
        _require_uncommitted(workspace, draft)
        others = [
            store.by_id[key] for key in merged_ids(draft) if key in store.by_id and not candidate.merged
        ]
        files = draft_files(workspace, settings, combined(candidate, *others), draft.name, draft.file.name)
        text = read_text(draft.file)
        if candidate.kind != UPDATE and digest(text.encode()) != _written_digest(
            workspace, candidate.cluster_id
        ):
            redact = Redactor(settings.redact)
            edited = text.replace(
                draft.field("provenance_sha256") or "\0", digest(files[PROVENANCE_FILE].encode())
            )
            files = {PROVENANCE_FILE: files[PROVENANCE_FILE], draft.file.name: redact.without_secrets(edited)}
        else:
            _note_written(workspace, candidate, files[draft.file.name])
        _back_up(workspace, draft)
        for name, content in files.items():
            write_atomic(draft.folder / name, content)
        return _skill_at(draft.folder)


def place_draft(workspace: Workspace, name: str, files: dict[str, str]) -> Skill:
    """Makes a draft's folder appear whole or not at all."""
    folder = workspace.private(DRAFTS) / name
    scratch = folder.with_name(".unfinished")
    shutil.rmtree(scratch, ignore_errors=True)
    for file, content in files.items():
        write_atomic(scratch / file, content)
    scratch.rename(folder)
    return _skill_at(folder)


def withdraw_templates(workspace: Workspace, written: Candidate) -> None:
    """A model's draft takes the place of a template's on the same trap or routine, unless that was edited."""
    for draft in drafted_skills(workspace):
        key, steps = draft.field("cluster_id"), draft.field("signature").split(",")
        is_same = key in written.merged or is_same_routine(hash_steps(written.signature), steps)
        if is_same and not draft.field("written_by") and _is_untouched(workspace, draft):
            with suppress(UserError):
                _require_uncommitted(workspace, draft)
                shutil.rmtree(draft.folder)


def _is_untouched(workspace: Workspace, draft: Skill) -> bool:
    return digest(draft.file.read_bytes()) == _written_digest(workspace, draft.field("cluster_id"))


def _require_uncommitted(workspace: Workspace, draft: Skill) -> None:
    if draft.folder.is_relative_to(workspace.root) and Git(workspace.root).tracked(str(draft.folder)):
        raise UserError(
            f"{draft.name} is committed, so its provenance can no longer change.",
            hint="Approve or reject it; later evidence arrives as an update.",
        )


def _back_up(workspace: Workspace, draft: Skill) -> None:
    shutil.copytree(draft.folder, workspace.state / "backups" / f"{draft.name}-{os.urandom(4).hex()}")


def _drift(workspace: Workspace, settings: Settings, pending: set[str]) -> list[Drift]:
    skills = followed_skills(workspace)
    drifted = check_skills(workspace, settings, skills).drifted.keys() - pending
    skills = [found for found in skills if found.skill.name in drifted]
    return find_drift(workspace, settings, skills, logged_work(workspace)) if skills else []


def _write_update(workspace: Workspace, settings: Settings, drift: Drift) -> Skill:
    name = drift.followed.skill.name
    draft = place_draft(workspace, name, update_files(workspace, settings, drift, draft_file_name(workspace)))
    log_own_event(workspace, "update-drafted", name, {"why": drift.why})
    return draft


def _redraft_update(workspace: Workspace, settings: Settings, draft: Skill) -> Skill:
    """An update is made from the approved skill as it is now, so the old draft goes to a backup."""
    _require_uncommitted(workspace, draft)
    drifts = [
        drift for drift in _drift(workspace, settings, set()) if drift.followed.skill.name == draft.name
    ]
    if not drifts:
        raise UserError(f"{draft.name} no longer needs an update.", hint="Reject the draft.")
    _back_up(workspace, draft)
    shutil.rmtree(draft.folder)
    return _write_update(workspace, settings, drifts[0])


def _file_updates(
    workspace: Workspace, settings: Settings, pending: list[Skill], drifts: list[Drift]
) -> list[FileUpdate]:
    """The audit's fixes. A file has one update at a time, since each is made from the file as it stands."""
    updates = [draft for draft in pending if draft.field("kind") == UPDATE]
    busy = {draft.field("target") or f"{SKILLS}/{draft.name}/{SKILL_FILE}" for draft in updates}
    busy |= {workspace.display(drift.followed.skill.file) for drift in drifts}
    due = due_updates(workspace, settings, latest_findings(workspace))
    return [update for update in due if update.path not in busy]


def _write_file_update(workspace: Workspace, settings: Settings, update: FileUpdate) -> Skill:
    name = free_name(workspace, settings, update.wanted_name)
    draft = place_draft(
        workspace, name, files_for(workspace, settings, update, name, draft_file_name(workspace))
    )
    log_own_event(workspace, "update-drafted", name, {"why": draft.field("description")})
    return draft


def _redraft_file_update(workspace: Workspace, settings: Settings, draft: Skill) -> Skill:
    _require_uncommitted(workspace, draft)
    due = [
        update
        for update in _file_updates(workspace, settings, [], [])
        if update.path == draft.field("target")
    ]
    if not due:
        raise UserError(f"{draft.field('target')} no longer needs an update.", hint="Reject the draft.")
    _back_up(workspace, draft)
    shutil.rmtree(draft.folder)
    return _write_file_update(workspace, settings, due[0])


def _undecided(candidate: Candidate) -> Candidate:
    if candidate.state == REJECTED:
        raise UserError(
            f"{candidate.cluster_id} was rejected.", hint=f"Run `thrice reopen {candidate.cluster_id}` first."
        )
    if candidate.state == APPROVED:
        raise UserError(
            f"{candidate.suggested_skill_name} ({candidate.cluster_id}) is already approved.",
            hint="`thrice log` lists the approved skills and rules. Edit their files directly.",
        )
    return candidate


def free_name(workspace: Workspace, settings: Settings, wanted: str) -> str:
    """A name like the one wanted, without the person's own, that no skill, rule or draft has."""
    taken = {"drafts", *(skill.name for skill in approved_skills(workspace) + drafted_skills(workspace))}
    taken.update(
        kept.name
        for name in (RULE_RECORDS, UPDATE_RECORDS, *WATCH_RECORDS.values())
        for kept in skills_in(workspace.shared(name))
    )
    taken.update(path.name for path in workspace.private(DRAFTS).iterdir())
    suggested = Redactor(settings.redact)(wanted)
    base = slug(name_pattern(names_of_person(workspace)).sub("", suggested), 56) or "repeated-work"
    return next(
        name for name in (base, *(f"{base}-{n}" for n in range(2, len(taken) + 3))) if name not in taken
    )


def _write(workspace: Workspace, settings: Settings, candidate: Candidate) -> Skill:
    name = free_name(workspace, settings, candidate.suggested_skill_name or candidate.verb)
    file = draft_file_name(workspace)
    files = draft_files(workspace, settings, candidate, name, file)
    _note_written(workspace, candidate, files[file])
    draft = place_draft(workspace, name, files)
    facts = {"cluster_id": candidate.cluster_id, "provenance_sha256": draft.field("provenance_sha256")}
    log_own_event(workspace, "skill-drafted", name, facts)
    return draft


def draft_files(
    workspace: Workspace, settings: Settings, candidate: Candidate, name: str, file: str
) -> dict[str, str]:
    renderer = Renderer(workspace.shared(TEMPLATES), settings)
    candidate = redacted(candidate, Redactor(settings.redact))
    if candidate.kind == UPDATE:
        if (text := _updated_text(workspace, candidate)) is None:
            raise UserError(
                f"{candidate.subject} no longer has the text that {name} would replace.",
                hint="Reject it, or change the file yourself.",
            )
        base = file_digest(workspace.shared(candidate.subject))
        return file_updates.update_files(renderer, candidate, name, file, base, text)
    provenance = renderer.provenance(candidate)
    skill, side = renderer.skill(candidate, name, provenance)
    scripts = {path: text for path, text in candidate.plan.files.items() if _SCRIPT_PATH.fullmatch(path)}
    return {file: skill, PROVENANCE_FILE: provenance} | scripts | ({SIDE_FILE: side} if side else {})


def _updated_text(workspace: Workspace, update: Candidate) -> str | None:
    target, fields = workspace.shared(update.subject), update.facts.fields
    if not target.is_file():
        return None
    return file_updates.with_change(read_text(target), fields.get("old", ""), fields.get("new", ""))


def redacted(candidate: Candidate, redact: Redactor) -> Candidate:
    """A Zeref candidate was never redacted, and the repository's patterns may be newer than ours."""
    return msgspec.convert(redact.value(msgspec.to_builtins(candidate)), Candidate)


def _skill_at(folder: Path) -> Skill:
    skill = read_skill(folder)
    assert skill is not None  # it has just been written
    return skill


def _note_written(workspace: Workspace, candidate: Candidate, text: str) -> None:
    write_atomic(workspace.state / "drafted" / candidate.cluster_id, digest(text.encode()))


def _written_digest(workspace: Workspace, cluster_id: str) -> str:
    return read_optional(workspace.state / "drafted" / cluster_id)
