"""Removes secrets, e-mail addresses and home folders from text before anything stores it."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from typing import Any, NamedTuple

from thrice.cues import cue_finder
from thrice.privacy.commands import COMMANDS
from thrice.privacy.escapes import ESCAPE_CUES, unescape
from thrice.privacy.secrets import CONTEXTS, TOKENS
from thrice.text import UNSAFE_RANGES, printable

REDACTED = "[REDACTED]"
EMAIL = "[EMAIL]"
HOME = "~"
RULES = (*TOKENS, *CONTEXTS, *COMMANDS)

# Variables, placeholders and plain switches only say where a secret comes from.
_NO_SECRET = re.compile(
    r"\$(?:[A-Za-z_]\w*|\{\w+\}|\d)|\$(?:\(|\{\{).*|<[\w -]+>|\{\{.*|%\w+%|\[(?:REDACTED|EMAIL)\].*|\*+"
    r"|(?:\[[A-Z]*)?…"
    r"|(?i:true|false|null|none|undefined|yes|no)|(?:process\.env|os\.environ|os\.getenv)\b.*",
    re.DOTALL,
)
_EMAIL = re.compile(
    r"(?<![\w.+%-])(?!git@)[\w.+%-]{1,64}+@(?!\dx\.)(?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,}\b(?!:\S)"
)
_DOMAIN = re.compile(r"@(?:[A-Za-z0-9-]+\.)+[A-Za-z]{2}")  # far quicker to look for than a whole address
_HOME = re.compile(r"/(?<![\w.~]/)(?:Users|home)/[\w.@-]+|/(?<![\w.~]/)root(?=/)")
_WINDOWS_HOME = re.compile(r"(?i)\b[A-Z]:(?:\\+|/)Users(?:\\+|/)[\w.@-]+|/mnt/[a-z]/Users/[\w.@-]+")
_ENCODED_HOME = re.compile(r"/-(?P<s>(?:Users|home)-[\w.]+)")  # as agents name their per-project folders
_SECRET_KEY = re.compile(
    r"(?i)(?:secret|token|passw(?:or)?d|passphrase|(?:api|access|private)[_-]?key|auth\w*on)$"
)
_compiled = cache(re.compile)

# What a text can need: a rule, by its place in RULES, or one of the four steps after them.
_UNPRINTABLE, _ADDRESS, _FOLDER, _ESCAPED = range(len(RULES), len(RULES) + 4)
_MAX_LAYERS = 4  # of escapes within escapes
_TEST_PASSED = b" PASS:"  # no rule takes this for a password, and three slow ones would have to look


class Find(NamedTuple):
    start: int
    end: int
    kind: str
    replacement: str = REDACTED


@lru_cache(1)
def _need_finder(home: str) -> Callable[[str], set[int]]:
    """Finds every cue in one pass. Most text has none, and so is spared every pattern."""
    needs_by_cue: dict[bytes, list[int]] = defaultdict(list)
    others = ((), ("@",), (home, "users", "/home/", "/root/", "-home-"), ESCAPE_CUES)
    for need, cues in enumerate((*(rule.cues for rule in RULES), *others)):
        for cue in cues:
            needs_by_cue[cue.encode(errors="surrogatepass").lower()].append(need)
    for opening in _unprintable_openings():
        needs_by_cue[opening].append(_UNPRINTABLE)
    find = cue_finder(needs_by_cue)

    def needs_of(text: str) -> set[int]:
        found = find(text.encode("utf-8", "surrogatepass").replace(_TEST_PASSED, b" :").lower())
        return {need for _, cue in found for need in needs_by_cue[cue]}

    return needs_of


@lru_cache(1)
def _unprintable_openings() -> set[bytes]:
    """The first bytes of each character that `printable` may change."""
    points = (point for first, last in UNSAFE_RANGES for point in range(first, last + 1))
    surrogates = {bytes((0xED, second)) for second in range(0xA0, 0xC0)}
    return {chr(point).encode()[:3] for point in points} | surrogates


class Redactor:
    """Call it on text. `extra` holds a repository's own patterns, from the `redact` setting."""

    def __init__(self, extra: Iterable[str] = ()) -> None:
        self._extra = [re.compile(pattern) for pattern in extra]
        home = os.path.expanduser("~").rstrip("/\\")
        self._home = home if len(home) > 1 else "\0"
        self._home_pattern = re.compile(rf"(?<![\w.~]){re.escape(self._home)}(?![\w.-])")
        self._needs_of = _need_finder(self._home)
        self.remembering = lru_cache(4096)(self.__call__)  # for text that recurs, such as paths

    def __call__(self, text: str) -> str:
        needs = self._needs_of(text)
        if not needs and not self._extra:
            return text
        if _UNPRINTABLE in needs:
            text = printable(text)
            needs = self._needs_of(text)
        return _replaced(text, self._finds(text, needs))

    def value(self, value: Any) -> Any:
        """Redacts every string in a JSON value, and whatever is stored under a secret's name."""
        if isinstance(value, str):
            return self(value)
        if isinstance(value, list):
            return [self.value(item) for item in value]
        if isinstance(value, dict):
            return {
                self(str(key)): REDACTED if _is_secret_field(str(key), item) else self.value(item)
                for key, item in value.items()
            }
        return value

    def finds_in(self, text: str) -> list[Find]:
        """Everything that redaction would replace, in order."""
        return _merged(self._finds(text, self._needs_of(text)))

    def without_secrets(self, text: str) -> str:
        return _replaced(text, [find for find in self.finds_in(text) if find.replacement != HOME])

    def without_homes(self, text: str) -> str:
        return _replaced(text, list(self._homes(text)))

    def _finds(self, text: str, needs: set[int], layer: int = 0) -> list[Find]:
        finds: list[Find] = []
        for pattern in self._extra:
            finds += _secrets(pattern, text, "match for the `redact` setting")
        for need in needs:
            if need < _UNPRINTABLE:
                finds += _secrets(_compiled(RULES[need].pattern), text, RULES[need].name)
        if _ADDRESS in needs and (domain := _DOMAIN.search(text)):
            addresses = _EMAIL.finditer(text, text.rfind(" ", 0, domain.start()) + 1)
            finds += [Find(*address.span(), "e-mail address", EMAIL) for address in addresses]
        if _FOLDER in needs:
            finds += self._homes(text)
        if _ESCAPED in needs and layer < _MAX_LAYERS and (plain := unescape(text)).places:
            finds += [
                find._replace(start=plain.source_of(find.start), end=plain.source_of(find.end))
                for find in self._finds(plain.text, self._needs_of(plain.text), layer + 1)
            ]
        return finds

    def _homes(self, text: str) -> Iterator[Find]:
        patterns = [_HOME]
        if self._home in text:
            patterns.append(self._home_pattern)
        if ":/Users" in text or "\\Users" in text or "/mnt/" in text:
            patterns.append(_WINDOWS_HOME)
        if "/-" in text:
            patterns.append(_ENCODED_HOME)
        for pattern in patterns:
            for match in pattern.finditer(text):
                yield Find(*match.span(match.lastindex or 0), "home folder", HOME)


