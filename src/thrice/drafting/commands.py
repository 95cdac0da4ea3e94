"""Writes a command's common form as a template, with a placeholder for each word that varied."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from thrice.mining.steps.forms import Form, written_words
from thrice.mining.steps.reader import Step
from thrice.model.candidates import Parameter
from thrice.text import one_line, slug
from thrice.text.shell import unquote

_UP_TO_A_SEPARATOR = re.compile(r"(?s).*[/=:]|[\"']|")
_SHORT_FLAGS = {"m": "message", "o": "output"}
_LONGEST_TITLE = 60


class Placeholders:
    """The inputs of one skill. A value that two steps share has one name."""

    def __init__(self) -> None:
        self.listed: list[Parameter] = []
        self._values: dict[str, dict[str, set[str]]] = {}  # by name, then by session

    def template(self, form: Form, earlier: Sequence[Sequence[Step]] = ()) -> str:
        """`earlier` holds the uses of each step before this one, whose output may have given a value."""
        lines = [written_words(step) for step in form.uses]
        words = list(lines[-1])
        for place in form.varying:
            column = [line[place] for line in lines]
            start, end = _shared_ends(column)
            values = [word[len(start) : len(word) - len(end)] for word in column]
            uses = list(zip(form.uses, values, strict=True))
            name = self._name(_label(start, words[place - 1] if place else "", values[-1]), uses, earlier)
            words[place] = f"{start}<{name}>{end}"
        folder = form.uses[-1].path
        return f"(cd {folder} && {' '.join(words)})" if folder else " ".join(words)

    def _name(self, label: str, uses: list[tuple[Step, str]], earlier: Sequence[Sequence[Step]]) -> str:
        for name, known in self._values.items():
            if all(value in known.get(step.event.session, {value}) for step, value in uses) and any(
                step.event.session in known for step, _ in uses
            ):
                return name
        name = label if label not in self._values else f"{label}-{len(self._values) + 1}"
        self._values[name] = {}
        for step, value in uses:
            self._values[name].setdefault(step.event.session, set()).add(value)
        sources = (n for n, steps in enumerate(earlier, 1) if all(_printed(*use, steps) for use in uses))
        source = next((f"step {number}" for number in sources), "")
        self.listed.append(Parameter(name, one_line(uses[-1][1], 70), source))
        return name


def title_of(steps: Sequence[Step]) -> str:
    return described_as(steps) or f"Run `{steps[0].key}`"


def described_as(steps: Sequence[Step]) -> str:
    """The description that agents gave this command, word for word, in more than one session."""
    given = {(s.event.session, str(s.event.payload.get("description", ""))) for s in steps if s.alone}
    counts = Counter(text for _, text in sorted(given) if 0 < len(text) <= _LONGEST_TITLE)
    return next((text for text, sessions in counts.most_common(1) if sessions > 1), "")


def _shared_ends(words: list[str]) -> tuple[str, str]:
    """What all the words start and end with, cut at separators so that a value stays whole."""
    start = _shared_start(words)
    return start, _shared_start([word[len(start) :][::-1] for word in words])[::-1]


def _shared_start(words: list[str]) -> str:
    columns = takewhile(lambda column: len(set(column)) == 1, zip(*words, strict=False))
    found = _UP_TO_A_SEPARATOR.match("".join(column[0] for column in columns))
    return found[0] if found else ""


def _label(start: str, before: str, value: str) -> str:
    """A value is named after its flag, or else the word or folder before it."""
    if (
        before.startswith("-")
        and not start.startswith((">", "<"))
        and "=" not in before + start
        and len(flag := before.lstrip("-")) > 1
    ):
        return slug(flag)
    if before.lstrip("-") in _SHORT_FLAGS:
        return _SHORT_FLAGS[before.lstrip("-")]
    if "=" in start or (start.endswith("/") and value.isdigit()):
        return slug(re.split("[/=]", start.partition("=")[0].rstrip("/"))[-1]) or "value"
    if "/" in start + value or re.search(r"\.[A-Za-z]{1,5}$", unquote(value)):
        return "path"
    if re.fullmatch(r"v?\d+(?:\.\d+)+", value):
        return "version"
    return "number" if value.isdigit() else "value"


def _printed(use: Step, value: str, steps: Sequence[Step]) -> bool:
    before = (s for s in steps if s.event.session == use.event.session and s.event.ts < use.event.ts)
    return any(unquote(value) in step.output for step in before)
