"""Whether things come together more often than chance explains."""

from math import log

from thrice.mining.thresholds import FALSE_ALARM_ODDS


def beats_chance(hits: int, tries: int, chance: float, comparisons: int) -> bool:
    """Chernoff's bound on this many hits, allowing for the number of comparisons that were made."""
    return surprise(hits, tries, chance) >= log(max(comparisons, 1) * FALSE_ALARM_ODDS)


def surprise(hits: int, tries: int, chance: float) -> float:
    rate = min(hits / tries, 1.0)
    if rate <= chance or chance <= 0:
        return 0.0
    misses = (1 - rate) * log((1 - rate) / (1 - chance)) if rate < 1 else 0.0
    return tries * (rate * log(rate / chance) + misses)
