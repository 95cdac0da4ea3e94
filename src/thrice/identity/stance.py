"""Decides whether a sentence speaks for each of its terms, against it, or neither. In doubt: neither."""

from itertools import pairwise

from thrice.identity import cues
from thrice.identity.records import AVOIDS, TERMINOLOGY, USES
from thrice.identity.spotting import LIST_WORDS, Spot, word_at

_REACH = 14  # how many words before a term can bear on it


def stances(words: list[str], spots: list[Spot]) -> list[str | None]:
    if cues.DOUBTING.isdisjoint(words):
        return [USES] * len(spots)
    if not cues.UNDECIDED.isdisjoint(words):
        return [USES if spot.term.category == TERMINOLOGY else None for spot in spots]
    is_sour = not cues.SOURING.isdisjoint(words) or _ends_against(words, spots[0])
    found: list[str | None] = []
    for group in _lists(words, spots):
        first, last = spots[group[0]], spots[group[-1]]
        previous = spots[group[0] - 1] if group[0] else None
        following = spots[group[-1] + 1] if group[-1] + 1 < len(spots) else None
        stance = _from_before(words, first, previous)
        if stance == AVOIDS and not _stands_alone(words, last):
            stance = None
        elif stance == USES:
            stance = AVOIDS if _is_left_behind(words, last, following) else _from_after(words, last)
            if stance == USES and is_sour and not _is_chosen(words, first, last):
                stance = None
        # A domain is where a person works, whatever they say about it.
        found += [USES if spots[place].term.category == TERMINOLOGY else stance for place in group]
    return found


def _lists(words: list[str], spots: list[Spot]) -> list[list[int]]:
    """Groups "Angular, Vue or Ember", which share a stance. "Not Angular, React" is no list."""
    if len(spots) == 1:
        return [[0]]
    groups: list[list[int]] = []
    is_closed = False  # by the "and" or "or" that a later item brought
    for place in reversed(range(len(spots))):
        between = words[spots[place].end : spots[place + 1].start] if groups else []
        joins = 0 < len(between) <= 2 and LIST_WORDS.issuperset(between)
        if joins and between == [","]:
            joins = is_closed or word_at(words, spots[place].start - 1) == "," or len(groups[-1]) > 1
        if joins and word_at(words, spots[place + 1].end) not in ("is", "instead", "rather", "over"):
            groups[-1].insert(0, place)
            is_closed = True
        else:
            groups.append([place])
            is_closed = False
    return groups[::-1]


def _from_before(words: list[str], spot: Spot, previous: Spot | None) -> str | None:
    clause = words[max(0, spot.start - _REACH) : spot.start]
    if not cues.CLAUSE_BREAKS.isdisjoint(clause):
        if clause[-2:] == ["anything", "but"]:
            return AVOIDS
        clause = clause[max(at for at, word in enumerate(clause) if word in cues.CLAUSE_BREAKS) + 1 :]
    if not cues.OTHER_PEOPLE.isdisjoint(clause) or "if" in clause:
        return None
    cue = _cue_against(clause, spot, previous)
    if cue is not None:
        # A second negation undoes the first: "never drop React".
        return AVOIDS if cues.NEGATIONS.isdisjoint(clause[:cue]) or clause[cue] == "nor" else None
    is_yardstick = clause[-1:] in (["than"], ["unlike"]) or (clause[-1:] == ["as"] and "as" in clause[:-1])
    if is_yardstick or ("used" in clause and "used to" in " ".join(clause)):
        return None
    if "and" in clause:
        clause = clause[len(clause) - clause[::-1].index("and") :]
    return USES if cues.NEGATIONS.isdisjoint(clause) else None


def _cue_against(clause: list[str], spot: Spot, previous: Spot | None) -> int | None:
    """Where in the clause the words that turn it against the term begin."""
    has_rival = previous is not None and previous.term.category == spot.term.category
    prefers = "prefer" in clause or "prefers" in clause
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


def _ends_against(words: list[str], first: Spot) -> bool:
    """As in "…, so avoid it", "… takes too long" and "… was switched off"."""
    pairs = list(pairwise(words[first.end : first.end + _REACH]))
    turns_on_it = any(verb in cues.AGAINST and thing in ("it", "them") for verb, thing in pairs)
    is_excessive = any(word == "too" for word, _ in pairs)
    return turns_on_it or is_excessive or (len(pairs) > 0 and pairs[-1] in cues.AGAINST_PAIRS)


def _is_chosen(words: list[str], first: Spot, last: Spot) -> bool:
    return word_at(words, first.start - 1) in cues.CHOSEN or word_at(words, last.end) in cues.WINNING


def _stands_alone(words: list[str], spot: Spot) -> bool:
    """False in "remove the React banner", which is against a banner."""
    after = word_at(words, spot.end)
    return after in cues.ENDS_PHRASE or after in cues.GENERIC or after[0].isdigit()


def _is_left_behind(words: list[str], spot: Spot, following: Spot | None) -> bool:
    """As in "rewrote the Python service in Go" and "Jest -> Vitest"."""
    if following is None or following.term.group != spot.term.group or following.term == spot.term:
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
    if said[0] in cues.COMPLAINING:
        return AVOIDS if "too" in rest else None
    return AVOIDS if said[0] in cues.CONDEMNING else USES
