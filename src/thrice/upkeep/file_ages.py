"""When a file was written, so that only the sessions since then are held against it."""

from datetime import UTC, datetime

from thrice.times import stamp
from thrice.workspace import clock
from thrice.workspace.git import Git
from thrice.workspace.paths import Workspace


def added_at(workspace: Workspace, path: str) -> str:
    """The time of a file's first commit; "" if that is where git's history starts, and now if it has none."""
    options = ("--follow", "--diff-filter=A", "--no-show-signature", "--format=%at %p")
    commits = (
        Git(workspace.root, offline=True).attempt("log", *options, "--", f":(literal){path}")[1].splitlines()
    )
    time, _, parents = commits[-1].partition(" ") if commits else ("", "", "")
    return "" if time and not parents else _stamp(time)


def _stamp(time: str) -> str:
    return stamp(datetime.fromtimestamp(int(time), UTC) if time else clock.now())