def _secrets(pattern: re.Pattern[str], text: str, kind: str) -> Iterator[Find]:
    """The pattern's group `s`, or else its whole match, without the quotes around it."""
    for match in pattern.finditer(text):
        start, end = match.span("s" if match.groupdict().get("s") is not None else 0)
        found = text[start:end]
        secret = found.removeprefix("\\").lstrip("\"'").rstrip("\"'").removesuffix("\\")
        if secret and not _NO_SECRET.fullmatch(secret):
            start += found.index(secret)
            yield Find(start, start + len(secret), kind)


def _merged(finds: list[Find]) -> list[Find]:
    """Joins finds that overlap. Where one of them is a secret, so is the whole."""
    merged: list[Find] = []
    for find in sorted(finds):
        if merged and find.start < merged[-1].end:
            last = merged.pop()
            leading = find if find.replacement == REDACTED != last.replacement else last
            find = leading._replace(start=last.start, end=max(last.end, find.end))
        merged.append(find)
    return merged


def _replaced(text: str, finds: list[Find]) -> str:
    if not finds:
        return text
    parts: list[str] = []
    done = 0
    for find in _merged(finds):
        parts += text[done : find.start], find.replacement
        done = find.end
    return "".join(parts) + text[done:]


def _is_secret_field(key: str, value: object) -> bool:
    if isinstance(value, bool) or not isinstance(value, str | int) or value == "":
        return False
    return bool(_SECRET_KEY.search(key)) and not _NO_SECRET.fullmatch(str(value))
