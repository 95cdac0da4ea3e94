"""Reads what a piece of prose says about the terms in the vocabulary."""

import re
from collections.abc import Iterator

from thrice.identity.records import LANGUAGES, TERMINOLOGY, USES, Mention
from thrice.identity.spotting import Spot, find_terms, word_at
from thrice.identity.stance import stances
from thrice.identity.vocabulary import Vocabulary
from thrice.identity.words import bare_words, sentences_of, tokens_of

_CAPITALS = re.compile(r"[A-Z](?<![\w./$\[<=|-][A-Z])[A-Z]{2,4}(?![\w/=\]>|-]|\.\w)")
_PURPOSE_REACH = 6

Quoted = tuple[str, Mention]


def read_mentions(text: str, vocabulary: Vocabulary) -> list[Mention]:
    """One mention for each term. Where the text disagrees with itself, its last word counts."""
    found: dict[str, Mention] = {}
    for _, mention in quoted_mentions(text, vocabulary):
        earlier = found.get(mention.name)
        if earlier and earlier.stance == mention.stance:
            mention = mention._replace(details=tuple(dict.fromkeys(earlier.details + mention.details)))
        found[mention.name] = mention
    return list(found.values())


def quoted_mentions(text: str, vocabulary: Vocabulary) -> list[Quoted]:
    """Every mention, with its sentence. Most sentences have none, and are passed over unparsed."""
    sentences = sentences_of(text)
    found: list[Quoted] = []
    for sentence in sentences:
        if not vocabulary.telltales.isdisjoint(bare_words(sentence)):
            found += _terms_in(sentence, vocabulary)
    if any(map(vocabulary.is_unknown_acronym, _CAPITALS.findall(text))):
        for sentence in sentences:
            found += _acronyms_in(sentence, vocabulary)
    return found


def _terms_in(sentence: str, vocabulary: Vocabulary) -> Iterator[Quoted]:
    tokens = tokens_of(sentence)
    words = " ".join(tokens).lower().split()
    spots = find_terms(tokens, words, vocabulary)
    if not spots:
        return
    free_from = 0
    for spot, stance in zip(spots, stances(words, spots), strict=True):
        term, detail = spot.term, None
        if term.category == LANGUAGES:
            detail, free_from = _purpose(words, spot, free_from, vocabulary.purposes)
        elif term.category == TERMINOLOGY and spot.spelling.written != term.name:
            detail = spot.spelling.written
        if stance:
            yield sentence, Mention(term.name, stance, (detail,) if detail else ())


def _acronyms_in(sentence: str, vocabulary: Vocabulary) -> Iterator[Quoted]:
    for match in _CAPITALS.finditer(sentence):
        start, end = match.span()
        is_shouted = sentence[max(0, start - 12) : end + 12].isupper()
        if not is_shouted and vocabulary.is_unknown_acronym(match[0]):
            yield sentence, Mention(match[0], USES)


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
