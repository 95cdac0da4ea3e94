"""Closed frequent sequences with gaps, over plain symbols.

A sequence starts from a pair of steps that follow each other more often than chance explains, and grows
until no step can be added without losing too many of its occurrences. Growth looks at a step's
neighbourhood, not its exact place, so reordered steps stay together and a retry loop is one occurrence.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from math import log
from typing import NamedTuple

MIN_SESSIONS = 3
MAX_SEEDS = 400
MAX_STEPS = 10
MAX_OPTIONAL_STEPS = 2
_GAPS = (1, 3, 8)  # distances, in distinct steps, at which pairs are counted
_REACH = 3  # how far beyond its ends a sequence looks for another step
_MAX_LOOKAHEAD = 40
_REQUIRED_SHARE = 0.6
_OPTIONAL_SHARE = 0.25
_INSEPARABLE = 0.75
_FALSE_ALARM_ODDS = 100


class Track(NamedTuple):
    """An episode's symbols, without immediate repeats."""

    session: str
    symbols: list[str]


class Span(NamedTuple):
    track: int
    first: int
    last: int


@dataclass
class Pattern:
    required: list[str]
    spans: list[Span]
    optional: list[str] = field(default_factory=list)


class SequenceMiner:
    def __init__(self, tracks: Sequence[Track]) -> None:
        self.tracks = tracks
        self._counts = Counter(symbol for track in tracks for symbol in track.symbols)
        self._total = sum(self._counts.values())
        self._tracks_of: dict[str, set[int]] = defaultdict(set)
        self._sessions_of: dict[str, set[str]] = defaultdict(set)
        for number, track in enumerate(tracks):
            for symbol in track.symbols:
                self._tracks_of[symbol].add(number)
                self._sessions_of[symbol].add(track.session)
        self._spans: dict[tuple[frozenset[str], frozenset[str]], list[Span]] = {}
        self._frequent = {symbol for symbol, found in self._sessions_of.items() if len(found) >= MIN_SESSIONS}

    def seeds(self, is_promising: Callable[[str], bool]) -> list[tuple[str, str]]:
        """Pairs of promising symbols that belong together, those in most sessions first."""
        promising = set(filter(is_promising, self._frequent))
        sessions: dict[tuple[str, str], set[str]] = defaultdict(set)
        forward: dict[tuple[str, str], list[int]] = defaultdict(list)  # distances
        backward: dict[tuple[str, str], list[int]] = defaultdict(list)
        for track in self.tracks:
            if len(promising.intersection(track.symbols)) < 2:
                continue
            for pair, distance in _neighbours(track.symbols, promising):
                forward[pair].append(distance)
                sessions[pair].add(track.session)
            for pair, distance in _neighbours(track.symbols[::-1], promising):
                backward[pair].append(distance)
        found = [
            (-len(seen), -self._closeness(forward[pair]), pair)
            for pair, seen in sessions.items()
            if len(seen) >= MIN_SESSIONS
            and len(seen) >= min(len(self._sessions_of[symbol]) for symbol in pair) / 2
            and self._belong_together(pair, forward[pair], backward[pair[::-1]])
        ]
        return [pair for _, _, pair in sorted(found)[:MAX_SEEDS]]

    def grow(
        self, seed: tuple[str, str], is_expected: Callable[[str], bool], is_related: Callable[[str], bool]
    ) -> Pattern:
        """Expected steps may join from nearby without beating chance, and related ones from any distance."""
        pattern = Pattern(list(seed), self.spans_of(seed, seed))
        while len(pattern.required) < MAX_STEPS:
            joining = self._joining(pattern, _REQUIRED_SHARE, is_expected) or self._joining_from_afar(
                pattern, is_related
            )
            if not joining:
                break
            pattern.required.append(joining[0])
            pattern.spans = self.spans_of(seed, pattern.required)
        pattern.optional = self._joining(pattern, _OPTIONAL_SHARE, is_expected, optional=True)[
            :MAX_OPTIONAL_STEPS
        ]
        pattern.spans = self.spans_of(seed, pattern.required + pattern.optional)
        return pattern

    def spans_of(self, needed: Iterable[str], members: Iterable[str]) -> list[Span]:
        """In each track, the fullest stretch of `members` that holds every needed symbol."""
        key = frozenset(needed), frozenset(members)
        if key not in self._spans:
            self._spans[key] = self._find_spans(*key)
        return self._spans[key]

    def _find_spans(self, needed: frozenset[str], members: frozenset[str]) -> list[Span]:
        spans = []
        for number in sorted(set.intersection(*(self._tracks_of[symbol] for symbol in needed))):
            symbols = self.tracks[number].symbols
            fitting = [
                (len(held), first, last)
                for first, last in _stretches(symbols, members)
                if needed <= (held := members.intersection(symbols[first : last + 1]))
            ]
            if fitting:
                spans.append(Span(number, *max(fitting)[1:]))
        return spans

    def sessions_in(self, spans: Iterable[Span]) -> int:
        return len({self.tracks[span.track].session for span in spans})

    @staticmethod
    def _closeness(distances: list[int]) -> float:
        return sum(1 / distance for distance in distances)

    def _belong_together(self, pair: tuple[str, str], forward: list[int], backward: list[int]) -> bool:
        views = ((*pair, forward), (*pair[::-1], backward))
        # A short history proves nothing against chance, but steps that never come apart need no proof.
        if all(sum(d <= 2 for d in found) >= _INSEPARABLE * self._counts[one] for one, _, found in views):
            return True
        needed = log(len(self._frequent) ** 2 * _FALSE_ALARM_ODDS)
        return any(
            _surprise(sum(d <= gap for d in found), self._counts[one], self._chance(other, gap, besides=one))
            >= needed
            for one, other, found in views
            for gap in _GAPS
        )

    def _chance(self, symbol: str, tries: float, besides: str = "") -> float:
        share = self._counts[symbol] / max(self._total - self._counts[besides], 1)
        return float(1 - (1 - share) ** tries)

    def _joining(
        self, pattern: Pattern, share: float, is_expected: Callable[[str], bool], *, optional: bool = False
    ) -> list[str]:
        """The steps that stand in or beside enough of the pattern's occurrences, likeliest first."""
        near: dict[str, list[Span]] = defaultdict(list)
        within: list[str] = []
        beside: list[str] = []
        for span in pattern.spans:
            symbols = self.tracks[span.track].symbols
            around = symbols[max(span.first - _REACH, 0) : span.last + _REACH + 1]
            others = [symbol for symbol in around if symbol not in pattern.required]
            beside += others
            within += set(symbols[span.first : span.last + 1])
            for symbol in dict.fromkeys(others):
                near[symbol].append(span)
        inside, uses, room = Counter(within), Counter(beside), len(beside)
        runs, sessions = len(pattern.spans), self.sessions_in(pattern.spans)
        elsewhere = max(self._total - sum(self._counts[symbol] for symbol in pattern.required), 1)

        def joins(symbol: str, spans: list[Span]) -> bool:
            if not optional and len(spans) / runs < share:
                return False
            seen = self.sessions_in(spans)
            if seen < MIN_SESSIONS - optional or (optional and seen / sessions < share):
                return False
            is_bound = seen >= len(self._sessions_of[symbol]) * _REQUIRED_SHARE or not optional
            if is_expected(symbol):
                return not optional or inside[symbol] >= 0.4 * runs or is_bound
            if seen >= MIN_SESSIONS and uses[symbol] >= _INSEPARABLE * self._counts[symbol]:
                return True
            chance = 1 - (1 - self._counts[symbol] / elsewhere) ** (room / runs)
            return is_bound and _surprise(len(spans), runs, chance) >= log(len(near) * _FALSE_ALARM_ODDS)

        return sorted((s for s, spans in near.items() if joins(s, spans)), key=lambda s: (-len(near[s]), s))

    def _joining_from_afar(self, pattern: Pattern, is_related: Callable[[str], bool]) -> list[str]:
        """Steps that any amount of work may part from the rest, but that seldom occur without it."""
        tracks = {span.track for span in pattern.spans}
        shared = Counter(symbol for track in tracks for symbol in set(self.tracks[track].symbols))
        needed = log(len(shared) * _FALSE_ALARM_ODDS)
        return sorted(
            symbol
            for symbol, together in shared.items()
            if symbol not in pattern.required
            and together >= _INSEPARABLE * len(tracks)
            and together >= len(self._tracks_of[symbol]) / 2
            and (
                is_related(symbol)
                or _surprise(together, len(tracks), len(self._tracks_of[symbol]) / len(self.tracks)) >= needed
            )
        )


