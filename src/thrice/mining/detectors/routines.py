"""Routines: steps that recur together, in any order.

The step in most sessions anchors a routine, which takes in every step that is bonded to it and usually
there. Each step is the own step of one routine only. Chains of skills are found the same way, across turns.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from statistics import fmean

from thrice.mining.detectors.bonds import Bonds, Track
from thrice.mining.finding import Finding, days_in, sessions_in
from thrice.mining.language.phrases import Phrase
from thrice.mining.steps.episodes import Episode
from thrice.mining.steps.errors import MISUSE
from thrice.mining.steps.reader import Step
from thrice.mining.steps.roles import Role, check_of, generates, is_distinctive, role_of, weight_of
from thrice.mining.thresholds import (
    LONE_COMMAND_SESSIONS,
    MAX_OPTIONAL_STEPS,
    MAX_STEPS,
    MIN_SESSIONS,
    OPTIONAL_SHARE,
    USUAL_SHARE,
)
from thrice.model.events import FAILED, MAIN_AGENT, PERSON, Event, actor_of

_ENOUGH_WEIGHT = 1.2  # more than any one step
_FULL_WEIGHT = 3
_CHECKS_QUALITY = 0.6  # an agent would find most of a project's checks by itself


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

    @property
    def required(self) -> list[str]:
        return [symbol for symbol in self.symbols if symbol not in self.optional]

    @property
    def is_checking(self) -> bool:
        return (
            sum(map(bool, map(check_of, self.own))) >= len(self.own) / 2 > 0 and not self.opens_with_template
        )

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
    return sorted(symbols, key=lambda one: sum(before[other, one] > before[one, other] for other in symbols))


def is_own_habit(steps: list[Step]) -> bool:
    """What only subagents or headless runs do is their habit, and not the person's."""
    events = [step.event for step in steps if actor_of(step.event) in (PERSON, MAIN_AGENT)]
    return sessions_in(events) >= MIN_SESSIONS


def steady_options(steps: list[Step]) -> set[str]:
    """The variables and long flags that a command usually has. A check's flags count with their values."""
    sessions: dict[str, set[str]] = defaultdict(set)
    for step in steps:
        words = step.command.words if step.command else []
        options = [word.partition("=")[0] for word in step.command.environment] if step.command else []
        options += [
            f"{word} {following}" if check_of(step.key) and not following.startswith("-") else word
            for word, following in pairwise([*words, "-"])
            if word.startswith("-") and len(word) > 3
        ]
        for option in options:
            sessions[option].add(step.event.session)
    needed = sessions_in(step.event for step in steps) / 2
    return {option for option, found in sessions.items() if len(found) > needed}


def without_stock_checks(symbols: list[str]) -> list[str]:
    """Beside the project's own checks, the toolchain's are only what an agent runs while it works."""
    own = {check_of(symbol) for symbol in symbols if role_of(symbol) is Role.SPECIFIC} - {""}
    stock = [
        s for s in symbols if role_of(s) is Role.COMMON and check_of(s) in ({*own, "build"} if own else ())
    ]
    return [symbol for symbol in symbols if symbol not in stock]


def _routines_in(episodes: list[Episode], *, skills: bool) -> Iterator[Routine]:
    bonds = Bonds([_track(episode, skills=skills) for episode in episodes])
    anchors = sorted(
        filter(is_distinctive, bonds.frequent), key=lambda s: (-bonds.sessions(bonds.places[s]), s)
    )
    cores: list[list[str]] = []
    taken: set[str] = set()
    for anchor in anchors:
        core = _grown(anchor, [symbol for symbol in anchors if symbol not in taken], bonds)
        if anchor not in taken and (
            sum(map(weight_of, core)) >= _ENOUGH_WEIGHT or _is_first_check(core, cores)
        ):
            cores.append(without_stock_checks(core))
            taken.update(core)
    cores += [[one] for one in anchors if one not in taken and _stands_alone(one, episodes, bonds)]
    taken.update(core[0] for core in cores)
    checks: set[str] = set()
    for core in cores:
        if not checks.issuperset(core) and (routine := _routine(core, taken, episodes, bonds)):
            if all(map(check_of, core)):
                # A project has one set of checks. Any other is a variant of it, for the person to judge.
                routine.is_lead = routine.is_lead or bool(checks)
                checks.update(routine.symbols)
            yield routine


def _is_first_check(core: list[str], earlier: list[list[str]]) -> bool:
    return all(map(check_of, core)) and not any(all(map(check_of, other)) for other in earlier)


def _track(episode: Episode, *, skills: bool) -> Track:
    """Editing code and staging it come before anything, so they are left out until a draft is written."""
    symbols = (
        step.symbol
        for step in episode.steps
        if step.role is not Role.EDIT and step.key != "git add" and (step.role is Role.SKILL) == skills
    )
    return Track(episode.session, [symbol for symbol, _ in groupby(symbols)])


def _share(symbol: str, places: set[int], bonds: Bonds) -> float:
    return bonds.sessions(places & bonds.places[symbol]) / bonds.sessions(places)


def _belongs(symbol: str, member: str, bonds: Bonds) -> bool:
    """A project's checks are so frequent that chance explains any two of them, so they need no bond."""
    return bool(check_of(symbol) and check_of(member)) or bonds.holds(member, symbol)


def _grown(anchor: str, free: list[str], bonds: Bonds) -> list[str]:
    usual = [s for s in free if s != anchor and _share(s, bonds.places[anchor], bonds) >= USUAL_SHARE]
    core = [anchor]
    for member in core:  # it grows as it is walked
        core += [symbol for symbol in usual if symbol not in core and _belongs(symbol, member, bonds)]
    return core[:MAX_STEPS]


