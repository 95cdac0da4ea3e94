"""Renumbers mentions of steps in prose, such as "step 2", "steps 2 to 4" and "Steps 3 (`x`) and 5 (`y`)"."""

import re
from collections.abc import Mapping

from thrice.drafting.wording import RISKS
from thrice.text import join_words

Numbers = Mapping[int, int]  # each step's new number; 0 for one that is dropped

_LABEL = r"(?: \((?:`[^`]*`|[^()`])*\))?"
_ITEM = re.compile(rf"(\d{{1,3}})(?:(?: ?[-\u2013] ?| to | through )(\d{{1,3}}))?\b({_LABEL})")
_SEPARATOR = r"(?:,\s+|,?\s+(?:and|or)\s+)"
_REFERENCE = re.compile(
    rf"`[^`]*`|\b(?P<word>[Ss]tep)(?:s\s+{_ITEM.pattern}(?:{_SEPARATOR}{_ITEM.pattern})*|\s+\d{{1,3}}\b{_LABEL})"
)


def renumbered(text: str, numbers: Numbers, instead: str) -> str:
    """`instead` stands in for a mention of nothing but dropped steps. Code is left alone."""
    text = _REFERENCE.sub(lambda found: _rewritten(found, numbers, instead), text)
    for wording in RISKS.values():
        text = re.sub(rf"(Step \d+{_LABEL}) {wording['many']}\b", rf"\1 {wording['one']}", text)
    return text


def is_about_dropped_steps(text: str, numbers: Numbers) -> bool:
    """Whether its first sentence mentions a step, and it mentions none that stays."""
    mentions = [found for found in _REFERENCE.finditer(text) if found["word"]]
    steps = [step for found in mentions for step, _ in _steps_in(found[0])]
    is_gone = bool(steps) and all(numbers.get(step) == 0 for step in steps)
    return is_gone and not re.search(r"(?<!\d)[.!?]\s", text[: mentions[0].start()])


def _steps_in(mention: str) -> list[tuple[int, str]]:
    """Each step's number, and the label in brackets after it."""
    return [
        (step, label)
        for first, last, label in _ITEM.findall(mention)
        for step in range(int(first), int(last or first) + 1)
    ]


def _rewritten(found: re.Match[str], numbers: Numbers, instead: str) -> str:
    steps = _steps_in(found[0]) if found["word"] else []
    if all(numbers.get(step, step) == step for step, _ in steps):
        return found[0]
    kept = [f"{numbers.get(step, step)}{label}" for step, label in steps if numbers.get(step, step)]
    if not kept:
        return instead.capitalize() if found["word"].istitle() else instead
    conjunction = "or" if re.search(r"\sor\s+\d", found[0]) else "and"
    return f"{found['word']}{'s' * (len(kept) > 1)} {join_words(kept, conjunction)}"
