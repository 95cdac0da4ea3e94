"""Traps: a failure with what fixed it. One strike is noted; a second of the same class makes a rule."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from thrice.mining.clustering import cluster_sets
from thrice.mining.repairs import Repair
from thrice.mining.steps.episodes import prompt_text
from thrice.mining.words import content_stems
from thrice.model.events import PROMPT, TRAP, Event
from thrice.times import seconds

_SAME_WORDING = 0.6
_LEAD_IN = (
    r"(?:(?:no|nope|ok|okay|also|and|but|again|please|remember|note|important|i said|i told you)\b[\s,:!-]*)*"
)
_STANDING = re.compile(
    rf"(?i)^{_LEAD_IN}(?P<rule>(?:(?:you|we) (?:should|must) )?(?:always(?! (?:seems?|the|a|been)\b)"
    r"|never(?! (?:mind|seen|heard|had|got)\b)|don'?t ever|from now on|in (?:the )?future,|going forward,"
    r"|stop (?:using|running|adding|committing)|(?:don'?t|do not) (?:use|run) \S+(?: \S+)?[,;:] (?:we )?use"
    r"|(?:we )?use \S+(?: \S+)?,? (?:not|never|instead of) \S+(?: \S+){0,3}$)\b.*)"
)
_CUES = ("always", "never", "ever ", "now on", "future", "forward", "stop ", "use ")
_RULE_WORDS = frozenset(
    content_stems("always never ever remember future forward instead stop use using must")
)


@dataclass(eq=False)
class Strike:
    event: Event
    repair: Repair | None = None  # found in history
    statement: str = ""  # said by the person, or logged with `thrice trap`

    @property
    def occasion(self) -> str:
        """Strikes count once for each session, and once for each `thrice trap`."""
        return self.event.session or self.event.id


@dataclass(eq=False)
class Trap:
    strikes: list[Strike]
    signature: list[str]

    def is_rule(self, within_days: float | None) -> bool:
        strikes = sorted(self.strikes, key=lambda strike: strike.event.ts)
        return any(
            first.occasion != second.occasion
            and (
                within_days is None
                or seconds(second.event.ts) - seconds(first.event.ts) <= within_days * 86400
            )
            for first, second in pairwise(strikes)
        )


@lru_cache(2048)
def corrections_in(text: str) -> list[str]:
    """The sentences of a prompt that say how things must always be done."""
    if not any(map(text.lower().__contains__, _CUES)):
        return []
    sentences = (sentence.strip() for sentence in re.split(r"(?<=[.!?])\s+|\n", text))
    matches = (_STANDING.match(sentence.rstrip(".!")) for sentence in sentences if not sentence.endswith("?"))
    return [match["rule"] for match in matches if match and 3 <= len(match["rule"].split()) <= 30]


def find_traps(events: Iterable[Event], repairs: Iterable[Repair]) -> list[Trap]:
    return _stumbled_on(repairs) + _stated(events)


def _stumbled_on(repairs: Iterable[Repair]) -> list[Trap]:
    classes: dict[tuple[str, str], list[Repair]] = defaultdict(list)
    for repair in repairs:
        if repair.is_trap and repair.failed.command:
            classes[repair.failed.command.words[0], repair.error_class].append(repair)
    traps = []
    for (program, error), found in classes.items():
        # Two failures are one trap only if the same change cured both.
        changes = Counter(part for r in found for part in _parts(r))
        sessions = {part: {r.failed.event.session for r in found if part in _parts(r)} for part in changes}
        usual = max(changes, key=lambda part: (len(sessions[part]), changes[part]))
        strikes = [Strike(repair.failed.event, repair) for repair in found if usual in _parts(repair)]
        traps.append(Trap(strikes, [f"trap {program}: {error}"]))
    return traps


def _parts(repair: Repair) -> list[str]:
    removed, added = repair.change
    parts = [f"-{token}" for token in removed] + [f"+{token}" for token in added]
    return parts if repair.worked.key == repair.failed.key else [*parts, f"={repair.worked.key}"]


def _stated(events: Iterable[Event]) -> list[Trap]:
    strikes = []
    for event in events:
        if event.event == PROMPT and event.session:
            strikes += [Strike(event, statement=rule) for rule in corrections_in(prompt_text(event))]
        elif event.event == TRAP and event.payload.get("failure"):
            strikes.append(Strike(event, statement=str(event.payload["failure"])))
    wordings = [_wording(strike) for strike in strikes]
    traps = []
    for places in cluster_sets(wordings, _SAME_WORDING):
        if wordings[places[0]]:
            signature = sorted(f"trap: {word}" for word in wordings[places[0]])
            traps.append(Trap([strikes[place] for place in places], signature))
    return traps


def _wording(strike: Strike) -> frozenset[str]:
    if named := strike.event.payload.get("class"):
        return frozenset([str(named).lower()])
    return frozenset(content_stems(strike.statement)) - _RULE_WORDS
