"""Takes a reply: each draft stands or falls by itself."""

from typing import NamedTuple

import msgspec

from thrice.model.candidates import RULE, Candidate
from thrice.reading.candidates import candidate_from, id_of
from thrice.reading.checks.evidence import Cited
from thrice.reading.checks.run import Checker
from thrice.reading.history import History
from thrice.reading.reply import MAX_DRAFTS, Refusal, Reply
from thrice.reading.settled import PENDING, Settled
from thrice.scan.drafts import draft_candidates
from thrice.times import stamp
from thrice.workspace import clock
from thrice.workspace.candidates import CandidateStore
from thrice.workspace.locks import locked
from thrice.workspace.skills import Skill, drafted_skills

_TOP_VALUE = 100  # above all that a scan finds


class Taken(NamedTuple):
    drafts: list[Skill]  # best first
    held_back: int  # good ones that wait for room in the queue
    refusals: list[Refusal]
    note: str

    def then(self, repaired: "Taken") -> "Taken":
        drafts = [*self.drafts, *(draft for draft in repaired.drafts if draft not in self.drafts)]
        note = " ".join(filter(None, (self.note, repaired.note)))
        return Taken(drafts, self.held_back + repaired.held_back, repaired.refusals, note)


def take_reply(history: History, reply: Reply, written_by: str, *, kept_before: int = 0) -> Taken:
    """Handing the same draft in twice changes nothing."""
    workspace, checker = history.workspace, Checker(history)
    with locked(workspace.lock_file):
        store, pending = (
            CandidateStore(workspace),
            {draft.field("cluster_id") for draft in drafted_skills(workspace)},
        )
        kept: list[str] = []
        refusals = list(reply.malformed)
        for written in reply.drafts:
            if kept_before + len(kept) == MAX_DRAFTS:
                refusals.append(
                    Refusal(msgspec.to_builtins(written), [f"Only {MAX_DRAFTS} drafts are taken."])
                )
                continue
            cited = checker.cited(written)
            if id_of(cited) in pending:
                kept += [id_of(cited)] * (id_of(cited) not in kept)
            elif problems := checker.problems(cited):
                refusals.append(Refusal(msgspec.to_builtins(written), problems))
            else:
                candidate = candidate_from(cited, written_by)
                candidate.value, candidate.detected_at = (
                    _TOP_VALUE - kept_before - len(kept),
                    stamp(clock.now()),
                )
                candidate.merged = sorted({*candidate.merged, *_same_traps(cited, store)})
                store.save(candidate)
                history.settled.append(_as_pending(cited, candidate))
                kept.append(candidate.cluster_id)
        held_back = draft_candidates(workspace, kept).held_back if kept else 0
        drafts = {draft.field("cluster_id"): draft for draft in drafted_skills(workspace)}
    return Taken([drafts[key] for key in kept if key in drafts], held_back, refusals, reply.note)


def _same_traps(cited: Cited, store: CandidateStore) -> list[str]:
    """A stored trap keeps its first id when its signature changes."""
    traps = (found for found in store.by_id.values() if found.kind == RULE)
    return [found.cluster_id for found in traps if found.signature in cited.trap_signatures]


def _as_pending(cited: Cited, candidate: Candidate) -> Settled:
    name, ids = candidate.suggested_skill_name, frozenset([candidate.cluster_id])
    return Settled(name, PENDING, "", cited.written.gist, ids, (), cited.idea, is_written=True)
