"""Which files hold the event log, and the spare that brings it back after `git clean`."""

import os
import shutil
from pathlib import Path

from thrice.workspace.files import append_lines, read_part
from thrice.workspace.git import is_tracked
from thrice.workspace.jsonlines import needs_recoding
from thrice.workspace.paths import LOCAL_LOG, LOG, Workspace

_HEAD_BYTES = 4096


def readable_logs(workspace: Workspace) -> list[Path]:
    return [workspace.private(LOG), workspace.private(LOCAL_LOG)]


def writable_log(workspace: Workspace) -> Path:
    """The log, or its ignored sibling where appending would change a tracked or foreign-encoded file."""
    log, sibling = readable_logs(workspace)
    return sibling if is_tracked(workspace, LOG) or (log.exists() and needs_recoding(log)) else log


def lacks_spare(workspace: Workspace) -> bool:
    spares = {log: workspace.state / log.name for log in readable_logs(workspace) if log.exists()}
    return not all(spare.exists() and spare.samefile(log) for log, spare in spares.items())


def keep_spare(workspace: Workspace, log: Path) -> None:
    """Keeps a second link to the log under the git directory, or a copy where links are impossible."""
    spare = workspace.state / log.name
    if spare.exists():
        if spare.samefile(log):
            return
        size = spare.stat().st_size
        if size <= log.stat().st_size and _head(spare) == _head(log)[:size]:
            with open(log, "rb") as file:
                file.seek(size)
                if rest := file.read():
                    append_lines(spare, rest)
            return
        # Someone replaced the log. That is theirs to do, but what it held is not thrown away.
        backups = workspace.state / "backups"
        backups.mkdir(exist_ok=True)
        spare.replace(backups / f"{spare.stat().st_mtime_ns}-{spare.name}")
    _link_or_copy(log, spare)


def restore_logs(workspace: Workspace, *, create: bool = False) -> None:
    """Brings back a log that is gone, unless git tracks it: deleting that is the person's own change."""
    for name in (LOG, LOCAL_LOG):
        log = workspace.private(name)
        spare = workspace.state / log.name
        if log.exists() or not (spare.exists() or (create and name == LOG)) or is_tracked(workspace, name):
            continue
        log.parent.mkdir(parents=True, exist_ok=True)
        if spare.exists():
            _link_or_copy(spare, log)
        else:
            log.touch()


def _link_or_copy(source: Path, target: Path) -> None:
    try:
        os.link(source, target)
    except OSError:
        scratch = target.with_suffix(".tmp")
        shutil.copyfile(source, scratch)
        scratch.replace(target)


def _head(path: Path) -> bytes:
    return read_part(path, 0, _HEAD_BYTES)
