"""Repeats: single events that recur, clustered by verb, subject and 3-gram qualifiers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from thrice.mining.clustering import cluster_sets
from thrice.mining.steps.reader import Step
from thrice.model.events import Event
from thrice.text import stem
from thrice.text.words import STOP_WORDS, words_of

SIMILARITY = 0.8
MIN_SIZE = 3
_QUOTED = re.compile(r"""(?<!\w)(?:"[^"]*"|'[^']*'|`[^`]*`)""")
_NUMBER = re.compile(r"\b(?=[a-f]*\d)[0-9a-f]{7,}\b|\d+(?:\.\d+)*")
_TOKEN = re.compile(r"<\w+>|-{0,2}\w[\w-]*")
_MAX_SIGNATURE = 12

# Shapes
SAME = "same"
SEARCH = "search"
ADDITION = "addition"


class Signature(NamedTuple):
    verb: str
    subject: str
    qualifiers: frozenset[str]


@dataclass(eq=False)
class Repeat:
    verb: str
    subject: str
    occasions: list[Event]
    shape: str = SAME
    steps: list[Step] = field(default_factory=list)  # for work seen in sessions, one for each event
    qualifiers: list[str] = field(default_factory=list)  # the commonest first

    @property
    def signature(self) -> list[str]:
        lead = f"{_stemmed(self.verb)} {_stemmed(self.subject)}".strip()
        return [f"{lead}: {qualifier}" for qualifier in self.qualifiers[:_MAX_SIGNATURE]] or [lead]


def signature_of(verb: str, subject: str, values: Iterable[str]) -> Signature:
    tokens = [token for value in values for token in tokens_of(value)]
    grams = {" ".join(tokens[place : place + 3]) for place in range(max(len(tokens) - 2, 1))}
    return Signature(_stemmed(verb), _stemmed(subject), frozenset(grams))


def logged_signature(event: Event) -> Signature:
    return signature_of(event.event, event.target, values_of(event.payload))


def values_of(value: Any) -> Iterator[str]:
    """Every value in a payload, in the order of its keys' names, so that their order does not matter."""
    if isinstance(value, dict):
        for key in sorted(value):
            yield from values_of(value[key])
    elif isinstance(value, list):
        for item in value:
            yield from values_of(item)
    elif value is not None:
        yield str(value)


def tokens_of(value: str) -> list[str]:
    text = _NUMBER.sub("<n>", _QUOTED.sub(" <text> ", value.lower()))
    return [token for token in _TOKEN.findall(text) if token not in STOP_WORDS]


def cluster_signatures(signatures: Sequence[Signature]) -> list[list[int]]:
    """Groups of at least three places in `signatures`."""
    alike: dict[tuple[str, str], list[int]] = defaultdict(list)
    for place, signature in enumerate(signatures):
        alike[signature.verb, signature.subject].append(place)
    clusters = []
    for places in alike.values():
        if len(places) >= MIN_SIZE:
            groups = cluster_sets([signatures[place].qualifiers for place in places], SIMILARITY)
            clusters += [[places[inner] for inner in group] for group in groups if len(group) >= MIN_SIZE]
    return sorted(clusters)


def find_repeats(events: Sequence[Event]) -> list[Repeat]:
    """For events with no session: each is one occurrence, and none is filler."""
    signatures = [logged_signature(event) for event in events]
    return [
        Repeat(
            events[places[0]].event,
            events[places[0]].target,
            [events[place] for place in places],
            qualifiers=shared_qualifiers([signatures[place] for place in places]),
        )
        for places in cluster_signatures(signatures)
    ]


def shared_qualifiers(signatures: Sequence[Signature]) -> list[str]:
    counts = Counter(qualifier for signature in signatures for qualifier in signature.qualifiers if qualifier)
    usual = [qualifier for qualifier, count in counts.items() if count > len(signatures) / 2]
    return sorted(usual, key=lambda qualifier: (-counts[qualifier], qualifier))


@cache
def _stemmed(text: str) -> str:
    words = words_of(text)
    return " ".join(stem(word) for word in [word for word in words if word not in STOP_WORDS] or words)
