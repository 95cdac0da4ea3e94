"""Words and stems, for comparing what people and agents write."""

import re
from collections.abc import Set

from thrice.mining.knowledge import STOP_WORDS
from thrice.text import stem

_WORD = re.compile(r"[^\W_]+")


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def content_stems(text: str) -> list[str]:
    return [stem(word) for word in words_of(text) if word not in STOP_WORDS and not word.isdigit()]


def jaccard(first: Set[str], second: Set[str]) -> float:
    shared = len(first & second)
    return shared / (len(first) + len(second) - shared) if shared else 0.0
