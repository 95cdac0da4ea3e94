"""`doctor --redact` in the person's own store: learnings, solutions, memories and their backups."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path

from thrice.errors import UserError
from thrice.identity.profiles import profile_file, profile_names
from thrice.identity.store import open_store
from thrice.lessons.entries import Project, repositories_of
from thrice.lessons.learning_store import LearningStore, export_text
from thrice.lessons.solution import Solution
from thrice.lessons.solution_store import SolutionStore
from thrice.privacy.redact import Redactor
from thrice.workspace.files import write_atomic
from thrice.workspace.jsonlines import open_as_utf8
from thrice.workspace.log.rewriting import redacted_line

RedactorFor = Callable[[object], Redactor]


def clean_store(redact: Redactor, project: Project, its_own: Redactor) -> list[Path]:
    """Returns the files that were changed. `its_own` is for the lessons that came from `project`."""

    def redactor_for(lesson: object) -> Redactor:
        is_its = isinstance(lesson, dict) and project.path in repositories_of(lesson)
        return its_own if is_its else redact

    return [*_clean_learnings(redactor_for), *_clean_solutions(redactor_for), *_clean_memories(redact)]


def _clean_learnings(redactor_for: RedactorFor) -> Iterator[Path]:
    store = LearningStore()
    if not store.directory.exists():
        return
    with store.changing():
        for path in store.paths():
            with open_as_utf8(path) as file:
                before = file.read()
            if (after := _redacted_learnings(before, path.suffix, redactor_for)) != before:
                write_atomic(path, after)
                yield path


def _redacted_learnings(data: bytes, suffix: str, redactor_for: RedactorFor) -> bytes:
    if suffix == ".json" and isinstance(stored := _parsed(data), dict):
        cleaned = {
            key: [redactor_for(one).value(one) for one in value] if isinstance(value, list) else value
            for key, value in stored.items()
        }
        return data if cleaned == stored else export_text(cleaned).encode()
    return b"\n".join(redacted_line(line, redactor_for(_parsed(line))) for line in data.split(b"\n"))


def _parsed(data: bytes) -> object:
    with suppress(ValueError, RecursionError):
        return json.loads(data)
    return None


def _clean_solutions(redactor_for: RedactorFor) -> Iterator[Path]:
    store = SolutionStore()
    if not store.directory.exists():
        return
    with store.changing():
        (store.directory / ".cache.json").unlink(missing_ok=True)  # an earlier release kept copies there
        for old in store.all():
            redact = redactor_for(old.fields)
            new = Solution(redact.value(old.fields), redact(old.body), old.id)
            if new.title != old.title:  # its file is named after its title
                store.save([Solution(new.fields | {"category": old.category}, new.body)])
                store.path(old.id).unlink()
            elif new != old:
                store.save([new])
            if new != old:
                yield store.path(old.id)


def _clean_memories(redact: Redactor) -> Iterator[Path]:
    for profile in filter(Path.exists, map(profile_file, profile_names())):
        copies = sorted(profile.parent.glob(f"backups/{profile.stem}.*.db"))
        yield from (path for path in (*copies, profile) if _clean_database(path, redact))


def _clean_database(path: Path, redact: Redactor) -> bool:
    if ".upgrade." in path.name:  # `open_store` would upgrade this backup, and back it up again
        try:
            with closing(sqlite3.connect(path)) as db, db:
                return _redact_memories(db, redact)
        except sqlite3.DatabaseError as error:
            raise UserError(f"Could not redact {path}: {error}.", hint="Delete that backup.") from None
    with open_store(path) as store:
        if has_changed := _redact_memories(store.db, redact):
            store.reread()  # a name that was learned from the text goes with it
    return has_changed


def _redact_memories(db: sqlite3.Connection, redact: Redactor) -> bool:
    db.execute("PRAGMA secure_delete = ON")
    db.create_function("redacted", 1, lambda text: redact(text) if isinstance(text, str) else text)
    before = db.total_changes
    present = {column[1] for column in db.execute("PRAGMA table_info(memories)")}
    for column in present & {"content", "tags"}:
        db.execute(f"UPDATE memories SET {column} = redacted({column}) WHERE {column} != redacted({column})")
    return db.total_changes > before
