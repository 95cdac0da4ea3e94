"""A command of the person's own as a writer. It reads the prompt on stdin, and prints the reply."""

import os
import re
import shlex
from contextlib import suppress
from pathlib import Path

from thrice.reading.writers.program import Program
from thrice.reading.writers.replies import Schema, answer_among, failure

_WINDOWS_PATH = re.compile(r"""\s*["']?(?:[A-Za-z]:|\\)\\""")


def payer(program: Program) -> str:
    return "It runs your own command, and is billed as you have set that up."


def ask(program: Program, prompt: str, schema: Schema, folder: Path) -> str:
    ending = program.run([], prompt, folder)
    if (ending.status == 0 and ending.output.strip()) or answer_among([ending.output], schema):
        return ending.output
    raise failure(program, ending, f"{ending.output}\n{ending.errors}", "Give it a login or a key")


def words_of(setting: object) -> list[str]:
    """The words of `polish.command`, which is a list or a line. Empty if it is not a command."""
    if not isinstance(setting, str):
        return list(map(str, setting)) if isinstance(setting, list) else []
    if os.path.isabs(setting) and os.path.isfile(setting):  # a path with spaces needs no quotes
        return [setting]
    if os.name == "nt" or _WINDOWS_PATH.match(setting):
        # A backslash is part of a path there, and so may an apostrophe be.
        return _split(setting, quotes="\"'", escape="") or _split(setting, quotes='"', escape="")
    return _split(setting, quotes="\"'", escape="\\")


def _split(line: str, *, quotes: str, escape: str) -> list[str]:
    words = shlex.shlex(line, posix=True)
    words.whitespace_split, words.commenters, words.quotes, words.escape = True, "", quotes, escape
    with suppress(ValueError):
        return list(words)
    return []
