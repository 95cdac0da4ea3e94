"""Routines: sequences of steps that recur across sessions, each found once however it varies."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby

from thrice.mining import knowledge
from thrice.mining.sequences import MIN_SESSIONS, Pattern, SequenceMiner, Span, Track
from thrice.mining.steps.episodes import Episode
from thrice.mining.steps.reader import Step
from thrice.mining.steps.roles import STAGE_MARK, Role, check_of, key_words, risk_of, role_of, weight_of
from thrice.model.events import FAILED, Event
from thrice.text import stem

MAX_ROUTINES = 25
_ENOUGH_WEIGHT = 1.2  # more than any one step: a single command is not a routine
_COMMIT, _STAGE = "git commit", "git add"


@dataclass(eq=False)
class Occurrence:
    episode: Episode
    steps: list[Step]  # everything done from its first step to its last, retries and strays included
    request: Event | None = None

    def of(self, symbol: str) -> list[Step]:
        return [step for step in self.steps if step.symbol == symbol]


@dataclass(eq=False)
class Routine:
    symbols: list[str]  # in their usual order
    optional: set[str]
    occurrences: list[Occurrence]
    borrowed: set[str] = field(default_factory=set)  # steps that a more frequent routine already holds
    is_request: bool = False

    @property
    def required(self) -> list[str]:
        return [symbol for symbol in self.symbols if symbol not in self.optional]

    @property
    def own(self) -> list[str]:
        """The required steps that set it apart."""
        anchors = _anchors(self.required) - self.borrowed
        return [symbol for symbol in self.required if symbol in anchors] or self.required

    @property
    def signature(self) -> list[str]:
        """Its required steps, less those that come and go from one person's habit to another's."""
        telling = [s for s in self.required if weight_of(s) and s not in self.borrowed | knowledge.OPENING]
        return sorted(telling if len(telling) > 1 else self.required)

    @property
    def sessions(self) -> int:
        return len({occurrence.episode.session for occurrence in self.occurrences})


def find_routines(episodes: list[Episode], is_rejected: Callable[[list[str]], bool]) -> list[Routine]:
    """A rejected routine is still found, but claims no steps: a longer one that holds it may be wanted."""
    groups = [_groups(episode) for episode in episodes]
    tracks = [
        Track(e.session, [steps[0].symbol for steps in g]) for e, g in zip(episodes, groups, strict=True)
    ]
    miner = SequenceMiner(tracks)
    kept: list[Pattern] = []
    taken: set[str] = set()
    found: set[str] = set()  # the steps of every routine so far, rejected ones too
    tried: list[set[str]] = []
    routines = []
    for seed in miner.seeds(lambda symbol: weight_of(symbol) > 0):
        if _anchors(seed) <= taken or any(set(seed) <= earlier for earlier in tried):
            continue
        pattern = miner.grow(seed, partial(_is_expected, seed, found), partial(_looks_up, seed))
        tried.append(set(pattern.required))
        _trim(pattern, miner, seed, taken)
        if miner.sessions_in(pattern.spans) < MIN_SESSIONS or not _is_new(pattern, kept, taken):
            continue
        occurrences = [_occurrence(episodes[span.track], groups[span.track], span) for span in pattern.spans]
        symbols = pattern.required + pattern.optional
        routine = Routine(symbols, set(pattern.optional), occurrences, taken.intersection(symbols))
        if _ever_works(routine) and not _is_look_then_act(routine):
            _add_opening(routine)
            routine.symbols = usual_order(routine.symbols, occurrences)
            routines.append(routine)
            found |= _anchors(symbols)
            if not is_rejected(routine.signature):
                kept.append(pattern)
                taken |= _anchors(symbols)
        if len(routines) == MAX_ROUTINES:
            break
    return routines


def usual_order(symbols: list[str], occurrences: list[Occurrence]) -> list[str]:
    """Each step goes before those that it precedes in most occurrences."""
    before: Counter[tuple[str, str]] = Counter()
    for occurrence in occurrences:
        worked = [step.symbol for step in occurrence.steps if step.outcome != FAILED]
        if all(map(check_of, symbols)):  # checks are run piecemeal while working, and in order at the end
            worked = list(dict.fromkeys(reversed(worked)))[::-1]
        order = [
            s for s in dict.fromkeys(worked + [step.symbol for step in occurrence.steps]) if s in symbols
        ]
        before.update((one, other) for place, one in enumerate(order) for other in order[place + 1 :])
    return sorted(symbols, key=lambda one: sum(before[other, one] > before[one, other] for other in symbols))


def _groups(episode: Episode) -> list[list[Step]]:
    """Editing code and staging it come before anything, so they are left out until a draft is written."""
    steps = [step for step in episode.steps if step.role is not Role.EDIT and step.key != _STAGE]
    return [list(group) for _, group in groupby(steps, key=lambda step: step.symbol)]


def _occurrence(episode: Episode, groups: list[list[Step]], span: Span) -> Occurrence:
    first, last = episode.steps.index(groups[span.first][0]), episode.steps.index(groups[span.last][-1])
    if first and episode.steps[first - 1].key == _STAGE:
        first -= 1
    return Occurrence(episode, episode.steps[first : last + 1])


def _is_expected(seed: tuple[str, str], found: set[str], symbol: str) -> bool:
    """Whether a step would be no surprise beside the seed, so that being there often is evidence enough."""
    return symbol in found or _is_everyday(symbol) or all(map(check_of, (*seed, symbol)))


def _looks_up(seed: tuple[str, str], symbol: str) -> bool:
    """Whether a step fetches the things that the seed acts on, such as the threads that it resolves."""
    things = {stem(word) for one in seed if role_of(one) is Role.SPECIFIC for word in key_words(one)[-1:]}
    return role_of(symbol) is Role.QUERY and stem(key_words(symbol)[-1]) in things


def _is_everyday(symbol: str) -> bool:
    return symbol == _COMMIT or role_of(symbol) is Role.FLOW


def _anchors(symbols: Iterable[str]) -> set[str]:
    return {symbol for symbol in symbols if role_of(symbol) not in (Role.FILLER, Role.FLOW)}


def _trim(pattern: Pattern, miner: SequenceMiner, seed: tuple[str, str], taken: set[str]) -> None:
    """Drops what merely surrounds a routine: another routine, or the commit that follows any work."""
    # Catching up with a remote happens anywhere. What is sometimes done beside checks is its own routine.
    is_checking = all(map(check_of, _anchors(pattern.required)))
    pattern.optional = [
        symbol
        for symbol in pattern.optional
        if not (is_checking and not check_of(symbol))
        and (role_of(symbol) is not Role.FLOW or symbol in knowledge.OPENING or risk_of(symbol))
    ]
    places: dict[str, list[float]] = {symbol: [] for symbol in pattern.required + pattern.optional}
    own = _anchors(places) - taken
    for span in pattern.spans:
        symbols = miner.tracks[span.track].symbols[span.first : span.last + 1]
        marks = [place for place, symbol in enumerate(symbols) if symbol in own]
        for symbol in places.keys() & symbols:
            is_between = bool(marks) and symbol in symbols[marks[0] : marks[-1]]
            places[symbol].append(is_between)
    outside = {symbol for symbol, found in places.items() if sum(found) < len(found) / 2} - own
    if all(check_of(symbol) for symbol in own):
        dropped = {symbol for symbol in places if _is_everyday(symbol)} | (outside & taken - set(seed))
    elif _is_substantial(set(pattern.required) - (outside & taken)):
        dropped = outside & taken
    else:
        dropped = set()
    # Compiling, or running one test, while at work is not part of the project's own checks.
    if any(role_of(symbol) is Role.SPECIFIC for symbol in pattern.required):
        dropped |= {
            symbol for symbol in pattern.optional if role_of(symbol) is Role.COMMON and check_of(symbol)
        }
    pattern.required = [symbol for symbol in pattern.required if symbol not in dropped]
    pattern.optional = [symbol for symbol in pattern.optional if symbol not in dropped]
    needed = [symbol for symbol in seed if symbol not in dropped] or pattern.required[:1]
    pattern.spans = miner.spans_of(needed, pattern.required + pattern.optional) if needed else []


def _is_substantial(symbols: set[str]) -> bool:
    roles = {role_of(symbol) for symbol in symbols}
    acts_on_findings = sum(role_of(symbol) is Role.QUERY for symbol in symbols) > 1 and Role.FLOW in roles
    if roles.isdisjoint((Role.SPECIFIC, Role.COMMON)) and not acts_on_findings:
        return False
    kinds = {check_of(symbol) for symbol in _anchors(symbols)}
    is_staged = all(STAGE_MARK in symbol for symbol in _anchors(symbols))
    if Role.COMMON in roles and len(kinds) == 1 and "" not in kinds and not is_staged:
        return False  # two ways of running the same check
    return sum(map(weight_of, symbols)) >= _ENOUGH_WEIGHT


def _is_new(pattern: Pattern, kept: list[Pattern], taken: set[str]) -> bool:
    """False for a variant of a more frequent routine, and for more checks run alongside the usual ones."""
    required = set(pattern.required)
    own = _anchors(required) - taken
    if not own or not _is_substantial(required):
        return False
    if any(role_of(symbol) is Role.SPECIFIC and not check_of(symbol) for symbol in own):
        return True
    if not _is_substantial(required - taken):
        return False
    tracks = {span.track for span in pattern.spans}
    checked = {span.track for other in kept if all(map(check_of, other.required)) for span in other.spans}
    return not all(map(check_of, own)) or len(tracks & checked) < len(tracks) / 2


def _is_look_then_act(routine: Routine) -> bool:
    """Reading a thing before changing it comes naturally, so such a pair needs more evidence."""
    is_pair = len(routine.required) == 2 and any(role_of(symbol) is Role.QUERY for symbol in routine.required)
    return is_pair and routine.sessions < 2 * MIN_SESSIONS


def _ever_works(routine: Routine) -> bool:
    return all(
        any(step.outcome != FAILED for occurrence in routine.occurrences for step in occurrence.of(symbol))
        for symbol in routine.required
    )


def _add_opening(routine: Routine) -> None:
    """A branch is made long before it is pushed, often several requests earlier."""
    if "git push" not in routine.symbols or not knowledge.OPENING.isdisjoint(routine.required):
        return
    openings: dict[Occurrence, Step] = {}
    for occurrence in routine.occurrences:
        episode = occurrence.episode
        earlier = episode.steps[: episode.steps.index(occurrence.steps[-1])]
        while episode.previous:
            episode = episode.previous
            earlier = episode.steps + earlier
        pushes = [step for step in occurrence.steps if step.key == "git push"]
        for step in reversed(earlier):
            if step.key in knowledge.OPENING:
                openings[occurrence] = step
            if occurrence in openings or (step.key == "git push" and step not in pushes):
                break
    if len(openings) < max(MIN_SESSIONS, 0.4 * len(routine.occurrences)):
        return
    symbol = Counter(step.symbol for step in openings.values()).most_common(1)[0][0]
    for occurrence, step in openings.items():
        if step not in occurrence.steps:
            occurrence.steps.insert(0, step)
    routine.symbols = list(dict.fromkeys([symbol, *routine.symbols]))
    routine.optional.discard(symbol)
    if len(openings) < 0.6 * len(routine.occurrences):
        routine.optional.add(symbol)
