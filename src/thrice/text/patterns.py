"""The patterns and globs of a watch. Anyone may have written them, so each search has a time limit."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from functools import lru_cache
from re import _parser  # type: ignore[attr-defined]  # no public module gives a pattern's tree
from time import process_time
from typing import Any

import regex

from thrice.text.shell import Command, parse_commands

MAX_PATTERN = 400
_MOST_REPEATS = 1000  # the engine writes out each counted repeat
_SEARCH_SECONDS, _TOTAL_SECONDS = 0.25, 2.0
_QUOTED = re.compile(r"""(["']).*\1""", re.DOTALL)  # to a word's last quote, as `"$(… "…")"` nests them
_PRINTERS = ("echo", "printf")
_WORD = re.compile(r"[a-z0-9_-]{2,}")


class PatternError(ValueError):
    """Its message ends a sentence that starts with the pattern's name."""


class Pattern:
    """It gives up for good once its searches have taken too long, singly or together."""

    def __init__(self, source: str, *, any_case: bool = False) -> None:
        self.source, self._left = source, _TOTAL_SECONDS
        self._compiled = _compiled(source, any_case)

    def finds(self, text: str) -> bool:
        start = process_time()
        try:
            if self._left <= 0:
                raise TimeoutError
            return self._compiled.search(text, timeout=_SEARCH_SECONDS) is not None
        except TimeoutError:
            raise PatternError("takes too long to match") from None
        finally:
            self._left -= process_time() - start


@lru_cache(256)
def _compiled(source: str, any_case: bool) -> regex.Pattern[str]:
    if len(source) > MAX_PATTERN:
        raise PatternError(f"is over {MAX_PATTERN} characters")
    if math.prod(max(int(least), 1) for least in re.findall(r"\{(\d+)", source)) > _MOST_REPEATS:
        raise PatternError("repeats too often")
    try:
        _parser.parse(source)  # Python's own syntax has no recursion
        return regex.compile(source, regex.MULTILINE | regex.IGNORECASE * any_case)
    except (re.error, regex.error, OverflowError, RecursionError) as error:
        raise PatternError(f"is no regular expression: {error}") from None


def needed_words(source: str) -> list[list[str]]:
    """Lower-case words that rule a text out cheaply: whatever matches holds one word of each list."""
    return _needed(_parser.parse(source))


def _needed(parts: Iterable[tuple[Any, Any]]) -> list[list[str]]:
    needed, literal = [], ""
    for kind, value in parts:
        literal += chr(value).lower() if kind is _parser.LITERAL else " "
        if kind is _parser.SUBPATTERN:
            needed += _needed(value[-1])
        elif kind is _parser.BRANCH and all(choices := [_needed(choice) for choice in value[1]]):
            needed.append([word for choice in choices for word in max(choice, key=lambda one: len(one[0]))])
    return needed + [[word] for word in _WORD.findall(literal)]


def may_match(needed: list[list[str]], text: str) -> bool:
    text = text.lower()
    return all(any(word in text for word in words) for words in needed)


def commands_matching(
    pattern: Pattern, unless: Pattern | None, call: str, shell: str, folder_after: Callable[[str], str]
) -> Iterator[tuple[Command, bool]]:
    """Each command of a call that matches, and whether it is excused.

    `folder_after` gives the folder, from the repository's root, that a `cd` to its argument leads to.
    """
    for command in parse_commands(call, shell):
        beside = [
            one for pipe in (command.fed_by, command.feeds) if pipe for one in parse_commands(pipe, shell)
        ]
        for line in map(unquoted_line, (command, *beside)):
            if pattern.finds(line):
                folder = folder_after(command.directory)
                setting = filter(None, (folder and f"cd {folder}", command.setup, line))
                yield command, bool(unless and (unless.finds(line) or unless.finds(" && ".join(setting))))


def unquoted_line(command: Command) -> str:
    """The command, with nothing between its quotes. What it only prints counts as quoted."""
    words = command.words[:1] if command.words[0] in _PRINTERS else command.words
    return " ".join(_QUOTED.sub(r"\1\1", word) for word in (*command.environment, *words, *command.redirects))


def is_among(path: str, globs: Iterable[str]) -> bool:
    """As in .gitignore, a glob with no slash holds in any folder, and a folder stands for all in it."""
    for glob in (glob.removeprefix("./") for glob in globs):
        forms = {glob, glob.replace("**/", ""), *[f"*/{glob}"] * ("/" not in glob.rstrip("/"))}
        if any(fnmatchcase(path, end) for form in forms for end in (form, f"{form.rstrip('/')}/*")):
            return True
    return False
