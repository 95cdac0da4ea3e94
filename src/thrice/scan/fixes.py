"""Hands the trap detector's findings to lessons, in the words that a rule would use."""

from thrice.drafting.evidence import excerpt
from thrice.drafting.trap_rules import is_plain, trap_rule
from thrice.mining.activity import project_of
from thrice.mining.detectors.traps import Trap
from thrice.mining.run import Work
from thrice.mining.steps.errors import MISUSE
from thrice.mining.steps.retries import FIRST, FOLDER, Failure
from thrice.model.activity import Fix
from thrice.model.events import FAILED
from thrice.text import one_line

_MAX_EXAMPLES = 3


def fixes_in(traps: list[Trap], work: Work, project: str) -> list[Fix]:
    """One for each trap whose fix can be put in a sentence."""
    return [_fix(trap, work, project) for trap in traps if trap.fix and is_plain(trap)]


def _fix(trap: Trap, work: Work, project: str) -> Fix:
    failures = sorted(trap.mended or trap.failures, key=lambda failure: failure.step.event.ts, reverse=True)
    rule, kind, error = trap_rule(trap, work.steps), trap.fix[0].kind, failures[0].error
    passed = [failure for failure in failures if failure.retry and failure.retry.outcome != FAILED]
    return Fix(
        ts=failures[0].step.event.ts,
        projects=list(dict.fromkeys(project_of(failure.step.event, work, project) for failure in failures)),
        signatures=[" ".join(signature) for signature in (trap.signature, *trap.aliases)],
        error=error,
        title=rule.title,
        advice=rule.text.replace(" fails here ", " fails "),  # it may be read in another project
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
