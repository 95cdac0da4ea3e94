"""Secrets in text that a person wrote. Such text is full of examples, so only a sure case counts."""

import re
from collections.abc import Iterator

from thrice.privacy.redact import REDACTED, Find, Redactor
from thrice.privacy.second_opinion import suspects_in
from thrice.privacy.secrets import TOKENS

_KNOWN_BY_FORM = {rule.name for rule in TOKENS}
_MADE_UP = re.compile(r"(?i)x{4}|\.\.\.|…|your|example|sample|dummy|fake|placeholder|redacted|123456|abcdef")
_WORDS = re.compile(r"[a-z_-]+|[A-Z_-]+")


def leaks_in(text: str) -> Iterator[Find]:
    """Tokens of a known form, and random values under a secret's name."""
    for find in Redactor().finds_in(text):
        value = text[find.start : find.end]
        if find.replacement != REDACTED or _WORDS.fullmatch(value) or _MADE_UP.search(value[:200]):
            continue
        line_start = text.rfind("\n", 0, find.start) + 1
        suspects = suspects_in(text[line_start : find.end])
        if find.kind in _KNOWN_BY_FORM or any(line_start + end > find.start for _, end in suspects):
            yield find
