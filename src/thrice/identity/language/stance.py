"""Decides whether a sentence speaks for each of its terms, against it, or neither. In doubt: neither."""

from thrice.identity.language import cues
from thrice.identity.language.sentences import word_set
from thrice.identity.language.signs_of_use import TROUBLE, is_note, shows_use
from thrice.identity.language.spotting import LIST_WORDS, Spot, word_at
from thrice.identity.language.voice import OTHER_PEOPLE, is_own_statement
from thrice.identity.records import AVOIDS, TERMINOLOGY, USES

_WE = word_set("i i'm i've i'd we we're we've our my")
_JOINING = LIST_WORDS | word_set("a an for on with")
_OPENS_CLAUSE = word_set("is instead rather over")  # after a term, which then ends no list
_REPORTING = word_set("is it it's that there was has had found")
_REACH = 14  # how many words before a term can bear on it


def stances(words: list[str], spots: list[Spot]) -> list[str | None]:
    found: list[str | None] = [None] * len(spots)
    present = set(words)
    if is_own_statement(words, present, spots[0]):
        _judge(words, present, spots, found)
    for place, spot in enumerate(spots):
        if spot.term.category == TERMINOLOGY:
            found[place] = USES  # a domain is where a person works, whatever they say about it
    return found


def _judge(words: list[str], present: set[str], spots: list[Spot], found: list[str | None]) -> None:
    is_doubted = not cues.DOUBTING.isdisjoint(present)
    ours_until = len(words)
    if not OTHER_PEOPLE.isdisjoint(present):
        ours_until = min(map(words.index, OTHER_PEOPLE & present))
    unshown = []
    for start, end in _lists(words, spots):
        first, last = spots[start], spots[end - 1]
        if first.start > ours_until and _WE.isdisjoint(words[ours_until : first.start]):
            continue
        stance = _lean(words, present, spots, start, end) if is_doubted else USES
        if stance == USES and not shows_use(words, present, first, last):
            unshown.append((start, end))
        else:
            found[start:end] = [stance] * (end - start)
    for start, end in unshown:
        if _is_carried(words, present, spots, found, start):
            found[start:end] = [USES] * (end - start)


def _lean(words: list[str], present: set[str], spots: list[Spot], start: int, end: int) -> str | None:
    """Here USES means only that nothing speaks against the terms from `start` to `end`."""
    first, last = spots[start], spots[end - 1]
    stance = _from_before(words, present, first, spots[start - 1] if start else None)
    if stance != USES:
        return stance if _stands_alone(words, last) else None
    if end < len(spots) and _is_left_behind(words, last, spots[end]):
        return AVOIDS
    before = word_at(words, first.start - 1)
    if before in cues.CHOSEN and word_at(words, last.end) == "not":
        return USES
    stance = _from_after(words, last)
    is_successor = start > 0 and before in ("with", "for", "of") and not cues.AGAINST.isdisjoint(present)
    if stance != USES or before in cues.CHOSEN or is_successor:
        return stance
    is_sour = not cues.SOURING.isdisjoint(present) or _ends_against(words, present, spots[0])
    return None if is_sour and word_at(words, last.end) not in cues.WINNING else USES


def _is_carried(
    words: list[str], present: set[str], spots: list[Spot], found: list[str | None], place: int
) -> bool:
    """Whether another term's stance settles this one: "Swap Express for Fastify", "Hono on Bun"."""
    spot = spots[place]
    for other in range(max(0, place - 1), min(len(spots), place + 2)):
        if found[other] == AVOIDS and spots[other].term.group == spot.term.group:
            return True
    if not place or found[place - 1] != USES or not TROUBLE.isdisjoint(present):
        return False
    between = words[spots[place - 1].end : spot.start]
    return _JOINING.issuperset(between) or (is_note(words, present) and between[-1] in _JOINING)


def _lists(words: list[str], spots: list[Spot]) -> list[tuple[int, int]]:
    """Groups "Angular, Vue or Ember", which share a stance. "Not Angular, React" is no list."""
    if len(spots) == 1:
        return [(0, 1)]
    groups: list[tuple[int, int]] = []  # as slices of `spots`
    is_closed = False  # by the "and" or "or" that a later item brought
    for place in reversed(range(len(spots))):
        between = words[spots[place].end : spots[place + 1].start] if groups else []
        joins = 0 < len(between) <= 2 and LIST_WORDS.issuperset(between)
        if joins and between == [","]:
            joins = is_closed or word_at(words, spots[place].start - 1) == "," or groups[-1][1] > place + 2
        if joins and (between == ["nor"] or word_at(words, spots[place + 1].end) not in _OPENS_CLAUSE):
            groups[-1] = (place, groups[-1][1])
            is_closed = True
        else:
            groups.append((place, place + 1))
            is_closed = False
    return groups[::-1]


