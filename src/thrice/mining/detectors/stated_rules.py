"""Rules that the person states: "never …", "add this to CLAUDE.md", or `thrice trap`. Each is one strike."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from thrice.mining.clustering import cluster_sets
from thrice.mining.finding import Finding
from thrice.mining.language.sentences import sentences_of, without_lead_in
from thrice.mining.reversals import Instructions, no_rivalry
from thrice.mining.steps.turns import prompt_text
from thrice.mining.words import content_stems, words_of
from thrice.model.events import PROMPT, TRAP, Event

_SAME_WORDING = 0.6
_SAME_ERROR = 0.5  # of the shorter description's words, where the fix is the same
_LEAD_IN = (
    r"(?:(?:no|nope|ok|okay|also|and|but|again|please|remember|note|important|i said|i told you)\b[\s,:!-]*)*"
)
_STANDING = re.compile(
    rf"(?i)^{_LEAD_IN}(?P<rule>(?:(?:you|we) (?:should|must) )?(?:always(?! (?:seems?|the|a|been)\b)"
    r"|never(?! (?:mind|seen|heard|had|got)\b)|don'?t ever|from now on|in (?:the )?future,|going forward,"
    r"|stop (?:using|running|adding|committing)|(?:don'?t|do not) (?:use|run) \S+(?: \S+)?[,;:] (?:we )?use"
    r"|(?:we )?use \S+(?: \S+)?,? (?:not|never|instead of) \S+(?: \S+){0,3}$)\b.*)"
)
_MEMO = re.compile(
    r"(?i)(?:(?:and|so|please|can you|could you|let'?s) )*(?:add|put|note|save|write|record|document) "
    r"(?:(?:this|that|it|a (?:note|rule|line))(?: down)? )(?:to|in|into) (?:the |our |your |my )?"
    r"(?:@?(?:claude|agents|gemini)\.md|memory|rules)(?: file)?(?: that| saying)?"
)
_RULE_WORDS = frozenset(
    content_stems("always never ever remember future forward instead stop use using must")
)


class Strike(NamedTuple):
    event: Event
    statement: str


@dataclass(eq=False, kw_only=True)
class StatedRule(Finding):
    strikes: list[Strike]
    is_reversal: bool = False  # it has the words of the rule that it reverses, and must not pass for it

    @property
    def signature(self) -> list[str]:
        label = "reversal" if self.is_reversal else "trap"
        return sorted(f"{label}: {word}" for word in _wording(self.strikes[0]))


def find_stated_rules(
    events: Iterable[Event], rivalry: Callable[[str], object] = no_rivalry
) -> list[StatedRule]:
    """With any number of strikes. What a later instruction reverses is no strike."""
    strikes = []
    for event in events:
        if event.event == PROMPT and event.session:
            strikes += [Strike(event, rule) for rule in corrections_in(prompt_text(event))]
        elif event.event == TRAP and event.payload.get("failure"):
            strikes.append(Strike(event, str(event.payload["failure"])))
    strikes = [strike for strike in strikes if _wording(strike)]
    said = Instructions((strike.statement for strike in strikes if strike.event.event == PROMPT), rivalry)
    return [
        StatedRule(
            strikes=standing,
            is_reversal=len(standing) < len(group),
            occasions=[strike.event for strike in standing],
            quality=1.5,
            explains={strike.event.id for strike in group},
        )
        for group in _grouped(strikes)
        if (standing := [strike for strike in group if said.what_stands(strike.statement)])
    ]


def _grouped(strikes: list[Strike]) -> list[list[Strike]]:
    """By their wording or class. Logged traps also belong together when their error and fix are the same."""
    groups: list[list[int]] = []
    for places in cluster_sets([*map(_wording, strikes)], _SAME_WORDING):
        fixed = [strikes[place] for place in places if strikes[place].event.payload.get("fix")]
        same = (g for g in groups if any(_is_same_trap(one, strikes[p]) for one in fixed for p in g))
        if group := next(same, None):
            group += places
        else:
            groups.append(places)
    return [[strikes[place] for place in sorted(places)] for places in groups]


def _is_same_trap(one: Strike, other: Strike) -> bool:
    payloads = one.event.payload, other.event.payload
    fixes = {tuple(words_of(str(payload.get("fix", "")))) for payload in payloads}
    if len(fixes) > 1 or all(payload.get("class") for payload in payloads):
        return False
    ours, theirs = (set(content_stems(strike.statement)) for strike in (one, other))
    return len(ours & theirs) >= max(_SAME_ERROR * min(len(ours), len(theirs)), 1)


def corrections_in(text: str) -> list[str]:
    """The sentences of a prompt that say how things must always be done."""
    sentences = sentences_of(text)
    statements = (sentence.rstrip(".!。！") for sentence in sentences if not sentence.endswith(("?", "？")))
    matches = map(_STANDING.match, statements)
    rules = [match["rule"] for match in matches if match] or _memos(sentences)
    return [rule for rule in rules if 3 <= len(rule.split()) <= 30]


def _memos(sentences: list[str]) -> list[str]:
    """What the person asks to have written down: the rest of that sentence, or else the one beside it."""
    for place, sentence in enumerate(sentences):
        if memo := _MEMO.search(sentence):
            beside = [sentence[memo.end() :], sentence[: memo.start()], *sentences[:place][-1:]]
            texts = (
                without_lead_in(text.strip(" ,.:;!?-")) for text in [*beside, *sentences[place + 1 :][:1]]
            )
            return [text for text in texts if len(text.split()) >= 3][:1]
    return []


def _wording(strike: Strike) -> frozenset[str]:
    payload = strike.event.payload
    if named := payload.get("class"):
        return frozenset([str(named).lower()])
    words = frozenset(content_stems(strike.statement))
    return words - _RULE_WORDS or words or frozenset([strike.statement.lower()])
