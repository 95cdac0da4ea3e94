"""Lays the uses of one command side by side, to find the form that they share."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from thrice.mining import knowledge
from thrice.mining.finding import sessions_in
from thrice.mining.steps.places import is_inside
from thrice.mining.steps.reader import Step
from thrice.mining.thresholds import MAX_VARYING_WORDS, USUAL_SHARE
from thrice.model.events import FAILED

_VARIABLE = re.compile(r"\$\{?([A-Za-z_]\w*)")


class Form(NamedTuple):
    uses: list[Step]  # those that have this form
    varying: list[int]  # the places, among `written_words`, at which they differ


def common_form(steps: Sequence[Step], least_sessions: int = 1) -> Form | None:
    """The form that most sessions ran, exactly or with a word or two varying. None where there is none."""
    needed = max(least_sessions, USUAL_SHARE * sessions_in(step.event for step in steps))
    lines = {step: written_words(step) for step in steps if _stands_alone(step)}
    for outline_of in (tuple, _outline):
        groups: dict[object, list[Step]] = defaultdict(list)
        for step, words in lines.items():
            groups[step.path, outline_of(words)].append(step)
        uses = max(groups.values(), key=lambda found: sessions_in(s.event for s in found), default=[])
        columns = zip(*(lines[step] for step in uses), strict=True)
        varying = [place for place, words in enumerate(columns) if len(set(words)) > 1]
        if uses and sessions_in(s.event for s in uses) >= needed and len(varying) <= MAX_VARYING_WORDS:
            return Form(uses, varying)
    return None


def written_words(step: Step) -> list[str]:
    """A command with its pipes and redirects, as it would be typed again."""
    if (command := step.command) is None:
        return [step.key]
    before = [command.fed_by, "|"] if command.fed_by else []
    after = [*command.redirects, *(["|", command.feeds] if command.feeds else [])]
    return [*before, *lasting_words(step), *after, *["&"] * command.in_background]


def lasting_words(step: Step) -> list[str]:
    """A command's own words, less wrappers that only served the moment."""
    if step.command is None or step.reading is None:
        return [step.key]
    command, start = step.command, step.reading.start
    setup = [*command.setup.split(), "&&"] if command.setup else []
    is_blamed = step.outcome == FAILED and command.words[0] in str(step.event.payload.get("error"))
    wrappers = command.words[:start] if is_blamed else _lasting_wrappers(command.words[:start])
    return [*setup, *command.environment, *wrappers, *command.words[start:]]


def _lasting_wrappers(words: list[str]) -> list[str]:
    kept: list[str] = []
    skipping = False
    for word in words:
        is_option = word[0] == "-" or word[0].isdigit()
        skipping = word in knowledge.INCIDENTAL_WRAPPERS or (skipping and is_option)
        if not skipping:
            kept.append(word)
    return kept


def _outline(words: Sequence[str]) -> tuple[str, ...]:
    """The program, the flags and the number of words, which forms that are nearly alike share."""
    flags = (word.partition("=")[0] if word.startswith(("-", "|", "&")) else "" for word in words[1:])
    return (words[0].partition("=")[0], *flags)


def _stands_alone(step: Step) -> bool:
    """Whether it would run without the rest of its call: no heredoc, and no variable that the call set."""
    if step.command is None or step.command.heredoc or (step.path and not is_inside(step.path)):
        return False
    call = str(step.event.payload.get("command"))
    names = _VARIABLE.findall(" ".join(written_words(step)))
    return not any(re.search(rf"\b{name}(?:=| in )", call) for name in names)
