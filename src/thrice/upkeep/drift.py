"""Notices when an approved skill no longer matches the work, and prepares the update."""

from typing import NamedTuple

from thrice.drafting.render import Renderer
from thrice.drafting.updates import Revision, revise_for_absence, revise_for_change
from thrice.mining.skill_runs import changes_in
from thrice.mining.work import Work
from thrice.model.candidates import Candidate, Plan, PlanStep
from thrice.model.events import event_id
from thrice.model.signatures import hash_steps
from thrice.project.removals import absences
from thrice.review.decisions.reject import backup_of
from thrice.review.queue.drafts import UPDATE, file_digest, newest_provenance
from thrice.upkeep.followed_skills import Followed
from thrice.workspace.decisions import rejection_expiry
from thrice.workspace.paths import TEMPLATES, Workspace
from thrice.workspace.provenance import provenance_files
from thrice.workspace.settings import Settings
from thrice.workspace.skills import DRAFT_MARKS, digest, read_skill
from thrice.workspace.yamltext import join_frontmatter


class Drift(NamedTuple):
    followed: Followed
    revisions: list[Revision]  # each builds on the one before

    @property
    def why(self) -> str:
        return " ".join(revision.reason for revision in self.revisions)

    @property
    def signature(self) -> list[str]:
        keys = self.followed.signature
        for revision in self.revisions:
            if revision.removed:
                keys = [key.replace(revision.removed, revision.added) for key in keys]
            elif revision.added:
                keys = [*keys, revision.added]
        return sorted(set(keys))

    @property
    def mark(self) -> str:
        """Names the change, however much evidence it has."""
        return event_id(*(revision.reason.partition(" (")[0] for revision in self.revisions))[:12]


def find_drift(workspace: Workspace, settings: Settings, skills: list[Followed], work: Work) -> list[Drift]:
    """Finds skills whose files are gone or whose steps have changed, unless that update was rejected."""
    found = []
    for followed in skills:
        if followed.skill.problem or not followed.approved_at:
            continue
        body = followed.skill.body
        revisions = []
        for name, renamed_to in list(absences(workspace, body)):
            if revision := revise_for_absence(body, name, renamed_to):
                revisions.append(revision)
                body = revision.body
        since = str(newest_provenance(followed.skill).facts.get("last_seen") or followed.revised_at)
        for change in changes_in(followed.signature, work.episodes, since):
            if revision := revise_for_change(body, change):
                revisions.append(revision)
                body = revision.body
        if revisions and not _was_rejected(workspace, settings, Drift(followed, revisions)):
            found.append(Drift(followed, revisions))
    return found


def update_files(workspace: Workspace, settings: Settings, drift: Drift, skill_file: str) -> dict[str, str]:
    """The update's draft: the whole new SKILL.md, and a provenance file to stand beside the old ones."""
    skill = drift.followed.skill
    members = sorted(
        {m.id: m for revision in drift.revisions for m in revision.members}.values(), key=lambda m: m.ts
    )
    facts = newest_provenance(skill).facts
    earlier = facts["steps"] if isinstance(facts.get("steps"), list) else []
    commands = [str(command) for command in earlier]
    description = skill.field("description")
    for revision in drift.revisions:
        if revision.removed:
            description = description.replace(revision.removed, revision.added)
            kept = [command for command in commands if revision.removed not in command]
            commands = (
                kept if revision.command else [c.replace(revision.removed, revision.added) for c in commands]
            )
        commands += filter(None, [revision.command])
    seen = [member.ts for member in members] or [str(facts.get("last_seen") or drift.followed.revised_at)]
    evidence = Candidate(
        cluster_id=skill.field("cluster_id"),
        kind=UPDATE,
        why=drift.why,
        signature=drift.signature,
        members=members,
        sessions=len({member.session for member in members}),
        first_seen=seen[0],
        last_seen=seen[-1],
        entities={
            "tools": [key for revision in drift.revisions for key in (revision.removed, revision.added)]
        },
        plan=Plan(title=skill.name, steps=[PlanStep("", command) for command in commands]),
    )
    provenance = Renderer(workspace.shared(TEMPLATES), settings).provenance(evidence)
    metadata = skill.frontmatter.get("metadata")
    metadata = (metadata if isinstance(metadata, dict) else {}) | {
        **DRAFT_MARKS,
        "kind": UPDATE,
        "change": drift.mark,
        "base_sha256": file_digest(skill.file),
        "provenance_sha256": digest(provenance.encode()),
    }
    if drift.signature:
        metadata["signature"] = ",".join(hash_steps(drift.signature))
    frontmatter = skill.frontmatter | {"description": description, "metadata": metadata}
    number = len(provenance_files(skill.folder)) + 1
    return {
        skill_file: join_frontmatter(frontmatter, drift.revisions[-1].body),
        f"PROVENANCE.{number}.md" if number > 1 else "PROVENANCE.md": provenance,
    }


def _was_rejected(workspace: Workspace, settings: Settings, drift: Drift) -> bool:
    expiry = rejection_expiry(settings)
    for decision in reversed(drift.followed.decisions):
        if decision.action != "rejected" or decision.kind != UPDATE or decision.ts < expiry:
            return False
        rejected = read_skill(backup_of(workspace, decision))  # absent where a teammate rejected it
        if (
            rejected.field("change") == drift.mark
            if rejected
            else decision.signature == hash_steps(drift.signature)
        ):
            return True
    return False
