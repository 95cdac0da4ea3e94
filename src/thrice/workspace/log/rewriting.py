"""Redacts the event log in place: the one change to it that is not an append."""

import json
import re
import shutil
from pathlib import Path

from thrice.model.events import content_hash
from thrice.privacy.redact import Redactor
from thrice.workspace.files import append_lines, read_optional, write_atomic
from thrice.workspace.git import is_tracked
from thrice.workspace.jsonlines import open_as_utf8
from thrice.workspace.locks import locked
from thrice.workspace.log.events import open_log
from thrice.workspace.log.files import readable_logs
from thrice.workspace.paths import LOCAL_LOG, LOG, Workspace

_REDACTED_HASHES = "redacted-events"
_IDENTIFIER = re.compile(r"(?:sha256:)?[0-9a-f-]{12,}|\d{4}-\d\d-\d\dT[\d:.]+Z")


def redact_logs(workspace: Workspace, redact: Redactor) -> dict[Path, int]:
    """The number of lines changed in each log and each copy of one. A log that git tracks is left alone."""
    logs = [workspace.private(name) for name in (LOG, LOCAL_LOG) if not is_tracked(workspace, name)]
    with locked(workspace.log_lock_file):
        _note_changing_hashes(workspace, redact)
        spares = [workspace.state / log.name for log in readable_logs(workspace)]
        copies = sorted((workspace.state / "backups").glob("*.jsonl"))
        changed = {}
        for path in filter(Path.exists, (*spares, *copies, *logs)):
            with open_as_utf8(path) as file:
                lines = file.read().splitlines()
            cleaned = [redacted_line(line, redact) for line in lines]
            if number := sum(old != new for old, new in zip(lines, cleaned, strict=True)):
                # The index goes first: it would go on describing the old bytes.
                shutil.rmtree(workspace.state / "cache", ignore_errors=True)
                write_atomic(path, b"".join(line + b"\n" for line in cleaned))
                changed[path] = number
    return {path: number for path, number in changed.items() if path not in spares}


def redacted_hashes(workspace: Workspace) -> set[str]:
    """The hashes that events had before they were redacted, which older provenance still cites."""
    return set(read_optional(workspace.state / _REDACTED_HASHES).split())


def _note_changing_hashes(workspace: Workspace, redact: Redactor) -> None:
    with open_log(workspace) as log:
        events = [event.logged_as or event for event in log.read()]
    hashes = [
        content_hash(event)
        for event in events
        if redact(event.target) != event.target or redact.value(event.payload) != event.payload
    ]
    if hashes:
        append_lines(workspace.state / _REDACTED_HASHES, "".join(f"{found}\n" for found in hashes).encode())


def redacted_line(line: bytes, redact: Redactor) -> bytes:
    try:
        record = json.loads(line)
        cleaned = {key: item if _is_identifier(item) else redact.value(item) for key, item in record.items()}
    except (ValueError, AttributeError, RecursionError):  # a damaged line can hold a secret too
        text = line.decode(errors="replace")
        return line if redact(text) == text else redact(text).encode()
    return (
        line if cleaned == record else json.dumps(cleaned, ensure_ascii=False, separators=(",", ":")).encode()
    )


def _is_identifier(value: object) -> bool:
    return isinstance(value, str) and _IDENTIFIER.fullmatch(value) is not None
