"""Read-only access to another program's SQLite file, which that program may have open."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from thrice.history.source import Source

_MAGIC = b"SQLite format 3\0"


def has_columns(path: Path, head: bytes, table: str, columns: set[str]) -> bool:
    """Asks SQLite, because the schema may lie beyond `head` or still be in the write-ahead log."""
    if not head.startswith(_MAGIC):
        return False
    found = query(Source(path), "SELECT name FROM pragma_table_info(?)", table)
    return columns <= {row["name"] for row in found}


def query(source: Source, statement: str, *values: object) -> Iterator[dict[str, Any]]:
    """The rows, one at a time. A file that cannot be read is noted as damaged."""
    import sqlite3

    # With no log beside the file nobody is writing, and opening it normally would create one.
    is_live = any(Path(f"{source.path}-{suffix}").exists() for suffix in ("wal", "journal"))
    address = f"{source.path.absolute().as_uri()}?{'mode=ro' if is_live else 'immutable=1'}"
    try:
        with closing(sqlite3.connect(address, uri=True)) as connection:
            connection.text_factory = lambda data: data.decode(errors="replace")
            rows = connection.execute(statement, values)
            names = [column[0] for column in rows.description]
            for row in rows:
                yield dict(zip(names, row, strict=True))
    except sqlite3.Error as error:
        source.damaged.append(f"1: {error}")
