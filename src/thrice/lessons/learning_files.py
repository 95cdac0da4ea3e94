"""All the learnings of one type: those in use, and the archive of their overflow."""

from hashlib import sha256
from pathlib import Path

from thrice.lessons.entries import Entry
from thrice.lessons.jsonl import Page, read_page, render_page, warn
from thrice.text import count
from thrice.times import stamp
from thrice.workspace.clock import now
from thrice.workspace.files import write_atomic


class Shelf:
    """Change `active` and `archived`, then `save`. Only a writer needs the store's lock."""

    def __init__(self, directory: Path, kind: str, word: str = "") -> None:
        """With a `word`, entries that lack it may be left out: such a shelf is only for searching."""
        self._directory = directory
        self._kind = kind
        self._file = directory / f"{kind}.jsonl"
        self._archive_file = directory / "archive" / f"{kind}.jsonl"
        # Read in the opposite order to `save`, so that an entry on its way to the archive is never missed.
        self._page = _read(self._file, word)
        self._archive_page = _read(self._archive_file, word)
        self.archived = list(self._archive_page.entries)
        in_use = {entry["description"] for entry in self._page.entries}
        moved = {_sighting(entry) for entry in self.archived if entry["description"] in in_use}
        self.active = [entry for entry in self._page.entries if not moved or _sighting(entry) not in moved]

    @property
    def everything(self) -> list[Entry]:
        return self.archived + self.active

    def save(self, limit: int) -> None:
        """Each file is replaced whole. A crash between the two leaves copies, which reading drops."""
        if len(self.active) > limit:
            self.active.sort(key=lambda entry: str(entry.get("timestamp", "")))
            self.archived += self.active[:-limit]
            self.active = self.active[-limit:]
        if self.archived or self._archive_page.entries:
            self._write(self._archive_file, self._archive_page, self.archived)
        self._write(self._file, self._page, self.active)

    def back_up(self, content: bytes, suffix: str) -> Path:
        """Named by content, so that a rerun after a crash makes no second copy."""
        name = f"{self._kind}-{now():%Y%m%d}-{sha256(content).hexdigest()[:8]}{suffix}"
        write_atomic(self._directory / "backups" / name, content)
        return self._directory / "backups" / name

    def _write(self, path: Path, page: Page, entries: list[Entry]) -> None:
        if not page.is_current and path.exists() and (before := path.read_bytes()):
            self.back_up(before, ".jsonl")
        for abandoned in path.parent.glob(f".{path.name}.*.tmp"):
            abandoned.unlink(missing_ok=True)
        write_atomic(path, render_page(page.header, entries, stamp(now())))


def _read(path: Path, word: str) -> Page:
    page = read_page(path, word)
    if page.damaged:
        warn(
            f"skipped {count(len(page.damaged), 'damaged line')} of {path}, from line {page.damaged[0]}. "
            "The next change moves damaged lines to backups/."
        )
    return page


def _sighting(entry: Entry) -> tuple[str, str, str]:
    return entry["description"], str(entry.get("timestamp")), str(entry.get("project"))
