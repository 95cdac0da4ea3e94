"""Gives every candidate its state and rank, from the decisions, drafts and skills that exist now."""

from functools import cached_property

from thrice.briefing.session_start import refresh_briefing
from thrice.mishaps import surviving
from thrice.model import candidates as states
from thrice.model.candidates import Candidate
from thrice.model.events import OWN_AGENT, Event, event_id
from thrice.model.signatures import hash_steps, is_same_routine, steps_of
from thrice.review.decisions.elsewhere import approved_elsewhere
from thrice.scan.combine import merged_ids
from thrice.scan.coverage import Coverage
from thrice.times import stamp
from thrice.upkeep.audit.against_sessions.pitfalls import skill_for_pitfall
from thrice.upkeep.guards.arming import arm_guards
from thrice.workspace import clock
from thrice.workspace.candidates import CandidateStore
from thrice.workspace.decisions import Decision, read_decisions, rejection_expiry, standing
from thrice.workspace.locks import locked
from thrice.workspace.log.events import open_log
from thrice.workspace.paths import Workspace
from thrice.workspace.settings import Settings, load_settings
from thrice.workspace.skills import Skill, drafted_skills

_OPEN_STATES = (states.SURFACED, states.SUPPRESSED, states.DRAFTED)


def triage(
    workspace: Workspace,
    top: int | None = None,
    store: CandidateStore | None = None,
) -> list[Candidate]:
    """The best `top` undecided candidates surface. A draft keeps its place until it is decided."""
    if not workspace.is_initialised:
        return []
    settings = load_settings(workspace)
    with locked(workspace.lock_file):
        store = store or CandidateStore(workspace)
        judge = _Judge(workspace, settings)
        by_score = settings.ranking == "score"
        ranked = sorted(
            store.by_id.values(), key=lambda c: (0 if by_score else -c.value, -c.score, c.cluster_id)
        )
        places = top or settings.top
        suppressed = []
        for rank, candidate in enumerate(ranked, 1):
            was_suppressed = candidate.state == states.SUPPRESSED and candidate.rank
            with surviving("the ranking of one candidate"):
                candidate.mentioned_in = judge.coverage.mention_of(candidate)
                candidate.state, candidate.covered_by = judge.state_of(candidate)
            if candidate.state == states.SUPPRESSED and competes(candidate) and places > 0:
                candidate.state = states.SURFACED
            places -= competes(candidate)
            if candidate.state == states.SUPPRESSED and not was_suppressed:
                suppressed.append(candidate)
            candidate.rank = rank
        store.save(*ranked)
        _log_suppressed(workspace, suppressed)
        refresh_briefing(workspace, store)
        arm_guards(workspace)
    return ranked


def competes(candidate: Candidate) -> bool:
    """Whether it takes one of the places, or waits for one."""
    return candidate.state in _OPEN_STATES and not candidate.lead


def waiting_behind(candidates: list[Candidate]) -> list[Candidate]:
    """Those that will surface as the ones before them are decided."""
    return [c for c in candidates if c.state == states.SUPPRESSED and competes(c)]


class _Judge:
    def __init__(self, workspace: Workspace, settings: Settings) -> None:
        decisions = read_decisions(workspace)
        self._ever_decided = {decision.cluster_id for decision in decisions}
        # The update of a skill that thrice drafted has that skill's id, and says nothing of its candidate.
        self._drafts = [
            draft
            for draft in drafted_skills(workspace)
            if draft.field("kind") != "update" or draft.field("target")
        ]
        self._standing = standing(decisions)
        self._expiry = rejection_expiry(settings)
        self._workspace = workspace
        self.coverage = Coverage(workspace)

    @cached_property
    def _approved_elsewhere(self) -> set[str]:
        return approved_elsewhere(self._workspace)

    def state_of(self, candidate: Candidate) -> tuple[str, str | None]:
        """Its state, where "suppressed" stands for any undecided one, and what covers it."""
        signatures = [hash_steps(signature) for signature in (candidate.signature, *candidate.aliases)]
        decision = next((d for d in reversed(self._standing) if _settles(d, candidate, signatures)), None)
        action, when = (decision.action, decision.ts) if decision else ("", "")
        if decision and action in ("approved", "updated"):
            is_mine = decision.cluster_id == candidate.cluster_id and candidate.state in (
                states.APPROVED,
                states.DRAFTED,
                states.RETIRED,
            )
            return (states.APPROVED, None) if is_mine else (states.COVERED, decision.name)
        cover = self.coverage.skill_for(candidate) or candidate.invoked_by or candidate.mentioned_in
        cover = cover or skill_for_pitfall(self._workspace, candidate)
        if any(
            candidate.cluster_id in (draft.field("cluster_id"), *merged_ids(draft)) for draft in self._drafts
        ):
            return states.DRAFTED, cover
        if action == "retired":
            return states.RETIRED, None
        rejected_at = max(candidate.rejected_at or "", when if action == "rejected" else "")
        if rejected_at >= self._expiry and not (action == "reopened" and when >= rejected_at):
            return states.REJECTED, None
        is_absent = candidate.state == states.APPROVED and candidate.cluster_id not in self._ever_decided
        if is_absent and candidate.cluster_id in self._approved_elsewhere:
            return states.APPROVED, None
        if any(_is_draft_of(draft, candidate) for draft in self._drafts):
            return states.DRAFTED, cover  # a teammate submitted it
        return (states.COVERED, cover) if cover else (states.SUPPRESSED, None)


def _settles(decision: Decision, candidate: Candidate, signatures: list[tuple[str, ...]]) -> bool:
    """Submitting decides nothing, and turning an update down says nothing against its skill."""
    if decision.action == "submitted":
        return False
    if decision.kind == "update" and decision.action != "updated":
        is_its_own = candidate.kind == states.UPDATE and candidate.cluster_id == decision.cluster_id
        return is_its_own or candidate.cluster_id in decision.merged
    is_same = any(
        is_same_routine(signature, decision.signature, steps_of(candidate)) for signature in signatures
    )
    return is_same or candidate.cluster_id in (decision.cluster_id, *decision.merged)


def _is_draft_of(draft: Skill, candidate: Candidate) -> bool:
    known = draft.field("signature").split(",")
    return is_same_routine(hash_steps(candidate.signature), known, steps_of(candidate))


def _log_suppressed(workspace: Workspace, candidates: list[Candidate]) -> None:
    if candidates:
        now = stamp(clock.now())
        with open_log(workspace) as log:
            log.append(
                Event(
                    now,
                    OWN_AGENT,
                    "candidate-suppressed",
                    candidate.cluster_id,
                    {
                        "name": candidate.suggested_skill_name,
                        "score": candidate.score,
                        "rank": candidate.rank,
                    },
                    id=event_id("suppressed", candidate.cluster_id, candidate.size),
                )
                for candidate in candidates
            )
