"""Finds what may name a technology: the vocabulary's terms, and other words by their spelling and rarity."""

import re
from enum import IntEnum
from functools import cache
from typing import NamedTuple

from thrice.identity.language.phrases import CUE_WORDS, pattern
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
_PRACTICES = re.compile(
    "development|architecture|design|programming|testing|injection|commits|versioning|postmortems|sourcing"
)
_INFLECTED = re.compile(
    r"(?:un)?(.{3,}?)(?:i[sz](?:e|ed|ing|ation)|ing|ed|ly|tions?|ments?|ness|ity|able|ful|ous|[eo]rs)"
)
_NO_NAME = re.compile(  # such as identifiers, versions, "ahhh", tickets, errors and files
    r"[\W\d_].*|.*[_'\u3040-\u9fff].*|.|v\d.*|.*(.)\1\1.*|.+-\d+|.+(?:error|exception)"
    r"|.+\.(?:py|md|json|ya?ml|toml|txt|html|lock|env)"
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
    names: list[Name] = []
    start = 0
    while start < len(tokens):
        token, follows_name = tokens[start], names and names[-1].end == start and not names[-1].doubt
        is_cue = (token if start else token.lower()).removesuffix("s") in CUE_WORDS
        is_verb = follows_name and token.islower()  # "npm mangles links"
        name = known.get(start) or (None if is_cue or is_verb else _other_name(tokens, start, vocabulary))
        end = name.end if name else start + 1
        is_subject = tokens[start + 2 : start + 3] in (["is"], ["was"], ["has"])
        may_grow = (name and (is_subject or not name.doubt)) or (start and len(token) > 2)
        while may_grow and end not in known and _belong_together(tokens[end - 1 : end + 1], vocabulary):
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
    before, after = ("".join(tokens[place : place + 1]).lower() for place in (start - 1, start + 1))
    if (_NO_NAME.fullmatch(word) and word != ".net") or vocabulary.is_common(word):
        return None
    frequency, has_determiner = _frequency(word), _DETERMINERS.fullmatch(before)
    if _PRACTICES.fullmatch(after) and frequency < _GRAMMAR and not has_determiner:
        doubt = Doubt.SOME if token.islower() and token.isalpha() else Doubt.NONE
        return Name(start, start + 2, f"{word} {after}", f"{token} {after}", doubt)
    is_shouted = token.isupper() and frequency > _COMMON
    is_modifier = (
        before in ("a", "an") and not frequency and pattern("{part}").fullmatch(after)
    )  # a dbt model
    if word in vocabulary.names:
        doubt = Doubt.SOME if token.islower() or (start == 0 and frequency > _COMMON) else Doubt.NONE
    elif token.isupper() and before in ("the", "our", "my", "this"):
        return None  # a kind of thing, as in "our CMS"
    elif not is_shouted and (not token[1:].islower() or (token[0].isupper() and start > 0)):
        doubt = Doubt.NONE if frequency < _GRAMMAR + 0.5 else Doubt.MUCH
    elif (has_determiner and not is_modifier) or frequency > _GRAMMAR or _is_inflected(word, vocabulary):
        return None
    else:
        doubt = Doubt.NONE if frequency < _RARE else Doubt.SOME if frequency < _COMMON else Doubt.MUCH
    return Name(start, start + 1, word, token, doubt)


def _is_inflected(word: str, vocabulary: Vocabulary) -> bool:
    """As "linting" is, and "Kysely" is not."""
    found = _INFLECTED.fullmatch(word)
    forms = (word, found[1], found[1] + "e", re.sub(r"(.)\1$", r"\1", found[1])) if found else ()
    return any(_frequency(form) or vocabulary.is_common(form) for form in forms)


def _belong_together(pair: list[str], vocabulary: Vocabulary) -> bool:
    """As "Core Data" and "Travis CI" do, but not "Stripe API"."""
    last = pair[-1]
    is_kind = last.isupper() and vocabulary.is_common(last) and last not in ("UI", "CI", "CD", "CSS")
    return sum(token[0].isupper() for token in pair) == 2 and last[1:].isalpha() and not is_kind


@cache
def _frequency(word: str) -> float:
    """Joined words are rarer than their parts, and a plural is as ordinary as its singular."""
    from wordfreq import zipf_frequency  # slow to import, and only writing needs it

    if not word.isalpha():
        return min(zipf_frequency(word, "en", "small"), _RARE) if word.replace("-", "").isalpha() else 0
    return float(max(zipf_frequency(form, "en", "small") for form in (word, word.removesuffix("s"))))
