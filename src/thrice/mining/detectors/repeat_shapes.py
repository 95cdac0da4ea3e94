"""Repeats that 3-grams miss, because the part that varies is most of the text: a search with one
varying argument, lines of one kind added to a file, and the same lapse reported in other words."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import TypeVar

from thrice.mining import knowledge
from thrice.mining.detectors.repeats import (
    ADDITION,
    MIN_SIZE,
    SAME,
    SEARCH,
    Repeat,
    cluster_signatures,
    find_repeats,
    logged_signature,
    shared_qualifiers,
    signature_of,
    values_of,
)
from thrice.mining.steps.places import is_inside
from thrice.mining.steps.reader import Step, is_document
from thrice.mining.steps.roles import Role, check_of
from thrice.model.events import EDIT, OK, Event
from thrice.text.shell import parse_commands, unquote
from thrice.text.words import words_of
from thrice.times import seconds

Item = TypeVar("Item")
REGEX = "regex"
_REGEX_SYNTAX = re.compile(r"\\[bdswBDSW.]|\[[^\]\s]*\w-\w[^\]]*\]|\{\d+,?\d*\}|\(\?[:i=!]|\.[*+]")
_SKIPPED = re.compile(
    r"(?i)\b(?:skip(?:ped|s|ping)?|missed|without|omitted)\W+(?:the |a |an )?([a-z][\w./-]*\w)"
)
_EDIT_VERBS = frozenset(("edit", "edited", "write", "add", "added", "append", "update", "updated", "change"))
_MIN_WORDS_OF_A_COMMAND = 4


def logged_repeats(events: Sequence[Event]) -> list[Repeat]:
    """Repeats among events with no session: by shape where one fits, else by 3-grams."""
    repeats = []
    for shape, key_of in ((SEARCH, _logged_search), (ADDITION, _logged_addition), (SAME, _logged_lapse)):
        for key, found in _grouped(events, key_of).items():
            if len(found) >= MIN_SIZE and len({logged_signature(event) for event in found}) > 1:
                subject = found[0].target if len({event.target for event in found}) == 1 else ""
                repeats.append(Repeat(found[0].event, subject, found, shape, qualifiers=[key[-1]]))
        shaped = {event.id for repeat in repeats for event in repeat.occasions}
        events = [event for event in events if event.id not in shaped]
    return repeats + find_repeats(events)


def session_repeats(steps: Sequence[Step], known: set[str], window_hours: float) -> list[Repeat]:
    """Repeats in three sessions of steps that no routine holds. `known` lists those that one does."""
    worked = [step for step in steps if step.outcome == OK and step.symbol not in known]
    found = [*_searches(worked), *_additions(worked), *_commands(worked)]
    return [repeat for repeat in found if _is_burst(repeat.occasions, window_hours)]


def search_form(words: Sequence[str]) -> tuple[str, str, str] | None:
    """A search's program and flags, its folder, and its pattern."""
    if not words or words[0] not in knowledge.SEARCHES:
        return None
    flags: list[str] = []
    plain: list[str] = []
    for before, word in pairwise(words):
        is_value = before in knowledge.SEARCH_VALUE_FLAGS
        (flags if word.startswith("-") or is_value else plain).append(re.sub("['\"]", "", word))
    if len(plain) != 2:
        return None
    return " ".join([words[0], *sorted(flags)]), plain[1].removeprefix("./").rstrip("/"), plain[0]


def command_in(event: Event) -> str:
    """The command line that a logged event holds, if any."""
    for key in ("command", "cmd", "action"):
        value = event.payload.get(key)
        if isinstance(value, str) and (key != "action" or re.match(r"[\w./-]+ (?:.* )?--?[a-zA-Z]", value)):
            return value
    return ""


def skipped_in(event: Event) -> str:
    """What a logged event says was left undone."""
    for key, value in event.payload.items():
        if match := _SKIPPED.search(f"{key} {' '.join(values_of(value))}"):
            return match[1]
    return ""


def added_in(event: Event) -> str:
    texts = list(values_of(event.payload.get("added", event.payload)))
    return next((text for text in texts if _REGEX_SYNTAX.search(text)), max(texts, key=len, default=""))


def _line_kind(line: str) -> str:
    """Regular expressions are one kind of line. Other lines are alike when their punctuation is."""
    if _REGEX_SYNTAX.search(line):
        return REGEX
    skeleton = re.sub(r"\w[\w ./-]*", "a", line.strip())
    return skeleton if len(re.findall(r"[^\w\s]", skeleton)) >= 2 else ""


