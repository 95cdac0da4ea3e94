"""Learns from a history which programs are wrappers and which words are subcommands, and gives each
command its key: program and subcommands, with no arguments."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

from thrice.mining import knowledge
from thrice.mining.steps.endpoints import endpoint_of
from thrice.mining.steps.roles import BUILDS_BINARY, LOCALLY
from thrice.text.looking import LOOKING
from thrice.text.shell import Command, program_path

_BARE_WORD = re.compile(r":?[a-z][a-zA-Z0-9]*(?:[:_-][a-zA-Z0-9]+)*")
_PROGRAM = re.compile(r"[\w.~/][\w.~/@+-]*")
_INSTALLED = re.compile(r"(?:^/|^~/|node_modules/|venv/|vendor/)(?:.*/)?\.?s?bin/")
_SCRATCH = re.compile(r"^/(?:tmp|private|var/folders)/|/Temp/|^\$\{?\w+\}?/")
_LOCAL = re.compile(r"(?:^|[/\"'])(?:localhost|127\.0\.0\.1):")
SCRATCH_BUILD = "<binary>"
_WRAPPER_STARTS = frozenset(wrapper.split()[0] for wrapper in knowledge.WRAPPERS)
_KNOWN_PAIRS = {key for key in LOOKING | knowledge.FILLER | knowledge.FLOW if " " in key}
_MOSTLY = 0.75
_MAX_SUBCOMMANDS = 3
_MAX_WORDS_READ = 12


class CommandReading(NamedTuple):
    key: str  # empty for a throwaway script
    start: int  # where the program stands among the words, after any wrappers
    key_places: tuple[int, ...]  # which words make the key


class Vocabulary:
    def __init__(self, uses: Iterable[tuple[str, Command]]) -> None:
        """`uses` pairs each command with its session."""
        sessions_of: dict[tuple[str, ...], set[str]] = defaultdict(set)
        for session, command in uses:
            if command.words[0] not in LOOKING:
                sessions_of[tuple(command.words[:_MAX_WORDS_READ])].add(session)
        self._pairs = _KNOWN_PAIRS | {" ".join(words[:2]) for words in sessions_of}
        self.wrappers = self._learn_wrappers(sessions_of)
        self._slots: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        self._takes_subcommand: dict[str, bool] = {}
        self._openings = {words: self._opening(words) for words in sessions_of}
        self._readings: dict[tuple[str, ...], CommandReading] = {}
        for words, sessions in sessions_of.items():
            prefix, _, candidates = self._openings[words]
            for place in candidates:
                self._slots[prefix][words[place]] |= sessions
                prefix += " " + words[place]

    def read(self, command: Command) -> CommandReading:
        words = tuple(command.words)
        reading = self._readings.get(words)
        if reading is None:
            reading = self._readings[words] = self._read(words)
        return reading

    def _opening(self, words: tuple[str, ...]) -> tuple[str, int, list[int]]:
        """The program, its place, and the places of words that may be its subcommands."""
        program, start = self._program(words)
        if not program or program in LOOKING:
            return program, start, []
        return program, start, self._candidates(words, start)[:_MAX_SUBCOMMANDS]

    def _read(self, words: tuple[str, ...]) -> CommandReading:
        key, start, candidates = self._openings.get(words) or self._opening(words)
        places = [start]
        if not key or key in LOOKING:
            return CommandReading(key, start, (start,))
        for place in candidates:
            if not self._is_subcommand(key, words[place]):
                break
            places.append(place)
            if words[place] != "run" or key not in knowledge.OPTIONAL_RUN:
                key += " " + words[place]
            if words[place] == "api":
                break
        arguments = words[places[-1] + 1 :]
        if key in knowledge.HTTP_CLIENTS and any(map(_LOCAL.search, arguments)):
            key += LOCALLY  # driving the project's own server is one step, whatever is asked of it
        elif key.endswith(" build") and "-o" in arguments and "/dev/null" not in arguments:
            key += BUILDS_BINARY
        elif key in knowledge.HTTP_CLIENTS or key.endswith(" api"):
            key = f"{key} {endpoint_of(list(arguments))}".strip()
        elif key in ("git checkout", "git switch") and {"-b", "-B", "-c"} & set(arguments):
            key = "git checkout -b"
        elif key == "git branch" and {"-d", "-D", "--delete"} & set(arguments):
            key = "git branch -d"
        elif key == "git tag" and (
            not arguments or arguments[0].startswith(("-l", "--list", "--sort", "--co"))
        ):
            key = "git describe"  # it only lists tags
        return CommandReading(key, start, tuple(places))

    def _learn_wrappers(self, commands: Iterable[tuple[str, ...]]) -> set[str]:
        """A wrapper is followed, again and again, by commands that are also run without it."""
        wrapped: dict[str, set[str]] = defaultdict(set)
        for words in commands:
            if len(words) > 2 and (inner := " ".join(words[1:3])) in self._pairs:
                is_command = _BARE_WORD.fullmatch(words[2]) and words[1] not in knowledge.VERBS
                if is_command and words[0] != words[1] and words[0] not in _WRAPPER_STARTS:
                    wrapped[words[0]].add(inner)
        return {
            program
            for program, inner in wrapped.items()
            if len(inner) > 1 and program not in knowledge.ONE_SUBCOMMAND | knowledge.OPTIONAL_RUN
        }

    def _program(self, words: Sequence[str]) -> tuple[str, int]:
        start = self._after_wrappers(words)
        name = program_path(words[start])
        if _SCRATCH.search(
            name
        ):  # a script is thrown away, but a build of the project has steady subcommands
            is_build = "." not in name.removesuffix(".exe").rpartition("/")[2] and len(words) > start + 1
            return SCRATCH_BUILD if is_build and _BARE_WORD.fullmatch(words[start + 1]) else "", start
        if not _PROGRAM.fullmatch(name) or name == "command":  # `command -v` only asks
            return "", start
        if "/" in name:
            name = name.rpartition("/")[2] if _INSTALLED.search(name) else name.removeprefix("./")
        if name.rstrip("0123456789.") not in knowledge.INTERPRETERS:
            return name.partition("@")[0] or name, start
        for place in range(start + 1, len(words)):
            if words[place] in ("-c", "-e", "-", "-p", "--eval", "-r", "-ne", "-pe", "-pi"):
                break
            if words[place] == "--test":
                return f"{name} test", place
            if not words[place].startswith("-"):
                script, offset = self._program(words[place:])
                return script, place + offset
        return "", start

    def _after_wrappers(self, words: Sequence[str]) -> int:
        start = 0
        while start < len(words) - 1:
            word = words[start]
            if words[start + 1] in ("x", "exec", "run") and _runs_the_rest(words, start):
                after = words.index("--", start) + 1
            elif word in self.wrappers:
                has_mode = " ".join(words[start + 2 : start + 4]) in self._pairs
                after = start + 1 + (has_mode and " ".join(words[start + 1 : start + 3]) not in self._pairs)
            elif word in knowledge.WRAPPERS and words[start + 1] != "-v":
                after = start + 1
            elif container := _container_at(words, start):
                after = container + 1
            elif word in _WRAPPER_STARTS:
                verb = _skip_options(words, start + 1)
                if verb >= len(words) or f"{word} {words[verb]}" not in knowledge.WRAPPERS:
                    break
                after = verb + 1
            else:
                break
            after = _skip_options(words, after)
            if after >= len(words):
                break
            start = after
        return start

    def _candidates(self, words: Sequence[str], start: int) -> list[int]:
        """The places of the bare words that follow the program."""
        places: list[int] = []
        place = start + 1
        while place < len(words):
            if not places or words[places[-1]] in knowledge.DISPATCHERS:
                place = _skip_options(words, place)
                if "--" in words[start : place - 1]:
                    break  # after `--` and a flag comes that flag's value
            if place >= len(words) or not _BARE_WORD.fullmatch(words[place]):
                break
            places.append(place)
            place += 1
        return places

    def _is_subcommand(self, prefix: str, word: str) -> bool:
        program, *subcommands = prefix.split()
        if program in knowledge.NO_SUBCOMMANDS or program in knowledge.HTTP_CLIENTS:
            return False
        if prefix in knowledge.TWO_SUBCOMMANDS or (not subcommands and program in knowledge.ONE_SUBCOMMAND):
            return True
        if prefix in knowledge.COMMON or program in knowledge.ONE_SUBCOMMAND - knowledge.WITH_PLUGINS:
            return False
        last = subcommands[-1] if subcommands else ""
        if last in knowledge.VERBS and last not in knowledge.DISPATCHERS:
            # What follows a verb is its object, unless the verb was a noun, as in `release create`.
            return word in knowledge.QUERIES | knowledge.DELETES or (
                program in knowledge.SERVICES and word in knowledge.VERBS
            )
        if last in ("run", "run-script") or (
            _is_task(word) and (not subcommands or program in knowledge.SERVICES)
        ):
            return True
        if prefix not in self._takes_subcommand:
            self._takes_subcommand[prefix] = _is_closed(self._slots[prefix], first=not subcommands)
        return self._takes_subcommand[prefix]


def _is_task(word: str) -> bool:
    return word in knowledge.VERBS or word in knowledge.CHECK_OF_WORD


def _is_closed(sessions_of: dict[str, set[str]], *, first: bool) -> bool:
    """Subcommands recur, and one session uses several. Arguments change from one session to the next."""
    tasks = sum(map(_is_task, sessions_of))
    if tasks and (first or tasks >= _MOSTLY * len(sessions_of)):
        return True
    recurring = sorted((found for found in sessions_of.values() if len(found) > 1), key=len, reverse=True)
    if len(sessions_of) > 1 and sum(map(len, recurring)) < sum(map(len, sessions_of.values())) / 2:
        return False
    return first or any(len(one & other) > len(other) / 2 for one, other in combinations(recurring[:8], 2))


def _runs_the_rest(words: Sequence[str], start: int) -> bool:
    """Such as `TOOL exec [what to load] -- COMMAND`. After `TOOL run TASK --` come the task's arguments."""
    if "--" not in words[start:-1]:
        return False
    dashes = words.index("--", start)
    return (words[start + 1] != "run" or dashes == start + 2) and not words[dashes + 1].startswith("-")


def _container_at(words: Sequence[str], start: int) -> int:
    """The place of the container's name in a command that runs another inside one; else 0."""
    if not words[start].startswith(("docker", "podman")):
        return 0
    wrapper, place = words[start], start
    for _ in range(2):
        place = _skip_options(words, place + 1)
        wrapper += " " + "".join(words[place : place + 1])
        if wrapper in knowledge.CONTAINERS:
            return _skip_options(words, place + 1)
    return 0


def _skip_options(words: Sequence[str], place: int) -> int:
    while place < len(words):
        word = words[place]
        if word in knowledge.VALUE_FLAGS and " ".join(words[place + 1 : place + 2]) not in knowledge.VERBS:
            place += 2
        elif word[0] == "-" or word[0].isdigit() or (word[0].isupper() and "=" in word):
            place += 1
        else:
            break
    return place
