"""Finds the terms in a sentence, without taking "let's go ahead" for Go."""

from itertools import compress, count

from thrice.identity.language.sentences import word_set
from thrice.identity.records import LANGUAGES, TERMINOLOGY, Term
from thrice.identity.vocabulary import Spelling, Vocabulary

LIST_WORDS = word_set(", / & and or nor plus")
_LINKS = LIST_WORDS | word_set("over to than rather instead of not with for > → vs versus in on but")
_PREFERRING = word_set(
    """prefer prefers preferred favour favor favours favors prioritise prioritize prioritises prioritizes
    value values optimise optimize optimising optimizing optimized optimised"""
)
_CHOOSING = _PREFERRING | word_set(
    """use uses used using chose choose chosen picked adopt adopted avoid avoiding learning love hate
    dislike dropped ditched"""
)
_LEADING = word_set("in with on to from over of for like write writing is not no than")
_OPENING = _CHOOSING | _LEADING
_CLOSING = word_set(
    """, ; : ) / — for over and or instead rather because but when as since again anymore now here
    everywhere whenever not only too please"""
) | {""}
_PREDICATES = word_set("is was has isn't gives makes handles works remains feels")
# Nouns that a technology's name qualifies: "a Go service".
_QUALIFIED = word_set(
    """app apps application applications backend backends binary binaries build cli code codebase compiler
    component components container controller controllers crate crates dependency dependencies developer
    developers endpoint endpoints framework frontend generics handler handlers hook hooks library libraries
    microservice microservices middleware migration migrations module modules package packages plugin
    program programs project projects router routes runtime script scripts sdk server servers service
    services stack struct structs suite tests toolchain version widget widgets worker workers"""
)
_TECHNICAL = _QUALIFIED | word_set(
    """android api apis async auth authentication batch bug built coding compile concurrency css database
    deploy deployed implement implemented ios job jobs language languages migrate migrated migrating mobile
    payment payments ported programming refactor refactored repo rewrite rewriting rewritten rewrote
    scripting runs syntax testing tooling transaction transactions typed ui web write written"""
)
_SAYS_ORDINARY = word_set("a an ahead back by fast faster my on our the through to when your")
_FIELDS = word_set("business customers domain industry platform product sector")
_SAYS_VERB = word_set("let lets please i we you they should will can must could would just to")


class Spot:
    """Where a term stands among a sentence's words. Slots, since a tuple's names are slower to read."""

    __slots__ = ("end", "spelling", "start", "term")

    def __init__(self, start: int, end: int, term: Term, spelling: Spelling) -> None:
        self.start, self.end, self.term, self.spelling = start, end, term, spelling


def find_terms(tokens: list[str], words: list[str], vocabulary: Vocabulary) -> list[Spot]:
    """`words` is `tokens` in lower case."""
    spots = _spelled(words, vocabulary)
    meant = []
    for place, spot in enumerate(spots):
        if not spot.spelling.doubt or _is_meant(spot, spots[place and place - 1 : place + 2], tokens, words):
            meant.append(spot)
    return meant


def word_at(words: list[str], place: int) -> str:
    return words[place] if 0 <= place < len(words) else ""


def _spelled(words: list[str], vocabulary: Vocabulary) -> list[Spot]:
    spellings = vocabulary.spellings
    spots = []
    end = 0
    for start in compress(count(), map(spellings.__contains__, words)):  # skips other words at C's speed
        if start < end:
            continue
        for spelling in spellings[words[start]]:
            size = len(spelling.words)
            if size == 1 or words[start : start + size] == spelling.words:
                end = start + size
                if spelling.term:
                    spots.append(Spot(start, end, spelling.term, spelling))
                break
    return spots


def _is_meant(spot: Spot, near: list[Spot], tokens: list[str], words: list[str]) -> bool:
    """Whether the sentence shows that an ordinary word names the technology."""
    before, after = word_at(words, spot.start - 1), word_at(words, spot.end)
    doubt, written = spot.spelling.doubt, spot.spelling.written
    has_capitals = not written.islower() and tokens[spot.start].startswith(written.partition(" ")[0])
    is_first = before in ("", ":", "—")
    is_name = has_capitals and (not is_first or written[1:2].isupper()) and not _in_title(spot, near, tokens)
    if doubt == 1 and (is_name or (has_capitals and is_first and not _follows_a_verb(after))):
        return True
    if (
        len(near) > 1
        and _beside_rival(spot, near, tokens, words)
        and (is_name or after in _CLOSING or after in _LINKS)
    ):
        return True
    if spot.term.category == TERMINOLOGY:
        return after in _FIELDS or any(other.term == spot.term and other is not spot for other in near)
    if doubt == 3:
        verb = word_at(words, spot.start - 2) if before == "for" else before
        if written.islower():
            is_placed = after in _LINKS and (after not in ("in", "on", "with") or before == "for")
            return verb in _PREFERRING and (after in _CLOSING or is_placed)
        return is_name and (before in _CHOOSING or (before == "in" and _is_technical(near, words)))
    if before in _CHOOSING and (is_name or after in _CLOSING):
        return True
    is_listed = before == "and" and after in _CLOSING and near[0].end == spot.start - 1
    if is_listed and word_at(words, near[0].start - 1) in _CHOOSING:
        return True  # "we use react and express"
    if after in _QUALIFIED:
        return is_name or doubt == 1 or (before not in _SAYS_VERB and after not in ("build", "code"))
    if is_name:
        return written.isupper() or after in _PREDICATES or _is_technical(near, words)
    if is_first and (after in _PREDICATES or (after == "for" and word_at(words, spot.end + 1) in _TECHNICAL)):
        return _is_technical(near, words)
    # Code is written "in go", but what happens "in spring" is only dated.
    is_means = before == "with" or (before == "in" and spot.term.category == LANGUAGES)
    return (
        before in _LEADING and after in _CLOSING and (doubt == 1 or is_means) and _is_technical(near, words)
    )


def _follows_a_verb(word: str) -> bool:
    return word in _SAYS_ORDINARY or (word.endswith("ly") and word not in ("only", "really", "mostly"))


def _is_technical(near: list[Spot], words: list[str]) -> bool:
    nearby = words[max(0, near[0].start - 20) : near[0].start + 40]
    return not _TECHNICAL.isdisjoint(nearby) or any(not other.spelling.doubt for other in near)


def _beside_rival(spot: Spot, near: list[Spot], tokens: list[str], words: list[str]) -> bool:
    """As in "sessions over JWT". Two doubtful words vouch for each other only in a comparison."""
    for other in near:
        if other.term.group != spot.term.group or other.term == spot.term:
            continue
        between = words[min(spot.end, other.end) : max(spot.start, other.start)]
        if 0 < len(between) <= 2 and _LINKS.issuperset(between):
            is_sure = not other.spelling.doubt or (other.start > 0 and tokens[other.start][0].isupper())
            if is_sure or between[0] in ("over", "instead", "rather"):
                return True
    return False


def _in_title(spot: Spot, near: list[Spot], tokens: list[str]) -> bool:
    """As in "Taylor Swift" and "Spring Break"."""
    taken = {place for other in near for place in (other.start, other.end - 1)}
    before, after = word_at(tokens, spot.start - 1), word_at(tokens, spot.end)
    opens_sentence = spot.start == 1 and (spot.spelling.doubt == 1 or before.lower() in _OPENING)
    if before.istitle() and spot.start - 1 not in taken and not opens_sentence:
        return True
    return spot.spelling.doubt > 1 and after.istitle() and after != "I" and spot.end not in taken
