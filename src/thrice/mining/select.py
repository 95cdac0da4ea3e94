"""Merges findings that explain the same work, and ranks all kinds together by what they would save."""

from collections import Counter
from collections.abc import Sequence
from math import log2

from thrice.mining.detectors.companions import RUN, Companion
from thrice.mining.detectors.routines import Routine
from thrice.mining.detectors.tasks import Task
from thrice.mining.detectors.traps import Trap
from thrice.mining.finding import Finding, days_in
from thrice.mining.steps.retries import ADD, DROP
from thrice.mining.steps.roles import is_act, key_of
from thrice.mining.thresholds import (
    FULL_SPREAD_DAYS,
    KIND_DECAY,
    LEAD_DISCOUNT,
    MAX_PER_KIND,
    SAME_EVIDENCE,
    USUAL_SHARE,
)
from thrice.mining.timeline import Timeline

_ONE_DAY_SHARE = 0.5  # of its value, what a finding keeps with no spread at all
_STEADY_WORDS = 0.35
_FLOOR = 1.0  # above any repeat, whose value is under 1


def select(findings: Sequence[Finding], timeline: Timeline) -> list[Finding]:
    """Best first, each with its `value`."""
    for finding in findings:
        finding.value = _saving(finding, timeline)
    kept: list[Finding] = []
    for finding in sorted(
        (f for f in findings if f.value), key=lambda f: (_precedence(f), -f.value, f.signature)
    ):
        better = next((other for other in kept if _is_explained_by(finding, other)), None)
        if better is None:
            kept.append(finding)
        elif _tells_it_better(finding, better):
            finding.value = better.value
            kept[kept.index(better)] = _merged(finding, better)
        else:
            _merged(better, finding)
    ranked = []
    earlier: Counter[type] = Counter()
    for finding in sorted(kept, key=lambda finding: -finding.value):
        if earlier[type(finding)] < MAX_PER_KIND or not finding.is_lead:
            finding.value = round(_FLOOR + finding.value * KIND_DECAY ** earlier[type(finding)], 3)
            ranked.append(finding)
        earlier[type(finding)] += 1
    return sorted(ranked, key=lambda finding: -finding.value)


def discounted(value: float, share: float) -> float:
    return round(_FLOOR + (value - _FLOOR) * share, 3)


def _saving(finding: Finding, timeline: Timeline) -> float:
    spread = _ONE_DAY_SHARE + (1 - _ONE_DAY_SHARE) * min(
        (days_in(finding.occasions) - 1) / (FULL_SPREAD_DAYS - 1), 1
    )
    worth = finding.quality * (LEAD_DISCOUNT if finding.is_lead else 1)
    return log2(1 + finding.sessions) * worth * spread * timeline.freshness(finding.occasions)


def _precedence(finding: Finding) -> int:
    """Of two ways to tell the same work, a strong one wins, and then a rule, which says when it applies."""
    is_rule = isinstance(finding, Trap) or (isinstance(finding, Companion) and finding.response == RUN)
    return 2 if finding.is_lead else 0 if is_rule else 1


def _is_explained_by(finding: Finding, other: Finding) -> bool:
    shared = len(finding.explains & other.explains)
    if isinstance(finding, Companion) and not isinstance(other, Companion) and not finding.is_lead:
        return False  # a skill may run the same command, but only the rule says which change calls for it
    if isinstance(finding, Trap) and isinstance(other, Routine):
        return False  # a step that seems to pass may be the trap
    if isinstance(finding, Routine) and isinstance(other, Routine) and finding.own:
        ours, theirs = set(finding.own), set(other.own)
        if len(ours) == len(theirs) == 1:  # one command, with another argument
            ours, theirs = set(map(key_of, ours)), set(map(key_of, theirs))
        if any(map(is_act, ours)) and any(map(is_act, theirs)):  # what they read on the way may differ
            ours, theirs = set(filter(is_act, ours)), set(filter(is_act, theirs))
        if len(ours & theirs) >= SAME_EVIDENCE * len(ours | theirs):
            # One shared step does not make two sets of instructions the same job.
            return len(ours & theirs) > 1 or not (finding.opens_with_template or other.opens_with_template)
    if isinstance(finding, Routine) and isinstance(other, Trap):
        is_respelled = len(finding.own) == 1 and any(fix.kind in (DROP, ADD) for fix in other.fix)
        return shared > (0 if is_respelled else USUAL_SHARE * len(finding.explains))  # the rule says it all
    return shared > 0 and shared >= SAME_EVIDENCE * len(finding.explains)


def _tells_it_better(finding: Finding, other: Finding) -> bool:
    """Of two skills for one job, the better attested. A task starts at the request, so it needs less."""
    if (
        not isinstance(finding, Routine)
        or not isinstance(other, Routine)
        or finding.is_lead
        or other.is_checks
    ):
        return False
    ours, theirs = (one.sessions / (USUAL_SHARE if isinstance(one, Task) else 1) for one in (finding, other))
    is_as_full = set(filter(is_act, other.own)) <= set(finding.symbols)
    return ours > theirs and is_as_full and not other.opens_with_template


def _asks_for_it(routine: Routine) -> bool:
    """Whether its phrase is a request for the work, and not talk around it."""
    phrase = routine.phrase
    if phrase is None or phrase.cohesion < _STEADY_WORDS or not (phrase.is_lasting or phrase.is_verbatim):
        return False
    return not routine.is_lead or (phrase.action is not None and phrase.action.is_named)


def _merged(kept: Finding, absorbed: Finding) -> Finding:
    if isinstance(kept, Routine) and isinstance(absorbed, Routine):
        kept.is_sequence = kept.is_sequence or (absorbed.is_sequence and len(absorbed.own) > 1)
        if absorbed.sessions >= kept.sessions / 4 and _asks_for_it(absorbed):
            kept.phrase = kept.phrase or absorbed.phrase
    elif type(kept) is not type(absorbed):
        return kept
    kept.aliases += [absorbed.signature, *absorbed.aliases]
    return kept
