"""Decides whether a sentence speaks for each of its names, against it, or neither. In doubt: neither."""

from thrice.identity.language.names import Doubt, Name
from thrice.identity.language.phrases import FRAMES, pattern, spaced
from thrice.identity.language.speaker import is_own, is_statement
from thrice.identity.records import AVOIDS, USES

_REACH = 24  # tokens on each side of a name that can bear on it
_NEITHER = "neither"
_OPPOSITE = {USES: AVOIDS, AVOIDS: USES}


def stances(words: list[str], names: list[Name], earlier: str | None = None) -> list[str | None]:
    """`words` are a sentence's tokens in lower case. `earlier` is the last stance of the sentence before."""
    words = _with_intensifiers(words) if names else words
    masked, found = list(words), dict.fromkeys(names, "")
    _mask(masked, [name for name in names if not name.doubt])
    if not names or not is_statement(spaced(masked)):
        return [None] * len(names)
    last_end = 0
    undecided: list[Name] = []
    for listed in _lists(words, names):
        start, end, doubt = listed[0].start, listed[-1].end, min(name.doubt for name in listed)
        left, right = slice(max(0, start - _REACH), start), slice(end, end + _REACH)
        before, after = spaced(masked[left]), spaced(masked[right])[1:]
        between = spaced(masked[max(last_end, left.start) : start])
        is_report = _is_report(spaced(words[left]), spaced(words[right]))
        stance = _by_frame(before, after, doubt, is_report)
        if not stance and earlier:
            stance = _by_neighbour(earlier, between, after, doubt, is_report)
        if not (stance or doubt or is_report) and len(words) <= _REACH:
            stance = _by_default(before, after, listed[0], bool(earlier))
        if stance in _OPPOSITE and is_own(between):
            if stance == USES and pattern("§ .*(?<= ){turn} {gap}$").search(between):
                found |= dict.fromkeys(undecided, AVOIDS)
            found |= dict.fromkeys(listed, stance)
            earlier, last_end, undecided = stance, end, []
            _mask(masked, listed)  # "spaces" is a name in "tabs, not spaces", once "tabs" is
        elif not doubt:
            undecided = listed
    return [stance or None for stance in found.values()]


def _with_intensifiers(words: list[str]) -> list[str]:
    """Marks the "so" of "so good". Were each pattern to look ahead, they would take long to compile."""
    return [
        "SO" if word == "so" and pattern(" (?:much|{bad}|{good}) ").match(spaced(words[after:])) else word
        for after, word in enumerate(words, 1)
    ]


def _is_report(before: str, after: str) -> bool:
    """Whether it is a chore or a fault report. Trouble beside a clause on what "we" do is only a reason."""
    habit = pattern(r" (?:(?:i|we) (?!\w+ed |a[mr]|g[eo]t |see |keep )|our {moved} ){gap}$").search(before)
    if habit:
        before, after = habit[0], pattern(" {break} ").split(after)[0]
    return bool(pattern("^ (?:please )?{task} | {trouble} ").search(before + after[1:]))


def _by_frame(before: str, after: str, doubt: Doubt, is_report: bool) -> str:
    if doubt and before.endswith((" a ", " the ", " my ")) and not pattern("shop|person|user").match(after):
        return _NEITHER  # "I left my flask"
    for stance, most_doubt, frame in FRAMES.values():
        if doubt <= Doubt[most_doubt.upper()] and not (is_report and stance.endswith("?")):
            leads, follows = frame.split("X")
            if pattern(follows).match(after) and pattern(f"(?:{leads})$").search(before):
                return AVOIDS if stance != _NEITHER and _is_given_up(after) else stance.rstrip("?")
    return ""


def _by_neighbour(earlier: str, between: str, after: str, doubt: Doubt, is_report: bool) -> str:
    """A name comes with the one before it, takes its place, or is set against it in a clause of its own."""
    if pattern(f"{{after_{earlier}}}").fullmatch(between) and not (is_report and earlier == USES):
        is_swap = earlier == AVOIDS and not between.endswith((", ", " to ", " in "))
        if not doubt or (doubt is Doubt.SOME and is_swap and pattern("{end}").match(after)):
            return USES
    opens_clause = pattern("(?:^| [,;—]| because| since| after| but| whereas) (?:the )?$").search(between)
    has_verb = pattern(r"(?:{is}|can|did|gave|had|kept|made|took|\w+(?:ed|s|n't)) ").match(after)
    return _OPPOSITE[earlier] if opens_clause and has_verb and not doubt else ""


def _by_default(before: str, after: str, name: Name, is_personal: bool) -> str:
    """What a person names in a plain statement of how they work, they use."""
    if _is_given_up(after):
        return AVOIDS
    # "We lint Swift with SwiftLint" only sets the scene with Swift, and a rare word may be no name at all.
    needs_slot = name.written.islower() or pattern("{gap}(?:with|in|from) § ").match(after)
    is_placed = not needs_slot or pattern(" {slot} (?:{fill} )*$").search(before)
    is_habit = is_personal or pattern(" {here} |{habit}").search(f"{before}§ {after}")
    is_object = pattern("{end_or_part}").match(after) and not pattern("{aside}$").search(before)
    return USES if is_placed and is_habit and is_object else ""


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
    is_joined = pattern("(?:, )?(?:and|n?or|plus|&|/)|,").fullmatch(between)
    if Doubt.MUCH in (name.doubt, rest[0].doubt) or not is_joined:
        return False
    if len(rest) > 1:
        return True
    if between == "," and words[name.start - 1 : name.start] not in ([","], [":"]):
        return False  # "not Angular, React"
    opens_clause = name.start > 1 and pattern("(?:is|was|instead|over|rather) ").match(after)
    return not opens_clause and bool(not rest[0].doubt or pattern("{end}").match(after))


def _mask(words: list[str], names: list[Name]) -> None:
    """Puts § for each name, with its version. The other words keep their places."""
    for start, end, *_ in names:
        has_version = bool(pattern(r"v?\d[\d.x]*").fullmatch("".join(words[end : end + 1])))
        words[start : end + has_version] = ["§"] + [""] * (end + has_version - start - 1)
