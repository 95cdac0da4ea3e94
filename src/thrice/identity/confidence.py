"""How sure a pattern is. docs/identity.md gives the formulas and the reasons for each prior."""

from collections import Counter
from datetime import datetime
from math import log2

from thrice.identity.records import Pattern
from thrice.times import seconds

BAYESIAN = "bayesian"
FREQUENCY = "frequency"
SCORINGS = (BAYESIAN, FREQUENCY)

PRIORS = {
    "frameworks": (2, 3),
    "languages": (2, 3),
    "architecture": (2, 4),
    "security": (2, 4),
    "style": (1, 4),
    "testing": (1, 5),
    "tools": (2, 4),
    "terminology": (2, 3),
}
DEFAULT_THRESHOLD = 0.5
FLOOR = 0.3
FRESH_DAYS = 7
RECENT_DAYS = 30
STALE_DAYS = 180

_RECENCY_BONUS = 0.05
_CONSISTENCY_BONUS = 0.03
_CONSISTENT_WEEKS = 6
_CAP = 0.95


def confidences(patterns: list[Pattern], memories: int, now: datetime, scoring: str) -> list[float]:
    if scoring == BAYESIAN:
        return [_bayesian(pattern, memories, _days_unseen(pattern, now)) for pattern in patterns]
    mentions: Counter[str] = Counter()
    for pattern in patterns:
        mentions[pattern.category] += pattern.frequency
    return [
        _by_share(pattern, mentions[pattern.category], _days_unseen(pattern, now)) for pattern in patterns
    ]


def level(confidence: float) -> str:
    if confidence > 0.8:
        return "very strong"
    levels = ((0.6, "strong"), (0.4, "moderate"), (FLOOR, "weak"))
    return next((name for lowest, name in levels if confidence >= lowest), "filtered")


def _days_unseen(pattern: Pattern, now: datetime) -> float:
    return max(0.0, now.timestamp() - seconds(pattern.last_seen)) / 86_400


def _bayesian(pattern: Pattern, memories: int, days: float) -> float:
    alpha, beta = PRIORS[pattern.category]
    mean = (alpha + pattern.evidence) / (alpha + beta + pattern.evidence + log2(max(1, memories)))
    recency = min(1.0, max(0.0, (RECENT_DAYS - days) / (RECENT_DAYS - FRESH_DAYS)))
    consistency = min(1.0, (pattern.weeks - 1) / (_CONSISTENT_WEEKS - 1))
    confidence = min(_CAP, mean + _RECENCY_BONUS * recency + _CONSISTENCY_BONUS * consistency)
    return confidence / 2 if days > STALE_DAYS else confidence


def _by_share(pattern: Pattern, in_category: int, days: float) -> float:
    share = pattern.frequency / in_category
    return min(1.0, share * (1.2 if days <= FRESH_DAYS else 1) * (0.5 if pattern.frequency < 3 else 1))
