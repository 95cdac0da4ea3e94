"""Keeps the faults that each job last survived, for `doctor` to name."""

from collections.abc import Iterator
from contextlib import contextmanager

from thrice.mishaps import collecting_mishaps
from thrice.workspace.files import read_optional, write_atomic
from thrice.workspace.paths import Workspace

_FOLDER = "mishaps"


@contextmanager
def recording_mishaps(workspace: Workspace, job: str) -> Iterator[list[str]]:
    """Replaces what `job` recorded before, so a run with no fault clears it."""
    with collecting_mishaps() as noted:
        yield noted
    path = workspace.state / _FOLDER / job
    if noted and workspace.is_initialised:
        write_atomic(path, "".join(f"{line}\n" for line in dict.fromkeys(noted)))
    elif path.exists():
        path.unlink()


def recorded_mishaps(workspace: Workspace) -> list[str]:
    paths = sorted((workspace.state / _FOLDER).glob("[a-z]*"))
    return [line for path in paths for line in read_optional(path).splitlines()]
