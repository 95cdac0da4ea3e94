"""Names in code, in any language: which a text holds, and how else each may be spelled."""

import re
import string
from collections.abc import Iterable

_WORD_BYTES = f"{string.ascii_letters}{string.digits}_-".encode()
_ONLY_WORDS = bytes(byte if byte in _WORD_BYTES else ord(" ") for byte in range(256))
_COMMENT_LINE = re.compile(rb"\n[ \t]*+(?:# |//|/\*|\* ).*")
_PROSE = re.compile(
    r"(?i)\.(?:md[cx]?|markdown|rst|adoc)(?:\.\w+)?$"
    r"|(?:^|/)(?:\.cursorrules|(?:changelog|changes|news)(?:\.txt)?)$"
)


def is_prose(path: str) -> bool:
    """A changelog or an old plan keeps a name long after the code has lost it."""
    return _PROSE.search(path) is not None


def without_comments(code: bytes) -> bytes:
    """A comment, too, may tell of what is gone. Only whole lines are taken for comments."""
    return _COMMENT_LINE.sub(b"", b"\n" + code)


def words_in(texts: Iterable[bytes]) -> set[bytes]:
    """A word with hyphens counts whole, and in its parts."""
    words: set[bytes] = set()
    for text in texts:
        words.update(text.translate(_ONLY_WORDS).split())
    hyphenated = [word for word in words if b"-" in word]
    words.update((word.strip(b"-") for word in hyphenated), b"-".join(hyphenated).split(b"-"))
    return words


def spellings(name: str) -> set[bytes]:
    """Parsers make `--dry-run` from "dry-run" or `dry_run`. A flag of one word needs its dashes.

    Code imports RapidFuzz as `rapidfuzz`.
    """
    bare = name.removeprefix("--")
    if bare != name and "-" in bare:
        return {bare.encode(), bare.replace("-", "_").encode()}
    is_brand_like = name.isalnum() and re.match(r"[A-Z].*[a-z][A-Z]", name)
    return {name.encode(), name.lower().encode()} if is_brand_like else {name.encode()}


def is_put_together(name: str, words: set[bytes]) -> bool:
    """As `SHOP_CACHE_DIR` is, by code that has the prefix "SHOP_" and a setting `cache_dir`."""
    halves = [(name[: mark.end()], name[mark.end() :]) for mark in re.finditer(r"(?<=\w)[_-]", name)]
    return any(
        prefix.encode() in words and not words.isdisjoint([rest.encode(), rest.lower().encode()])
        for prefix, rest in halves
    )