def _neighbours(symbols: list[str], wanted: set[str]) -> Iterator[tuple[tuple[str, str], int]]:
    for place, symbol in enumerate(symbols):
        if symbol not in wanted:
            continue
        seen = {symbol}
        for other in symbols[place + 1 : place + _MAX_LOOKAHEAD]:
            if other == symbol or len(seen) > _GAPS[-1]:
                break
            if other not in seen:
                if other in wanted:
                    yield (symbol, other), len(seen)
                seen.add(other)


def _stretches(symbols: list[str], members: frozenset[str]) -> Iterator[tuple[int, int]]:
    first = last = -1
    between: set[str] = set()
    for place, symbol in enumerate(symbols):
        if symbol not in members:
            between.add(symbol)
            continue
        if first >= 0 and len(between) >= _GAPS[-1]:
            yield first, last
            first = -1
        first, last = (place if first < 0 else first), place
        between.clear()
    if first >= 0:
        yield first, last


def _surprise(hits: int, tries: int, chance: float) -> float:
    """Minus the log of Chernoff's bound on the probability of this many hits by chance."""
    rate = min(hits / tries, 1.0)
    if rate <= chance or chance <= 0:
        return 0.0
    misses = (1 - rate) * log((1 - rate) / (1 - chance)) if rate < 1 else 0.0
    return tries * (rate * log(rate / chance) + misses)
