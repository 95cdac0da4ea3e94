"""Cuts text into sentences and words, keeping C++, Next.js and event-driven whole."""

import re

_TOKEN = re.compile(r"\w[\w+#]*+(?:[.'-][\w+#]++)*+|[,;:?()/>→&—–]")
_PLAIN = re.compile(r"[A-Za-z0-9 ,;:]*+\.?")
_SUFFIX = re.compile(r"(?:-based|-powered|-only|'s)\b")
_NOT_WORD = re.compile(r"[^\x00-\x7f\w]")
_CODE_BLOCK = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
# URLs, packages and paths, but not "React/Vue".
_PATH = re.compile(r"(?<!\S)(?:[`\"'(]?[~.@]*/|[`\"'(]?@|[^\s/]++/(?=/|\S*\.[a-z]|[a-z][^\s/]*+/))\S++")
_BARE = bytes(byte if byte > 127 or bytes([byte]).isalnum() else ord(" ") for byte in range(256)).lower()
_CAPITALS_AS_A = bytes.maketrans(bytes(range(ord("A"), ord("Z") + 1)), b"A" * 26)


def sentences_of(text: str) -> list[str]:
    if "```" in text:
        text = _CODE_BLOCK.sub("\n", text)
    return text.replace(". ", "\n").replace("! ", "\n").replace("? ", "?\n").split("\n")


def tokens_of(sentence: str) -> list[str]:
    """Words, and the punctuation that separates clauses. "React-based" and "React's" give React."""
    if _PLAIN.fullmatch(sentence):  # as most are, and splitting is several times quicker
        return sentence.rstrip(".").replace(",", " , ").replace(";", " ; ").replace(":", " : ").split()
    if "/" in sentence:
        sentence = _PATH.sub("path", sentence)
    sentence = sentence.replace("’", "'")
    if "-" in sentence or "'" in sentence:
        sentence = _SUFFIX.sub("", sentence).replace(" - ", " — ").replace("->", "→")
    if " + " in sentence:
        sentence = sentence.replace(" + ", " & ")
    return _TOKEN.findall(sentence)


def bare_words(text: str) -> list[bytes]:
    """Runs of letters and digits, in lower case: crude, but many times quicker than `tokens_of`."""
    if not text.isascii():
        text = _NOT_WORD.sub(" ", text.lower())
    return text.encode(errors="replace").translate(_BARE).split()


def has_capital_run(text: str) -> bool:
    """Whether three capitals stand together: quicker to rule out than to search for."""
    return b"AAA" in text.encode(errors="replace").translate(_CAPITALS_AS_A)


def word_pairs(text: str) -> frozenset[tuple[str, ...]]:
    return frozenset(tuple(pair.split()) for pair in text.split(","))


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())
