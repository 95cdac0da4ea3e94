"""Words and stems, for comparing what people and agents write."""

import re
import unicodedata
from collections.abc import Set

from thrice.text import stem

_STOP = """
a an the and or but if then so of to in on at by for with from as is are was were be been it its this that
these those i we you me my our your us they them can could would should will do does did have has had please
pls let lets s t ll ve re m d ok okay now just also there theres here some any all up out into about yes
yeah yep great cool again more too what which when how why not no don need want like go ahead thanks sure"""
STOP_WORDS = frozenset(_STOP.split())
_WORD = re.compile(r"[^\W_]+(?:\+\+|\+1|#(?!\d))?")  # such as C++, N+1 and C#
# Hiragana and the commonest Chinese particles are grammar, and only separate words.
_HAN = r"(?:(?![的了是在和或与把被吗呢])[\u3400-\u9fff])"
_ONE_SCRIPT = re.compile(rf"{_HAN}+|[\u30a1-\u30fa\u30fc]+|[^\u3040-\u9fff]{{2,}}|[^\W\u3040-\u9fff]")


def folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def words_of(text: str) -> list[str]:
    return _WORD.findall(folded(text))


def search_terms(text: str) -> list[str]:
    """The words, cut further where a script has no spaces. Each two Chinese characters count as one."""
    words = words_of(text)
    if text.isascii():
        return words
    terms = []
    for run in (run for word in words for run in _ONE_SCRIPT.findall(word)):
        is_han = "\u3400" <= run[0] <= "\u9fff" and len(run) > 2
        terms += [run[place : place + 2] for place in range(len(run) - 1)] if is_han else [run]
    return terms


def content_stems(text: str) -> list[str]:
    return [stem(word) for word in words_of(text) if word not in STOP_WORDS and not word.isdigit()]


def jaccard(first: Set[str], second: Set[str]) -> float:
    shared = len(first & second)
    return shared / (len(first) + len(second) - shared) if shared else 0.0
