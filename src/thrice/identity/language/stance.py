"""Decides whether a sentence speaks for each of its names, against it, or neither. In doubt: neither."""

from thrice.identity.language.names import Doubt, Name
from thrice.identity.language.phrases import FRAMES, pattern, spaced
from thrice.identity.language.speaker import is_own, is_statement
from thrice.identity.records import AVOIDS, USES

_REACH = 24  # tokens on each side of a name that can bear on it
_NEITHER = "neither"
_OPPOSITE = {USES: AVOIDS, AVOIDS: USES}
# What joins a name to one that is used ("Hono on Bun"), or to one that it replaces ("Jest for Vitest").
_JOINS = {
    USES: r" (?:\w+ ){0,2}(?:, )?(?:with|on|via|and|plus|&) (?:{fill} |few )*",
    AVOIDS: r" (?:(?:\S+ ){0,3}(?:with|for|to|onto|in(?! the)|into|by)|,|→) (?:{fill} )*",
}


def stances(words: list[str], names: list[Name], earlier: str | None = None) -> list[str | None]:
    """`words` are a sentence's tokens in lower case. `earlier` is the last stance of the sentence before."""
    if not names:
        return []
    masked, found = list(words), dict.fromkeys(names, "")
    for name in names:
        if name.doubt is Doubt.NONE:
            _mask(masked, name)
    if not is_statement(spaced(masked)):
        return [None] * len(names)
    last_end = 0
    for listed in _lists(words, names):
        start, end, doubt = listed[0].start, listed[-1].end, min(name.doubt for name in listed)
        before, after = spaced(masked[max(0, start - _REACH) : start]), spaced(masked[end : end + _REACH])[1:]
        is_report = _is_report(
            spaced(words[max(0, start - _REACH) : start]), spaced(words[end : end + _REACH])
        )
        stance = _by_frame(before, after, doubt, is_report)
        if not stance and earlier:
            stance = _by_neighbour(earlier, spaced(masked[last_end:start]), after, doubt, is_report)
        if not stance and not doubt:
            stance = _by_default(before, after, is_report)
        if stance in _OPPOSITE and is_own(before):
            earlier, last_end = stance, end
            for name in listed:
                found[name] = stance
                _mask(masked, name)  # "spaces" is a name in "tabs, not spaces", once "tabs" is
    return [stance or None for stance in found.values()]


def _is_report(before: str, after: str) -> bool:
    """Whether it is a chore or a fault report. Trouble after a clause on what "we" do is only a reason."""
    if pattern(r" (?:i|we) (?!\w+ed |a[mr]|g[eo]t |see |keep )").match(before):
        after = pattern(" {break} ").split(after)[0]
    return bool(pattern("^ (?:please )?{task} | {trouble} ").search(before + after[1:]))


def _by_frame(before: str, after: str, doubt: Doubt, is_report: bool) -> str:
    if (
        doubt
        and before.endswith((" a ", " the ", " my "))
        and not after.startswith(("shop", "person", "user"))
    ):
        return _NEITHER  # "I left my flask"
    for stance, most_doubt, frame in FRAMES.values():
        if doubt <= Doubt[most_doubt.upper()] and not (is_report and stance.endswith("?")):
            leads, follows = frame.split("X")
            if pattern(follows).match(after) and pattern(f"(?:{leads})$").search(before):
                return AVOIDS if stance != _NEITHER and _is_given_up(after) else stance.rstrip("?")
    return ""


def _by_neighbour(earlier: str, between: str, after: str, doubt: Doubt, is_report: bool) -> str:
    """A name comes with the one before it, takes its place, or is set against it in a clause of its own."""
    most_doubt = Doubt.SOME if earlier == AVOIDS and between != " , " else Doubt.NONE
    is_joined = pattern(_JOINS[earlier]).fullmatch(between) and pattern("{end_or_part}").match(after)
    if is_joined and doubt <= most_doubt and not (is_report and earlier == USES):
        return USES
    opens_clause = pattern(r"(?:^| [,;—]| because| since| after| but) $").search(between)
    has_verb = pattern(r"(?:{is}|can|did|gave|had|kept|made|took|\w+(?:ed|s|n't)) ").match(after)
    return _OPPOSITE[earlier] if opens_clause and has_verb and not doubt else ""


def _by_default(before: str, after: str, is_report: bool) -> str:
    """What a person names in a plain statement of how they work, they use."""
    if _is_given_up(after):
        return AVOIDS
    is_habit = pattern(" {here} ").search(f"{before}§ {after}")
    is_event = pattern(r" (?:an?|no|not|me|(?:i|we) \w+ed) ").search(before)
    is_object = pattern(r" (?:{by_means}|(?:i|we) (?:always )?\w+) $").search(before)
    is_whole = pattern(r"(?!with § ){end}|\w+ing ").match(after)
    return USES if is_habit and is_object and is_whole and not (is_event or is_report) else ""


def _is_given_up(after: str) -> bool:
    return bool(pattern(r"\b{given_up} ").search(after.partition("§")[0]))


def _lists(words: list[str], names: list[Name]) -> list[list[Name]]:
    """Groups "Angular, Vue or Ember", which share a stance."""
    lists: list[list[Name]] = []
    for name in reversed(names):
        if lists and _opens_list(words, name, lists[-1]):
            lists[-1].insert(0, name)
        else:
            lists.append([name])
    return lists[::-1]


def _opens_list(words: list[str], name: Name, rest: list[Name]) -> bool:
    between, after = " ".join(words[name.end : rest[0].start]), spaced(words[rest[0].end :][:3])[1:]
    if Doubt.MUCH in (name.doubt, rest[0].doubt) or not pattern("(?:, )?(?:and|n?or|plus|&|/)|,").fullmatch(
        between
    ):
        return False
    if len(rest) > 1:
        return True
    if between == "," and words[name.start - 1 : name.start] not in ([","], [":"]):
        return False  # "not Angular, React"
    opens_clause = name.start > 1 and pattern("(?:is|was|instead|over|rather) ").match(after)
    return not opens_clause and bool(not rest[0].doubt or pattern("{end}").match(after))


def _mask(words: list[str], name: Name) -> None:
    words[name.start : name.end] = ["§"] + [""] * (name.end - name.start - 1)
