"""Learnings that an agent wrote down in CONTINUITY.md."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from thrice.lessons.entries import MISTAKES, PATTERNS, SUCCESSES
from thrice.privacy.redact import Redactor
from thrice.text.markdown import tokens_in
from thrice.text.words import words_of
from thrice.workspace.files import read_text

FILE_NAME = "continuity.md"
_HEADINGS = {
    MISTAKES: r"\b(?:mistakes?|pitfalls?|gotchas?|anti ?patterns?|went wrong|did ?n.?t work|did not work"
    r"|what failed|(?:errors|things|patterns|what) to avoid|failed approaches)\b",
    SUCCESSES: r"\b(?:worked well|what work(?:ed|s)|went well|successes|successful \w+|wins)\b",
    PATTERNS: r"^(?:\w+ )?patterns?(?: discovered| found| learn\w+| identified| observed| used| that \w+)?\b"
    r"(?: (?:and|this|from|so) .*)?$|\b(?:learnings|lessons?|insights|best practices)\b",
}
# What a template leaves under a heading that nobody has filled in.
_PLACEHOLDER = (
    r"(?i)(?:[\w ]{1,30}: )?[-_*( ]*+(?:n/?a|tbd|todo|\[[^\]]*\]|(?:none|nothing|no (?:mistakes|patterns"
    r"|successes|learnings))(?: (?:yet|so far|recorded|this \w+))*|)[\W_]*+"
)
# One mistake is often spread over bullets labelled like these.
_FOLLOW_UP = r"(?i)(?:why(?: it failed)?|(?:root )?cause|how to prevent|prevention|fix|solution):"


@dataclass
class _Item:
    kind: str
    text: str = ""


def continuity_files(root: Path) -> list[Path]:
    """Links are not followed: a cloned repository could point one at any file."""
    folders = [folder for folder in (root, root / ".loki") if folder.is_dir() and not folder.is_symlink()]
    found = (path for folder in folders for path in folder.iterdir() if path.name.lower() == FILE_NAME)
    return [path for path in found if path.is_file() and not path.is_symlink()]


def notes_in(root: Path, redact: Redactor) -> list[tuple[str, str]]:
    """The type and redacted text of each learning in a project's files."""
    # Whole files are redacted, since a private key spans several lines.
    found = (item for path in continuity_files(root) for item in parse_continuity(redact(read_text(path))))
    return [(kind, " ".join(redact(text).split())) for kind, text in found]


def parse_continuity(text: str) -> list[tuple[str, str]]:
    """The type and text of each bullet, table row or lone paragraph under a learning heading."""
    items: list[_Item] = []
    sections: list[tuple[int, str | None]] = []
    for role, level, content in _blocks(text):
        if role == "heading":
            sections = [section for section in sections if section[0] < level]
            inherited = sections[-1][1] if sections and sections[-1][0] > 1 else None
            # A subheading may only be one lesson's title, such as "Pattern: stale cache".
            titled = inherited and ":" in content.rstrip(":")
            sections.append((level, inherited if titled else _kind_of(content) or inherited))
        elif sections and (kind := sections[-1][1]) and not re.fullmatch(_PLACEHOLDER, content):
            if items and items[-1].kind == kind and (role == "detail" or re.match(_FOLLOW_UP, content)):
                joint = " " if items[-1].text.endswith((".", ":", "!", "?")) else "; "
                items[-1].text += joint + content
            elif role == "item" or not content.endswith(":"):
                items.append(_Item(kind, content))
    return [(item.kind, item.text) for item in items]


def _kind_of(heading: str) -> str | None:
    plain = " ".join(filter(str.isalpha, words_of(re.sub(r"\(.*\)", "", heading))))
    return next((kind for kind, pattern in _HEADINGS.items() if re.search(pattern, plain)), None)


def _blocks(text: str) -> Iterator[tuple[str, int, str]]:
    """Each block's role (heading, item, detail or prose), heading level and text."""
    # As typed by hand: no space after the hashes, or a word processor's bullets.
    text = re.sub(r"(?m)^(#{2,6})(?=[^\s#])", r"\1 ", re.sub(r"(?m)^([ \t]*)[•–][ \t]*", r"\1- ", text))
    tokens = tokens_in(text, html=True)
    depth = 0
    row_is_new = False
    for index, token in enumerate(tokens):
        depth += {"list_item_open": 1, "list_item_close": -1}.get(token.type, 0)
        row_is_new |= token.type == "tr_open"
        if token.type != "inline":
            continue
        opener, before = tokens[index - 1], tokens[index - 2]
        content = _plain(token.content)
        if opener.type == "heading_open":
            yield "heading", int(opener.tag[1]), content
        elif opener.type == "td_open":
            if re.search(r"[^\W\d]{2}", content):  # not a row's number or date
                yield "item" if row_is_new else "detail", 0, content
                row_is_new = False
        elif depth:
            yield "item" if depth == 1 and before.type == "list_item_open" else "detail", 0, content
        elif re.fullmatch(r"\*\*[^*]+\*\*:?", token.content):
            yield "heading", 7, content
        elif opener.type == "paragraph_open":
            yield "prose", 0, content


def _plain(markdown: str) -> str:
    text = re.sub(r"(?<![\w*/])\*\*(?=[^\s/])([^*\n]+)\*\*", r"\1", re.sub(r"^\[[ xX]\] ", "", markdown))
    return " ".join(re.sub(r"<!--[^>]*-->", "", text).split())
