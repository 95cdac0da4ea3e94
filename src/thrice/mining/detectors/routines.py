"""Routines: steps that recur together, in any order.

The step in most sessions anchors a routine, which takes in every step that is bonded to it and usually
there. Each step is the own step of one routine only. Chains of skills are found the same way, across turns.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from math import sqrt
from statistics import fmean

from thrice.mining.detectors.bonds import Bonds, Track
from thrice.mining.finding import Finding, days_in, sessions_in
from thrice.mining.knowledge import SERVICES
from thrice.mining.language.wording import Phrase
from thrice.mining.steps.episodes import Episode
from thrice.mining.steps.errors import MISUSE
from thrice.mining.steps.habits import checking_symbols, steady_options
from thrice.mining.steps.reader import Step
from thrice.mining.steps.roles import Role, check_of, is_act, is_distinctive, role_of, weight_of
from thrice.mining.thresholds import (
    INSEPARABLE_SHARE,
    LONE_COMMAND_SESSIONS,
    MANY_SESSIONS,
    MAX_OPTIONAL_STEPS,
    MAX_STEPS,
    MIN_SESSIONS,
    OPTIONAL_SHARE,
    USUAL_SHARE,
)
from thrice.model.events import FAILED, MAIN_AGENT, PERSON, Event, actor_of

_HANDING_IN = ("git checkout -b", "git commit", "git push", "gh pr create")
_ENOUGH_WEIGHT = 1.2  # more than any one step
_FULL_WEIGHT = 3
_GUESSABLE_QUALITY = 0.6


@dataclass(eq=False)
class Occurrence:
    episode: Episode
    steps: list[Step]  # everything done from its first step to its last, retries and strays included
    request: Event | None = None

    def of(self, symbol: str) -> list[Step]:
        return [step for step in self.steps if step.symbol == symbol]


@dataclass(eq=False, kw_only=True)
class Routine(Finding):
    symbols: list[str]  # in their usual order
    own: list[str]  # those that set it apart
    runs: list[Occurrence]
    optional: set[str] = field(default_factory=set)
    phrase: Phrase | None = None  # how the person asks for it
    is_sequence: bool = False  # its steps recur together, whatever was asked
    is_checks: bool = False  # it is the project's set of checks

    @property
    def required(self) -> list[str]:
        return [symbol for symbol in self.symbols if symbol not in self.optional]

    def enough(self, share: float) -> float:
        """The sessions that show something to be usual: this share of them, and two where there are two."""
        return max(min(2, self.sessions), share * self.sessions)

    @property
    def opens_with_template(self) -> bool:
        """Whether the person's own instructions set it apart, whatever its steps."""
        return self.phrase is not None and self.phrase.opens_prompt

    @property
    def signature(self) -> list[str]:
        return sorted(self.own)


def find_routines(episodes: list[Episode]) -> list[Routine]:
    chains: dict[str, Episode] = {}
    for episode in episodes:
        chain = chains.setdefault(episode.session, Episode(episode.session))
        chain.turns += episode.turns
        chain.steps += [step for step in episode.steps if step.role is Role.SKILL]
    return [*_routines_in(episodes, skills=False), *_routines_in(list(chains.values()), skills=True)]


def usual_order(symbols: list[str], runs: list[Occurrence]) -> list[str]:
    """Each step goes before those that it precedes in most runs. Clean-up counts where it was last done."""
    before: Counter[tuple[str, str]] = Counter()
    for run in runs:
        worked = [step.symbol for step in run.steps if step.symbol in symbols and step.outcome != FAILED]
        places = {symbol: place for place, symbol in enumerate(worked)}
        # Checks are run piecemeal while working, and in order at the end.
        firsts = [s for s in places if role_of(s) is not Role.FILLER and not check_of(s)]
        order = sorted(
            places, key=lambda symbol: worked.index(symbol) if symbol in firsts else places[symbol]
        )
        before.update((one, other) for place, one in enumerate(order) for other in order[place + 1 :])
    order = sorted(symbols, key=lambda one: sum(before[other, one] > before[one, other] for other in symbols))
    # Over several rounds of work a push also comes before a commit, but never in one.
    handing_in = iter([symbol for symbol in _HANDING_IN if symbol in order])
    return [next(handing_in) if symbol in _HANDING_IN else symbol for symbol in order]


