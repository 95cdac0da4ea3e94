"""Reads what a piece of prose says about technologies."""

import re
from collections.abc import Iterator

from thrice.identity.language.names import Doubt, Name, all_names, vocabulary_names
from thrice.identity.language.sentences import sentences_of, tokens_of
from thrice.identity.language.stance import stances
from thrice.identity.records import LANGUAGES, TERMINOLOGY, USES, Mention
from thrice.identity.vocabulary import Vocabulary

_CAPITALS = re.compile(r"[A-Z](?<![\w./$\[<=|-][A-Z])[A-Z]{2,4}(?![\w/=\]>|-]|\.\w)")
_FIELDS = ("business", "customers", "domain", "industry", "platform", "product", "sector")
_PURPOSE_REACH = 6


def read_mentions(text: str, vocabulary: Vocabulary, *, learn_names: bool = True) -> list[Mention]:
    """One mention for each name in a memory. Where it disagrees with itself, its last word counts."""
    found: dict[str, Mention] = {}
    for _, mention in quoted_mentions(text, vocabulary, learn_names=learn_names):
        earlier = found.get(mention.name)
        if earlier and earlier.stance == mention.stance:
            mention = mention._replace(details=tuple(dict.fromkeys(earlier.details + mention.details)))
        found[mention.name] = mention
    return list(found.values())


def quoted_mentions(text: str, vocabulary: Vocabulary, *, learn_names: bool) -> Iterator[tuple[str, Mention]]:
    """Every mention, with its sentence. Without `learn_names`, only known terms and acronyms count."""
    earlier = None
    for sentence in sentences_of(text):
        tokens = tokens_of(sentence)
        names = all_names(tokens, vocabulary) if learn_names else vocabulary_names(tokens, vocabulary)
        words = [token.lower() for token in tokens]
        found = stances(words, names, earlier)
        earlier = next(filter(None, reversed(found)), None)
        mentions = list(_described(words, dict(zip(names, found, strict=True)), vocabulary))
        judged = {mention.name for mention in mentions}
        mentions += [
            Mention(word, USES) for word in _acronyms(sentence, vocabulary) if word.lower() not in judged
        ]
        yield from ((sentence, mention) for mention in mentions)


def _described(words: list[str], names: dict[Name, str | None], vocabulary: Vocabulary) -> Iterator[Mention]:
    free_from = 0
    for name, stance in names.items():
        term, detail = vocabulary.terms.get(name.term), None
        if term is None:
            detail = name.written
        elif term.category == LANGUAGES and (stance or name.doubt is Doubt.NONE):
            detail, free_from = _purpose(words, name, free_from, vocabulary.purposes)
        elif term.category == TERMINOLOGY:
            # A domain is where a person works, whatever they say about it.
            is_sure = name.doubt is Doubt.NONE or "".join(words[name.end : name.end + 1]) in _FIELDS
            stance = USES if is_sure or sum(other.term == name.term for other in names) > 1 else None
            detail = name.written if name.written != term.name else None
        if stance:
            yield Mention(name.term, stance, (detail,) if detail else ())


def _acronyms(sentence: str, vocabulary: Vocabulary) -> Iterator[str]:
    for match in _CAPITALS.finditer(sentence):
        is_shouted = sentence[max(0, match.start() - 12) : match.end() + 12].isupper()
        if not is_shouted and vocabulary.is_unknown_acronym(match[0]):
            yield match[0]


def _purpose(
    words: list[str], name: Name, free_from: int, purposes: dict[str, str]
) -> tuple[str | None, int]:
    """What a language is for, and the first word that the next language may claim."""
    reach = 4 if words[name.end : name.end + 1] in (["for"], ["on"]) else 1
    after = range(name.end, min(len(words), name.end + reach))
    before = reversed(range(max(free_from, name.start - _PURPOSE_REACH), name.start))
    for place in (*after, *before):
        if words[place] in purposes:
            return purposes[words[place]], max(place + 1, name.end)
    return None, name.end
