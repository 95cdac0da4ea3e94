"""Cuts text into sentences and words, keeping C++, Next.js and event-driven whole."""

import re

_LETTER = r"[^\W\u3040-\u9fff]"  # Chinese and Japanese put no space before a name
_TOKEN = re.compile(
    rf"'s\b|(?:(?<!\S)\.(?=NET))?{_LETTER}(?:{_LETTER}|[+#]|[.-](?=\w)|'(?!s\b)(?=\w))*|[,;:?()/>→&—=]|\w+"
)
_CODE_BLOCK = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
# URLs, packages and paths, but not "React/Vue".
_PATH = re.compile(r"(?<!\S)(?:[`\"'(]?[~.@]*/|[`\"'(]?@|[^\s/]++/(?=/|\S*\.[a-z]|[a-z][^\s/]*+/))\S++")
_PLAIN = {"’": "'", "？": "?", "–": "—", " - ": " — ", " -- ": " — ", "->": "→", " + ": " & ", " w/": " with"}


def sentences_of(text: str) -> list[str]:
    """A refusal stays with the question that it answers, as in "Conda? No thanks"."""
    return re.split(
        r"(?<=[.!?])\s+(?!(?<=\? )(?i:no|not|never|nope)\b)|(?<=[。！？])|\n", _CODE_BLOCK.sub("\n", text)
    )


def tokens_of(sentence: str) -> list[str]:
    """Words, "'s", and the punctuation that separates clauses."""
    for written, plain in _PLAIN.items():
        sentence = sentence.replace(written, plain)
    return _TOKEN.findall(_PATH.sub("path", sentence))
