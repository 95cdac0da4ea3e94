"""Weighs stored patterns as of now: their confidence, their rivals, and where they are heading."""

from collections import defaultdict
from datetime import datetime
from typing import Any, NamedTuple

from thrice.identity.confidence import FLOOR, PRIORS, confidences, level
from thrice.identity.records import AVOIDS, LANGUAGES, PRIORITIES, TERMINOLOGY, TOOLS, USES, Pattern
from thrice.identity.trends import History, current_weight, find_shift, is_temporary

LEAST_MEMORIES = 20
_DOMAIN_WORDS_SHOWN = 4
TEMPORARY = "temporary"

Key = tuple[str, str]  # a pattern's name and stance


class Evidence(NamedTuple):
    """What a store holds, summed up."""

    memories: int
    patterns: list[Pattern]
    histories: dict[Key, History]
    details: dict[Key, list[tuple[str, int]]]  # with their counts, commonest first
    last_said: dict[Key, tuple[str, int]]  # time and memory of the latest word, for terms with both stances


class WeighedPattern(NamedTuple):
    pattern: Pattern
    label: str
    confidence: float
    share: float  # of its group's evidence, with recent evidence weighing more
    trend: str
    overruled: bool  # by the opposite stance on the same term

    @property
    def is_advice(self) -> bool:
        """A priority that comes second is still wanted: no agent should hear "avoids readability"."""
        comes_second = self.pattern.is_avoided and self.pattern.group == PRIORITIES
        return not (self.overruled or comes_second or self.trend == TEMPORARY)

    def as_json(self) -> dict[str, Any]:
        pattern = self.pattern
        return {
            "id": pattern.id,
            "category": pattern.category,
            "group": pattern.group,
            "pattern": pattern.name,
            "stance": pattern.stance,
            "label": self.label,
            "confidence": round(self.confidence, 4),
            "level": level(self.confidence),
            "evidence": pattern.evidence,
            "frequency": pattern.frequency,
            "share": round(self.share, 4),
            "trend": self.trend or None,
            "overruled": self.overruled,
            "last_seen": pattern.last_seen,
            "created_at": pattern.first_seen,
        }


class Identity(NamedTuple):
    profile: str
    memories: int
    scoring: str
    findings: list[WeighedPattern]  # by category, with each group's leader first

    @property
    def is_established(self) -> bool:
        return self.memories >= LEAST_MEMORIES

    def confident(self, threshold: float) -> list[WeighedPattern]:
        """What may be told to an agent."""
        lowest = max(FLOOR, threshold) - 1e-9  # 0.75 * 1.2 falls just short of 0.9
        findings = self.findings if self.is_established else []
        return [finding for finding in findings if finding.confidence >= lowest and finding.is_advice]


def weigh(evidence: Evidence, now: datetime, scoring: str) -> list[WeighedPattern]:
    patterns = {pattern.key: pattern for pattern in evidence.patterns}
    histories = {key: evidence.histories.get(key, {}) for key in patterns}
    weights = {key: current_weight(pattern, histories[key]) for key, pattern in patterns.items()}
    scores = dict(zip(patterns, confidences(evidence.patterns, evidence.memories, now, scoring), strict=True))
    groups: dict[tuple[str, str, str], list[Key]] = defaultdict(list)
    for key, pattern in patterns.items():
        groups[pattern.category, pattern.stance, pattern.group].append(key)

    def rank(group: tuple[str, str, str]) -> tuple[int, bool, float]:
        return list(PRIORS).index(group[0]), group[1] == AVOIDS, -max(scores[key] for key in groups[group])

    findings = []
    for group in sorted(groups, key=rank):
        rivals = sorted(groups[group], key=lambda key: (-weights[key], key))
        total = sum(weights[key] for key in rivals)
        competes = group[0] != TERMINOLOGY and group[1] == USES and group[2] != "" and len(rivals) > 1
        shift = find_shift({key[0]: histories[key] for key in rivals}) if competes else None
        for key in rivals:
            label = _label(patterns[key], evidence.details.get(key, []))
            trend = f"shifting from {shift[0]} to {shift[1]}" if shift and key[0] in shift else ""
            is_follower = competes and key != rivals[0]
            if is_follower and not trend and is_temporary(histories[key], histories[rivals[0]]):
                trend = TEMPORARY
            overruled = _prevailing_stance(key[0], patterns, weights, evidence.last_said) != key[1]
            share = weights[key] / total
            findings.append(WeighedPattern(patterns[key], label, scores[key], share, trend, overruled))
    return findings


def _prevailing_stance(
    name: str, patterns: dict[Key, Pattern], weights: dict[Key, float], said: dict[Key, tuple[str, int]]
) -> str:
    """The person's later word decides. It outranks mere use too, unless it is only one remark to an agent."""
    used, avoided = patterns.get((name, USES)), patterns.get((name, AVOIDS))
    if used is None or avoided is None:
        return USES if used else AVOIDS
    if used.key in said and avoided.key in said:
        return USES if said[used.key] > said[avoided.key] else AVOIDS
    has_last_word = avoided.last_seen > used.last_seen and avoided.evidence >= 1
    return AVOIDS if has_last_word or weights[name, AVOIDS] >= weights[name, USES] else USES


def _label(pattern: Pattern, details: list[tuple[str, int]]) -> str:
    if pattern.category == TERMINOLOGY and details:
        return f"{pattern.name} ({', '.join(word for word, _ in details[:_DOMAIN_WORDS_SHOWN])})"
    if pattern.category == TOOLS and details:
        return details[0][0]  # a learned name, as it is usually written
    if pattern.category == LANGUAGES:
        purposes = [purpose for purpose, times in details if times * 3 >= pattern.frequency]
        if purposes:
            return f"{pattern.name} for {' and '.join(purposes[:2])}"
    return pattern.name
