"""Cuts text into sentences and words, keeping C++, Next.js and event-driven whole."""

import re

_TOKEN = re.compile(r"\w[\w+#]*+(?:[.'-][\w+#]++)*+|[,;:?()/>→&—–]")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
_CODE_BLOCK = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
# URLs, packages and paths, but not "React/Vue".
_PATH = re.compile(r"(?<!\S)(?:[`\"'(]?[~.@]*/|[`\"'(]?@|[^\s/]++/(?=/|\S*\.[a-z]|[a-z][^\s/]*+/))\S++")
_BARE = bytes(byte if bytes([byte]).isalnum() else ord(" ") for byte in range(256)).lower()


def sentences_of(text: str) -> list[str]:
    if "```" in text:
        text = _CODE_BLOCK.sub("\n", text)
    return _SENTENCE_END.split(text)


def tokens_of(sentence: str) -> list[str]:
    """Words, and the punctuation that separates clauses."""
    if "/" in sentence:
        sentence = _PATH.sub("path", sentence)
    return _TOKEN.findall(sentence.replace("’", "'").replace(" - ", " — "))


def bare_words(text: str) -> list[bytes]:
    """Runs of ASCII letters and digits, in lower case: crude, but many times quicker than `tokens_of`."""
    return text.encode(errors="replace").translate(_BARE).split()


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())
