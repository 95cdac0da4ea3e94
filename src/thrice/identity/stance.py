"""Decides whether a sentence speaks for each of its terms, against it, or neither. In doubt: neither."""

from thrice.identity.records import AVOIDS, TERMINOLOGY, USES
from thrice.identity.spotting import LIST_WORDS, Spot, word_at
from thrice.identity.words import word_set

_REACH = 14  # how many words before a term can bear on it
_CLAUSE_BREAKS = word_set(", ; : ( ) — – but because so although though while whereas then since")
_NEGATIONS = word_set(
    """no not never don't dont doesn't didn't won't wouldn't shouldn't can't cannot mustn't isn't aren't wasn't
    haven't neither nor nobody without"""
)
_UNDECIDED = word_set(
    """? maybe perhaps might whether consider considering considered evaluate evaluating evaluated comparing
    compare compared vs versus wondering unsure undecided someday"""
)
_OTHER_PEOPLE = word_set(
    "they their he she his her competitor competitors friend colleague coworker candidate vendor people"
)
_AGAINST = word_set(
    """avoid avoids avoiding avoided hate hates hated dislike dislikes disliked detest loathe despise drop
    dropped dropping ditch ditched ditching abandon abandoned abandoning ban banned forbid stop stopped quit
    remove removed removing replace replaced replacing replaces retire retired retiring deprecate deprecated
    reject rejected regret refuse scrapped uninstall uninstalled against goodbye"""
)
_AGAINST_PAIRS = frozenset(
    tuple(pair.split())
    for pair in (
        "instead of", "rather than", "away from", "rid of", "tired of", "sick of", "clear of", "place of",
        "done with", "up with", "up on", "gave up", "phase out", "phasing out", "phased out", "ripped out",
        "rip out", "ruled out", "better than", "out of", "on from",
    )
)  # fmt: skip
# Words that may stand between a cue and its term: "never [ever want to use any] Angular".
_GLUE = word_set(
    """a an the any our my all more longer ever again really even plain raw old legacy new to use uses using
    used want like enjoy recommend write writing do doing choose pick touch introduce add adopt need stand fan
    big of be with work working going go rely on build start anything in suggest allow"""
)
_MOVING = word_set(
    """migrate migrated migrating migration move moved moving switch switched switching port ported porting
    convert converted converting rewrite rewrote rewriting rewritten shift shifted shifting transition
    transitioned transitioning went changed swap swapped swapping split splitting broke breaking"""
)
# After a cue, these still mean the technology itself; any other noun is a thing made with it.
_GENERIC = word_set(
    "api apis approach architecture auth authentication code database databases framework style tokens"
)
_ENDS_PHRASE = (
    _CLAUSE_BREAKS
    | LIST_WORDS
    | word_set(
        """again altogether any anymore anywhere as at by completely entirely ever every everywhere for from here
        if in into last now on please this to today unless when whenever where wherever with years"""
    )
    | {""}
)
_COPULAS = word_set("is are was were has have been feels felt seems gets got being should must be")
_DEGREES = word_set("a an too so very really just way far such pretty now total absolutely")
_CONDEMNING = word_set(
    """abandoned avoided awful bad banned bloated clunky dead deprecated disaster dropped forbidden horrible mess
    mistake nightmare off-limits overkill overrated pain painful prohibited removed replaced retired sucks
    terrible"""
)
_COMPLAINING = word_set("slow slower worse harder heavier heavy verbose complex complicated confusing")
_PERMITTING = word_set("allowed permitted used welcome option worth wanted acceptable")


def stances(words: list[str], spots: list[Spot]) -> list[str | None]:
    if not _UNDECIDED.isdisjoint(words):
        return [USES if spot.term.category == TERMINOLOGY else None for spot in spots]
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
        # A domain is where a person works, whatever they say about it.
        found += [USES if spots[place].term.category == TERMINOLOGY else stance for place in group]
    return found


