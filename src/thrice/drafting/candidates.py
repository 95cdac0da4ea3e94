"""Findings in, candidates out."""

from thrice.drafting.repeats import describe_repeat
from thrice.drafting.routines import describe_routine
from thrice.drafting.rules import describe_trap
from thrice.drafting.triggers import PromptIndex
from thrice.mining.findings import Findings
from thrice.model.candidates import Candidate


def describe_findings(findings: Findings, trap_days: float | None) -> list[Candidate]:
    """`trap_days` is how far apart two strikes may be; None for any distance."""
    work = findings.work
    prompts = PromptIndex(work.prompts)
    return [
        *(describe_routine(routine, work.repairs, prompts) for routine in findings.routines),
        *(describe_trap(trap, work.steps) for trap in findings.traps if trap.is_rule(trap_days)),
        *map(describe_repeat, findings.repeats),
    ]
