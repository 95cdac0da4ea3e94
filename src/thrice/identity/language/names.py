"""Finds what may name a technology: the vocabulary's terms, and other words by their spelling."""

import re
from enum import IntEnum
from typing import NamedTuple

from thrice.identity.language.phrases import CUE_WORDS
from thrice.identity.vocabulary import Vocabulary
from thrice.text.words import STOP_WORDS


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


_VOWEL = re.compile("[aeiouy]")
_DETERMINERS = re.compile("a|an|the|our|my|your|their|this|that|these|those|every|each|some|any|good")
_PRACTICES = re.compile(
    "development|architecture|design|programming|testing|injection|commits|versioning|postmortems|sourcing"
)
_INFLECTED = re.compile(r".{3,}(?:i[sz]e|ing|ed|ly|tions?|ments?|ness|ity|able|ful|ous|[eo]rs)")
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
    """A word outside the vocabulary's terms. Unless it is listed, only its spelling shows it to be a name."""
    token, word = tokens[start], tokens[start].lower()
    before, after = ("".join(tokens[place : place + 1]).lower() for place in (start - 1, start + 1))
    if (_NO_NAME.fullmatch(word) and word != ".net") or word in STOP_WORDS or vocabulary.is_common(word):
        return None
    if _PRACTICES.fullmatch(after) and not _DETERMINERS.fullmatch(before):
        doubt = Doubt.SOME if token.islower() and token.isalpha() else Doubt.NONE
        return Name(start, start + 2, f"{word} {after}", f"{token} {after}", doubt)
    if word in vocabulary.names:
        doubt = Doubt.SOME if token.islower() else Doubt.NONE
    elif token.isupper() and before in ("the", "our", "my", "this"):
        return None  # a kind of thing, as in "our CMS"
    elif not token[1:].islower() or (token[0].isupper() and start > 0):
        doubt = Doubt.NONE
    elif _DETERMINERS.fullmatch(before) or _INFLECTED.fullmatch(word):
        return None
    else:
        doubt = Doubt.MUCH if word.isalpha() and token.islower() and _VOWEL.search(word) else Doubt.SOME
    return Name(start, start + 1, word, token, doubt)


def _belong_together(pair: list[str], vocabulary: Vocabulary) -> bool:
    """As "Core Data" and "Travis CI" do, but not "Stripe API"."""
    last = pair[-1]
    is_kind = last.isupper() and vocabulary.is_common(last) and last not in ("UI", "CI", "CD", "CSS")
    return sum(token[0].isupper() for token in pair) == 2 and last[1:].isalpha() and not is_kind
