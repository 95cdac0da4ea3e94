"""Reads what a piece of prose says about the terms in the vocabulary."""

import re
from collections.abc import Iterator

from thrice.identity.records import LANGUAGES, TERMINOLOGY, USES, Mention
from thrice.identity.spotting import Spot, find_terms, word_at
from thrice.identity.stance import stances
from thrice.identity.vocabulary import Vocabulary
from thrice.identity.words import sentences_of, tokens_of

_CAPITALS = re.compile(r"[A-Z](?<![\w./$\[<=-][A-Z])[A-Z]{2,4}(?![\w/=\]>-]|\.\w)")
_PURPOSE_REACH = 6


def read_mentions(text: str, vocabulary: Vocabulary) -> list[Mention]:
    """One mention for each term. Where the text disagrees with itself, its last word counts."""
    found: dict[str, Mention] = {}
    for sentence in sentences_of(text):
        for mention in terms_in(sentence, vocabulary):
            earlier = found.get(mention.name)
            if earlier and earlier.stance == mention.stance:
                mention = mention._replace(details=tuple(dict.fromkeys(earlier.details + mention.details)))
            found[mention.name] = mention
        for acronym in acronyms_in(sentence, vocabulary):
            found[acronym.name] = acronym
    return list(found.values())


def terms_in(sentence: str, vocabulary: Vocabulary) -> Iterator[Mention]:
    tokens = tokens_of(sentence)
    words = " ".join(tokens).lower().split()
    spots = find_terms(tokens, words, vocabulary)
    if not spots:
        return
    free_from = 0
    for spot, stance in zip(spots, stances(words, spots), strict=True):
        detail = None
        if spot.term.category == LANGUAGES:
            detail, free_from = _purpose(words, spot, free_from, vocabulary.purposes)
        elif spot.term.category == TERMINOLOGY and spot.spelling.written != spot.term.name:
            detail = spot.spelling.written
        if stance:
            yield Mention(spot.term.name, stance, (detail,) if detail else ())


def acronyms_in(sentence: str, vocabulary: Vocabulary) -> Iterator[Mention]:
    for match in _CAPITALS.finditer(sentence):
        if not vocabulary.is_unknown_acronym(match[0]):
            continue
        start, end = match.span()
        around = sentence[max(0, start - 12) : start] + sentence[end : end + 12]
        if not around.isupper():  # else it is part of a shout
            yield Mention(match[0], USES)


def _purpose(
    words: list[str], spot: Spot, free_from: int, purposes: dict[str, str]
) -> tuple[str | None, int]:
    """What a language is for, and the first word that the next language may claim."""
    reach = 4 if word_at(words, spot.end) in ("for", "on") else 1
    after = range(spot.end, min(len(words), spot.end + reach))
    before = reversed(range(max(free_from, spot.start - _PURPOSE_REACH), spot.start))
    for place in (*after, *before):
        if words[place] in purposes:
            return purposes[words[place]], max(place + 1, spot.end)
    return None, spot.end
