"""Small text helpers that every layer shares."""

import re
from collections.abc import Callable
from functools import cache

_ANSI = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))")
# Control and bidirectional-override characters: either can make a terminal show what a file does not hold.
_ASCII_CONTROLS = bytes([*range(9), *range(11, 32), 127])
_WIDE_CONTROLS = (*range(0x80, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A), 0xFFFE, 0xFFFF)
UNSAFE_CHARACTERS = "".join(map(chr, (*_ASCII_CONTROLS, *_WIDE_CONTROLS)))
_UNSAFE = re.compile(f"[{UNSAFE_CHARACTERS}]")
_NAME = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")
MAX_NAME_LENGTH = 64


def printable(text: str) -> str:
    """Text that is safe to store and to show: no escapes, control characters or lone surrogates."""
    if text.isprintable():
        return text
    if text.isascii() and len(text.encode().translate(None, _ASCII_CONTROLS)) == len(text):
        return text
    return re.sub("[\ud800-\udfff]", "\ufffd", _UNSAFE.sub("", _ANSI.sub("", text)))


def one_line(text: str, limit: int = 200) -> str:
    return shorten(" ".join(printable(text).split()), limit)


def shorten(text: str, limit: int) -> str:
    """Cuts text to `limit` characters. Redact first: a cut secret is no longer recognised."""
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def slug(text: str, limit: int = MAX_NAME_LENGTH) -> str:
    """Lower-case words joined by hyphens: safe as a skill name and as one path component."""
    joined = "-".join(re.findall(r"[a-z0-9]+", text.lower()))
    if len(joined) <= limit:
        return joined
    return joined[: limit + 1].rpartition("-")[0] or joined[:limit]


def is_skill_name(text: str) -> bool:
    return len(text) <= MAX_NAME_LENGTH and _NAME.fullmatch(text) is not None


@cache
def stem(word: str) -> str:
    return _stemmer()(word)


@cache
def _stemmer() -> Callable[[str], str]:
    import snowballstemmer  # slow to import; it runs in C, since PyStemmer is installed

    stem_word: Callable[[str], str] = snowballstemmer.stemmer("english").stemWord
    return stem_word


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def join_words(items: list[str], conjunction: str = "and") -> str:
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}"
