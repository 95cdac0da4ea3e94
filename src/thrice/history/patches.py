"""The `apply_patch` format, in which Codex and OpenCode change several files with one call."""

import re

from thrice.history.calls import Transcript
from thrice.history.fields import resolved

_FILE_HEADER = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)$", re.MULTILINE)


def split_patch(patch: str) -> dict[str, str]:
    """Each file's part of the patch, by path."""
    pieces = _FILE_HEADER.split(patch)
    return dict(zip(map(str.strip, pieces[1::2]), pieces[2::2], strict=True))


def add_edits(transcript: Transcript, call_id: str, diffs: dict[str, str]) -> list[str]:
    """Adds one edit per file, and gives their call ids."""
    calls = []
    for number, (path, diff) in enumerate(diffs.items()):
        calls.append(f"{call_id}#{number}" if number and call_id else call_id)
        new, old = (
            "\n".join(line[1:] for line in diff.splitlines() if line.startswith(sign)) for sign in "+-"
        )
        transcript.edit(calls[-1], resolved(transcript.cwd, path), new, old)
    return calls
