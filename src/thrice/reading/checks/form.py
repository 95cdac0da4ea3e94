"""Checks that need only the draft, and for an update the file that it changes."""

from collections.abc import Iterator

from thrice.drafting.file_updates import with_change
from thrice.model.candidates import UPDATE, WATCH, WRITTEN_RULE, WRITTEN_SKILL
from thrice.privacy.redact import REDACTED, Redactor
from thrice.privacy.second_opinion import suspects_in
from thrice.project.told import Told
from thrice.reading.reply import Written
from thrice.text import one_line, printable, slug
from thrice.text.inert import is_live

MAX_TEXT = 20_000
_MAX_RULE = 1_200
_MAX_STEPS = 30
_NEEDS = {
    WRITTEN_RULE: ("description", "rule"),
    WRITTEN_SKILL: ("description", "mission", "steps"),
    UPDATE: ("description", "path"),
    WATCH: ("description", "path", "old"),
}


def form_problems(written: Written) -> Iterator[str]:
    if written.kind not in _NEEDS:
        yield f"Its kind must be rule, skill, update or watch, and not {one_line(written.kind, 40)!r}."
        return
    if not slug(written.name):
        yield "Its name must be in the letters a to z."
    for key in _NEEDS[written.kind]:
        value = getattr(written, key)
        if not (value.strip() if isinstance(value, str) else value):
            yield f"A {written.kind} needs `{key}`."
    if len(written.text) > MAX_TEXT or len(written.rule) > _MAX_RULE or len(written.steps) > _MAX_STEPS:
        yield "It is too long."


def hidden_problems(text: str, before: str, redact: Redactor) -> Iterator[str]:
    """What no draft may bring in. These messages quote none of it. `before` is the text that it replaces."""
    secrets = [(find.start, find.end) for find in redact.finds_in(text) if find.replacement == REDACTED]
    if any(text[start:end] not in before for start, end in (*secrets, *suspects_in(text))):
        yield "It holds what looks like a secret."
    if REDACTED in text and REDACTED not in before:
        yield "It holds a redacted value. Put a placeholder in its place."
    if printable(text) != text:
        yield "It holds an invisible or control character."


def update_problems(written: Written, targets: dict[str, Told]) -> Iterator[str]:
    """`targets` are the files that may be updated, by their paths."""
    if (target := targets.get(written.path)) is None:
        yield f"{one_line(written.path, 120)} is no instruction file or skill that this repository tracks."
    elif written.old == written.new or (
        written.new.strip() and written.new.strip() in target.text and not written.old
    ):
        yield f"It changes nothing in {written.path}."
    elif with_change(target.text, written.old, written.new) is None:
        times = target.text.count(written.old)
        yield f"`old` must stand in {written.path} exactly once, and is there {times} times."
    added = [line for line in written.new.split("\n") if line not in written.old]
    if any(is_live(line) for line in added):
        yield "A client would run, expand or attach part of `new` when it loads the file."
    if target and _settings_in(with_change(target.text, written.old, written.new) or "") - _settings_in(
        target.text
    ):
        yield "It changes the frontmatter, which a client acts on. Only the description may change."
    if any("<!--" in line for line in added):
        yield "`new` holds a comment, which agents read and a person may not see."


def line_problems(written: Written, files: dict[str, Told]) -> Iterator[str]:
    """`files` are those whose lines may be watched, by their paths."""
    if (file := files.get(written.path)) is None:
        yield f"{one_line(written.path, 120)} is no file of instructions that this repository tracks."
    elif written.gist not in " ".join(file.text.split()) or len(written.gist) > _MAX_RULE:
        yield f"`old` must be a line of {written.path}, word for word."


def _settings_in(text: str) -> set[str]:
    """The lines of its frontmatter, less the description."""
    head = text[4:].partition("\n---")[0] if text.startswith("---\n") else ""
    return {line for line in head.split("\n") if line and not line.startswith("description:")}
