"""What a person needs in order to decide a draft: from its candidate, or else from its provenance."""

from typing import NamedTuple

from thrice.drafting.cautions import bypasses_named_in
from thrice.drafting.render import plan_of
from thrice.model.candidates import Candidate, Example
from thrice.model.signatures import is_same_routine
from thrice.review.checks.content import draft_problems, provenance_problem
from thrice.review.checks.private_text import doubts_about
from thrice.review.checks.validation import step_warnings
from thrice.review.queue.drafts import UPDATE, Draft, newest_provenance
from thrice.review.queue.ideas import gist_of
from thrice.review.queue.numbered_steps import numbered_steps
from thrice.review.queue.window import Lapse, lapse_of
from thrice.review.record.cited_events import quotes_of
from thrice.review.record.skill_log import describe_citations
from thrice.text import count
from thrice.times import to_stamp
from thrice.workspace.candidates import CandidateStore
from thrice.workspace.decisions import read_decisions, standing
from thrice.workspace.paths import Workspace
from thrice.workspace.provenance import provenance_files
from thrice.workspace.settings import Settings, load_settings


class StepCount(NamedTuple):
    number: int  # its place in the draft as it is now; 0 where the draft no longer has it
    label: str
    seen: int


class Evidence(NamedTuple):
    why: str
    times: list[str]
    unit: str  # what each time is: a "run", or an "event" where only the provenance is at hand
    steps: list[StepCount]
    sample_run: list[str]
    projects: list[str]
    provenance: str  # a summary; empty where there is none
    notes: list[str]  # what to know before approving
    outside_window: str = ""  # says so, where some or all of it is older than a scan looks
    is_pending: bool = True
    examples: tuple[Example, ...] = ()


def gather_evidence(workspace: Workspace, draft: Draft, *, is_pending: bool = True) -> Evidence:
    skill = draft.skill
    provenance = newest_provenance(skill)
    candidate = candidate_of(workspace, draft)
    summary = f"Cites {describe_citations(provenance)}" if provenance_files(skill.folder) else ""
    notes = _notes(workspace, draft, candidate) if is_pending else [provenance_problem(skill)]
    times = _times(draft, candidate)
    evidence = Evidence(
        why=draft.why or str(provenance.facts.get("why") or ""),
        times=times,
        unit="event",
        steps=[],
        sample_run=candidate.sample_run if candidate else [],
        projects=[],
        provenance=summary,
        notes=[note[0].upper() + note[1:] for note in notes if note],
        outside_window=str(_lapse(load_settings(workspace), draft, candidate) or "") if is_pending else "",
        is_pending=is_pending,
        examples=_examples(workspace, draft, candidate),
    )
    if candidate is None or not _has_runs(draft, candidate):
        return evidence
    # A removed worktree shows up as a project inside its repository.
    projects = [
        path for path in candidate.projects if not any(path.startswith(f"{p}/") for p in candidate.projects)
    ]
    return evidence._replace(
        unit="session" if candidate.written_by else "run",
        steps=_step_counts(draft, candidate),
        projects=projects,
    )


def candidate_of(workspace: Workspace, draft: Draft) -> Candidate | None:
    return CandidateStore(workspace).by_id.get(draft.skill.field("cluster_id"))


def lapses(workspace: Workspace, drafts: list[Draft]) -> list[Lapse | None]:
    """How far each draft's evidence lies outside the window, without the cost of gathering all of it."""
    settings, candidates = load_settings(workspace), CandidateStore(workspace).by_id
    return [_lapse(settings, draft, candidates.get(draft.skill.field("cluster_id"))) for draft in drafts]


def _has_runs(draft: Draft, candidate: Candidate) -> bool:
    """The candidate behind a skill's update describes the whole routine; its provenance says what changed."""
    return bool(candidate.runs) and (draft.kind != UPDATE or candidate.kind == UPDATE)


def _examples(workspace: Workspace, draft: Draft, candidate: Candidate | None) -> tuple[Example, ...]:
    if candidate and _has_runs(draft, candidate) and candidate.examples:
        return tuple(candidate.examples)
    return tuple(quotes_of(workspace, draft.skill)[-3:])


def _times(draft: Draft, candidate: Candidate | None) -> list[str]:
    if candidate and candidate.members and _has_runs(draft, candidate):  # an audit's fix cites no event
        return sorted(run.ts for run in candidate.runs)
    return sorted(filter(None, (to_stamp(cited.ts) for cited in newest_provenance(draft.skill).citations)))


def _lapse(settings: Settings, draft: Draft, candidate: Candidate | None) -> Lapse | None:
    kind = candidate.kind if candidate else str(newest_provenance(draft.skill).facts.get("kind"))
    return lapse_of(settings, kind, _times(draft, candidate))


def _step_counts(draft: Draft, candidate: Candidate) -> list[StepCount]:
    """Steps may have been dropped, moved or reworded since, so each is looked for by its command or title."""
    planned, unclaimed = plan_of(candidate).steps, numbered_steps(draft.skill.body)
    numbers: dict[int, int] = {}
    for field in ("command", "key", "title"):
        for place, step in enumerate(planned):
            mark = "" if place in numbers else getattr(step, field).partition("\n")[0]
            if written := next((found for found in unclaimed if mark and mark in found.text), None):
                unclaimed.remove(written)
                numbers[place] = written.number
    return [
        StepCount(numbers.get(place, 0), step.title or step.key, step.seen)
        for place, step in enumerate(planned)
        if step.seen
    ]


def _notes(workspace: Workspace, draft: Draft, candidate: Candidate | None) -> list[str]:
    skill = draft.skill
    notes = [f"Deferred {count(draft.defer_count, 'time')}: please decide it now"] if draft.is_overdue else []
    notes += [*draft_problems(skill), provenance_problem(skill), *step_warnings(workspace, skill)]
    if writer := skill.field("written_by"):
        notes.append(f"A model wrote this text ({writer})")
    notes += [
        f"It names `{word}`, which bypasses a check" for word in bypasses_named_in(gist_of(workspace, skill))
    ]
    notes += map(str, doubts_about(workspace, skill))
    if candidate and _has_runs(draft, candidate):
        notes += candidate.flaws
        if candidate.mentioned_in:
            notes.append(f"{candidate.mentioned_in} already mentions this")
        if candidate.covered_by:
            notes.append(f"`{candidate.covered_by}` already covers this")
    signature = skill.field("signature").split(",") if skill.field("signature") else []
    related = [
        made for made in standing(read_decisions(workspace)) if is_same_routine(signature, made.signature)
    ]
    if related and draft.kind != UPDATE and related[-1].action in ("approved", "rejected", "submitted"):
        latest = related[-1]
        reason = f": {latest.reason}" if latest.reason else ""
        notes.append(f"{latest.who} {latest.action} this routine as `{latest.name}`{reason}")
    return notes
