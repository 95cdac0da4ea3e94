"""Finds what may name a technology: the vocabulary's terms, and other words by their spelling and rarity."""

import re
from enum import IntEnum
from functools import cache
from typing import NamedTuple

from thrice.identity.language.phrases import CUE_WORDS
from thrice.identity.vocabulary import Vocabulary


class Doubt(IntEnum):
    """How much the sentence has to show before the words count as a name."""

    NONE = 0
    SOME = 1  # an ordinary word too: it must be chosen or rejected outright
    MUCH = 2  # nearly always ordinary: it must be preferred, or set against another name


class Name(NamedTuple):
    start: int  # among the sentence's tokens
    end: int
    term: str  # the vocabulary's name for it; else as written, in lower case
    written: str
    doubt: Doubt


# Zipf frequencies in English: 3 is once in a million words, 4 once in a hundred thousand.
_RARE, _COMMON, _GRAMMAR = 3.0, 4.5, 5.5
_DETERMINERS = re.compile("a|an|the|our|my|your|their|this|that|these|those|every|each|some|any|good")
_PRACTICES = re.compile("development|architecture|design|programming|testing|injection|commits|versioning")
_INFLECTED = re.compile(
    r"(.{3,}?)(?:i[sz](?:e|ed|ing|ation)|ing|ed|ly|tions?|ments?|ness|ity|able|ous|[eo]rs)"
)
_NO_NAME = re.compile(
    r"[\W\d_].*|.*[_'\u3040-\u9fff].*|.|v\d.*|.+(?:error|exception)|.+\.(?:md|json|ya?ml|toml|txt|html|lock|env)"
)


def vocabulary_names(tokens: list[str], vocabulary: Vocabulary) -> list[Name]:
    words = [token.lower() for token in tokens]
    names, free_from = [], 0
    for start, word in enumerate(words):
        for spelling in vocabulary.spellings.get(word, ()) if start >= free_from else ():
            if words[start : start + len(spelling.words)] == spelling.words:
                free_from = start + len(spelling.words)
                if spelling.term:
                    doubt = _doubt_of_term(spelling.doubt, spelling.written, tokens, start)
                    names.append(Name(start, free_from, spelling.term.name, spelling.written, doubt))
                break
    return names


def all_names(tokens: list[str], vocabulary: Vocabulary) -> list[Name]:
    """Capitalised words that stand together are one name, as in "React Router"."""
    known = {name.start: name for name in vocabulary_names(tokens, vocabulary)}
    if "".join(tokens).isupper():
        return list(known.values())  # shouting hides what is a name
    names, start = [], 0
    while start < len(tokens):
        is_cue = (tokens[start] if start else tokens[start].lower()).removesuffix("s") in CUE_WORDS
        name = known.get(start) or (None if is_cue else _other_name(tokens, start, vocabulary))
        end = name.end if name else start + 1
        if (name and name.doubt is Doubt.NONE) or (
            start and tokens[start].isupper() and len(tokens[start]) > 2
        ):
            while (
                end < len(tokens)
                and end not in known
                and _continues(tokens[end - 1], tokens[end], vocabulary)
            ):
                end += 1
                written = " ".join(tokens[start:end])
                name = Name(start, end, written.lower(), written, Doubt.NONE)
        if name:
            names.append(name)
        start = end
    return names


def _doubt_of_term(tildes: int, written: str, tokens: list[str], start: int) -> Doubt:
    is_capitalised = not written.islower() and tokens[start].startswith(written.partition(" ")[0])
    is_marked = is_capitalised and (start > 0 or written[1:2].isupper())
    if tildes == 3 and not is_marked:
        return Doubt.SOME if " " in written else Doubt.MUCH
    reads_as_prose = start > 0 and _DETERMINERS.fullmatch(tokens[start - 1].lower()) and not is_marked
    if tildes > 1 and not is_marked and tokens[start + 1 : start + 2] in (["with"], ["through"], ["to"]):
        return Doubt.MUCH  # "go with Vue"
    return Doubt.NONE if not tildes or is_marked or (tildes == 1 and not reads_as_prose) else Doubt.SOME


def _other_name(tokens: list[str], start: int, vocabulary: Vocabulary) -> Name | None:
    token, word = tokens[start], tokens[start].lower()
    before, after = (
        tokens[place].lower() if 0 <= place < len(tokens) else "" for place in (start - 1, start + 1)
    )
    if (_NO_NAME.fullmatch(word) and word != ".net") or vocabulary.is_common(word):
        return None
    if _PRACTICES.fullmatch(after) and _frequency(word) < _GRAMMAR and not _DETERMINERS.fullmatch(before):
        return Name(start, start + 2, f"{word} {after}", f"{token} {after}", Doubt.SOME)
    is_shouted = token.isupper() and _frequency(word) > _COMMON
    if token.isupper() and before in ("the", "our", "my", "this"):
        return None  # a kind of thing, as in "our CMS"
    if not is_shouted and (not token[1:].islower() or (token[0].isupper() and start > 0)):
        doubt = Doubt.NONE if _frequency(word) < _GRAMMAR + 0.5 else Doubt.MUCH
    elif (
        _DETERMINERS.fullmatch(before)
        or _is_inflected(word, vocabulary)
        or (frequency := _frequency(word)) > _GRAMMAR
    ):
        return None
    else:
        doubt = Doubt.NONE if frequency < _RARE else Doubt.SOME if frequency < _COMMON else Doubt.MUCH
    return Name(start, start + 1, word, token, doubt)


def _is_inflected(word: str, vocabulary: Vocabulary) -> bool:
    """As "linting" is, and "Kysely" is not."""
    found = _INFLECTED.fullmatch(word)
    forms = (word, found[1], found[1] + "e", re.sub(r"(.)\1$", r"\1", found[1])) if found else ()
    return any(_frequency(form) or vocabulary.is_common(form) for form in forms)


def _continues(last: str, token: str, vocabulary: Vocabulary) -> bool:
    is_word = token.isalpha() and len(token) > 1 and not vocabulary.is_common(token)
    return (
        not last.islower() and token[0].isupper() and (is_word or token in ("UI", "CI", "CD", "CSS", "Auth"))
    )


@cache
def _frequency(word: str) -> float:
    """Joined words are rarer than their parts, and a plural is as ordinary as its singular."""
    from wordfreq import zipf_frequency  # slow to import, and only writing needs it

    if not word.isalpha():
        return min(zipf_frequency(word, "en", "small"), _RARE) if word.replace("-", "").isalpha() else 0
    return float(max(zipf_frequency(form, "en", "small") for form in (word, word.removesuffix("s"))))
