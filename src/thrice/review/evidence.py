"""What a person needs in order to decide a draft: from its candidate, or else from its provenance."""

import difflib
from typing import NamedTuple

from thrice.model.candidates import Candidate
from thrice.model.signatures import is_same_routine
from thrice.review.checks import draft_problems, provenance_problem
from thrice.review.doubts import doubts_about
from thrice.review.drafts import UPDATE, Draft, newest_provenance, target_of
from thrice.review.file_updates import diff_of
from thrice.review.markers import as_approved
from thrice.review.skill_log import describe_citations
from thrice.review.validation import step_warnings
from thrice.text import count
from thrice.times import to_stamp
from thrice.workspace.candidates import CandidateStore
from thrice.workspace.decisions import read_decisions, standing
from thrice.workspace.files import read_text
from thrice.workspace.paths import SKILLS, Workspace
from thrice.workspace.provenance import provenance_files
from thrice.workspace.skills import read_skill


class StepCount(NamedTuple):
    number: int  # its place in the draft as first written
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


def gather_evidence(workspace: Workspace, draft: Draft) -> Evidence:
    skill = draft.skill
    provenance = newest_provenance(skill)
    candidate = CandidateStore(workspace).by_id.get(skill.field("cluster_id"))
    files = provenance_files(skill.folder)
    summary = f"Cites {describe_citations(provenance)}" if files else ""
    notes = _notes(workspace, draft, candidate)
    why = str(provenance.facts.get("why") or "")
    # An update's candidate describes the whole routine; its provenance says what changed.
    if candidate is None or draft.kind == UPDATE or not candidate.runs:
        times = sorted(filter(None, (to_stamp(cited.ts) for cited in provenance.citations)))
        return Evidence(
            why, times, "event", [], candidate.sample_run if candidate else [], [], summary, notes
        )
    steps = [
        StepCount(number, step.title or step.key, step.seen)
        for number, step in enumerate(candidate.plan.steps, 1)
        if step.seen
    ]
    times = sorted(run.ts for run in candidate.runs)
    # A removed worktree shows up as a project inside its repository.
    projects = [
        path for path in candidate.projects if not any(path.startswith(f"{p}/") for p in candidate.projects)
    ]
    return Evidence(candidate.why or why, times, "run", steps, candidate.sample_run, projects, summary, notes)


def update_diff(workspace: Workspace, draft: Draft) -> list[str]:
    """What approving an update would change. Empty for any other draft."""
    if target := target_of(workspace, draft.skill):
        return diff_of(target, draft.skill)
    approved = read_skill(workspace.shared(SKILLS) / draft.name) if draft.kind == UPDATE else None
    if approved is None or draft_problems(draft.skill):
        return []
    before = read_text(approved.file).splitlines()
    after = as_approved(read_text(draft.skill.file), kind=approved.field("kind")).splitlines()
    names = (workspace.display(approved.file), workspace.display(draft.skill.file))
    return list(difflib.unified_diff(before, after, *names, lineterm=""))


def _notes(workspace: Workspace, draft: Draft, candidate: Candidate | None) -> list[str]:
    skill = draft.skill
    notes = [f"Deferred {count(draft.defer_count, 'time')}: please decide it now"] if draft.is_overdue else []
    notes += [*draft_problems(skill), provenance_problem(skill), *step_warnings(workspace, skill)]
    if writer := skill.field("written_by"):
        notes.append(f"A model wrote this text ({writer})")
    notes += map(str, doubts_about(workspace, skill))
    if candidate and draft.kind != UPDATE:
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
    return [note[0].upper() + note[1:] for note in notes if note]
