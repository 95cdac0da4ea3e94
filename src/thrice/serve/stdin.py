"""Mends MCP requests before the SDK, which refuses a whole request over one lone surrogate.

JavaScript clients send one whenever they cut a string in the middle of an emoji.
"""

import io
import re
import sys
from typing import IO, Any

# Escaped backslashes and whole pairs are matched too, so that neither is taken for a lone one.
_ESCAPES = re.compile(rb"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f][0-9a-f]{2})", re.IGNORECASE)


def without_lone_surrogates(line: bytes) -> bytes:
    return _ESCAPES.sub(lambda match: rb"\ufffd" if match[1] else match[0], line)


def repair_stdin() -> None:
    sys.stdin = io.TextIOWrapper(io.BufferedReader(_MendedLines(sys.stdin.buffer)), encoding="utf-8")


class _MendedLines(io.RawIOBase):
    def __init__(self, source: IO[bytes]) -> None:
        self._source = source
        self._pending = io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if size := self._pending.readinto(buffer):
            return size
        self._pending = io.BytesIO(without_lone_surrogates(self._source.readline()))
        return self._pending.readinto(buffer)
