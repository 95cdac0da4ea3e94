"""Reads all of a profile's stated memories, on several cores where that pays."""

import marshal
import sqlite3
from functools import cache, partial

from thrice.identity.language.mentions import mentions_in_each
from thrice.identity.records import STATED, weight_of
from thrice.identity.tags import parse_tags
from thrice.identity.totals import MentionRow
from thrice.identity.vocabulary import Vocabulary
from thrice.times import stamp, to_stamp
from thrice.workspace.clock import now
from thrice.workspace.workers import in_workers, is_safe_to_fork, usable_cores

_LEAST_SHARE = 1000  # fewer are read sooner than a worker starts
_MOST_SHARES = 8

_Stated = tuple[int, str, object, str | None]  # id, content, created_at and tags, as stored


def stated_mentions(db: sqlite3.Connection, vocabulary: Vocabulary) -> list[MentionRow]:
    query = "SELECT id, content, created_at, tags FROM memories WHERE source = ?"
    memories: list[_Stated] = db.execute(query, (STATED,)).fetchall()
    count = min(usable_cores(), _MOST_SHARES, len(memories) // _LEAST_SHARE) if is_safe_to_fork() else 1
    if count < 2:
        return _read(vocabulary, memories)
    own, *shares = (memories[first::count] for first in range(count))
    with in_workers(partial(_read_packed, vocabulary), shares, len(shares)) as results:
        rows = _read(vocabulary, own)
        for share, packed in zip(shares, results, strict=True):
            rows += marshal.loads(packed) if packed else _read(vocabulary, share)
    return rows


def _read_packed(vocabulary: Vocabulary, memories: list[_Stated]) -> bytes:
    return marshal.dumps(_read(vocabulary, memories))


def _read(vocabulary: Vocabulary, memories: list[_Stated]) -> list[MentionRow]:
    weigh = cache(lambda tags: weight_of(STATED, parse_tags(tags)))
    rows = []
    found = mentions_in_each([content for _, content, _, _ in memories], vocabulary)
    for (number, _, created_at, tags), mentions in zip(memories, found, strict=True):
        if mentions:
            ts, weight = to_stamp(created_at) or stamp(now()), weigh(tags)
            for name, stance, details in mentions:
                rows.append((name, stance, ts, number, weight, "\n".join(details)))
    return rows
