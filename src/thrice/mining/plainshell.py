"""Reads the plain chains that most shell calls are, several times faster than a syntax tree can be walked.

Whatever is in doubt is left to the tree, and a property test holds the two readings equal.
"""

import re
from typing import NamedTuple

_MESSAGE = r"""\"\$\(cat <<'EOF'\n(?:(?![ \t]*+EOF).*+\n)++EOF\n *+\)\""""  # how agents pass long text
_QUOTED = r"""'[^']*+'|"(?:[^"\\`$]++|\\[\s\S]|\$[A-Za-z][A-Za-z0-9_]*+(?!\[))*+\""""
_BARE = r"[\w./:,@%+~*^-]"
_WORD = rf"(?:{_BARE}++=?+)++(?:{_QUOTED})?+|{_MESSAGE}|{_QUOTED}"
_GAP = r" ++(?:\\\n ++)?+"
_REDIRECT = r"2>&1|(?:2?>|>>) ?[a-z./~][\w./-]*+"
_KEYWORDS = "case|declare|do|done|elif|else|esac|export|fi|for|function|if|in|local|readonly|select|then"
_LINK = re.compile(
    rf"(?!(?:{_KEYWORDS}|typeset|unset|unsetenv|until|while)\b)"
    rf"([a-z./~][\w./-]*+(?:{_GAP}(?:{_WORD})(?![^ ;\n]))*+)((?: ++(?:{_REDIRECT}))*+) *+"
    r"(?:(&&|\|\|?+|;|\n)[ \n]*+(?!\Z)|\Z)",
    re.ASCII,
)
_find_words = re.compile(_WORD, re.ASCII).findall
_find_redirects = re.compile(_REDIRECT, re.ASCII).findall


class Link(NamedTuple):
    words: list[str]
    redirects: list[str]
    connector: str  # what follows it


def plain_chain(text: str) -> list[Link]:
    """Empty unless the text is only words, quotes and simple redirects, joined by `&&`, `||`, `|` or `;`."""
    if "\0" in text or "\r" in text:
        return []
    links, place = [], 0
    while place < len(text):
        found = _LINK.match(text, place)
        if not found:
            return []
        words, redirects, connector = found.groups("")
        is_split_by_spaces = '"' not in words and "'" not in words and "\\" not in words
        split = words.split() if is_split_by_spaces else _find_words(words)
        links.append(Link(split, _find_redirects(redirects) if redirects else [], connector))
        place = found.end()
    return links
