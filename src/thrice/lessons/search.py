"""Search: every word of the query must occur, in any letter case, inflection or short form."""

import re
from collections.abc import Callable

from thrice.errors import UserError
from thrice.lessons.entries import KINDS, Entry
from thrice.lessons.learning_store import LearningStore
from thrice.lessons.topics import SHORT_FORMS, keywords, stem_of
from thrice.text import printable
from thrice.text.words import folded


def matcher(query: str) -> Callable[[str], bool]:
    """Makes the test of whether a text answers the query."""
    words = folded(printable(query)).split()
    if not words:
        raise UserError("There is nothing to search for.", hint="Give at least one word.")
    tests = list(map(_word_test, words))
    return lambda text: all(test(folded(text)) for test in tests)


def search_learnings(store: LearningStore, query: str) -> list[tuple[str, Entry]]:
    """The type and entry of each match, newest first. The archive is searched too."""
    matches = matcher(query)
    hits = [
        (kind, entry)
        for kind in KINDS
        for entry in store.files(kind).everything
        if matches(f"{entry['description']} {entry.get('category', '')} {entry.get('project', '')}")
    ]
    return sorted(hits, key=lambda hit: str(hit[1].get("timestamp", "")))[::-1]


def _word_test(word: str) -> Callable[[str], bool]:
    if not word.isascii() and len(parts := keywords(word)) > 1:
        # Without spaces it may be several words, which a text can hold in another order.
        needed = 1 + len(parts) // 2
        return lambda text: sum(part in text for part in parts) >= needed
    stem = stem_of(word)
    starts = [stem[:-1] or stem, *(short for short in SHORT_FORMS if stem_of(short) == stem)]
    similar = re.compile(rf"(?:{'|'.join(map(re.escape, starts))})[a-z0-9]*")
    return lambda text: word in text or stem in map(stem_of, similar.findall(text))
