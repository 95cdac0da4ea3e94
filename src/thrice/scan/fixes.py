"""Hands the trap detector's findings to lessons, in the words that a rule would use."""

from thrice.drafting.evidence import excerpt
from thrice.drafting.traps import trap_facts
from thrice.drafting.wording import worded
from thrice.mining.activity import project_of
from thrice.mining.detectors.traps import Trap
from thrice.mining.finding import sessions_in
from thrice.mining.steps.errors import MISUSE
from thrice.mining.steps.retries import ADD, DROP, FIRST, FOLDER, Failure, likeness
from thrice.mining.thresholds import MIN_STRIKES
from thrice.mining.work import Work
from thrice.model.activity import Fix
from thrice.model.events import FAILED
from thrice.text import one_line

_MAX_EXAMPLES = 3
_MAX_FAILED = 10
_SAME_COMMAND = 0.6  # share of words; a change of folder also shortens paths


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
    if (
        not trap.fix
        or (facts := trap_facts(trap)) is None
        or not _tells_the_whole_change(trap)
        or _has_other_causes(trap, work)
    ):
        return fix
    rule, kind = worded(facts), trap.fix[0].kind
    passed = [failure for failure in failures if failure.retry and failure.retry.outcome != FAILED]
    is_misuse = bool(MISUSE.search(fix.error))  # the tool or the machine objects, and not this project
    return fix._replace(
        title=rule.title,
        advice=rule.rule.replace(" fails here ", " fails "),  # it may be read in another project
        sessions=trap.fix_sessions,
        doubt="it is everyday knowledge" if trap.is_lead and trap.fix_sessions >= MIN_STRIKES else "",
        root_cause=fix.error if is_misuse else "",
        failed=tuple(dict.fromkeys(filter(None, map(_reworded, failures))))[:_MAX_FAILED],
        examples=tuple(dict.fromkeys(_example(failure, kind) for failure in passed))[:_MAX_EXAMPLES],
        is_remedy=kind == FIRST,
        is_narrow=kind in (FIRST, FOLDER) or not is_misuse,
    )


def _tells_the_whole_change(trap: Trap) -> bool:
    """A person reviews a rule, but nobody reviews a lesson, so half a fix is none."""
    if trap.fix[0].kind in (FOLDER, FIRST):  # if the command changed much too, that may be what helped
        return any(one.retry and likeness(one.step, one.retry) >= _SAME_COMMAND for one in trap.mended)
    if all(difference.kind == DROP for difference in trap.fix):  # leaving it out must have been enough
        changes = [{d for d in one.differences if d.kind in (DROP, ADD)} for one in trap.mended]
        dropped = tuple(difference.what for difference in trap.fix)
        was_extended = any(d.kind == ADD and d.what.startswith(dropped) for change in changes for d in change)
        return not was_extended and any(change <= set(trap.fix) for change in changes)  # name, to name@1.2
    return True


def _has_other_causes(trap: Trap, work: Work) -> bool:
    """A hook prints the same last line whatever it rejects, so that line cannot call for one remedy."""
    if trap.fix[0].kind != FIRST:
        return False
    error, own = trap.mended[0].error, set(trap.failures)
    others = (one.step.event for one in work.failures if one not in own and error in one.step.output)
    return sessions_in(others) >= trap.fix_sessions


def _reworded(failure: Failure) -> str:
    before, after = failure.step.command, failure.retry and failure.retry.command
    return one_line(" ".join(before.words)) if before and after and before.words != after.words else ""


def _example(failure: Failure, kind: str) -> tuple[str, str]:
    worked = [*(failure.helpers if kind == FIRST else ()), *filter(None, [failure.retry])]
    return one_line(excerpt(failure.step).removesuffix(" (failed)")), one_line(
        "; ".join(map(excerpt, worked))
    )
