"""The user's learnings. Every change happens under one lock that all processes share."""

import json
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple

from thrice.errors import UserError
from thrice.lessons.entries import KINDS, Entry, absorb, identities, is_shared, projects_of
from thrice.lessons.learning_files import VERSION, LearningFiles
from thrice.lessons.mark_files import MarkFile
from thrice.lessons.settings import MemorySettings, memory_settings
from thrice.privacy.redact import Redactor
from thrice.text import one_line
from thrice.workspace.locks import locked


class Origin(Enum):
    """Decides what counts as stored already while `dedupe` is off, and whether tombstones apply."""

    SCAN = auto()  # gives the same evidence again and again
    IMPORT = auto()  # may be repeated after a crash
    PERSON = auto()


class Cleared(NamedTuple):
    removed: int
    backup: Path | None


class Counts(NamedTuple):
    by_type: dict[str, int]
    by_project: dict[str, int]
    archived: int


class LearningStore:
    def __init__(self, settings: MemorySettings | None = None) -> None:
        self.settings = settings or memory_settings()
        self.directory = self.settings.directory
        self._tombstones = MarkFile(self.directory / "cleared.json")

    def files(self, kind: str) -> LearningFiles:
        return LearningFiles(self.directory, kind)

    def paths(self) -> list[Path]:
        """Every file that holds learnings, the backups too."""
        shapes = ("{}.jsonl", "archive/{}.jsonl", "backups/{}-*.json*")
        return sorted(
            path for kind in KINDS for one in shapes for path in self.directory.glob(one.format(kind))
        )

    def active(self) -> dict[str, list[Entry]]:
        return {kind: self.files(kind).active for kind in KINDS}

    def counts(self) -> Counts:
        files, redact = {kind: self.files(kind) for kind in KINDS}, Redactor()
        names = Counter(name for one in files.values() for entry in one.active for name in projects_of(entry))
        return Counts(
            {kind: len(one.active) for kind, one in files.items()},
            {one_line(redact(name)): number for name, number in names.most_common()},
            sum(len(one.archived) for one in files.values()),
        )

    def require_enabled(self) -> None:
        if not self.settings.enabled:
            raise UserError(
                "Lessons are switched off.",
                hint="Set `memory.enabled: true` in your config.yaml, and unset LOKI_MEMORY_ENABLED.",
            )

    def add(self, batch: Mapping[str, list[Entry]], origin: Origin) -> int:
        """Stores entries that are already redacted, and says how many were new."""
        added = 0
        with self.changing():
            cleared = self._tombstones.read() if origin is Origin.SCAN else set()
            for kind, entries in batch.items():
                wanted = [entry for entry in entries if cleared.isdisjoint(_tombstones_for(kind, entry))]
                if wanted:
                    files = self.files(kind)
                    stored = files.everything
                    if origin is Origin.PERSON:
                        _share(stored, wanted)
                    dedupes = self.settings.dedupe
                    fresh = _merge(stored, wanted) if dedupes else _append(stored, wanted, origin)
                    files.active += fresh
                    files.save(self.settings.max_entries_per_type)
                    added += len(fresh)
        return added

    def revise(self, change: Callable[[Entry], None]) -> None:
        """Lets `change` alter each learning in place."""
        with self.changing():
            for kind in KINDS:
                files = self.files(kind)
                before = [dict(entry) for entry in files.everything]
                for entry in files.everything:
                    change(entry)
                if files.everything != before:
                    files.save(self.settings.max_entries_per_type)

    def dedupe(self, kind: str) -> int:
        """Merges duplicates into their first copy, and says how many went."""
        with self.changing():
            files = self.files(kind)
            before, backup = len(files.everything), _as_export(kind, files.everything)
            if not before:
                return 0
            files.archived = _merge([], files.archived)
            files.active = _merge(files.archived, files.active)
            if len(files.everything) < before:
                files.back_up(backup, ".json")
            files.save(self.settings.max_entries_per_type)
            return before - len(files.everything)

    def clear(self, kind: str) -> Cleared:
        with self.changing():
            files = self.files(kind)
            entries = files.everything
            if not entries:
                return Cleared(0, None)
            backup = files.back_up(_as_export(kind, entries), ".json")
            self._tombstones.add(mark for entry in entries for mark in _tombstones_for(kind, entry))
            files.archived, files.active = [], []
            files.save(self.settings.max_entries_per_type)
            return Cleared(len(entries), backup)

    def changing(self) -> AbstractContextManager[None]:
        return locked(self.directory / ".lock")


def export_text(learnings: Mapping[str, Any]) -> str:
    return json.dumps(learnings, indent=2, ensure_ascii=False) + "\n"


def _as_export(kind: str, entries: list[Entry]) -> bytes:
    return export_text({"version": VERSION, kind: entries}).encode()


def _tombstones_for(kind: str, entry: Entry) -> list[str]:
    return [f"{kind}:{identity}" for identity in identities(entry)]


def _share(stored: list[Entry], given: list[Entry]) -> None:
    """When the person adds the text of a stored learning, that shares it."""
    marks = {identities(entry)[0] for entry in given if is_shared(entry)}
    for entry in stored:
        if not is_shared(entry) and identities(entry)[0] in marks:
            entry["shared"] = True


def _merge(stored: list[Entry], incoming: list[Entry]) -> list[Entry]:
    """The incoming entries that are new. The others are absorbed by their stored copy."""
    known = {identity: entry for entry in reversed(stored) for identity in identities(entry)}
    fresh = []
    for entry in incoming:
        names = identities(entry)
        kept = next((known[name] for name in names if name in known), None)
        if kept is None:
            fresh.append(entry)
            known.update(dict.fromkeys(names, entry))
        else:
            absorb(kept, entry)
    return fresh


def _append(stored: list[Entry], incoming: list[Entry], origin: Origin) -> list[Entry]:
    """Duplicates are kept, but reading the same source twice still adds nothing."""
    if origin is Origin.PERSON:
        return incoming

    def sightings(entry: Entry) -> set[tuple[str, str, str]]:
        time = str(entry.get("timestamp")) if origin is Origin.IMPORT else ""
        return {(identities(entry)[-1], project, time) for project in projects_of(entry)}

    seen = {sighting for entry in stored for sighting in sightings(entry)}
    fresh = []
    for entry in incoming:
        if not sightings(entry) <= seen:
            fresh.append(entry)
            seen |= sightings(entry)
    return fresh
