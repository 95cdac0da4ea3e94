"""Cuts a command or an error down to what its occurrences have in common, for quoting in a rule."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from thrice.mining.steps.forms import lasting_words
from thrice.mining.steps.reader import Step
from thrice.mining.thresholds import USUAL_SHARE
from thrice.text import one_line

GAP = "…"
_MAX_WORD = 90


def shared_command(steps: Sequence[Step]) -> str:
    """A command, with a gap for each word that varied."""
    form = _shared([(step.event.session, lasting_words(step)) for step in steps])
    return form if re.search(f" -\\S+ {GAP}$", form) else form.removesuffix(f" {GAP}")


def shared_text(texts: Sequence[tuple[str, str]]) -> str:
    """`texts` pairs each session with a line."""
    return _shared([(session, text.split()) for session, text in texts]).removeprefix(f"{GAP} ")


def _shared(lines: list[tuple[str, list[str]]]) -> str:
    sessions = len({session for session, _ in lines})
    seen = {(session, form) for session, words in lines for word in words for form in _forms(word)}
    counts = Counter(form for _, form in seen)
    needed = max(USUAL_SHARE * sessions, min(sessions, 2))

    def kept(words: list[str]) -> list[str]:
        forms = [next((form for form in _forms(word) if counts[form] >= needed), GAP) for word in words]
        return [form for form, _ in groupby(forms)]

    def fit(words: list[str]) -> tuple[float, int]:
        return sum(counts[form] if form != GAP else -0.5 for form in kept(words)), -len(words)

    return one_line(" ".join(kept(max((words for _, words in lines[-60:]), key=fit))), 200)


def _forms(word: str) -> Iterator[str]:
    """A word, and then ever shorter beginnings of it, such as a path's folders."""
    if len(word) <= _MAX_WORD and "\n" not in word:
        yield word
    if word[:1] not in "\"'":
        ends = [found.end() for found in re.finditer(r"(?<=\w)[/=]", word[:_MAX_WORD].partition("\n")[0])]
        yield from (word[:end] + GAP for end in reversed(ends))
