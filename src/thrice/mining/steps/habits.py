"""What a step's uses, taken together, say about it."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise

from thrice.mining import knowledge
from thrice.mining.finding import sessions_in
from thrice.mining.steps.episodes import Episode
from thrice.mining.steps.reader import Step
from thrice.mining.steps.roles import Role, check_of, is_act, risk_of, role_of
from thrice.mining.words import words_of

_CHECKING_FLAGS = frozenset(("--fix", "--check", "--all-files"))
_PICKING_FLAGS = ("--filter", "--workspace", "--package")  # any agent names the package that it changed
_CHECKING_WORDS = frozenset(("lint", "linter", "linters", "linting", "formatter", "checks", "hooks"))


def checking_symbols(episodes: list[Episode]) -> set[str]:
    """Checks by their names, and unknown tools that their flags or descriptions mostly call one."""
    votes: dict[str, list[bool]] = defaultdict(list)
    for step in (step for episode in episodes for step in episode.steps if step.command):
        if check_of(step.symbol):
            votes[step.symbol].append(True)
        elif step.command and is_act(step.symbol) and not risk_of(step.symbol):
            described = words_of(str(step.event.payload.get("description", "")))
            is_flagged = not _CHECKING_FLAGS.isdisjoint(step.command.words)
            votes[step.symbol].append(is_flagged or not _CHECKING_WORDS.isdisjoint(described))
    return {symbol for symbol, found in votes.items() if sum(found) > len(found) / 3}


def steady_options(steps: list[Step]) -> set[str]:
    """The variables and long flags that a command usually has. A check's flags count with their values."""
    sessions: dict[str, set[str]] = defaultdict(set)
    for step in steps:
        words = step.command.words if step.command else []
        options = [word.partition("=")[0] for word in step.command.environment] if step.command else []
        options += [
            f"{word} {following}" if check_of(step.key) and not following.startswith("-") else word
            for word, following in pairwise([*words, "-"])
            if word.startswith("-")
            and len(word) > 3
            and word not in (*knowledge.QUIETING_FLAGS, *_PICKING_FLAGS)
        ]
        for option in options:
            sessions[option].add(step.event.session)
    needed = sessions_in(step.event for step in steps) / 2
    return {option for option, found in sessions.items() if len(found) > needed}


def without_stock_checks(symbols: list[str], sessions: Mapping[str, int]) -> list[str]:
    """Beside a check of the project's own that is run as much, the toolchain's is only a trial."""

    def is_replaced(stock: str) -> bool:
        own = [s for s in symbols if role_of(s) is Role.SPECIFIC and sessions[s] >= sessions[stock] / 2]
        return any(check_of(symbol) and check_of(stock) in (check_of(symbol), "build") for symbol in own)

    return [symbol for symbol in symbols if role_of(symbol) is not Role.COMMON or not is_replaced(symbol)]
