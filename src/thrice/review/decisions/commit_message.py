"""A commit's message: what was learned and why, so that git's history is the review."""

import re
import textwrap
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from thrice.text import count, join_words, one_line
from thrice.workspace.decisions import Decision

_LONGEST_SUBJECT = 72
_WIDTH = 100  # the most that commitlint allows
# A host closes issues, notifies people and skips CI on these, wherever in a message they stand.
_ACTED_ON = re.compile(
    r"(?i)(?:#|\bGH-|/issues/)(?=\d)|(?<!\w)@(?=\w)|\[(?=[\w -]*\b(?:skip|no)\b[\w -]*\])|\*\*\*(?=NO_CI)"
)


class Summary(NamedTuple):
    """One decision, as in "Approve" "rule" "slow-firing"."""

    verb: str
    noun: str
    name: str
    what: str = ""  # a rule's words, or a skill's description
    why: str = ""

    @property
    def title(self) -> str:
        return " ".join(filter(None, (self.verb, self.noun, self.name)))


def subject_of(summaries: Sequence[Summary]) -> str:
    if len(summaries) == 1:
        return summaries[0].title
    decisions = [one for one in summaries if one.noun] or summaries
    nouns: dict[str, Counter[str]] = {}
    for one in decisions:
        nouns.setdefault(one.verb.lower(), Counter())[one.noun] += 1
    subject = "; ".join(
        f"{verb} {join_words([count(number, noun or 'file') for noun, number in counts.items()])}"
        for verb, counts in nouns.items()
    )
    return subject.capitalize() if len(subject) <= _LONGEST_SUBJECT else f"Decide {len(decisions)} drafts"


def drafts_subject(names: Sequence[str]) -> str:
    subject = f"Draft {join_words(list(names))}"
    return subject if len(subject) <= _LONGEST_SUBJECT or len(names) == 1 else f"Add {len(names)} drafts"


def body_of(summaries: Sequence[Summary]) -> str:
    lines = []
    for one in summaries:
        if one.what or one.why or len(summaries) > 1:
            lines += _wrapped(f"- {one.title}: {one.what}" if one.what else f"- {one.title}", 2)
            lines += _wrapped(f"Why: {one.why}", 1, indent="  ") if one.why else []
    return "\n".join(lines)


def trailers_of(decisions: Sequence[Decision], mark: str) -> str:
    pairs = [
        pair for one in decisions for pair in (("Cluster", one.cluster_id), ("Provenance", one.provenance))
    ]
    return "".join(f"Thrice-{key}: {value}\n" for key, value in pairs if value) + mark


def _wrapped(text: str, most: int, indent: str = "") -> list[str]:
    """Every line is a bullet or is indented, so git takes none for a comment or a trailer."""
    text = _ACTED_ON.sub(lambda found: "(" if found[0] == "[" else f"{found[0]} ", one_line(text, 1000))
    return textwrap.wrap(
        text,
        _WIDTH,
        initial_indent=indent,
        subsequent_indent="  ",
        max_lines=most,
        placeholder=" …",
        break_on_hyphens=False,
    )
