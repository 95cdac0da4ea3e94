"""Tries a client's newest history files, and stores nothing. It is how a change of format gets noticed."""

import os
from contextlib import suppress
from pathlib import Path

from thrice.history.files import UNREADABLE, recognise
from thrice.history.readers import READERS
from thrice.history.source import Source
from thrice.model.events import Event

_FILES_TRIED = 10  # a session that was opened and left has a file, and no events
_NOT_HISTORY = (".md", ".yaml", ".lock", ".log", ".project_root", ".DS_Store")


def newest_files(paths: list[str]) -> list[str]:
    """The last few to change, leaving out the notes and settings that clients keep among their history."""
    changed = {}
    for path in paths:
        with suppress(OSError):  # a running client removes files
            changed[path] = os.path.getmtime(path)
    kept = [path for path in changed if not path.endswith(_NOT_HISTORY)]
    return sorted(kept, key=changed.__getitem__, reverse=True)[:_FILES_TRIED]


def first_events(paths: list[str]) -> list[Event]:
    """The events of the first of these files that gives any. They are not redacted."""
    for path in map(Path, paths):
        with suppress(*UNREADABLE):
            if (name := recognise(path)) and (events := list(READERS[name].read(Source(path)))):
                return events
    return []
