"""Which steps belong together: those that keep each other company more than chance explains."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from thrice.mining.chance import beats_chance
from thrice.mining.steps.roles import LOCALLY, STOP, key_of, serves
from thrice.mining.thresholds import INSEPARABLE_SHARE, MIN_SESSIONS, PAIR_DISTANCES

_MAX_LOOKAHEAD = 40


class Track(NamedTuple):
    """The symbols of one stretch of work, without immediate repeats."""

    session: str
    symbols: list[str]


class Bonds:
    def __init__(self, tracks: Sequence[Track]) -> None:
        self.tracks = tracks
        self.places: dict[str, set[int]] = defaultdict(set)  # the tracks that hold each symbol
        for number, track in enumerate(tracks):
            for symbol in track.symbols:
                self.places[symbol].add(number)
        self.frequent = {s for s, places in self.places.items() if self.sessions(places) >= MIN_SESSIONS}
        self._pairs = len(self.frequent) ** 2
        self._counts = Counter(symbol for track in tracks for symbol in track.symbols)
        self._total = self._counts.total()
        self._after, self._before = self._distances(1), self._distances(-1)

    def sessions(self, places: set[int]) -> int:
        return len({self.tracks[number].session for number in places})

    def joins(self, member: str, other: str) -> bool:
        """For a step that joins a routine. Only each step is tried then, not each pair, so less proves it."""
        return self.holds(member, other) or self._share_tracks(member, other, len(self.frequent))

    def holds(self, one: str, other: str) -> bool:
        if self.sessions(self.places[one] & self.places[other]) < MIN_SESSIONS:
            return False
        if _drives(one, other) or _drives(other, one):
            return True
        is_close = self._follows(one, other) or self._follows(other, one)
        return is_close or self._share_tracks(one, other, self._pairs)

    def adjoins(self, one: str, other: str) -> bool:
        """Whether the first usually has the other right beside it, wherever else the other is used."""
        beside = max(side[one, other].count(1) for side in (self._after, self._before))
        return beside >= INSEPARABLE_SHARE * self._counts[one]

    def _follows(self, first: str, second: str) -> bool:
        views = ((first, second, self._after[first, second]), (second, first, self._before[second, first]))
        # A short history proves nothing against chance, but steps that never come apart need no proof.
        if all(
            sum(d <= 2 for d in found) >= INSEPARABLE_SHARE * self._counts[one] for one, _, found in views
        ):
            return True
        return any(
            beats_chance(
                sum(d <= reach for d in found),
                self._counts[one],
                self._chance(other, reach, one),
                self._pairs,
            )
            for one, other, found in views
            for reach in PAIR_DISTANCES
        )

    def _share_tracks(self, one: str, other: str, tried: int) -> bool:
        """For steps that any amount of work may part, such as starting a server and stopping it."""
        rarer, commoner = sorted((one, other), key=lambda symbol: (len(self.places[symbol]), symbol))
        lengths = [len(self.tracks[number].symbols) - 1 for number in sorted(self.places[rarer])]
        chance = sum(self._chance(commoner, length, rarer) for length in lengths) / len(lengths)
        return beats_chance(len(self.places[one] & self.places[other]), len(lengths), chance, tried)

    def _chance(self, symbol: str, tries: int, besides: str) -> float:
        return 1 - (1 - self._counts[symbol] / (self._total - self._counts[besides])) ** tries

    def _distances(self, direction: int) -> dict[tuple[str, str], list[int]]:
        found = defaultdict(list)
        for track in self.tracks:
            for pair, distance in self._neighbours(track.symbols[::direction]):
                found[pair].append(distance)
        return found

    def _neighbours(self, symbols: list[str]) -> Iterator[tuple[tuple[str, str], int]]:
        for place, symbol in enumerate(symbols):
            seen = {symbol}
            for other in symbols[place + 1 : place + _MAX_LOOKAHEAD] if symbol in self.frequent else ():
                if other == symbol or len(seen) > PAIR_DISTANCES[-1]:
                    break
                if other not in seen:
                    yield (symbol, other), len(seen)
                    seen.add(other)


def _drives(server: str, other: str) -> bool:
    """A server that is started is called and stopped, whatever else is done meanwhile."""
    return serves(server) and (other == STOP or key_of(other).endswith(LOCALLY))
