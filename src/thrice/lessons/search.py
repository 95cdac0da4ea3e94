"""Plain search: every word of the query must occur, in any letter case."""

from thrice.errors import UserError
from thrice.lessons.entries import KINDS, Entry
from thrice.lessons.learning_files import Shelf
from thrice.lessons.store import LearningStore
from thrice.text import printable


def query_words(query: str) -> list[str]:
    words = printable(query).casefold().split()
    if not words:
        raise UserError("There is nothing to search for.", hint="Give at least one word.")
    return words


def search_learnings(store: LearningStore, query: str) -> list[tuple[str, Entry]]:
    """The type and entry of each match, newest first. The archive is searched too."""
    words = query_words(query)
    hits = []
    for kind in KINDS:
        entries = Shelf(store.directory, kind, max(words, key=len)).everything
        for word in words:
            entries = [
                entry
                for entry in entries
                if word in entry["description"].casefold()
                or word in f"{entry.get('category', '')} {entry.get('project', '')}".casefold()
            ]
        hits += [(kind, entry) for entry in entries]
    return sorted(hits, key=lambda hit: str(hit[1].get("timestamp", "")))[::-1]
