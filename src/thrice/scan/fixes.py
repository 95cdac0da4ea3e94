"""Hands the trap detector's findings to lessons, in the words that a rule would use."""

from thrice.drafting.evidence import excerpt
from thrice.drafting.trap_rules import is_plain, trap_rule
from thrice.mining.activity import project_of
from thrice.mining.detectors.traps import Trap
from thrice.mining.findings import Work
from thrice.mining.steps.errors import MISUSE
from thrice.mining.steps.retries import ADD, DROP, FIRST, FOLDER, Failure
from thrice.mining.thresholds import MIN_STRIKES
from thrice.model.activity import Fix
from thrice.text import one_line

_MAX_EXAMPLES = 3
_MAX_FAILED = 10


def fixes_in(traps: list[Trap], work: Work, project: str) -> list[Fix]:
    """One for each trap, even with no fix: that withdraws a lesson which was learned earlier."""
    return [_fix(trap, work, project) for trap in traps]


def _fix(trap: Trap, work: Work, project: str) -> Fix:
    failures = sorted(trap.mended or trap.failures, key=lambda failure: failure.step.event.ts, reverse=True)
    fix = Fix(
        ts=failures[0].step.event.ts,
        projects=list(dict.fromkeys(project_of(failure.step.event, work, project) for failure in failures)),
        signatures=[" ".join(signature) for signature in (trap.signature, *trap.aliases)],
        error=failures[0].error,
    )
    if not trap.fix or not is_plain(trap) or not _tells_the_whole_change(trap):
        return fix
    rule, kind = trap_rule(trap, work.steps), trap.fix[0].kind
    return fix._replace(
        title=rule.title,
        advice=rule.text.replace(" fails here ", " fails "),  # it may be read in another project
        sessions=trap.fix_sessions,
        doubt="it is everyday knowledge" if trap.is_lead and trap.fix_sessions >= MIN_STRIKES else "",
        root_cause=fix.error if MISUSE.search(fix.error) else "",
        failed=tuple(dict.fromkeys(filter(None, map(_reworded, failures))))[:_MAX_FAILED],
        examples=tuple(dict.fromkeys(_example(failure, kind) for failure in failures))[:_MAX_EXAMPLES],
        is_remedy=kind == FIRST,
        is_narrow=kind in (FIRST, FOLDER),
    )


def _tells_the_whole_change(trap: Trap) -> bool:
    """A person reviews a rule, but nobody reviews a lesson, so half a fix is none."""
    kinds = {difference.kind for difference in trap.fix}
    if trap.fix[0].kind in (FOLDER, FIRST):
        return kinds.isdisjoint((DROP, ADD))  # the command changed too, and that may be what helped
    retries = [failure.retry.text for failure in trap.mended if failure.retry]
    was_only_extended = any(trap.fix[0].what in text for text in retries)  # as `name` is in `name@1.2`
    return not (kinds == {DROP} and trap.fix[0].what[0] != "-" and was_only_extended)


def _reworded(failure: Failure) -> str:
    before, after = failure.step.command, failure.retry and failure.retry.command
    return one_line(" ".join(before.words)) if before and after and before.words != after.words else ""


def _example(failure: Failure, kind: str) -> tuple[str, str]:
    worked = [*(failure.helpers if kind == FIRST else ()), *filter(None, [failure.retry])]
    return one_line(excerpt(failure.step).removesuffix(" (failed)")), one_line(
        "; ".join(map(excerpt, worked))
    )