def _lists(words: list[str], spots: list[Spot]) -> list[list[int]]:
    """Groups "Angular, Vue or Ember", which share a stance. "Not Angular, React" is no list."""
    groups: list[list[int]] = []
    is_closed = False  # by the "and" or "or" that a later item brought
    for place in reversed(range(len(spots))):
        between = words[spots[place].end : spots[place + 1].start] if groups else []
        joins = 0 < len(between) <= 2 and LIST_WORDS.issuperset(between)
        if joins and between == [","]:
            joins = is_closed or word_at(words, spots[place].start - 1) == "," or len(groups[-1]) > 1
        if joins and word_at(words, spots[place + 1].end) not in ("is", "instead"):
            groups[-1].insert(0, place)
            is_closed = True
        else:
            groups.append([place])
            is_closed = False
    return groups[::-1]


def _from_before(words: list[str], spot: Spot, previous: Spot | None) -> str | None:
    start = spot.start
    while start > max(0, spot.start - _REACH) and words[start - 1] not in _CLAUSE_BREAKS:
        start -= 1
    clause = words[start : spot.start]
    if not _OTHER_PEOPLE.isdisjoint(clause) or "if" in clause:
        return None
    cue = _cue_against(clause, spot, previous)
    if cue is not None:
        # A second negation undoes the first: "never drop React".
        return AVOIDS if _NEGATIONS.isdisjoint(clause[:cue]) or clause[cue] == "nor" else None
    if (
        clause[-1:] == ["than"]
        or clause[-1:] == ["unlike"]
        or ("used", "to") in zip(clause, clause[1:], strict=False)
    ):
        return None
    if "and" in clause:
        clause = clause[len(clause) - clause[::-1].index("and") :]
    return USES if _NEGATIONS.isdisjoint(clause) else None


def _cue_against(clause: list[str], spot: Spot, previous: Spot | None) -> int | None:
    """Where in the clause the words that turn it against the term begin."""
    has_rival = previous is not None and previous.term.category == spot.term.category
    for place in reversed(range(len(clause))):
        word = clause[place]
        if place and (clause[place - 1], word) in _AGAINST_PAIRS:
            return place - 1
        if word in ("with", "in", "on") and place and clause[place - 1] in _AGAINST:
            return None  # "replaced with React"
        if word in _AGAINST or word in _NEGATIONS:
            return place
        if word in ("from", "off") and not _MOVING.isdisjoint(clause):
            return place
        prefers = "prefer" in clause or "prefers" in clause
        if word == "over" and (has_rival or prefers or "chose" in clause):
            return place
        if word == "to" and place == len(clause) - 1 and has_rival and prefers:
            return place
        if word not in _GLUE:
            break
    return None


def _stands_alone(words: list[str], spot: Spot) -> bool:
    """False in "remove the React banner", which is against a banner."""
    after = word_at(words, spot.end)
    return after in _ENDS_PHRASE or after in _GENERIC or after[0].isdigit()


def _is_left_behind(words: list[str], spot: Spot, following: Spot | None) -> bool:
    """As in "rewrote the Python service in Go" and "Jest -> Vitest"."""
    if following is None or following.term.group != spot.term.group or following.term == spot.term:
        return False
    between = words[spot.end : following.start]
    if not 0 < len(between) <= 4 or between[-1] not in ("to", "in", "into", "for", ">", "→"):
        return False
    return not _MOVING.isdisjoint(words[max(0, spot.start - _REACH) : spot.start])


def _from_after(words: list[str], spot: Spot) -> str | None:
    rest = words[spot.end : spot.end + 6]
    if rest and rest[0] in _GENERIC:
        del rest[0]
    if rest[:1] == ["sucks"] or rest[1:3] == ["never", "again"]:
        return AVOIDS
    if not rest or not (rest[0] in _COPULAS or rest[0] in _NEGATIONS):
        return USES
    said = [word for word in rest if word not in _COPULAS and word not in _DEGREES] or [""]
    if said[0] in _NEGATIONS:
        return AVOIDS if not _PERMITTING.isdisjoint(said[1:3]) else None
    if said[0] in _COMPLAINING:
        return AVOIDS if "too" in rest else None
    return AVOIDS if said[0] in _CONDEMNING else USES
