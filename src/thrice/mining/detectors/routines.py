"""Routines: the project's own commands, run nearly alike and in the same order in three sessions.

A routine starts from two such commands that are seldom run apart. It then takes in each command that most
of its runs hold at the same place.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from thrice.mining.finding import Finding
from thrice.mining.steps.episodes import Episode, Occurrence
from thrice.mining.steps.forms import Form, common_form
from thrice.mining.steps.reader import Step
from thrice.mining.steps.roles import Role, check_of, is_own
from thrice.mining.thresholds import MAX_GAP, MAX_STEPS, MIN_SESSIONS, STEADY_SHARE, USUAL_SHARE
from thrice.model.events import FAILED, MAIN_AGENT, PERSON, actor_of

_CLEAR_MAJORITY = 1.5  # one order must be this much commoner than its reverse


@dataclass(eq=False, kw_only=True)
class Routine(Finding):
    runs: list[Occurrence]  # each holds one step for each of `forms`
    forms: list[Form | None]  # None for an everyday command whose arguments always differ

    @property
    def symbols(self) -> list[str]:
        return [step.symbol for step in self.runs[0].steps]

    @property
    def signature(self) -> list[str]:
        return sorted(filter(is_own, self.symbols))


class _Match(NamedTuple):
    """Where a sequence of commands stands among those of an episode."""

    episode: Episode
    track: list[Step]
    places: tuple[int, ...]

    def occurrence(self) -> Occurrence:
        return Occurrence(self.episode, [self.track[place] for place in self.places])


def find_routines(episodes: list[Episode]) -> list[Routine]:
    uses: dict[str, list[_Match]] = defaultdict(list)
    for episode in episodes:
        track = _track(episode)
        for place, step in enumerate(track):
            uses[step.symbol].append(_Match(episode, track, (place,)))
    sessions = {symbol: _sessions(found) for symbol, found in uses.items()}
    routines: list[Routine] = []
    taken: set[str] = set()
    for pair, matches in _inseparable_pairs(uses, sessions):
        if taken.isdisjoint(pair) and (routine := _routine(_grown(matches, sessions))):
            routines.append(routine)
            taken.update(routine.signature)
    return routines


def _track(episode: Episode) -> list[Step]:
    """The commands that worked and did something. Of several tries in a row, the last counts."""
    steps = (
        step
        for step in episode.steps
        if step.command
        and step.event.payload.get("outcome") != FAILED
        and step.outcome != FAILED
        and (step.role is not Role.FILLER or step.key == "git commit")
        and actor_of(step.event) in (PERSON, MAIN_AGENT)
    )
    return [list(tries)[-1] for _, tries in groupby(steps, key=lambda step: step.symbol)]


def _inseparable_pairs(
    uses: dict[str, list[_Match]], sessions: dict[str, int]
) -> list[tuple[tuple[str, str], list[_Match]]]:
    """Pairs of own commands that most sessions with either hold in one order; the commonest first."""
    pairs = {
        (first, second): matches
        for first in uses
        if is_own(first) and sessions[first] >= MIN_SESSIONS
        for second, matches in _neighbours(uses[first], 1).items()
        if is_own(second)
    }
    steady = [
        (pair, matches)
        for pair, matches in pairs.items()
        if _sessions(matches) >= max(MIN_SESSIONS, USUAL_SHARE * max(map(sessions.__getitem__, pair)))
        and len(matches) >= STEADY_SHARE * min(len(uses[symbol]) for symbol in pair)
        and len(matches) > _CLEAR_MAJORITY * len(pairs.get(pair[::-1], ()))
    ]
    return sorted(steady, key=lambda item: (-_sessions(item[1]), item[0]))


def _neighbours(matches: list[_Match], slot: int) -> dict[str, list[_Match]]:
    """For each command that stands just before the step at `slot`, or after the last, the longer matches."""
    found: dict[str, list[_Match]] = defaultdict(list)
    for match in matches:
        places, track = match.places, match.track
        held = {track[place].symbol for place in places}
        for place in _room(places, slot, len(track)):
            if track[place].symbol not in held:
                held.add(track[place].symbol)
                longer = (*places[:slot], place, *places[slot:])
                found[track[place].symbol].append(match._replace(places=longer))
    return found


def _room(places: tuple[int, ...], slot: int, length: int) -> Iterable[int]:
    if slot == 0:
        return range(places[0] - 1, max(places[0] - MAX_GAP - 2, -1), -1)
    end = places[slot] if slot < len(places) else min(places[-1] + MAX_GAP + 2, length)
    return range(places[slot - 1] + 1, end)


def _grown(matches: list[_Match], sessions: dict[str, int]) -> list[_Match]:
    needed = max(MIN_SESSIONS, STEADY_SHARE * _sessions(matches))
    while len(matches[0].places) < MAX_STEPS:
        longer = max(_extensions(matches, sessions, needed), key=_sessions, default=None)
        if longer is None:
            break
        matches = longer
    return matches


def _extensions(matches: list[_Match], sessions: dict[str, int], needed: float) -> Iterator[list[_Match]]:
    """Any steady command joins between two steps. At either end, one joins only if it belongs to them."""
    last = len(matches[0].places)
    for slot in range(last + 1):
        for symbol, longer in sorted(_neighbours(matches, slot).items()):
            belongs = 0 < slot < last or _sessions(longer) >= USUAL_SHARE * sessions[symbol]
            is_work = is_own(symbol) and not check_of(symbol)  # checks follow all kinds of work
            belongs = belongs or (is_work and _always_adjoins(longer, matches, slot))
            if belongs and _sessions(longer) >= needed:
                yield longer


def _always_adjoins(longer: list[_Match], matches: list[_Match], slot: int) -> bool:
    pairs = (match.places[:2] if slot == 0 else match.places[-2:] for match in longer)
    return len(longer) == len(matches) and all(second == first + 1 for first, second in pairs)


def _routine(matches: list[_Match]) -> Routine | None:
    """None where one of the project's own commands is not run nearly alike."""
    runs = list({match.track[match.places[-1]]: match.occurrence() for match in matches}.values())
    columns = list(zip(*(run.steps for run in runs), strict=True))
    forms = [common_form(uses, MIN_SESSIONS) for uses in columns]
    if any(form is None and is_own(uses[0].symbol) for form, uses in zip(forms, columns, strict=True)):
        return None
    return Routine(runs=runs, forms=forms, occasions=[run.steps[-1].event for run in runs])


def _sessions(matches: list[_Match]) -> int:
    return len({match.episode.session for match in matches})
