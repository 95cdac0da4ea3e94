"""The "Watch out" and "Safety" sections: what kept failing, and what cannot be taken back."""

import re
from collections import defaultdict
from collections.abc import Sequence

from thrice.drafting import phrases
from thrice.drafting.markdown import code
from thrice.drafting.shared_form import shared_command
from thrice.drafting.trap_rules import is_plain, trap_rule
from thrice.mining.detectors.routines import Routine
from thrice.mining.finding import sessions_in
from thrice.mining.knowledge import FORCING_FLAGS
from thrice.mining.run import Findings
from thrice.mining.steps.reader import Step
from thrice.mining.steps.roles import check_of, risk_of
from thrice.mining.thresholds import MIN_STRIKES
from thrice.model.candidates import PlanStep
from thrice.text import join_words

_MAX_WARNINGS = 3
_DESTRUCTIVE = re.compile(
    r"(?i)\b(?:drop|truncate) (?:table|database|schema)|\bdelete from\b|(?<![\w-])rm -|down (?:-v|--volumes)"
)


def warnings_for(routine: Routine, findings: Findings, numbers: dict[str, int]) -> list[str]:
    """The traps met on the way to its steps, and the fixers that mend its checks."""
    within = {step for run in routine.runs for step in run.steps if step.symbol in numbers}
    met = [
        trap
        for trap in findings.traps
        if not trap.is_lead
        and sum(failure.retry in within for failure in trap.mended) >= MIN_STRIKES
        and is_plain(trap)
    ]
    warnings = [trap_rule(trap).text for trap in sorted(met, key=lambda trap: -trap.fix_sessions)]
    fixers: dict[tuple[str, str], list[Step]] = defaultdict(list)
    for failure in findings.work.failures:
        for step in failure.helpers if failure.step in within else []:
            if step.key.startswith(failure.step.symbol) and re.search("fix|write|update", step.key):
                fixers[failure.step.symbol, step.key].append(step)
    warnings += [
        f"If step {numbers[symbol]} fails, run {code(shared_command(steps))} and try again."
        for (symbol, _), steps in fixers.items()
        if sessions_in(step.event for step in steps) >= MIN_STRIKES
    ]
    return warnings[:_MAX_WARNINGS]


def safety_for(steps: Sequence[PlanStep]) -> list[str]:
    numbers: dict[str, list[str]] = defaultdict(list)
    for number, step in enumerate(steps, 1):
        if not (step.command or step.note):
            continue
        words = set(step.command.split())
        is_forced = (not FORCING_FLAGS.isdisjoint(words) and not check_of(step.key)) or (
            step.key == "git push" and "-f" in words
        )
        is_destructive = _DESTRUCTIVE.search(step.command)
        for risk in {
            risk_of(step.key),
            "deletes" if is_destructive else "",
            "irreversible" if is_forced else "",
        } - {""}:
            numbers[risk].append(f"{number} ({code(step.key)})")
    return [
        f"Step{'s' * (len(found) > 1)} {join_words(found)} {wording['many' if len(found) > 1 else 'one']}."
        " Ask the user to confirm first."
        for risk, wording in phrases.RISKS.items()
        if (found := numbers.get(risk))
    ]
