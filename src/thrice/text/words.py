"""Words and stems, for comparing what people and agents write."""

import re
from collections.abc import Set

from thrice.text import stem

_STOP = """
a an the and or but if then so of to in on at by for with from as is are was were be been it its this that
these those i we you me my our your us they them can could would should will do does did have has had please
pls let lets s t ll ve re m d ok okay now just also there theres here some any all up out into about yes
yeah yep great cool again more too what which when how why not no don need want like go ahead thanks sure"""
STOP_WORDS = frozenset(_STOP.split())
_WORD = re.compile(r"[^\W_]+")


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def content_stems(text: str) -> list[str]:
    return [stem(word) for word in words_of(text) if word not in STOP_WORDS and not word.isdigit()]


def jaccard(first: Set[str], second: Set[str]) -> float:
    shared = len(first & second)
    return shared / (len(first) + len(second) - shared) if shared else 0.0
