"""Reads memories in bulk: text, JSON Lines, a JSON list, or SuperLocalMemory's memory.db."""

import re
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from thrice.errors import UserError
from thrice.identity.records import Memory
from thrice.identity.tags import parse_tags
from thrice.privacy.redact import Redactor
from thrice.text import one_line, printable, slug
from thrice.times import to_stamp
from thrice.workspace.files import decode_text, read_text
from thrice.workspace.jsonlines import parse_json, parse_values

MAX_MEMORY_CHARACTERS = 1_000_000

_SQLITE_HEADER = b"SQLite format 3\0"
_FIELDS = {
    "content": ("content", "text", "memory"),
    "tags": ("tags", "tag"),
    "created_at": ("createdat", "created", "timestamp", "ts", "date", "time"),
    "profile": ("profile",),
}
_JSON_START = re.compile(r'\{\s*"|\[\s*(?:[{"]|\]\s*\Z)')
_BULLET = re.compile(r"^(?:[-*+•]|\d{1,4}[.)])\s+")
_LAYOUT_LINE = re.compile(r"#{1,6}\s.*|//.*|```\w*|[-=*_\s]*")
_SQLITE_TIME = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d")


class Entry(NamedTuple):
    """A memory as it was given: not yet checked or redacted."""

    place: str  # where it came from, for messages
    content: object
    tags: object = None
    created_at: object = None
    profile: object = None


def read_entries(path: Path) -> list[Entry]:
    """Tells the format by content."""
    with open(path, "rb") as file:
        is_database = file.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER
    if is_database:
        return _database_entries(path)
    return parse_entries(read_text(path), path.name)


def parse_entries(text: str, name: str) -> list[Entry]:
    if "\0" in text:
        raise UserError(f"{name} is not text.", hint="Give a text file, JSON Lines, or a memory.db.")
    lines = [(f"Line {number} of {name}", line.strip()) for number, line in enumerate(text.split("\n"), 1)]
    filled = [(place, line) for place, line in lines if not _LAYOUT_LINE.fullmatch(line)]
    kept = "\n".join("" if _LAYOUT_LINE.fullmatch(line) else line for _, line in lines)
    if name.lower().endswith((".json", ".jsonl", ".ndjson")) or _JSON_START.match(kept.lstrip()):
        return list(_json_entries(kept, filled, name))
    return [Entry(place, _BULLET.sub("", line)) for place, line in filled]


def to_memory(entry: Entry, tags: tuple[str, ...], now: str, redact: Redactor) -> Memory:
    if not isinstance(entry.content, str) or not printable(entry.content).strip():
        raise UserError(f"{entry.place} has no text.", hint="Give it some (in JSON, as `content`).")
    if len(entry.content) > MAX_MEMORY_CHARACTERS:
        raise UserError(f"{entry.place} is over {MAX_MEMORY_CHARACTERS:,} characters.", hint="Split it.")
    created_at = now if entry.created_at in (None, "") else to_stamp(entry.created_at)
    if created_at is None:
        raise UserError(
            f"{entry.place} has the date {one_line(redact(str(entry.created_at)), 40)!r}, "
            "which is ambiguous or no date.",
            hint="Write it as 2026-06-05 or 2026-06-05T13:00Z.",
        )
    # Redacting comes first, as parsing changes the letter case that gives a secret away.
    all_tags = parse_tags(redact.value([*tags, *_listed(entry.tags)]))
    return Memory(redact(entry.content).strip(), created_at, all_tags)


def by_profile(
    entries: list[Entry], default: str, tags: tuple[str, ...], now: str, redact: Redactor
) -> dict[str, list[Memory]]:
    """Each memory gets a key from its text, its date and its count, so a second import adds nothing."""
    found: dict[str, list[Memory]] = {}
    seen: Counter[tuple[str, str, str]] = Counter()
    for entry in entries:
        memory = to_memory(entry, tags, now, redact)
        profile = _profile_of(entry, redact) or default
        same = (profile, memory.content, memory.created_at if entry.created_at else "")
        seen[same] += 1
        key = sha256(f"import\n{seen[same]}\n{same[2]}\n{same[1]}".encode()).hexdigest()[:32]
        found.setdefault(profile, []).append(memory._replace(key=key))
    return found


def _listed(value: object) -> list[object]:
    if isinstance(value, str) and value.startswith("["):
        with suppress(ValueError):
            value = parse_json(value.encode(errors="replace"))
    return list(value) if isinstance(value, list | tuple) else [value]


def _profile_of(entry: Entry, redact: Redactor) -> str:
    given = redact(str(entry.profile or "")).strip()
    if not given or given.isascii():
        return slug(given) or _digest(given)
    return f"{slug(given, 50)}-{_digest(given)}".lstrip("-")  # else names in other scripts would merge


def _digest(name: str) -> str:
    return sha256(name.encode()).hexdigest()[:8] if name else ""


def _json_entries(text: str, lines: list[tuple[str, str]], name: str) -> Iterator[Entry]:
    try:
        whole = parse_json(text.encode(errors="replace"))
    except ValueError as error:
        if lines and lines[0][1] in ("[", "{"):
            raise UserError(f"{name} cannot be read: {error}.", hint="Correct it and try again.") from None
        for place, line in lines:
            yield from (_entry(place, value) for value in _values_on(place, line))
        return
    if isinstance(whole, dict) and isinstance(whole.get("memories"), list):
        whole = whole["memories"]
    yield from (_entry(f"Item {number} of {name}", item) for number, item in enumerate(_listed(whole), 1))


def _values_on(place: str, line: str) -> list[Any]:
    try:
        return parse_values(line.removesuffix(","))
    except ValueError as error:
        cause = str(error).replace(", line 1", "")
        raise UserError(f"{place} cannot be read: {cause}.", hint="Correct or remove that line.") from None


def _entry(place: str, value: object) -> Entry:
    if not isinstance(value, dict):
        return Entry(place, value)
    given = {re.sub(r"[\s_-]", "", key.lower()): item for key, item in value.items()}
    return Entry(
        place, *(next((given[key] for key in keys if key in given), None) for keys in _FIELDS.values())
    )


def _database_entries(path: Path) -> list[Entry]:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as db:
            db.text_factory = decode_text
            present = {column[1].lower() for column in db.execute("PRAGMA table_info(memories)")}
            if "content" not in present:
                raise sqlite3.DatabaseError("it has no table `memories` with a column `content`")
            columns = ", ".join(f"CAST({name} AS TEXT)" if name in present else "NULL" for name in _FIELDS)
            rows = db.execute(f"SELECT {columns} FROM memories").fetchall()
    except sqlite3.DatabaseError as error:
        raise UserError(
            f"{path} cannot be imported: {error}.",
            hint="Give SuperLocalMemory's memory.db, while it is idle.",
        ) from None
    return [
        # SQLite's CURRENT_TIMESTAMP is in UTC, but does not say so.
        Entry(f"Row {number} of {path.name}", content, tags, _as_utc(created_at), profile)
        for number, (content, tags, created_at, profile) in enumerate(rows, 1)
        if content and printable(content).strip()
    ]


def _as_utc(time: str | None) -> str | None:
    return f"{time}Z" if time and _SQLITE_TIME.fullmatch(time) else time
