"""Reads what a piece of prose says about the terms in the vocabulary."""

import re
from collections.abc import Iterator
from itertools import repeat

from thrice.identity.language.sentences import bare_words, has_capital_run, sentences_of, tokens_of
from thrice.identity.language.spotting import Spot, find_terms, word_at
from thrice.identity.language.stance import stances
from thrice.identity.records import LANGUAGES, TERMINOLOGY, USES, Mention
from thrice.identity.vocabulary import Vocabulary

_CAPITALS = re.compile(r"[A-Z](?<![\w./$\[<=|-][A-Z])[A-Z]{2,4}(?![\w/=\]>|-]|\.\w)")
_PURPOSE_REACH = 6
_BATCH = 250

Quoted = tuple[str, Mention]


def read_mentions(text: str, vocabulary: Vocabulary) -> list[Mention]:
    return next(mentions_in_each([text], vocabulary))


def mentions_in_each(texts: list[str], vocabulary: Vocabulary) -> Iterator[list[Mention]]:
    """One mention for each term of a text. Where a text disagrees with itself, its last word counts."""
    for start in range(0, len(texts), _BATCH):
        for quoted in quoted_mentions(texts[start : start + _BATCH], vocabulary):
            found: dict[str, Mention] = {}
            for _, mention in quoted:
                earlier = found.get(mention.name)
                if earlier and earlier.stance == mention.stance:
                    details = tuple(dict.fromkeys(earlier.details + mention.details))
                    mention = mention._replace(details=details)
                found[mention.name] = mention
            yield list(found.values())


def quoted_mentions(texts: list[str], vocabulary: Vocabulary) -> list[list[Quoted]]:
    """Every mention in each text, with its sentence. Most sentences have none, and are passed over unparsed.

    Each step is done for all the texts before the next, which is much quicker than text by text.
    """
    found: list[list[Quoted]] = [[] for _ in texts]
    likely = [
        (quoted, sentence)
        for quoted, text in zip(found, texts, strict=True)
        for sentence in sentences_of(text)
        if not vocabulary.telltales.isdisjoint(bare_words(sentence))
    ]
    tokens = [tokens_of(sentence) for _, sentence in likely]
    words = [" ".join(one).lower().split() for one in tokens]
    spots = list(map(find_terms, tokens, words, repeat(vocabulary)))
    judged = [stances(*one) if one[1] else [] for one in zip(words, spots, strict=True)]
    for place, (quoted, sentence) in enumerate(likely):
        if any(judged[place]):
            quoted += _described(sentence, words[place], spots[place], judged[place], vocabulary)
    for quoted, text in zip(found, texts, strict=True):
        if has_capital_run(text) and any(map(vocabulary.is_unknown_acronym, _CAPITALS.findall(text))):
            for sentence in sentences_of(text):
                quoted += _acronyms_in(sentence, vocabulary)
    return found


def _described(
    sentence: str, words: list[str], spots: list[Spot], judged: list[str | None], vocabulary: Vocabulary
) -> list[Quoted]:
    found, free_from = [], 0
    for place, spot in enumerate(spots):
        term, stance, detail = spot.term, judged[place], None
        if term.category == LANGUAGES:
            detail, free_from = _purpose(words, spot, free_from, vocabulary.purposes)
        elif term.category == TERMINOLOGY and spot.spelling.written != term.name:
            detail = spot.spelling.written
        if stance:
            found.append((sentence, Mention(term.name, stance, (detail,) if detail else ())))
    return found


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
