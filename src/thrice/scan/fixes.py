"""Hands the trap detector's findings to lessons, in the words that a rule would use."""

from thrice.drafting.evidence import excerpt
from thrice.drafting.traps import trap_facts
from thrice.drafting.wording import worded
from thrice.mining.activity import project_of
from thrice.mining.detectors.traps import Trap
from thrice.mining.steps.errors import MISUSE
from thrice.mining.steps.retries import FIRST, FOLDER, Failure
from thrice.mining.work import Work
from thrice.mishaps import surviving
from thrice.model.activity import Fix
from thrice.model.candidates import Plan
from thrice.model.events import FAILED
from thrice.text import one_line

_MAX_EXAMPLES = 3


def fixes_in(traps: list[Trap], work: Work, project: str) -> list[Fix]:
    """One for each trap whose fix can be put in a sentence."""
    fixes = []
    for trap in traps:
        with surviving("the lesson from one trap"):
            if facts := trap_facts(trap):
                fixes.append(_fix(trap, worded(facts), work, project))
    return fixes


def _fix(trap: Trap, rule: Plan, work: Work, project: str) -> Fix:
    failures = sorted(trap.mended or trap.failures, key=lambda failure: failure.step.event.ts, reverse=True)
    kind, error = trap.fix[0].kind, failures[0].error
    passed = [failure for failure in failures if failure.retry and failure.retry.outcome != FAILED]
    return Fix(
        ts=failures[0].step.event.ts,
        projects=list(dict.fromkeys(project_of(failure.step.event, work, project) for failure in failures)),
        signatures=[" ".join(signature) for signature in (trap.signature, *trap.aliases)],
        error=error,
        title=rule.title,
        advice=rule.rule.replace(" fails here ", " fails "),  # it may be read in another project
        sessions=trap.fix_sessions,
        root_cause=error if MISUSE.search(error) else "",
        examples=tuple(dict.fromkeys(_example(failure, kind) for failure in passed))[:_MAX_EXAMPLES],
        is_remedy=kind == FIRST,
        is_narrow=kind in (FIRST, FOLDER),
    )


def _example(failure: Failure, kind: str) -> tuple[str, str]:
    worked = [*(failure.helpers if kind == FIRST else ()), *filter(None, [failure.retry])]
    return one_line(excerpt(failure.step).removesuffix(" (failed)")), one_line(
        "; ".join(map(excerpt, worked))
    )