def _from_before(words: list[str], present: set[str], spot: Spot, previous: Spot | None) -> str | None:
    clause = words[max(0, spot.start - _REACH) : spot.start]
    if not cues.CLAUSE_BREAKS.isdisjoint(clause):
        if clause[-2:] == ["anything", "but"]:
            return AVOIDS
        start = len(clause)
        while clause[start - 1] not in cues.CLAUSE_BREAKS:
            start -= 1
        clause = clause[start:]
    if not clause:
        return USES
    if not cues.SUPPOSING.isdisjoint(clause):
        return None
    cue = _cue_against(clause, spot, previous)
    if cue is not None:
        return AVOIDS if _is_rejection(clause, cue, present) else None
    is_yardstick = clause[-1] in ("than", "unlike") or (clause[-1] == "as" and "as" in clause[:-1])
    if is_yardstick or ("used" in clause and "used to" in " ".join(clause)):
        return None
    if "and" in clause:
        clause = clause[len(clause) - clause[::-1].index("and") :]
    return USES if cues.NEGATIONS.isdisjoint(clause) else None


def _is_rejection(clause: list[str], cue: int, present: set[str]) -> bool:
    word = clause[cue]
    if cue and word != "nor" and not cues.NEGATIONS.isdisjoint(clause[:cue]):
        return False  # a second negation undoes the first: "never drop React"
    if word in cues.UNABLE:
        return "stand" in clause or "recommend" in clause or clause[cue:] == ["doesn't", "use"]
    before, after = word_at(clause, cue - 1), word_at(clause, cue + 1)
    if word in cues.NEGATIONS and after in ("in", "on", "with", "for"):
        return False  # "it passes here, but not in Docker"
    if word in ("not", "won't", "don't", "never") and after in ("work", "build", "start"):
        return before in ("i", "we", "rather", "will")  # and not "it won't work with Vite"
    if word in ("no", "not") and before in _REPORTING and after not in ("a", "using", "going"):
        return False  # "there is no Docker on this machine"
    if word in ("stop", "stopped", "quit"):
        return after.endswith("ing") and after not in ("working", "building")  # unlike "stop Docker"
    if word == "except":
        return not present.isdisjoint(("anything", "like", "love", "use"))
    if word == "never" and after == "used":
        return False
    # "It fails without Docker" and "the bug is not in Redis" report a fault.
    return word not in ("no", "not", "without", "isn't") or TROUBLE.isdisjoint(present)


def _cue_against(clause: list[str], spot: Spot, previous: Spot | None) -> int | None:
    """Where in the clause the words that turn it against the term begin."""
    has_rival = previous is not None and previous.term.category == spot.term.category
    prefers = "prefer" in clause
    for place in reversed(range(len(clause))):
        word = clause[place]
        if place and (clause[place - 1], word) in cues.AGAINST_PAIRS:
            return place - 1
        if word in ("with", "in", "on", "for") and place and clause[place - 1] in cues.AGAINST:
            return None  # "replaced with React"
        if word in cues.AGAINST or word in cues.NEGATIONS:
            return place
        if word in ("from", "off") and not cues.MOVING.isdisjoint(clause):
            return place
        if word == "over" and (has_rival or prefers or "chose" in clause):
            return place
        outranks = word == ">" or (word == "to" and prefers) or (word == "than" and "rather" in clause)
        if outranks and has_rival and place == len(clause) - 1:
            return place
        if word not in cues.GLUE and not (word.endswith("ing") and clause[place - 1] in ("stop", "quit")):
            break
    return None


def _ends_against(words: list[str], present: set[str], first: Spot) -> bool:
    """As in "…, so avoid it", "… takes too long" and "… was switched off"."""
    if tuple(words[-2:]) in cues.AGAINST_PAIRS or ("too" in present and "too" in words[first.end : -1]):
        return True
    return not cues.AGAINST.isdisjoint(present) and any(
        words[place] in ("it", "them") and words[place - 1] in cues.AGAINST
        for place in range(first.end + 1, min(len(words), first.end + _REACH))
    )


def _stands_alone(words: list[str], spot: Spot) -> bool:
    """False in "remove the React banner", which is against a banner."""
    after = word_at(words, spot.end)
    return after in cues.ENDS_PHRASE or after in cues.GENERIC or after[0].isdigit()


def _is_left_behind(words: list[str], spot: Spot, following: Spot) -> bool:
    """As in "rewrote the Python service in Go" and "Jest -> Vitest"."""
    if following.term.group != spot.term.group or following.term == spot.term:
        return False
    between = words[spot.end : following.start]
    if not 0 < len(between) <= 4 or between[-1] not in ("to", "in", "into", "for", "→"):
        return False
    return between == ["→"] or not cues.MOVING.isdisjoint(words[max(0, spot.start - _REACH) : spot.start])


def _from_after(words: list[str], spot: Spot) -> str | None:
    rest = words[spot.end : spot.end + 6]
    if rest and rest[0] in cues.GENERIC:
        del rest[0]
    if rest[:1] == ["sucks"] or rest[1:3] == ["never", "again"]:
        return AVOIDS
    if not rest or not (rest[0] in cues.COPULAS or rest[0] in cues.NEGATIONS):
        return USES
    said = [word for word in rest if word not in cues.COPULAS and word not in cues.DEGREES] or [""]
    if said[0] in cues.NEGATIONS:
        return AVOIDS if not cues.PERMITTING.isdisjoint(said[1:3]) else None
    if said[0] == "out" and word_at(said, 1) not in ("", ",", ";", "and"):
        return None  # of memory, or in a new version
    if said[0] in cues.COMPLAINING:
        return AVOIDS if "too" in rest else None
    return AVOIDS if said[0] in cues.CONDEMNING else USES
