"""The ideas that need no new draft: the rejected, retired, approved and pending ones."""

from collections.abc import Iterable
from itertools import permutations
from typing import NamedTuple

from thrice.drafting.render import plan_of
from thrice.model.candidates import GUARD, REJECTED, UPDATE, Candidate
from thrice.model.signatures import hash_steps
from thrice.review.decisions.reject import backup_of
from thrice.review.queue.ideas import Idea, gist_of, idea_of
from thrice.text.words import content_stems
from thrice.upkeep.watches.follow_up import follow_ups
from thrice.upkeep.watches.verdicts import STILL_HAPPENING
from thrice.workspace.candidates import CandidateStore
from thrice.workspace.decisions import Decision, read_decisions, rejection_expiry, standing
from thrice.workspace.paths import Workspace
from thrice.workspace.settings import load_settings
from thrice.workspace.skills import drafted_skills, read_skill

PENDING = "pending"
_SIGNED_SHARE = 0.75
_MOST_WORDS = 60


class Settled(NamedTuple):
    name: str
    state: str  # rejected, retired, approved, updated or pending
    reason: str
    text: str  # what it said; empty where only a teammate has that
    ids: frozenset[str]  # of the candidates that it stood for
    signature: tuple[str, ...]  # hashed
    idea: Idea
    is_written: bool = False  # by a model
    kind: str = ""
    is_ignored: bool = False  # it is in force, and still happening

    @property
    def is_refused(self) -> bool:
        return self.state in ("rejected", "retired")

    def is_signed_by(self, marks: Iterable[str]) -> bool:
        shared = set(hash_steps(marks)) & set(self.signature)
        return bool(shared) and len(shared) >= _SIGNED_SHARE * len(self.signature)


def settled_ideas(workspace: Workspace) -> list[Settled]:
    """Oldest first."""
    expiry, stored = rejection_expiry(load_settings(workspace)), CandidateStore(workspace).by_id
    decisions = [one for one in standing(read_decisions(workspace)) if one.action != "submitted"]
    decisions = [one for one in decisions if one.kind != GUARD]  # a guard is no new idea
    latest = {(one.cluster_id or one.name, one.kind == UPDATE): one for one in decisions}
    in_force = [
        one
        for one in latest.values()
        if one.action != "reopened" and (one.action != "rejected" or one.ts >= expiry)
    ]
    decided = {one.cluster_id for one in decisions}
    in_force += [  # Zeref marks only the candidate
        Decision("", "rejected", found.suggested_skill_name, "", cluster_id=key)
        for key, found in stored.items()
        if found.state == REJECTED and found.rejected_at and key not in decided
    ]
    settled = [_decided(workspace, one, stored.get(one.cluster_id)) for one in in_force]
    ignored = {found.name for found in follow_ups(workspace) if found.verdict == STILL_HAPPENING}
    settled = [one._replace(is_ignored=one.name in ignored) for one in settled]
    for draft in (draft for draft in drafted_skills(workspace) if draft.field("kind") != GUARD):
        ids, gist = frozenset([draft.field("cluster_id")]), gist_of(workspace, draft)
        idea, is_written = idea_of(workspace, draft), bool(draft.field("written_by"))
        settled.append(Settled(draft.name, PENDING, "", gist, ids, (), idea, is_written, draft.field("kind")))
    return settled


def marks_of(text: str, said: str, commands: Iterable[str], paths: Iterable[str]) -> list[str]:
    """The signatures that earlier releases gave a rule with this text, in the forms that decisions store.

    `said` is what the person typed in its evidence.
    """
    stems = list(dict.fromkeys(content_stems(text)))[:_MOST_WORDS]
    typed = set(content_stems(said))
    shared, names = [stem for stem in stems if stem in typed], list(paths)
    words = [word.strip("`.,:;()") for word in text.split()]
    return [
        *(f"says: {phrase}" for phrase in (*shared, *map(" ".join, permutations(shared, 2)))),
        *(f"{kind}: {word}" for kind in ("trap", "lint", "script") for word in (*stems, *words)),
        *(f"companion: run {key}" for key in commands),
        *(f"companion: {verb} {path}" for verb in ("edit", "restore") for path in names),
        *(f"companion: {one} {other}" for one, other in permutations(names, 2)),
    ]


def _decided(workspace: Workspace, decision: Decision, candidate: Candidate | None) -> Settled:
    """This machine may have the draft or its candidate. A teammate has only what the decision holds."""
    if candidate and decision.kind == UPDATE != candidate.kind:
        candidate = None  # it is the skill's, and the update was only a change to that
    draft = read_skill(backup_of(workspace, decision)) if decision.action == "rejected" else None
    plan = plan_of(candidate) if candidate else None
    text = gist_of(workspace, draft) if draft else plan.rule or plan.description if plan else ""
    idea = Idea.of(text, (member.event_hash for member in (candidate.members if candidate else ())))
    idea = Idea(frozenset(decision.words) or idea.words, idea.events or frozenset(decision.events))
    is_about_skill = decision.kind == UPDATE and decision.action == "rejected" and candidate is None
    return Settled(
        decision.name,
        decision.action,
        decision.reason,
        text,
        frozenset([decision.cluster_id, *decision.merged]),
        () if is_about_skill else decision.signature,
        idea,
        kind=decision.kind,
    )
