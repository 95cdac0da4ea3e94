"""Removes secrets, e-mail addresses and home folders from text before anything stores it."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from typing import Any

from ahocorasick_rs import BytesAhoCorasick, Implementation

from thrice.privacy.secrets import CONTEXTS, TOKENS, Rule
from thrice.text import UNSAFE_CHARACTERS, printable

REDACTED = "[REDACTED]"
EMAIL = "[EMAIL]"

# Variables, placeholders and plain switches only say where a secret comes from.
_NO_SECRET = re.compile(
    r"\$(?:[A-Za-z_]\w*|\{\w+\}|\d)|\$(?:\(|\{\{).*|<[\w -]+>|\{\{.*|%\w+%|\[(?:REDACTED|EMAIL)\].*|\*+|…"
    r"|(?i:true|false|null|none|undefined|yes|no)|(?:process\.env|os\.environ|os\.getenv)\b.*",
    re.DOTALL,
)
_EMAIL = re.compile(
    r"(?<![\w.+%-])(?!git@)[\w.+%-]{1,64}+@(?!\dx\.)(?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,}\b(?!:\S)"
)
_DOMAIN = re.compile(r"@(?:[A-Za-z0-9-]+\.)+[A-Za-z]{2}")  # far quicker to look for than a whole address
_HOME = re.compile(r"/(?<![\w.~]/)(?:Users|home)/[\w.@-]+|/(?<![\w.~]/)root(?=/)")
_WINDOWS_HOME = re.compile(r"(?i)\b[A-Z]:(?:\\{1,2}|/)Users(?:\\{1,2}|/)[\w.@-]+|/mnt/[a-z]/Users/[\w.@-]+")
_ENCODED_HOME = re.compile(r"/-(?:Users|home)-[\w.]+")  # as agents name their per-project folders
_SECRET_KEY = re.compile(
    r"(?i)(?:secret|token|passw(?:or)?d|passphrase|(?:api|access|private)[_-]?key|auth\w*on)$"
)
_compiled = cache(re.compile)

# What a text can need: a rule, by its place here, or one of the three steps after them.
_RULES = (*TOKENS, *CONTEXTS)
_UNPRINTABLE, _ADDRESS, _FOLDER = range(len(_RULES), len(_RULES) + 3)
_TEST_PASSED = b" PASS:"  # no rule takes this for a password, and three slow ones would have to look
_SURROGATES = [bytes((0xED, second)) for second in range(0xA0, 0xC0)]


@cache
def _need_finder(home: str) -> Callable[[str], set[int]]:
    """Finds every cue in one pass. Most text has none, and so is spared every pattern."""
    needs_by_cue: dict[str, list[int]] = defaultdict(list)
    others = (UNSAFE_CHARACTERS, ("@",), (home, "users", "/home/", "/root/", "-home-"))
    for need, cues in enumerate((*(rule.cues for rule in _RULES), *others)):
        for cue in cues:
            needs_by_cue[cue].append(need)
    patterns = [*(cue.encode(errors="surrogatepass").lower() for cue in needs_by_cue), *_SURROGATES]
    needs = [*needs_by_cue.values(), *[[_UNPRINTABLE]] * len(_SURROGATES)]
    find = BytesAhoCorasick(patterns, implementation=Implementation.DFA).find_matches_as_indexes

    def needs_of(text: str) -> set[int]:
        found = find(text.encode("utf-8", "surrogatepass").replace(_TEST_PASSED, b" :").lower(), True)
        return {need for match in found for need in needs[match[0]]} if found else set()

    return needs_of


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
        text = self._without_secrets(text, needs)
        return self.without_homes(text) if _FOLDER in needs else text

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

    def secrets_in(self, text: str) -> list[tuple[int, str]]:
        """The line and kind of each secret in the text, without its value."""
        patterns = [(rule.name, _compiled(rule.pattern)) for rule in _rules_among(self._needs_of(text))]
        patterns += [("match for the `redact` setting", pattern) for pattern in self._extra]
        return sorted(
            {
                (text.count("\n", 0, match.start()) + 1, name)
                for name, pattern in patterns
                for match in pattern.finditer(text)
                if _blank(match) != match[0]
            }
        )

    def without_secrets(self, text: str) -> str:
        return self._without_secrets(text, self._needs_of(text))

    def without_homes(self, text: str) -> str:
        if self._home in text:
            text = self._home_pattern.sub("~", text)
        if "Users" in text or "/home/" in text or "/root/" in text or "-home-" in text:
            if ":/Users" in text or "\\Users" in text or "/mnt/" in text:
                text = _WINDOWS_HOME.sub("~", text)
            text = _HOME.sub("~", text)
            if "/-" in text:
                text = _ENCODED_HOME.sub("/-~", text)
        return text

    def _without_secrets(self, text: str, needs: set[int]) -> str:
        for pattern in self._extra:
            text = pattern.sub(_blank, text)
        for rule in _rules_among(needs):
            text = _compiled(rule.pattern).sub(_blank, text)
        if _ADDRESS in needs and (domain := _DOMAIN.search(text)):
            start = text.rfind(" ", 0, domain.start()) + 1
            return text[:start] + _EMAIL.sub(EMAIL, text[start:])
        return text


def _rules_among(needs: set[int]) -> list[Rule]:
    return [_RULES[need] for need in sorted(needs) if need < _UNPRINTABLE]


def _blank(match: re.Match[str]) -> str:
    start, end = match.span("s" if "s" in match.re.groupindex else 0)
    if start < 0:
        return REDACTED
    found = match.string[start:end]
    secret = found.removeprefix("\\").lstrip("\"'").rstrip("\"'").removesuffix("\\")
    if not secret or _NO_SECRET.fullmatch(secret):
        return match[0]
    kept_quotes = found.replace(secret, REDACTED, 1)
    return match.string[match.start() : start] + kept_quotes + match.string[end : match.end()]


def _is_secret_field(key: str, value: object) -> bool:
    if isinstance(value, bool) or not isinstance(value, str | int) or value == "":
        return False
    return bool(_SECRET_KEY.search(key)) and not _NO_SECRET.fullmatch(str(value))
