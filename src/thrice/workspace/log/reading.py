"""Opens the event log for a command that only reads it."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from thrice.privacy.redact import Redactor
from thrice.workspace.log.events import EventLog, open_log
from thrice.workspace.log.index import LogIndex
from thrice.workspace.paths import Workspace


def is_read_only(workspace: Workspace) -> bool:
    return not os.access(workspace.state if workspace.state.exists() else workspace.common_dir, os.W_OK)


@contextmanager
def log_for_reading(workspace: Workspace, redact: Redactor | None = None) -> Iterator[EventLog]:
    """In a read-only repository it takes no lock, and indexes the log in a temporary folder."""
    if not is_read_only(workspace):
        with open_log(workspace, redact) as log:
            yield log
        return
    with tempfile.TemporaryDirectory() as folder, closing(LogIndex(Path(folder, "index"))) as index:
        yield EventLog(workspace, index, redact or Redactor())
