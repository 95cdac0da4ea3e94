"""Running totals of mentions, so that neither adding a memory nor reporting has to read them all."""

import sqlite3
from collections import Counter, defaultdict
from datetime import datetime, timedelta

from thrice.identity.confidence import BAYESIAN, confidences
from thrice.identity.database import fact
from thrice.identity.records import TOOL, Pattern
from thrice.identity.trends import HISTORY_DAYS, History
from thrice.identity.vocabulary import Vocabulary
from thrice.identity.weighing import Evidence, Key

MENTION_COLUMNS = "pattern, stance, ts, memory_id, weight, details"
_LEAST_ACRONYM_MENTIONS = 3
_LAST_SAID = """SELECT ts, id FROM mentions JOIN memories ON id = memory_id
    WHERE pattern = ? AND stance = ? AND source != ? ORDER BY ts DESC, id DESC LIMIT 1"""

# Plain tuples, as SQLite gives them. Details are one on each line.
MentionRow = tuple[str, str, str, int, float, str]


def change_mentions(
    db: sqlite3.Connection, vocabulary: Vocabulary, added: list[MentionRow], removed: list[MentionRow]
) -> None:
    for name, stance in sorted(_write(db, added, removed)):
        _sum_up(db, vocabulary, name, stance)


def replace_mentions(db: sqlite3.Connection, vocabulary: Vocabulary, rows: list[MentionRow]) -> None:
    """Writes only what differs, then sums every pattern up again, as its term may have changed group."""
    stored = set(db.execute(f"SELECT {MENTION_COLUMNS} FROM mentions"))
    wanted = set(rows)
    _write(db, list(wanted - stored), list(stored - wanted))
    before = db.execute("SELECT pattern, stance FROM learned_patterns").fetchall()
    mentioned = db.execute("SELECT DISTINCT pattern, stance FROM mentions").fetchall()
    for name, stance in sorted({*before, *mentioned}):
        _sum_up(db, vocabulary, name, stance)


def store_confidences(db: sqlite3.Connection, now: datetime) -> None:
    """For people who query the table. Reports work confidence out afresh, since it fades with time."""
    patterns = _patterns(db)
    scores = confidences(patterns, int(fact(db, "memories", "0")), now, fact(db, "scoring", BAYESIAN))
    db.executemany(
        "UPDATE learned_patterns SET confidence = ? WHERE id = ?",
        [(round(score, 4), pattern.id) for score, pattern in zip(scores, patterns, strict=True)],
    )


def read_evidence(db: sqlite3.Connection, now: datetime) -> Evidence:
    patterns, today = _patterns(db), now.date()
    histories: dict[Key, History] = {}
    for pattern in patterns:
        days = db.execute(
            "SELECT MAX(0, CAST(julianday(?) - julianday(day) AS INTEGER)) AS age, TOTAL(weight)"
            " FROM daily_totals WHERE pattern = ? AND stance = ? AND day > ? GROUP BY age",
            (today.isoformat(), *pattern.key, (today - timedelta(HISTORY_DAYS)).isoformat()),
        )
        histories[pattern.key] = dict(days)
    details: dict[Key, list[tuple[str, int]]] = defaultdict(list)
    for name, stance, detail, times in db.execute(
        "SELECT pattern, stance, detail, mentions FROM detail_totals ORDER BY mentions DESC, detail"
    ):
        details[name, stance].append((detail, times))
    stances = Counter(pattern.name for pattern in patterns)
    disputed = (pattern.key for pattern in patterns if stances[pattern.name] > 1)
    last_said = {key: row for key in disputed if (row := db.execute(_LAST_SAID, (*key, TOOL)).fetchone())}
    return Evidence(int(fact(db, "memories", "0")), patterns, histories, details, last_said)


def _patterns(db: sqlite3.Connection) -> list[Pattern]:
    rows = db.execute(
        "SELECT id, pattern, stance, category, rival_group, evidence, frequency, weeks, created_at, last_seen"
        " FROM learned_patterns ORDER BY pattern, stance"
    )
    return [Pattern(*row) for row in rows]


def _write(db: sqlite3.Connection, added: list[MentionRow], removed: list[MentionRow]) -> set[Key]:
    db.executemany(
        "DELETE FROM mentions WHERE (pattern, stance, ts, memory_id) = (?, ?, ?, ?)",
        [row[:4] for row in removed],
    )
    db.executemany(f"INSERT INTO mentions ({MENTION_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?)", sorted(added))
    changed = _add_to_totals(db, added, 1) | _add_to_totals(db, removed, -1)
    for table in ("daily_totals", "detail_totals") if removed else ():
        db.execute(f"DELETE FROM {table} WHERE mentions = 0")
    return changed


def _add_to_totals(db: sqlite3.Connection, rows: list[MentionRow], sign: int) -> set[Key]:
    days = Counter((name, stance, ts[:10], weight) for name, stance, ts, _, weight, _ in rows)
    details = Counter(
        (name, stance, detail) for name, stance, *_, lines in rows if lines for detail in lines.split("\n")
    )
    db.executemany(
        "INSERT INTO daily_totals (pattern, stance, day, mentions, weight) VALUES (?, ?, ?, ?, ?)"
        " ON CONFLICT (pattern, stance, day)"
        " DO UPDATE SET mentions = mentions + excluded.mentions, weight = weight + excluded.weight",
        [(*key[:3], sign * times, sign * times * key[3]) for key, times in days.items()],
    )
    db.executemany(
        "INSERT INTO detail_totals (pattern, stance, detail, mentions) VALUES (?, ?, ?, ?)"
        " ON CONFLICT (pattern, stance, detail) DO UPDATE SET mentions = mentions + excluded.mentions",
        [(*key, sign * times) for key, times in details.items()],
    )
    return {key[:2] for key in days}


def _sum_up(db: sqlite3.Connection, vocabulary: Vocabulary, name: str, stance: str) -> None:
    this = "pattern = :name AND stance = :stance"
    values = {"name": name, "stance": stance}
    first, last = db.execute(
        f"SELECT (SELECT MIN(ts) FROM mentions WHERE {this}), (SELECT MAX(ts) FROM mentions WHERE {this})",
        values,
    ).fetchone()
    frequency, evidence, weeks = db.execute(
        "SELECT TOTAL(mentions), TOTAL(weight),"
        " COUNT(DISTINCT CAST((julianday(day) - julianday(:first)) / 7 AS INTEGER))"
        f" FROM daily_totals WHERE {this}",
        values | {"first": (first or "")[:10]},
    ).fetchone()
    term = vocabulary.term(name)
    is_acronym = name not in vocabulary.terms and name.isupper()
    if term is None or frequency < (_LEAST_ACRONYM_MENTIONS if is_acronym else 1):
        db.execute(f"DELETE FROM learned_patterns WHERE {this}", values)
        return
    db.execute("INSERT OR IGNORE INTO learned_patterns (pattern, stance) VALUES (:name, :stance)", values)
    db.execute(
        "UPDATE learned_patterns"
        " SET (category, rival_group, evidence, frequency, weeks, created_at, last_seen)"
        " = (?, ?, ?, ?, ?, ?, ?) WHERE pattern = ? AND stance = ?",
        (term.category, term.group, evidence, int(frequency), weeks, first, last, name, stance),
    )
