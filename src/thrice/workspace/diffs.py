"""What each commit changed, read from git in one pass."""

import codecs
import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from thrice.workspace.git import Git

UNCOMMITTED = "uncommitted"  # in place of a commit's hash

# Each of these overrides a setting that would change the output.
_PLAIN = (
    *("--no-renames", "--no-prefix", "--no-color", "--no-ext-diff", "--no-textconv", "--no-relative"),
    "--submodule=short",
)
# Neither the first commit nor a file of this size, which is generated, is worth its time.
_SKIP = ("-c", "log.showRoot=false", "-c", "core.bigFileThreshold=1m")
_LOG = ("log", "--date-order", "--no-merges", "--no-show-signature", "--format=%x00%H %ct")
_PATCH = ("-U0", "--inter-hunk-context=0", "--diff-algorithm=myers")
_REMOVED, _ADDED = re.compile(rb"\n-(.*)"), re.compile(rb"\n\+(.*)")


class FileDiff(NamedTuple):
    path: str
    hunks: bytes  # empty where git shows no lines, as for a binary file
    is_new: bool = False
    is_deleted: bool = False

    @property
    def removed(self) -> bytes:
        return b"\n".join(_REMOVED.findall(self.hunks))

    @property
    def added(self) -> bytes:
        return b"\n".join(_ADDED.findall(self.hunks))

    def by_hunk(self) -> list["FileDiff"]:
        return [self._replace(hunks=hunk) for hunk in self.hunks.split(b"\n@@")]


class Diff(NamedTuple):
    commit: str
    time: float
    files: list[FileDiff]


def diffs(git: Git, *, with_lines: bool) -> Iterator[Diff]:
    """Newest first, from what is not yet committed. Git's first commit, which adds everything, lists no file.

    A partial clone may lack old files' contents. Then only `with_lines=False` gets to the end.
    """
    options = (*_PLAIN, *(_PATCH if with_lines else ("--name-only",)))
    read = _patches_in if with_lines else _names_in
    for output in git.records(b"\n\0", "diff-index", *options, "HEAD", "--"):
        yield Diff(UNCOMMITTED, float("inf"), read(b"\n" + output))
    for record in filter(None, git.records(b"\n\0", *_SKIP, *_LOG, *options, "HEAD", "--")):
        header, _, output = record.partition(b"\n")
        commit, time = header.strip(b"\0").split()
        yield Diff(commit.decode(), int(time), read(b"\n" + output))


def _patches_in(output: bytes) -> list[FileDiff]:
    files = []
    for patch in output.split(b"\ndiff --git ")[1:]:
        header, _, hunks = patch.partition(b"\n@@")
        twice = header.partition(b"\n")[0]
        if hunks or b"\nBinary files " in header:
            path = _unquoted(twice[: len(twice) // 2])
            files.append(FileDiff(path, hunks, b"\nnew file " in header, b"\ndeleted file " in header))
    return files


def _names_in(output: bytes) -> list[FileDiff]:
    return [FileDiff(_unquoted(path), b"") for path in output.split(b"\n") if path]


def _unquoted(path: bytes) -> str:
    return os.fsdecode(codecs.escape_decode(path[1:-1])[0] if path.startswith(b'"') else path)