def is_own_habit(steps: list[Step]) -> bool:
    """What only subagents or headless runs do is their habit, and not the person's."""
    events = [step.event for step in steps if actor_of(step.event) in (PERSON, MAIN_AGENT)]
    return sessions_in(events) >= MIN_SESSIONS


def routine_quality(required: list[str], optional: list[str], runs: list[Occurrence]) -> float:
    """More for more steps to know, and where they had to be found by trial and error."""
    weight = sum(map(weight_of, required)) + sum(map(weight_of, optional)) / 2
    failures = ([step for step in run.steps if step.outcome == FAILED] for run in runs)
    stumbling = fmean(any(MISUSE.search(step.output) for step in steps) for steps in failures)
    return sqrt(min(weight / _FULL_WEIGHT, 1)) * (1 + 0.3 * stumbling)


def narrowed(episode: Episode, symbols: list[str]) -> Occurrence | None:
    """The stretch of an episode from the first of these steps to the last."""
    places = [place for place, step in enumerate(episode.steps) if step.symbol in symbols]
    if not places:
        return None
    first = places[0] - (places[0] > 0 and episode.steps[places[0] - 1].key == "git add")
    return Occurrence(episode, episode.steps[first : places[-1] + 1])


def _routines_in(episodes: list[Episode], *, skills: bool) -> Iterator[Routine]:
    bonds, checks = (
        Bonds([_track(episode, skills=skills) for episode in episodes]),
        checking_symbols(episodes),
    )
    telling = sorted(
        filter(is_distinctive, bonds.frequent), key=lambda s: (-bonds.sessions(bonds.places[s]), s)
    )
    anchors = [symbol for symbol in telling if symbol not in checks]
    cores: list[list[str]] = []
    taken: set[str] = set()
    for anchor in anchors:
        # A check serves any work, so it is a routine's own only where it is seldom run without it.
        free = [
            s
            for s in telling
            if s not in checks or _share(anchor, bonds.places[s], bonds) >= INSEPARABLE_SHARE
        ]
        core = _grown(anchor, [symbol for symbol in free if symbol not in taken], bonds)
        if anchor not in taken and sum(map(weight_of, core)) >= _ENOUGH_WEIGHT:
            cores.append(core)
            taken.update(core)
    cores += [[one] for one in anchors if one not in taken and _stands_alone(one, episodes, bonds)]
    taken |= checks | {core[0] for core in cores}
    yield from filter(None, (_routine(core, taken, episodes, bonds) for core in cores))


def _track(episode: Episode, *, skills: bool) -> Track:
    """Editing code, staging it and making folders come before anything, so they are left out."""
    symbols = (
        step.symbol
        for step in episode.steps
        if step.role is not Role.EDIT
        and step.key not in ("git add", "mkdir")
        and (step.role is Role.SKILL) == skills
    )
    return Track(episode.session, [symbol for symbol, _ in groupby(symbols)])


def _share(symbol: str, places: set[int], bonds: Bonds) -> float:
    return bonds.sessions(places & bonds.places[symbol]) / bonds.sessions(places)


def _grown(anchor: str, free: list[str], bonds: Bonds) -> list[str]:
    usual = [s for s in free if s != anchor and _share(s, bonds.places[anchor], bonds) >= USUAL_SHARE]
    core = [anchor]
    for member in core:  # it grows as it is walked
        core += [symbol for symbol in usual if symbol not in core and bonds.holds(member, symbol)]
        core += [s for s in usual if len(core) > 1 and s not in core and bonds.joins(member, s)]
    return core[:MAX_STEPS]


def _stands_alone(symbol: str, episodes: list[Episode], bonds: Bonds) -> bool:
    """One command is a routine where it keeps options that nobody would guess."""
    steps = [
        step for place in bonds.places[symbol] for step in episodes[place].steps if step.symbol == symbol
    ]
    events = [step.event for step in steps]
    if role_of(symbol) is Role.QUERY or sessions_in(events) < LONE_COMMAND_SESSIONS or days_in(events) < 2:
        return False
    is_own = is_act(symbol) and symbol.split()[0] not in SERVICES
    return len(steady_options(steps)) >= (1 if is_own else 2)


def _is_plain_alone(steps: list[Step]) -> bool:
    """Whether one command, as it is usually run, says too little to be a skill by itself."""
    needed = 1 if sessions_in(step.event for step in steps) >= MANY_SESSIONS else 2
    return len(steady_options(steps)) < needed


