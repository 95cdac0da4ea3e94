"""A profile's memories, and the patterns that follow from them."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from thrice.identity.database import fact, set_fact, transaction
from thrice.identity.language.mentions import read_mentions
from thrice.identity.profiles import note_change
from thrice.identity.records import RELAYED, STATED, Memory, Mention, weight_of
from thrice.identity.tags import parse_tags
from thrice.identity.totals import (
    MENTION_COLUMNS,
    MentionRow,
    change_mentions,
    replace_mentions,
    store_confidences,
)
from thrice.identity.vocabulary import Vocabulary, load_vocabulary
from thrice.times import stamp, to_stamp
from thrice.workspace.clock import now

_MEMORIES = "SELECT content, created_at, tags, source, key, id FROM memories"
_MENTIONS = f"SELECT {MENTION_COLUMNS} FROM mentions"
_REMEMBERED = f"source IN ('{STATED}', '{RELAYED}')"
_stored_tags = lru_cache(maxsize=1024)(parse_tags)


class Store:
    """Get one from `open_store`: all that is done to it is one transaction."""

    def __init__(self, db: sqlite3.Connection, vocabulary: Vocabulary) -> None:
        self.db = db
        self.vocabulary = vocabulary

    def add(self, memories: list[Memory]) -> list[Memory]:
        """Stores those that are neither here already nor forgotten, and returns them with their ids."""
        known, forgotten = self._look_up(memory.key for memory in memories)
        added = [self._insert(one) for one in memories if one.key not in known and one.key not in forgotten]
        change_mentions(self.db, self.vocabulary, self._read(added), [])
        self._count(len(added))
        return added

    def observe(self, observations: Iterable[tuple[Memory, Mention]], replaced: Iterable[str]) -> int:
        """Stores scanned evidence in place of that under the `replaced` keys, and says how much is new."""
        latest = {memory.key: (memory, mention) for memory, mention in observations}
        known, forgotten = self._look_up([*latest, *replaced])
        if stale := [number for key, number in known.items() if key not in latest]:
            self.forget([Memory("", "", id=number) for number in stale])
        added, removed, new = [], [], 0
        for key, (memory, mention) in latest.items():
            if key in forgotten:
                continue
            if key in known:
                memory = memory._replace(id=known[key])
                removed += self._mentions_of(memory)
                self.db.execute(
                    "UPDATE memories SET content = ?, created_at = ?, source = ? WHERE id = ?",
                    (memory.content, memory.created_at, memory.source, memory.id),
                )
            else:
                memory = self._insert(memory)
                new += 1
            added += _rows(memory, [mention])
        change_mentions(self.db, self.vocabulary, added, removed)
        self._count(new)
        return new

    def reread(self) -> None:
        """Reads every stated memory again. Scanned evidence stays as it was, if its term still exists."""
        scanned = self.db.execute(
            f"{_MENTIONS} WHERE memory_id IN (SELECT id FROM memories WHERE NOT {_REMEMBERED})"
        )
        kept = [row for row in scanned if self.vocabulary.term(row[0])]
        stated = self._read(select_memories(self.db, f"WHERE {_REMEMBERED}"))
        replace_mentions(self.db, self.vocabulary, kept + stated)
        set_fact(self.db, "memories", self.db.execute("SELECT COUNT(*) FROM memories").fetchone()[0])
        set_fact(self.db, "vocabulary", self.vocabulary.fingerprint)

    def forget(self, memories: list[Memory]) -> None:
        self.db.execute("PRAGMA secure_delete = ON")
        removed = [row for memory in memories for row in self._mentions_of(memory)]
        change_mentions(self.db, self.vocabulary, [], removed)
        self.db.executemany("DELETE FROM memories WHERE id = ?", [(memory.id,) for memory in memories])
        self.db.executemany(
            "INSERT OR IGNORE INTO tombstones (key) VALUES (?)",
            [(memory.key,) for memory in memories if memory.key],
        )
        self._count(-len(memories))

    def clear(self) -> None:
        """Forgets everything, but lets a file be imported again: only a scan comes back unasked."""
        everything = select_memories(self.db, "")
        self.forget([one._replace(key=None) if one.source == STATED else one for one in everything])

    def _mentions_of(self, memory: Memory) -> list[MentionRow]:
        return self.db.execute(f"{_MENTIONS} WHERE memory_id = ?", (memory.id,)).fetchall()

    def _insert(self, memory: Memory) -> Memory:
        tags = json.dumps(memory.tags, ensure_ascii=False) if memory.tags else None
        cursor = self.db.execute(
            "INSERT INTO memories (content, created_at, tags, source, key) VALUES (?, ?, ?, ?, ?)",
            (memory.content, memory.created_at, tags, memory.source, memory.key),
        )
        return Memory(*memory[:-1], cursor.lastrowid)

    def _read(self, memories: list[Memory]) -> list[MentionRow]:
        """Only the person's own words teach new names: an agent's may be a project's."""
        return [
            row
            for one in memories
            for row in _rows(
                one, read_mentions(one.content, self.vocabulary, learn_names=one.source == STATED)
            )
        ]

    def _count(self, change: int) -> None:
        set_fact(self.db, "memories", int(fact(self.db, "memories", "0")) + change)

    def _look_up(self, keys: Iterable[str | None]) -> tuple[dict[str | None, int], set[str | None]]:
        """The ids of the memories that have these keys, and the keys that were forgotten."""
        listed = (json.dumps([key for key in keys if key]),)
        among = "WHERE key IN (SELECT value FROM json_each(?))"
        known = dict(self.db.execute(f"SELECT key, id FROM memories {among}", listed))
        return known, {key for (key,) in self.db.execute(f"SELECT key FROM tombstones {among}", listed)}


