"""Undoes one layer of backslash, percent and HTML escapes, and keeps track of where each character was."""

import html
import re
from bisect import bisect_right
from typing import NamedTuple

_ESCAPE = re.compile(
    r"\\(?:(?P<colour>(?:033|e|E|x1[bB]|u001[bB])\[[\d;]*[A-Za-z])|(?:u00|x)(?P<hex>[0-7][0-9a-fA-F])"
    r"|(?P<octal>[01][0-7]{2})|(?P<letter>[abfnrtv0\\/\"']))"
    r"|%(?P<percent>[0-7][0-9a-fA-F])"
    r"|&(?P<entity>#\d{1,3}|#[xX][0-9a-fA-F]{1,2}|quot|apos|amp|lt|gt);"
)
_LETTERS = {"n": "\n", "r": "\n", "t": "\t", **dict.fromkeys("abfv0", " ")}

# Lower-case text, one of which is in anything that `unescape` would change.
ESCAPE_CUES = ("\\", "&#", "&quot;", "&apos;", "&amp;", "&lt;", "&gt;", *(f"%{digit}" for digit in range(8)))


class Unescaped(NamedTuple):
    text: str
    places: list[int]  # just after each character that was an escape
    sources: list[int]  # the same places in the original

    def source_of(self, place: int) -> int:
        before = bisect_right(self.places, place) - 1
        return place if before < 0 else self.sources[before] + place - self.places[before]


def unescape(text: str) -> Unescaped:
    parts: list[str] = []
    places: list[int] = []
    sources: list[int] = []
    length = done = 0
    # In a query string, a plus is a space.
    plain = text.replace("+", " ") if "+" in text and re.search("%[0-7][0-9A-Fa-f]", text) else text
    for escape in _ESCAPE.finditer(text):
        parts += plain[done : escape.start()], _character(escape)
        length += escape.start() - done + 1
        done = escape.end()
        places.append(length)
        sources.append(done)
    return Unescaped("".join(parts) + plain[done:], places, sources)


def _character(escape: re.Match[str]) -> str:
    if letter := escape["letter"]:
        return _LETTERS.get(letter, letter)
    if code := escape["hex"] or escape["percent"]:
        return chr(int(code, 16))
    if escape["octal"]:
        return chr(int(escape["octal"], 8))
    return (escape["entity"] and html.unescape(escape[0])) or " "
