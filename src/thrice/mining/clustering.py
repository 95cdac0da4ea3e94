"""Single-link clustering of sets by Jaccard similarity, without comparing all pairs."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import ceil

from thrice.text.words import jaccard

_ROUNDING = 1e-9


def cluster_sets(sets: Sequence[frozenset[str]], threshold: float) -> list[list[int]]:
    """Groups of places in `sets`, joined wherever two are at least `threshold` alike.

    Two sets that alike must share one of their rarest few items, so only those are indexed.
    """
    places: dict[frozenset[str], list[int]] = defaultdict(list)
    for place, items in enumerate(sets):
        places[items].append(place)
    distinct = list(places)
    rarity = Counter(item for items in distinct for item in items)
    parents = list(range(len(distinct)))
    holders: dict[str, list[int]] = defaultdict(list)

    def root(node: int) -> int:
        while parents[node] != node:
            parents[node] = parents[parents[node]]
            node = parents[node]
        return node

    for node, items in enumerate(distinct):
        prefix = len(items) - ceil(threshold * len(items) - _ROUNDING) + 1
        rarest = sorted(items, key=lambda item: (rarity[item], item))[:prefix]
        for other in {other for item in rarest for other in holders[item]}:
            if root(other) != root(node) and jaccard(items, distinct[other]) >= threshold - _ROUNDING:
                parents[root(other)] = root(node)
        for item in rarest:
            holders[item].append(node)

    groups: dict[int, list[int]] = defaultdict(list)
    for node, items in enumerate(distinct):
        groups[root(node)] += places[items]
    return sorted(sorted(group) for group in groups.values())