@contextmanager
def open_store(path: Path, *, reread: bool = False, is_scan: bool = False) -> Iterator[Store]:
    vocabulary = load_vocabulary()
    with transaction(path, write=True) as db:
        store = Store(db, vocabulary)
        if reread or fact(db, "vocabulary") != vocabulary.fingerprint:
            store.reread()
        yield store
        store_confidences(db, now())
    if not is_scan:
        note_change()


def newest_memories(db: sqlite3.Connection, limit: int, *, scanned: bool) -> list[Memory]:
    order = "ORDER BY created_at DESC, id DESC LIMIT ?"
    return select_memories(db, f"WHERE {_REMEMBERED} OR ? {order}", scanned, limit or -1)


def memories_behind(db: sqlite3.Connection, name: str, stance: str) -> list[Memory]:
    mentioned = "SELECT memory_id FROM mentions WHERE pattern = ? AND stance = ?"
    return select_memories(db, f"WHERE id IN ({mentioned}) ORDER BY created_at DESC, id DESC", name, stance)


def select_memories(db: sqlite3.Connection, condition: str, *values: object) -> list[Memory]:
    return [
        Memory(content, to_stamp(created_at) or stamp(now()), _stored_tags(tags), *rest)
        for content, created_at, tags, *rest in db.execute(f"{_MEMORIES} {condition}", values)
    ]


def names_in(db: sqlite3.Connection, memory: Memory) -> list[tuple[str, str]]:
    """The name and stance of each of its mentions."""
    query = "SELECT pattern, stance FROM mentions WHERE memory_id = ? ORDER BY pattern"
    return db.execute(query, (memory.id,)).fetchall()


def patterns_in(db: sqlite3.Connection, memory: Memory) -> list[tuple[str, str, float]]:
    """The name, stance and stored confidence of each pattern that it supports."""
    joined = "mentions JOIN learned_patterns USING (pattern, stance)"
    query = f"SELECT pattern, stance, confidence FROM {joined} WHERE memory_id = ? ORDER BY pattern"
    return db.execute(query, (memory.id,)).fetchall()


def _rows(memory: Memory, mentions: list[Mention]) -> list[MentionRow]:
    weight = weight_of(memory.source, memory.tags)
    return [
        (name, stance, memory.created_at, memory.id or 0, weight, "\n".join(details))
        for name, stance, details in mentions
    ]