def _logged_search(event: Event) -> tuple[str, ...] | None:
    if line := command_in(event):
        commands = parse_commands(line) if line.split()[0] in knowledge.SEARCHES else []
        form = search_form(commands[0].words) if commands else None
        return (event.event, event.target, f"{form[0]} {form[1]}") if form else None
    varying = [key for key in event.payload if key in ("pattern", "query", "regex")]
    if not varying or {"search", *knowledge.SEARCHES}.isdisjoint(
        words_of(f"{event.event} {event.payload.get('tool')}")
    ):
        return None
    constant = {key: value for key, value in event.payload.items() if key not in varying}
    return event.event, event.target, " ".join(values_of(constant))


def _logged_addition(event: Event) -> tuple[str, ...] | None:
    is_edit = (
        "added" in event.payload or "." in event.target or not _EDIT_VERBS.isdisjoint(words_of(event.event))
    )
    kind = _line_kind(added_in(event)) if is_edit and event.target else ""
    return (event.event, event.target, kind) if kind == REGEX or (kind and "added" in event.payload) else None


def _logged_lapse(event: Event) -> tuple[str, ...] | None:
    """The same step skipped, or the same gate overridden, whatever work it happened in."""
    if skipped := skipped_in(event):
        return event.event, f"skipped {skipped.lower()}"
    words = [value.lower() for value in event.payload.values() if isinstance(value, str)]
    return None if knowledge.OVERRIDES.isdisjoint(words) else (event.event, " ".join(sorted(words)))


def _searches(steps: Sequence[Step]) -> Iterable[Repeat]:
    forms = {step: form for step in steps if step.command and (form := search_form(step.command.words))}
    per_folder = Counter(folder for _, folder, _ in forms.values())
    edited = [step.path for step in steps if step.event.event == EDIT]
    for (flags, folder), found in _grouped(forms, lambda step: forms[step][:2]).items():
        # Searching the code that is being changed, or in whichever way comes to mind, is looking around.
        is_deliberate = flags.count(" -") >= 2 and len(found) > per_folder[folder] / 2
        is_folder = is_inside(folder) and "." not in folder.rpartition("/")[2].lstrip(".") and folder != "."
        if not is_deliberate or not is_folder or len({forms[step][2] for step in found}) < 2:
            continue
        if sum(path.startswith(folder) for path in edited) <= max(len(edited) / 10, 2 * len(found)):
            yield Repeat(flags.split()[0], folder, [step.event for step in found], SEARCH, found, [flags])


def _additions(steps: Sequence[Step]) -> Iterable[Repeat]:
    edits = [
        step
        for step in steps
        if step.role is Role.DOCUMENT or (step.role is Role.EDIT and is_document(step.path))
    ]
    per_file = Counter(step.path for step in edits)
    for (path, kind), found in _grouped(
        edits, lambda step: (step.path, _line_kind(added_in(step.event)))
    ).items():
        if kind and len(found) > per_file[path] / 2 and len({added_in(step.event) for step in found}) > 1:
            yield Repeat(EDIT, path, [step.event for step in found], ADDITION, found, [kind])


def _commands(steps: Sequence[Step]) -> Iterable[Repeat]:
    """One command is worth a skill only when it is the project's own, and too long to guess."""
    long = [
        step
        for step in steps
        if step.role is Role.SPECIFIC
        and step.command
        and step.reading
        and not check_of(step.key)
        and step.key.split()[0] not in knowledge.SERVICES
        and len(step.command.words) - step.reading.start >= _MIN_WORDS_OF_A_COMMAND
        and len(step.command.words) - step.reading.key_places[-1] > 2
    ]
    signatures = [signature_of(step.key, "", [" ".join(map(unquote, step.text.split()))]) for step in long]
    for places in cluster_signatures(signatures):
        found = [long[place] for place in places]
        qualifiers = shared_qualifiers([signatures[place] for place in places])
        yield Repeat(found[0].key, "", [step.event for step in found], SAME, found, qualifiers)


def _is_burst(events: Sequence[Event], window_hours: float) -> bool:
    """Whether three sessions fall within one window."""
    starts = sorted({event.session: seconds(event.ts) for event in reversed(events)}.values())
    return any(
        last - first <= window_hours * 3600
        for first, last in zip(starts, starts[MIN_SIZE - 1 :], strict=False)
    )


def _grouped(
    items: Iterable[Item], key_of: Callable[[Item], tuple[str, ...] | None]
) -> dict[tuple[str, ...], list[Item]]:
    groups: dict[tuple[str, ...], list[Item]] = defaultdict(list)
    for item in items:
        if key := key_of(item):
            groups[key].append(item)
    return groups
