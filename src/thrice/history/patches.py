"""The `apply_patch` format, in which Codex and OpenCode change several files with one call."""

import re
from typing import NamedTuple

from thrice.history.calls import Transcript
from thrice.history.fields import resolved

_FILE_HEADER = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+)$", re.MULTILINE)


class FilePatch(NamedTuple):
    diff: str
    is_new: bool


def split_patch(patch: str) -> dict[str, FilePatch]:
    """Each file's part of the patch, by path."""
    pieces = _FILE_HEADER.split(patch)
    return {
        path.strip(): FilePatch(diff, action == "Add")
        for action, path, diff in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True)
    }


def add_edits(transcript: Transcript, call_id: str, changes: dict[str, FilePatch]) -> list[str]:
    """Adds one edit per file, and gives their call ids."""
    calls = []
    for number, (path, change) in enumerate(changes.items()):
        calls.append(f"{call_id}#{number}" if number and call_id else call_id)
        lines = change.diff.splitlines()
        new, old = ("\n".join(line[1:] for line in lines if line.startswith(sign)) for sign in "+-")
        old = old or "\n" * (not change.is_new)  # lines that are only added are still not the whole file
        transcript.edit(calls[-1], resolved(transcript.cwd, path), new, old, created=change.is_new)
    return calls
