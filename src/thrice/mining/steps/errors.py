"""What a command's output says went wrong. Answers are remembered, since several detectors ask."""

import re
from functools import lru_cache

from thrice.mining.knowledge import FAILURE, MISSING, MISUSE
from thrice.text import one_line

_EXIT_CODE = re.compile(r"(?i)^(?:exit (?:code|status):? \d+|…)$")


@lru_cache(1024)
def error_line(output: str) -> str:
    """The line that best says what went wrong."""
    lines = [line for line in map(str.strip, output.splitlines()) if line and not _EXIT_CODE.match(line)]
    text = "\n".join(lines)
    if line := MISUSE.search(text) or FAILURE.search(text) or MISSING.search(text):
        message = re.search(r'"message": ?"((?:[^"\\]|\\.)+)"', line)
        return one_line(message[1] if message else line, 120)
    return one_line(lines[-1], 120) if lines else ""


@lru_cache(1024)
def error_lines(output: str) -> list[str]:
    return [*FAILURE.lines_in(output), *MISUSE.lines_in(output)]
