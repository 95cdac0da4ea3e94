"""Small text helpers that every layer shares."""

import re
from collections.abc import Callable
from functools import cache

_ANSI = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))")
# Control characters can make a terminal show what a file does not hold. Invisible ones reach a model
# and not its reviewer: they are Unicode's default-ignorable code points.
_ASCII_CONTROLS = bytes([*range(9), *range(11, 32), 127])
_UNSAFE = (
    "\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f"
    "\u2028-\u202e\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb\ufffe\uffff"
    "\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff"
)
UNSAFE_RANGES = [(ord(first), ord(last or first)) for first, last in re.findall("(?s)(.)(?:-(.))?", _UNSAFE)]
_WIDE = f"[^\x00-\x7f{_UNSAFE}]"
# Some of them spell a word or an emoji, where one stands beside a visible character that is not ASCII.
_SPELLING = (
    f"(?<={_WIDE})(?:[\u180b-\u180d\ufe00-\ufe0f]\u200d?|[\u200c-\u200f])|[\u200c-\u200f](?={_WIDE})"
    "|\ufe0f(?=\u20e3)|(?<=[\u3400-\u9fff])[\U000e0100-\U000e011f]"  # a keycap; a variant of a kanji
    "|(?<=\U0001f3f4)\U000e0067\U000e0062[\U000e0061-\U000e007a]{3}\U000e007f"  # a British flag
)
_HIDDEN = f"(?=[{_UNSAFE}])(?:({_SPELLING})|[{_UNSAFE}])"
_NAME = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")
MAX_NAME_LENGTH = 64


def printable(text: str) -> str:
    """Text that is safe to store and show: no escapes, lone surrogates, controls or invisible characters."""
    if text.isascii() and len(text.encode().translate(None, _ASCII_CONTROLS)) == len(text):
        return text
    return re.sub("[\ud800-\udfff]", "\ufffd", re.sub(_HIDDEN, r"\1", _ANSI.sub("", text)))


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
    from Stemmer import Stemmer  # type: ignore[import-not-found]

    stem_word: Callable[[str], str] = Stemmer("english").stemWord
    return stem_word


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def join_words(items: list[str], conjunction: str = "and") -> str:
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}"
