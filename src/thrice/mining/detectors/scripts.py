"""Scripts: a throwaway program that is written again and again."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath

from thrice.mining import knowledge
from thrice.mining.clustering import cluster_sets
from thrice.mining.finding import Finding, sessions_in
from thrice.mining.steps.reader import Step
from thrice.mining.steps.shell import Command, parse_commands
from thrice.mining.thresholds import MIN_SCRIPT_CHARACTERS, MIN_SESSIONS, SCRIPT_LIKENESS, USUAL_SHARE
from thrice.mining.words import jaccard
from thrice.model.events import EDIT, OK, Event

_NAME = re.compile(r"[A-Za-z_][\w-]{2,}")
_OF_ONE_OCCASION = re.compile(r"\d{3,}[\w-]*|[\w.~-]*/[\w./-]+")
_MIN_NAMES = 4
_MAX_COMPARED = 40


@dataclass(eq=False)
class Version:
    event: Event
    interpreter: str
    text: str
    names: frozenset[str]
    source: Step | None  # the command whose output it reads


@dataclass(eq=False, kw_only=True)
class Script(Finding):
    versions: list[Version]  # the most typical working one first
    names: list[str]  # those that most versions use

    @property
    def signature(self) -> list[str]:
        return [f"script: {name}" for name in self.names]


def find_scripts(steps: list[Step], events: list[Event]) -> list[Script]:
    written = [*(v for step in steps for v in _inline(step)), *(v for event in events for v in _saved(event))]
    versions = [v for v in written if len(v.text) >= MIN_SCRIPT_CHARACTERS and len(v.names) >= _MIN_NAMES]
    clusters = cluster_sets([version.names for version in versions], SCRIPT_LIKENESS)
    groups = ([versions[place] for place in places] for places in clusters)
    return [_script(group) for group in groups if sessions_in(v.event for v in group) >= MIN_SESSIONS]


def _script(versions: list[Version]) -> Script:
    sessions = sessions_in(version.event for version in versions)
    uses = Counter(name for _, name in {(v.event.session, name) for v in versions for name in v.names})
    values = Counter(value for _, value in {(v.event.session, x) for v in versions for x in _values(v)})

    def is_reusable(version: Version) -> bool:
        is_general = all(values[value] >= MIN_SESSIONS for value in _values(version))
        return is_general and version.event.payload.get("outcome") == OK and not version.text.endswith("…")

    def typicality(version: Version) -> float:
        return sum(jaccard(version.names, other.names) for other in versions[-_MAX_COMPARED:])

    ranked = sorted(
        versions, key=lambda v: (is_reusable(v), round(typicality(v), 6), v.event.ts), reverse=True
    )
    names = sorted(name for name, count in uses.items() if count >= USUAL_SHARE * sessions)
    # A few lines that only open a file are as quickly written as found.
    is_substantial = ranked[0].source is not None or len(ranked[0].text) >= 2 * MIN_SCRIPT_CHARACTERS
    is_worth_keeping = is_reusable(ranked[0]) and len(names) >= _MIN_NAMES and is_substantial
    return Script(
        versions=ranked,
        names=names or sorted(ranked[0].names),
        occasions=[version.event for version in versions],
        quality=0.8 if is_worth_keeping else 0.25,
        is_lead=not is_worth_keeping,
        explains={*versions, *(version.source for version in versions if version.source)},
    )


def _values(version: Version) -> list[str]:
    return _OF_ONE_OCCASION.findall(version.text)


def _inline(step: Step) -> Iterator[Version]:
    if step.command is None:
        return
    stages: list[tuple[Command, Step | None]] = [(step.command, None)]
    if "\n" in step.command.feeds or len(step.command.feeds) > MIN_SCRIPT_CHARACTERS:
        stages += [(stage, step) for stage in parse_commands(step.command.feeds)]
    for command, source in stages:
        interpreter = command.words[0].rpartition("/")[2]
        if interpreter.rstrip("0123456789.") in knowledge.SCRIPT_SUFFIXES and (text := _code_in(command)):
            yield Version(step.event, interpreter, text, _names_in(text), source)


def _code_in(command: Command) -> str:
    """The program as its interpreter saw it; "" where the shell would have filled parts of it in."""
    if command.heredoc:
        return command.heredoc.strip("\n")
    code = command.words[2] if command.words[1:2] in (["-c"], ["-e"]) and len(command.words) > 2 else ""
    if code[:1] == "'" or not re.search(r"(?<!\\)[$`]", code):
        with suppress(ValueError):
            return "".join(shlex.split(code)).strip("\n")
    return ""


def _saved(event: Event) -> Iterator[Version]:
    text = str(event.payload.get("content", "")) if event.event == EDIT else ""
    suffix = PurePosixPath(event.target).suffix if text else ""
    if interpreter := next((name for name, own in knowledge.SCRIPT_SUFFIXES.items() if own == suffix), ""):
        yield Version(event, interpreter, text, _names_in(text), None)


def _names_in(text: str) -> frozenset[str]:
    names = (name.lower() for name in _NAME.findall(text))
    return frozenset(name for name in names if len(set(name)) > 2) - knowledge.SCRIPT_KEYWORDS
