"""A project's checks: the one routine that follows any work.

They are so frequent that chance explains any two of them, and are often run in different turns. So they need
no bond: what counts is how many sessions run each.
"""

from collections import Counter, defaultdict
from itertools import combinations

from thrice.mining.detectors.routines import Routine, is_own_habit, narrowed, routine_quality, usual_order
from thrice.mining.finding import days_in, sessions_in
from thrice.mining.knowledge import CHECK_OF_WORD, PACKAGE_RUNNERS
from thrice.mining.steps.episodes import Episode
from thrice.mining.steps.habits import checking_symbols, steady_options, without_stock_checks
from thrice.mining.steps.places import is_inside
from thrice.mining.steps.reader import Step
from thrice.mining.steps.roles import Role, check_of, generates, role_of
from thrice.mining.thresholds import (
    LONE_COMMAND_SESSIONS,
    MANY_SESSIONS,
    MIN_SESSIONS,
    OPTIONAL_SHARE,
    USUAL_SHARE,
)
from thrice.model.events import FAILED

_QUALITY = 0.6  # an agent would find most of a project's checks by itself
_MAX_OPTIONAL = 4


def find_checks(episodes: list[Episode], others: list[Routine]) -> list[Routine]:
    """One routine, or none. Checks that are the own steps of `others` stay theirs."""
    checking = checking_symbols(episodes) - {symbol for routine in others for symbol in routine.own}
    uses: dict[str, list[Step]] = defaultdict(list)
    for step in (step for episode in episodes for step in episode.steps if step.symbol in checking):
        uses[step.symbol].append(step)
    sessions = {symbol: sessions_in(step.event for step in steps) for symbol, steps in uses.items()}
    needed = max(MIN_SESSIONS, min(OPTIONAL_SHARE * max(sessions.values(), default=0), MANY_SESSIONS))
    # A part of the repository with checks of its own needs them only when it is changed.
    frequent = [
        symbol
        for symbol in sorted(uses, key=lambda s: (-sessions[s], s))
        if sessions[symbol] >= (MIN_SESSIONS if _is_elsewhere(uses[symbol]) else needed)
    ]
    commonest = frequent[:_MAX_OPTIONAL]
    if not (frequent := without_stock_checks(frequent, sessions)):
        return []
    required = [symbol for symbol in frequent if sessions[symbol] >= USUAL_SHARE * sessions[frequent[0]]]
    optional = [s for s in frequent[len(required) :] if _adds_to(required, uses[s])][:_MAX_OPTIONAL]
    steps = [step for symbol in required for step in uses[symbol]]
    if len(required + optional) == 1 and not _is_long_habit(steps):
        return []
    # What agents have found by its usual name in session after session, they need not be told.
    is_stock = all(_is_stock(uses[symbol]) for symbol in required + optional) or (
        sessions[required[0]] >= MANY_SESSIONS and all(_is_guessable(uses[symbol]) for symbol in required)
    )
    holding = [episode for episode in episodes if any(step.symbol in frequent for step in episode.steps)]
    runs = [run for episode in holding if (run := narrowed(episode, required + optional))]
    return [
        Routine(
            symbols=usual_order(required + optional, runs),
            own=required,
            runs=runs,
            optional=set(optional),
            is_sequence=True,
            is_checks=True,
            occasions=[run.steps[-1].event for run in runs],
            quality=_QUALITY ** (1 + (is_stock and not optional)) * routine_quality(required, optional, runs),
            is_lead=not is_own_habit(steps) or is_stock,
            explains={step for step in steps if step.outcome != FAILED},
            aliases=[sorted(required + optional), *map(sorted, combinations(commonest, 3))],
        )
    ]


def _adds_to(required: list[str], steps: list[Step]) -> bool:
    """A second way to do a required check is no step, and nor is a generator: that is a companion."""
    symbol = steps[0].symbol
    is_new_kind = check_of(symbol) not in map(check_of, required) and not _is_stock(steps)
    return (_is_elsewhere(steps) or is_new_kind) and not generates(symbol)


def _is_guessable(steps: list[Step]) -> bool:
    """A well-known tool, or a package script that is named for its kind, as it comes."""
    *runner, name = steps[0].symbol.split()
    is_script = bool(runner) and runner[0] in PACKAGE_RUNNERS and name == check_of(steps[0].symbol)
    is_tool = steps[0].symbol.split()[0] in CHECK_OF_WORD
    is_wrapped = sum(bool(step.reading and step.reading.start) for step in steps) > len(steps) / 2
    is_known = is_script or is_tool or role_of(steps[0].symbol) is Role.COMMON
    return _is_stock(steps) or (is_known and not steady_options(steps) and (is_script or not is_wrapped))


def _is_long_habit(steps: list[Step]) -> bool:
    events = [step.event for step in steps]
    return sessions_in(events) >= LONE_COMMAND_SESSIONS and days_in(events) > 1 and not _is_stock(steps)


def _is_stock(steps: list[Step]) -> bool:
    """Any agent builds and tests, in the toolchain's way and from the root."""
    symbol = steps[0].symbol
    is_plain = role_of(symbol) is Role.COMMON or (check_of(symbol) in ("build", "test") and ":" not in symbol)
    return is_plain and not _is_elsewhere(steps) and not steady_options(steps)


def _is_elsewhere(steps: list[Step]) -> bool:
    folder, count = Counter(step.path for step in steps).most_common(1)[0]
    return bool(folder) and is_inside(folder) and count >= USUAL_SHARE * len(steps)
