"""Drafts what the person asks for: a topic, or one session."""

from typing import NamedTuple

from thrice.drafting.requested import describe_session, describe_topic, evidence_behind
from thrice.errors import UserError
from thrice.mining.requested import routine_about, routine_of_session
from thrice.mining.run import Windows, Work, mine
from thrice.mining.steps.roles import Role
from thrice.mining.steps.turns import Turn
from thrice.mining.thresholds import USUAL_SHARE
from thrice.mining.topics import Topic
from thrice.model.candidates import DRAFTED, REJECTED, REPEAT, RETIRED, Candidate
from thrice.scan.combine import merged_ids
from thrice.scan.drafts import draft_candidates, require_room
from thrice.text import count, one_line
from thrice.times import local_day, stamp
from thrice.upkeep.logged_work import logged_work
from thrice.workspace import clock
from thrice.workspace.candidates import CandidateStore
from thrice.workspace.locks import locked
from thrice.workspace.paths import Workspace
from thrice.workspace.skills import Skill, drafted_skills

LAST = "last"
_MAX_LISTED = 5


class Answer(NamedTuple):
    draft: Skill
    is_new: bool
    evidence: str  # how much stands behind it
    covered_by: str | None


def draft_about(workspace: Workspace, text: str) -> Answer:
    if not text.strip():
        raise UserError("--about needs a topic.", hint='Say what the work is: --about "how I release".')
    work = _own_work(workspace)
    mined = [c for c in CandidateStore(workspace).ranked() if c.kind != REPEAT and c.value > 1]
    topic = Topic(text, work.turns, [c for c in mined if c.state not in (REJECTED, RETIRED)])
    candidate = candidate_about(topic, work)
    if candidate is None:
        raise UserError(f"Nothing in your history is about {topic.text!r}.", hint=_nearest(topic))
    return _draft(workspace, candidate)


def candidate_about(topic: Topic, work: Work) -> Candidate | None:
    """One that was mined has more behind it than any search. Failing that, the turns on the topic decide."""
    (fit, candidate), (best, turns) = topic.best_candidate(), topic.best_turns()
    if not turns or (candidate and fit >= USUAL_SHARE * best):
        return candidate
    return describe_topic(routine_about(topic, turns, work), topic, mine(work, Windows(repeats="~")))


def draft_session(workspace: Workspace, reference: str) -> Answer:
    work = _own_work(workspace)
    turns = _turns_of(reference, work)
    routine = routine_of_session(turns) if any(turn.steps for turn in turns) else None
    if routine is None or not (routine.symbols or any(step.is_edit for step in routine.runs[0].steps)):
        raise UserError(
            f"Nothing was changed or run with success in session {turns[0].session}.",
            hint="Name another session, or try `thrice draft --about TEXT`.",
        )
    return _draft(workspace, describe_session(routine, mine(work, Windows(repeats="~"))))


def _own_work(workspace: Workspace) -> Work:
    """This repository's sessions. A log that holds only other projects' was scanned for their sake."""
    work = logged_work(workspace, all_projects=False)
    work = work if work.turns else logged_work(workspace)
    if not work.turns:
        raise UserError(
            "No agent session of this repository was found.",
            hint="Run `thrice doctor` to see where thrice looks, or `thrice scan --from FOLDER`.",
        )
    return work


def _turns_of(reference: str, work: Work) -> list[Turn]:
    working = {step.event.session: step.event.ts for step in work.steps if step.role is not Role.LOOKING}
    latest = sorted(working, key=working.__getitem__, reverse=True)
    everyone = {turn.session for turn in work.turns}
    found = [s for s in everyone if s == reference] or [s for s in everyone if reference and reference in s]
    found = latest[:1] if reference == LAST else found
    if len(found) != 1:
        openings = {turn.session: turn.text for turn in reversed(work.turns) if turn.text}
        listed = [s for s in latest if s in found or not found][:_MAX_LISTED]
        rows = (f"\n  {s}  {local_day(working[s])}  {one_line(openings.get(s, ''), 50)}" for s in listed)
        problem = count(len(found), "session") + " match" if found else "No session with work in it matches"
        raise UserError(f"{problem} {reference!r}.", hint=f"Give `last`, or one of these:{''.join(rows)}")
    return [turn for turn in work.turns if turn.session == found[0]]


def _nearest(topic: Topic) -> str:
    rows = "".join(f"\n  {found.cluster_id}  {found.plan.title}" for found in topic.nearest())
    other_words = "Use the words that you typed then, or a command that was run."
    return f"{other_words} The nearest topics, for `thrice draft ID`:{rows}" if rows else other_words


def _draft(workspace: Workspace, candidate: Candidate) -> Answer:
    with locked(workspace.lock_file):
        store = CandidateStore(workspace)
        known = store.by_id.get(candidate.cluster_id)
        is_new = known is None or known.state != DRAFTED
        if is_new:
            require_room(workspace)
            candidate.detected_at = candidate.detected_at or stamp(clock.now())
            store.save(known or candidate)
            draft_candidates(workspace, [candidate.cluster_id])
    draft = next(
        found
        for found in drafted_skills(workspace)
        if candidate.cluster_id in (found.field("cluster_id"), *merged_ids(found))
    )
    return Answer(draft, is_new, evidence_behind(candidate), candidate.covered_by)
