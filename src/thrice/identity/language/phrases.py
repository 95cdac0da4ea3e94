"""Compiles phrases.toml. Its patterns read text as `spaced` gives it."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

_DATA = tomllib.loads(Path(__file__).with_name("phrases.toml").read_text(encoding="utf-8"))
FRAMES: dict[str, list[str]] = _DATA["frames"]
# The words that the patterns look for, which are therefore no names. A final s is left off.
CUE_WORDS = frozenset(re.findall(r"([a-z][a-z-]+?)s?(?![a-z-])", " ".join(_DATA["words"].values())))


@cache
def pattern(template: str) -> re.Pattern[str]:
    return re.compile(_expanded(template))


def spaced(words: Iterable[str]) -> str:
    return "".join(f" {word}" for word in words if word) + " "


def _expanded(template: str) -> str:
    return re.sub(r"\{([a-z_]+)\}", lambda name: _any_of(_DATA["words"][name[1]]), template)


def _any_of(entries: str) -> str:
    return f"(?:{'|'.join(_expanded(entry).replace('_', ' ') for entry in entries.split())})"
