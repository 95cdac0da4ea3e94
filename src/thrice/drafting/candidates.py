"""Findings in, candidates out."""

from math import log2

from thrice.drafting.repeats import repeat_candidate
from thrice.drafting.routines import routine_candidate
from thrice.drafting.traps import stated_candidate, trap_candidate
from thrice.drafting.wording import why_found
from thrice.mining.detectors.routines import Routine
from thrice.mining.detectors.stated_traps import StatedTrap
from thrice.mining.detectors.traps import Trap
from thrice.mining.invocations import invoking_skill
from thrice.mining.run import Findings
from thrice.mining.work import Work
from thrice.mishaps import surviving
from thrice.model.candidates import REPEAT, Candidate


def candidates_from(findings: Findings, work: Work) -> list[Candidate]:
    candidates = []
    for finding in (*findings.routines, *findings.rules, *findings.repeats):
        with surviving("one finding"):
            candidate: Candidate | None
            match finding:
                case Routine():
                    candidate = routine_candidate(finding)
                    candidate.invoked_by = invoking_skill(finding, work.turns)
                case Trap():
                    candidate = trap_candidate(finding)
                case StatedTrap():
                    candidate = stated_candidate(finding)
                case _:
                    candidate = repeat_candidate(finding)
            if candidate:
                candidate.projects = sorted({event.project for event in finding.occasions} - {""})
                candidate.steps = [step.command for step in candidate.facts.steps if step.command]
                appraise(candidate)
                candidates.append(candidate)
    return candidates


def appraise(candidate: Candidate) -> None:
    """Gives it the `why` and `value` that its counts call for. A repeat ranks below the other kinds."""
    candidate.why = why_found(candidate)
    if candidate.kind == REPEAT:
        candidate.value = round(candidate.sessions / (candidate.sessions + 1), 3)
    else:
        candidate.value = round(1 + log2(1 + (candidate.sessions or len(candidate.runs))), 3)