def _routine(core: list[str], taken: set[str], episodes: list[Episode], bonds: Bonds) -> Routine | None:
    held = Counter(place for symbol in core for place in bonds.places[symbol])
    places = {place for place, count in held.items() if count > len(core) / 2}
    if bonds.sessions(places) < MIN_SESSIONS:
        return None
    core = [symbol for symbol in core if bonds.places[symbol] & places]  # one may occur only apart from most
    whole = [Occurrence(episodes[place], episodes[place].steps) for place in sorted(places)]
    required = core + _surrounding(core, taken, whole, places, bonds)
    others = sorted(bonds.frequent - {*required}, key=lambda s: (-_share(s, places, bonds), s))
    optional = [s for s in others if _is_optional(s, core, taken, places, bonds)][:MAX_OPTIONAL_STEPS]
    runs = [run for place in sorted(places) if (run := narrowed(episodes[place], required + optional))]
    steps = [step for run in runs for step in run.steps if step.symbol in core]
    is_guessable = _is_automatic(runs) if role_of(core[0]) is Role.SKILL else _is_stock(core, steps)
    is_guessable = is_guessable or (len(core) == 1 and _is_plain_alone(steps))
    return Routine(
        symbols=usual_order(required + optional, runs),
        own=core,
        runs=runs,
        optional=set(optional),
        is_sequence=True,
        occasions=[run.steps[-1].event for run in runs],
        quality=routine_quality(core, optional, runs) * (_GUESSABLE_QUALITY if is_guessable else 1),
        is_lead=is_guessable or not is_own_habit(steps),
        explains={step for step in steps if step.outcome != FAILED and not step.is_edit},
        aliases=[sorted(filter(weight_of, required)), sorted(filter(weight_of, required + optional))],
    )


def _is_optional(symbol: str, core: list[str], taken: set[str], places: set[int], bonds: Bonds) -> bool:
    if symbol in taken or not is_distinctive(symbol) or _share(symbol, places, bonds) < OPTIONAL_SHARE:
        return False
    is_tied = any(bonds.holds(member, symbol) or bonds.adjoins(symbol, member) for member in core)
    return is_tied and _share(core[0], bonds.places[symbol], bonds) >= USUAL_SHARE


def _surrounding(
    core: list[str], taken: set[str], runs: list[Occurrence], places: set[int], bonds: Bonds
) -> list[str]:
    """Everyday steps and those of other routines belong between its own, or where they are bonded to them."""
    others = [s for s in sorted(bonds.frequent) if s not in core and (s in taken or not is_distinctive(s))]
    others = [symbol for symbol in others if is_distinctive(symbol) or role_of(symbol) is not Role.QUERY]
    if len(core) == 1:  # one command is run in the midst of any work
        others = [symbol for symbol in others if not symbol.startswith("git ")]
    usual = [symbol for symbol in others if _share(symbol, places, bonds) >= USUAL_SHARE]
    order = usual_order(core + usual, runs)
    own = [place for place, symbol in enumerate(order) if symbol in core]
    members = core + [symbol for symbol in usual if own[0] < order.index(symbol) < own[-1]]
    for member in members:  # it grows as it is walked
        members += [
            symbol
            for symbol in usual
            if symbol not in members
            and not check_of(symbol)
            and (bonds.adjoins(member, symbol) or (member in core and bonds.holds(member, symbol)))
        ]
    return members[len(core) : MAX_STEPS]


def _is_automatic(runs: list[Occurrence]) -> bool:
    """Skills that load one another are a chain already. It is the person's where they name its links."""
    asked = 0
    for run in runs:
        said = " ".join(turn.text for turn in run.episode.turns)
        skills = (step.event for step in run.steps)
        named = {s.target for s in skills if actor_of(s) == PERSON or s.target.rpartition(":")[2] in said}
        asked += len(named) > 1
    return asked < max(MIN_SESSIONS - 1, OPTIONAL_SHARE * len(runs))


def _is_stock(core: list[str], steps: list[Step]) -> bool:
    """Any agent reads before it acts, and knows the toolchain's own commands."""
    doing = [symbol for symbol in core if role_of(symbol) not in (Role.QUERY, Role.DOCUMENT)]
    return all(
        role_of(symbol) is Role.COMMON and not steady_options([s for s in steps if s.symbol == symbol])
        for symbol in doing
    )