def _stands_alone(symbol: str, episodes: list[Episode], bonds: Bonds) -> bool:
    """One command is a routine where it keeps options that nobody would guess."""
    if role_of(symbol) is Role.QUERY or bonds.sessions(bonds.places[symbol]) < LONE_COMMAND_SESSIONS:
        return False
    steps = [
        step for place in bonds.places[symbol] for step in episodes[place].steps if step.symbol == symbol
    ]
    return len(steady_options(steps)) >= 2 and days_in(step.event for step in steps) > 1


def _routine(core: list[str], taken: set[str], episodes: list[Episode], bonds: Bonds) -> Routine | None:
    held = Counter(place for symbol in core for place in bonds.places[symbol])
    places = {place for place, count in held.items() if count > len(core) / 2}
    if bonds.sessions(places) < MIN_SESSIONS:
        return None
    whole = [Occurrence(episodes[place], episodes[place].steps) for place in sorted(places)]
    required = core + _surrounding(core, taken, whole, places, bonds)
    others = sorted(bonds.frequent - {*required}, key=lambda s: (-_share(s, places, bonds), s))
    optional = [s for s in others if _is_optional(s, core, taken, places, bonds)][:MAX_OPTIONAL_STEPS]
    if len(required + optional) == 1 and not _stands_alone(core[0], episodes, bonds):
        return None
    places = places.union(*(bonds.places[symbol] for symbol in optional if check_of(symbol)))
    runs = [_narrowed(episodes[place], required + optional) for place in sorted(places)]
    steps = [step for run in runs for step in run.steps if step.symbol in core]
    weight = min((sum(map(weight_of, core)) + sum(map(weight_of, optional)) / 2) / _FULL_WEIGHT, 1) ** 0.5
    is_guessable = (
        _is_automatic(runs)
        if role_of(core[0]) is Role.SKILL
        else _is_stock([*core, *filter(check_of, optional)], runs)
    )
    return Routine(
        symbols=usual_order(required + optional, runs),
        own=core,
        runs=runs,
        optional=set(optional),
        is_sequence=True,
        occasions=[run.steps[-1].event for run in runs],
        quality=weight * _effort(runs) * (_CHECKS_QUALITY if is_guessable or all(map(check_of, core)) else 1),
        is_lead=is_guessable or not is_own_habit(steps),
        explains={step for step in steps if step.outcome != FAILED and not step.is_edit},
        aliases=[sorted(filter(weight_of, required)), sorted(filter(weight_of, required + optional))],
    )


def _is_optional(symbol: str, core: list[str], taken: set[str], places: set[int], bonds: Bonds) -> bool:
    if all(map(check_of, core)) and check_of(symbol):  # checks need not share an episode, only a project
        is_frequent = bonds.sessions(bonds.places[symbol]) >= OPTIONAL_SHARE * bonds.sessions(places)
        is_near = symbol not in taken or _share(symbol, places, bonds) >= OPTIONAL_SHARE
        return is_frequent and is_near and symbol in without_stock_checks([*core, symbol])
    if not is_distinctive(symbol) or _share(symbol, places, bonds) < OPTIONAL_SHARE:
        return False
    if all(map(check_of, core)):
        return generates(symbol) and symbol not in taken
    is_only_here = _share(core[0], bonds.places[symbol], bonds) >= USUAL_SHARE and symbol not in taken
    is_tied = any(bonds.holds(member, symbol) or bonds.adjoins(symbol, member) for member in core)
    return is_only_here and is_tied and not check_of(symbol)


def _surrounding(
    core: list[str], taken: set[str], runs: list[Occurrence], places: set[int], bonds: Bonds
) -> list[str]:
    """Everyday steps and those of other routines belong between its own, or where they are bonded to them."""
    if all(map(check_of, core)):
        return []  # checks serve any work, so what surrounds them is that work's
    others = [s for s in sorted(bonds.frequent) if s not in core and (s in taken or not is_distinctive(s))]
    others = [symbol for symbol in others if is_distinctive(symbol) or role_of(symbol) is not Role.QUERY]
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


def _narrowed(run: Episode, symbols: list[str]) -> Occurrence:
    places = [place for place, step in enumerate(run.steps) if step.symbol in symbols]
    first = places[0] - (places[0] > 0 and run.steps[places[0] - 1].key == "git add")
    return Occurrence(run, run.steps[first : places[-1] + 1])


def _effort(runs: list[Occurrence]) -> float:
    """More than 1 where its steps had to be found by trial and error."""
    failures = ([step for step in run.steps if step.outcome == FAILED] for run in runs)
    return 1 + 0.3 * fmean(any(MISUSE.search(step.output) for step in steps) for steps in failures)


def _is_automatic(runs: list[Occurrence]) -> bool:
    """Skills that load one another are a chain already. It is the person's where they name its links."""
    asked = 0
    for run in runs:
        said = " ".join(turn.text for turn in run.episode.turns)
        skills = (step.event for step in run.steps)
        named = {s.target for s in skills if actor_of(s) == PERSON or s.target.rpartition(":")[2] in said}
        asked += len(named) > 1
    return asked < max(MIN_SESSIONS - 1, OPTIONAL_SHARE * len(runs))


def _is_stock(symbols: list[str], runs: list[Occurrence]) -> bool:
    """Any agent reads before it acts, and builds and tests in the stock way."""
    doing = [symbol for symbol in symbols if role_of(symbol) not in (Role.QUERY, Role.DOCUMENT)]
    return all(
        (role_of(symbol) is Role.COMMON or check_of(symbol) in ("build", "test"))
        and not steady_options([step for run in runs for step in run.of(symbol)])
        for symbol in doing
    )
