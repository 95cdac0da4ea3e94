"""What has happened twice, and would count after one more time."""

from collections import Counter, defaultdict
from itertools import pairwise

from thrice.mining.detectors.repeats import logged_signature
from thrice.mining.steps.episodes import Episode
from thrice.mining.steps.roles import weight_of
from thrice.model.events import Event

_SHOWN = 5


def seen_twice(episodes: list[Episode], logged: list[Event]) -> list[str]:
    sessions: dict[tuple[str, str], set[str]] = defaultdict(set)
    for episode in episodes:
        for pair in pairwise(dict.fromkeys(step.symbol for step in episode.steps if weight_of(step.symbol))):
            sessions[pair].add(episode.session)
    chains: list[list[str]] = []
    for (one, other), found in sessions.items():
        if len(found) == 2 and weight_of(one) + weight_of(other) > 1:
            if chains and chains[-1][-1] == one:
                chains[-1].append(other)
            else:
                chains.append([one, other])
    named = {logged_signature(event): f"{event.event} {event.target}".strip() for event in logged}
    counts = Counter(map(logged_signature, logged))
    twice = [" → ".join(chain) for chain in sorted(chains, key=len, reverse=True)]
    return [*twice, *(named[signature] for signature, count in counts.items() if count == 2)][:_SHOWN]
