"""Plain search: every word of the query must occur, in any letter case."""

from collections.abc import Callable
from typing import NamedTuple

from thrice.errors import UserError
from thrice.lessons.entries import KINDS, Entry
from thrice.lessons.shelf import Shelf
from thrice.lessons.store import LearningStore
from thrice.text import printable


class Hit(NamedTuple):
    kind: str
    entry: Entry


def matcher(query: str) -> Callable[[str], bool]:
    words = _words(query)
    return lambda text: all(map(text.casefold().__contains__, words))


def search_learnings(store: LearningStore, query: str) -> list[Hit]:
    """Newest first. The archive is searched too."""
    matches, longest = matcher(query), max(_words(query), key=len)
    hits = [
        Hit(kind, entry)
        for kind in KINDS
        for entry in Shelf(store.directory, kind, longest).everything
        if matches(f"{entry['description']} {entry.get('category', '')} {entry.get('project', '')}")
    ]
    return sorted(hits, key=lambda hit: str(hit.entry.get("timestamp", "")))[::-1]


def _words(query: str) -> list[str]:
    words = printable(query).casefold().split()
    if not words:
        raise UserError("There is nothing to search for.", hint="Give at least one word.")
    return words
