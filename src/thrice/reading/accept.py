"""Takes a reply: each draft stands or falls by itself."""

from contextlib import suppress
from typing import NamedTuple

import msgspec

from thrice.errors import UserError
from thrice.model.candidates import APPROVED, RULE, WATCH, Candidate
from thrice.model.watches import Watch
from thrice.reading.candidates import candidate_from, contradiction_candidate, id_of, watch_candidate
from thrice.reading.checks.evidence import Cited
from thrice.reading.checks.run import Checker
from thrice.reading.history import History
from thrice.reading.reply import MAX_DRAFTS, MAX_WATCHES, Refusal, Reply, Written
from thrice.reading.settled import PENDING, Settled
from thrice.scan.drafts import draft_candidates, refresh_draft, withdraw_templates
from thrice.text import slug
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
    unwatched: tuple[Refusal, ...] = ()  # drafts that were kept, but without their watch

    def then(self, repaired: "Taken") -> "Taken":
        drafts = [*{draft.name: draft for draft in (*self.drafts, *repaired.drafts)}.values()]
        note = " ".join(dict.fromkeys(filter(None, (self.note, repaired.note))))
        watched = {draft.name for draft in drafts if Watch.from_metadata(draft.field)}
        unwatched = {one.name: one for one in self.unwatched + repaired.unwatched if one.name not in watched}
        held_back = self.held_back + repaired.held_back
        return Taken(drafts, held_back, repaired.refusals, note, tuple(unwatched.values()))


def take_reply(history: History, reply: Reply, written_by: str, *, kept_before: int = 0) -> Taken:
    """Handing the same draft in twice changes nothing, except to give it the watch that it lacked."""
    workspace = history.workspace
    with locked(workspace.lock_file):
        taking = _Taking(history, written_by, kept_before)
        refusals = list(reply.malformed)
        for written in reply.drafts:
            if problems := taking.take(written):
                refusals.append(Refusal(msgspec.to_builtins(written), problems))
        held_back = draft_candidates(workspace, list(taking.kept)).held_back if taking.kept else 0
        drafts = {draft.field("cluster_id"): draft for draft in drafted_skills(workspace)}
    kept = [drafts[key] for key in taking.kept if key in drafts]
    return Taken(kept, held_back, refusals, reply.note, tuple(taking.unwatched))


class _Taking:
    def __init__(self, history: History, written_by: str, kept_before: int) -> None:
        self._history, self._written_by, self._kept_before = history, written_by, kept_before
        self._checker, self._store = Checker(history), CandidateStore(history.workspace)
        self._pending = {draft.field("cluster_id") for draft in drafted_skills(history.workspace)}
        self.kept: dict[str, str] = {}  # the kind of each candidate, by its id
        self.unwatched: list[Refusal] = []

    def take(self, written: Written) -> list[str]:
        """Stores its candidate, or says why not."""
        cited = self._checker.cited(written)
        if earlier := self._handed_in_before(cited):
            self._add_watch(earlier, cited)
            self.kept[earlier.cluster_id] = earlier.kind
            return []
        if (stored := self._store.by_id.get(id_of(cited))) and stored.state == APPROVED:
            return [f"It has been approved as `{stored.suggested_skill_name}`."]  # perhaps on another branch
        if problems := self._over_the_limit(written) or self._checker.problems(cited):
            return problems
        if written.kind == WATCH:
            candidate = watch_candidate(cited, self._history, self._written_by)
        elif cited.sources:
            candidate = contradiction_candidate(cited, self._history, self._written_by)
        else:
            candidate = candidate_from(cited, self._checker.records, self._written_by)
            candidate.watch = self._tried_watch(cited)
        candidate.value = _TOP_VALUE - self._kept_before - len(self.kept)
        candidate.detected_at = stamp(clock.now())
        candidate.merged = sorted({*candidate.merged, *_same_traps(cited, self._store)})
        self._store.save(candidate)
        withdraw_templates(self._history.workspace, candidate)
        self._history.settled.append(_as_pending(cited, candidate))
        self.kept[candidate.cluster_id] = candidate.kind
        return []

    def _over_the_limit(self, written: Written) -> list[str]:
        watches = list(self.kept.values()).count(WATCH)
        if written.kind == WATCH:
            return [f"Only {MAX_WATCHES} watches are taken."] * (watches >= MAX_WATCHES)
        drafts = self._kept_before + len(self.kept) - watches
        return [f"Only {MAX_DRAFTS} drafts are taken."] * (drafts >= MAX_DRAFTS)

    def _handed_in_before(self, cited: Cited) -> Candidate | None:
        """A model that repairs a watch may not repeat its draft word for word."""
        written, stored = cited.written, self._store.by_id
        for found in (stored[key] for key in self._pending if key in stored and stored[key].written_by):
            is_repair = written.watch and not found.watch and found.suggested_skill_name == slug(written.name)
            if is_repair or found.cluster_id == id_of(cited):
                return found
        return None

    def _add_watch(self, earlier: Candidate, cited: Cited) -> None:
        if not earlier.watch and (watch := self._tried_watch(cited)):
            earlier.watch = watch
            self._store.save(earlier)
            with suppress(UserError):  # it has been submitted, and stays as it is
                refresh_draft(self._history.workspace, earlier.cluster_id)

    def _tried_watch(self, cited: Cited) -> Watch | None:
        if problems := self._checker.watch_problems(cited):
            self.unwatched.append(Refusal(msgspec.to_builtins(cited.written), problems, is_of_watch=True))
            return None
        return cited.written.watch or None


def _same_traps(cited: Cited, store: CandidateStore) -> list[str]:
    """A stored trap keeps its first id when its signature changes."""
    traps = (found for found in store.by_id.values() if found.kind == RULE)
    return [found.cluster_id for found in traps if found.signature in cited.trap_signatures]


def _as_pending(cited: Cited, candidate: Candidate) -> Settled:
    name, ids = candidate.suggested_skill_name, frozenset([candidate.cluster_id])
    return Settled(
        name, PENDING, "", cited.written.gist, ids, (), cited.idea, is_written=True, kind=candidate.kind
    )
