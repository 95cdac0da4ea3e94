"""Traps that the person logs with `thrice trap`. Each is one strike."""

from collections.abc import Iterable
from dataclasses import dataclass

from thrice.mining.clustering import cluster_sets
from thrice.mining.finding import Finding
from thrice.model.events import Event
from thrice.text.words import content_stems, words_of

_SAME_WORDING = 0.6
_SAME_ERROR = 0.5  # of the shorter description's words, where the fix is the same
# Stored decisions are signed without these words.
_UNSIGNED = frozenset(content_stems("always never ever remember future forward instead stop use using must"))


@dataclass(eq=False, kw_only=True)
class StatedTrap(Finding):
    @property
    def signature(self) -> list[str]:
        return sorted(f"trap: {word}" for word in _wording(self.occasions[0]))


def find_stated_traps(events: Iterable[Event]) -> list[StatedTrap]:
    """Grouped by their wording or class, or where both the error and the fix are the same."""
    strikes = [event for event in events if event.payload.get("failure")]
    groups: list[list[int]] = []
    for places in cluster_sets([*map(_wording, strikes)], _SAME_WORDING):
        fixed = [strikes[place] for place in places if strikes[place].payload.get("fix")]
        same = (g for g in groups if any(_is_same_trap(one, strikes[p]) for one in fixed for p in g))
        if group := next(same, None):
            group += places
        else:
            groups.append(places)
    return [StatedTrap(occasions=[strikes[place] for place in sorted(places)]) for places in groups]


def _is_same_trap(one: Event, other: Event) -> bool:
    payloads = one.payload, other.payload
    fixes = {tuple(words_of(str(payload.get("fix", "")))) for payload in payloads}
    if len(fixes) > 1 or all(payload.get("class") for payload in payloads):
        return False
    ours, theirs = (set(content_stems(str(payload["failure"]))) for payload in payloads)
    return len(ours & theirs) >= max(_SAME_ERROR * min(len(ours), len(theirs)), 1)


def _wording(strike: Event) -> frozenset[str]:
    if named := strike.payload.get("class"):
        return frozenset([str(named).lower()])
    failure = str(strike.payload["failure"])
    words = frozenset(content_stems(failure))
    return words - _UNSIGNED or words or frozenset([failure.lower()])
