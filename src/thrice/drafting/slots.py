"""Takes a command apart into slots, so that its occurrences can be laid side by side."""

import re
from typing import NamedTuple

from thrice.mining import knowledge
from thrice.mining.steps.reader import Step
from thrice.mining.steps.shell import Command, unquote
from thrice.mining.steps.vocabulary import SCRATCH_BUILD
from thrice.model.events import FAILED

_FIELD = re.compile(r"[A-Za-z_][\w\[\].-]*=")
_PATH = re.compile(r"[\w.@*\[\]()-]*/[\w./@*\[\]()-]*|[\w.*-]*[A-Za-z*]\.[A-Za-z]\w{0,5}")


class Slot(NamedTuple):
    name: str  # "--title", "body=", "#0" for the first argument, or the word itself
    lead: str  # what is written before the value, such as "--title "
    value: str  # as written, with its quotes; "" for a fixed word or a switch


def is_path(word: str) -> bool:
    return "://" not in word and _PATH.fullmatch(unquote(word)) is not None


def slots_of(step: Step) -> list[Slot]:
    if step.command is None or step.reading is None:
        return []
    command, reading = step.command, step.reading
    slots = [_field("", assignment) for assignment in command.environment]
    slots += [Slot(word, word, "") for word in _lasting_wrappers(command.words[: reading.start])]
    slots += _arguments(command, step.key, reading.start, reading.key_places)
    for redirect in command.redirects:
        operator = redirect[: len(redirect) - len(redirect.lstrip("0123456789<>& "))]
        slots.append(Slot(operator.strip(), operator, redirect[len(operator) :]))
    if step.key.startswith(SCRATCH_BUILD):
        program = command.words[reading.start]
        slots = [Slot(SCRATCH_BUILD, SCRATCH_BUILD, "") if slot.name == program else slot for slot in slots]
    seen: dict[str, int] = {}
    for place, slot in enumerate(slots):
        earlier = seen[slot.name] = seen.get(slot.name, -1) + 1
        if earlier:
            slots[place] = slot._replace(name=slot.name + "'" * earlier)
    return slots


def lasting_words(step: Step) -> list[str]:
    """A command as it was written, less wrappers that only served the moment."""
    if step.command is None or step.reading is None:
        return [step.key]
    command, start = step.command, step.reading.start
    setup = [*command.setup.split(), "&&"] if command.setup else []
    is_blamed = step.outcome == FAILED and f"{command.words[0]}" in str(step.event.payload.get("error"))
    wrappers = command.words[:start] if is_blamed else _lasting_wrappers(command.words[:start])
    return [*setup, *command.environment, *wrappers, *command.words[start:]]


def _lasting_wrappers(words: list[str]) -> list[str]:
    kept: list[str] = []
    skipping = False
    for word in words:
        skipping = word in knowledge.INCIDENTAL_WRAPPERS or (
            skipping and (word[0] == "-" or word[0].isdigit())
        )
        if not skipping:
            kept.append(word)
    return kept


def _arguments(command: Command, key: str, place: int, fixed: tuple[int, ...]) -> list[Slot]:
    words = command.words
    switches = knowledge.SWITCHES | knowledge.SWITCHES_OF.get(key, frozenset())
    slots: list[Slot] = []
    position = 0
    while place < len(words):
        word = words[place]
        following = words[place + 1] if place + 1 < len(words) and place + 1 not in fixed else "-"
        if place in fixed:
            slots.append(Slot(word, word, ""))
        elif word.startswith("-") and "=" in word:
            name, _, value = word.partition("=")
            slots.append(Slot(name, name + "=", value))
        elif word.startswith("-") and word not in switches and not following.startswith("-"):
            slots.append(
                _field(word + " ", following)
                if _FIELD.match(following)
                else Slot(word, word + " ", following)
            )
            place += 1
        elif word.startswith("-"):
            slots.append(Slot(word, word, ""))
        elif _FIELD.match(word):
            slots.append(_field("", word))
        elif (slots[-1].name.startswith("#") and key == "git add") or _continues_paths(slots[-1], word, key):
            slots[-1] = slots[-1]._replace(value=f"{slots[-1].value} {word}")
        else:
            slots.append(Slot(f"#{position}", "", word))
            position += 1
        place += 1
    return slots


def _continues_paths(slot: Slot, word: str, key: str) -> bool:
    last = slot.value.rpartition(" ")[2]
    is_list = key not in ("cp", "mv", "ln", "scp", "rsync", "git mv") and is_path(word) and is_path(last)
    if slot.name.endswith(("files", "paths")):
        return is_list
    return is_list and slot.name.startswith("#") and _suffix(word) == _suffix(last)


def _suffix(path: str) -> str:
    name = path.rpartition("/")[2].strip(".")
    return name.rpartition(".")[2].rstrip("x") if "." in name else ""


def _field(before: str, word: str) -> Slot:
    name, _, value = word.partition("=")
    return Slot(name + "=", f"{before}{name}=", value)
