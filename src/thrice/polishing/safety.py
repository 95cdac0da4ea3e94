"""Finds the safety warnings that a rewrite has lost, or needs for a command that it has added."""

import re
from collections import defaultdict
from collections.abc import Iterator

from thrice.drafting.cautions import safety_for
from thrice.mining.steps.shell import Command
from thrice.mining.steps.vocabulary import Vocabulary
from thrice.mining.words import content_stems
from thrice.model.candidates import PlanStep
from thrice.polishing.claims import CODE, COMMAND, claims_in, commands_in
from thrice.text import one_line

_SECTION = re.compile(r"^##[ \t]+Safety[ \t]*\n(.*?)(?=^#{1,2}[ \t]|\Z)", re.I | re.M | re.S)
_OURS = re.compile(r"Steps? \d+ \(`|No step is known")  # as the template words them
_ASKS = re.compile(r"(?i)\b(?:ask(?:s|ing)?\b|confirm|approv|permission|go-ahead|consent|check with)")
_WAIVES = re.compile(r"(?i)\b(?:without|no need (?:to|for)|not|never|don't|no) (?:ask|confirm|approv|permi)")
_FORBIDS = re.compile(r"(?i)\b(?:never|not|don't)\b.*\bwithout\b")
_STEP_NUMBERS = re.compile(r"(?i)\bsteps? ((?:\d|\([^)]*\)|and|to|[ ,–-])+)")
_STEP = re.compile(r"(?:#+ )?(\d+)\. ")


def warnings_in(text: str) -> list[str]:
    section = _SECTION.search(text)
    items = re.split(r"(?m)^[-*] |\n\n", section[1]) if section else []
    return [" ".join(item.split()) for item in items if item.strip()]


def lost_warnings(text: str, earlier: list[str], *, is_rule: bool) -> Iterator[tuple[int, str]]:
    """Each loss, with its line. `earlier` are the warnings that stood before. A rule carries its own."""
    kept = [" ".join(re.split(r"(?im)^## +Rule", text)[-1].split())] if is_rule else warnings_in(text)
    asking = " ".join(filter(_asks_first, kept))
    warned = {key for warning in earlier if _OURS.match(warning) for key in re.findall("`([^`]+)`", warning)}
    steps = _steps_by_line(text)
    for key, lines in _risky_lines(text, warned, steps, is_rule=is_rule).items():
        is_named = _stems_of(key) & set(content_stems(asking))
        if not is_named and _step_numbers(asking).isdisjoint(map(steps.get, lines)):
            place = "the rule" if is_rule else "Safety"
            yield lines[0], f"`{key}` needs its safety warning: {place} must name it, and say to ask first"
    for warning in earlier:
        words = set(content_stems(warning))
        if not _OURS.match(warning) and len(words & set(content_stems(" ".join(kept)))) < len(words) / 2:
            yield 0, f'a safety warning is lost: "{one_line(warning, 120)}"'


def _risky_lines(
    text: str, warned: set[str], steps: dict[int, str], *, is_rule: bool
) -> dict[str, list[int]]:
    """Where each command stands that had a warning, or that would get one from the template."""
    found = defaultdict(list)
    vocabulary = Vocabulary([])
    for claim in claims_in(text):
        for command in (commands_in(claim.text) or []) if claim.kind == CODE else [claim]:
            key = vocabulary.read(Command(list(command.words))).key if command.kind == COMMAND else ""
            is_step = claim.kind == COMMAND or claim.line in steps
            if key in warned or (key and is_step and safety_for([PlanStep("", command.text, key=key)])):
                found[key].append(claim.line)
    for key in sorted(warned - found.keys()):  # the step may now be told in words
        for number, line in enumerate(text.split("\n"), 1):
            if (number in steps and _stems_of(key) <= set(content_stems(line))) or (is_rule and key in line):
                found[key].append(number)
    return found


def _steps_by_line(text: str) -> dict[int, str]:
    """For each line of a numbered step, that number."""
    steps, current = {}, ""
    for number, line in enumerate(text.split("\n"), 1):
        if started := _STEP.match(line):
            current = started[1]
        elif line.startswith("##"):
            current = ""
        if current:
            steps[number] = current
    return steps


def _stems_of(key: str) -> set[str]:
    """The words that tell a command from its program's others."""
    return set(content_stems(re.split(" |__", key)[-1])) or set(content_stems(key))


def _asks_first(warning: str) -> bool:
    sentences = re.split(r"(?<=[.;]) ", warning)
    return any(_ASKS.search(part if _FORBIDS.search(part) else _WAIVES.sub("", part)) for part in sentences)


def _step_numbers(text: str) -> set[str]:
    listed = re.sub(r"\([^)]*\)", "", " ".join(_STEP_NUMBERS.findall(text)))
    spans = re.findall(r"(\d{1,3})(?: ?(?:–|-|to) ?(\d{1,3}))?", listed)
    return {str(number) for first, last in spans for number in range(int(first), int(last or first) + 1)}
