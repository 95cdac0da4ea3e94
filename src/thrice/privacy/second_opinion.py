"""Finds values that may be secrets by how they look. It shares no rule with the redactor, on purpose.

It is too eager to redact by, so it only asks the person, before a commit.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

_WORD = re.compile(r"(?<![\\%])[A-Za-z0-9][\w+!@#$^*~-]{7,}+", re.ASCII)
_BASE64 = re.compile(
    r"(?<![\w/.:-])[A-Za-z0-9+]+/[A-Za-z0-9+/]++(?![\w.-])"
)  # a slash would split it into words
_ESCAPE = re.compile(r"\\[nrt]|\\u00\w\w|\\x\w\w|%[0-7][0-9A-F]")
_HEX = re.compile(r"(?i)(?:0x)?[0-9a-f-]+")
_TELLING = re.compile(
    r"(?i)secret|passw|passphrase|credential|(?<![a-z])(?:token|pass|pwd|auth|login|bearer|(?:api)?key)(?![a-z])"
)
# What comes just before an id or a digest.
_LABEL = re.compile(
    r"(?:(?:(?<![A-Za-z])(?i:id|uuid|sha\d*|md5|h1|hash|digest|commit|rev|cursor|signature)|[a-z]Id)s?[^\w\n]{1,5}"
    r"|(?:sha\d+-|h1:|base64,|ssh-\w+ )[\w+/]*)$"
)
# A digest, a typed id, a ULID, or a GitHub node id.
_ID = re.compile(
    r"sha\d+-|(?!sk|rk|key|tok|pat|sec|api)[a-z]{2,8}_0\d|0[0-9A-HJKMNP-TV-Z]{25}$|[A-Z]{1,6}_(?:kw|kg|lA)"
)
_READABLE = re.compile(r"[A-Z][a-z]{2,}|[a-z]{4,}|[A-Z]{3,}(?![a-z])|\d{4,}")
_VOWEL = re.compile(r"(?i)[aeiou\d]")
_NEAR = 60  # characters


def suspects_in(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each value that is random, or is like a password and follows a telling word."""
    text = _ESCAPE.sub(lambda escape: " " * len(escape[0]), text)
    whole = [run for run in _BASE64.finditer(text) if _is_random(run[0].replace("/", ""), 24)]
    words = [
        w for w in _WORD.finditer(text) if not any(run.start() <= w.start() < run.end() for run in whole)
    ]
    for word in whole + words:
        before = text[max(word.start() - 200, 0) : word.start()].rpartition("\n")[2]
        if _LABEL.search(before) or _ID.match(word[0]):
            continue
        is_told = _TELLING.search(before[-_NEAR:]) is not None
        if _HEX.fullmatch(word[0]):  # on its own, it is a digest or an id
            is_suspect = len(word[0]) >= 32 and _TELLING.search(before[-20:]) is not None
        elif _is_in_a_file_name(before, text[word.end() : word.end() + 2]):
            is_suspect = False
        else:
            is_suspect = (
                word in whole
                or _is_random(word[0], 12 if is_told else 20)
                or (is_told and _is_password(word[0]))
            )
        if is_suspect:
            yield word.span()


def _is_in_a_file_name(before: str, after: str) -> bool:
    opening = re.split(r"[\s\"'`=(]", before)[-1]
    return opening.startswith(("/", "~/", "./", "../")) or re.fullmatch(r"\.[a-z]", after) is not None


def _is_random(word: str, shortest: int) -> bool:
    """Random text keeps changing between digits, capitals and small letters, and spells few words."""
    parts = [part for part in re.split(r"[\W_]+", word) if not _HEX.fullmatch(part)]
    kinds = [(character.isdigit(), character.isupper()) for character in "".join(parts)]
    if len(kinds) < shortest or max(map(len, parts)) < shortest // 2 or len(set(word)) < shortest // 2:
        return False
    changes = sum(first != second for first, second in pairwise(kinds))
    readable = sum(len(run) for part in parts for run in _READABLE.findall(part) if _VOWEL.search(run))
    if word.islower() or word.isupper():
        return max(map(len, parts)) >= shortest and changes >= len(kinds) * 0.2
    return changes >= len(kinds) * 0.4 and readable <= len(kinds) * 0.5


def _is_password(word: str) -> bool:
    """It has what a password policy asks for: both cases, a digit and a sign."""
    return all(re.search(kind, word) for kind in ("[a-z]", "[A-Z]", r"\d", "[!@#$^*]"))
