"""Turns events into steps: what was done, where, and whether it worked."""

from collections import defaultdict
from functools import lru_cache

import msgspec

from thrice.mining import knowledge
from thrice.mining.steps.calls import CallParser, call_in, parse_calls
from thrice.mining.steps.places import Roots, folder_of, is_inside, relative_path
from thrice.mining.steps.roles import EDIT_CODE, STOP, USE_SKILL, Role, check_of, role_of
from thrice.mining.steps.vocabulary import CommandReading, Vocabulary
from thrice.model.events import EDIT, FAILED, OK, REFUSED, SHELL, SKILL, TOOL, Event
from thrice.text.shell import Command

UNKNOWN = ""  # the outcome of a step that never ended, or that shared a call with one that failed
_ASKS_FOR_HELP = frozenset(("--help", "--version", "-h"))
_INCIDENTAL_SERVERS = ("mcp__thrice__", "mcp__ide__")
_MIN_SESSIONS_FOR_DOCUMENT = 3


class Step(msgspec.Struct, eq=False, gc=False):
    event: Event
    key: str
    outcome: str
    command: Command | None = None  # None for an edit or a tool call
    reading: CommandReading | None = None
    path: str = ""  # the file edited, or the folder that a command ran in; relative to the repository
    alone: bool = True  # the only step of its call, so the call's description is its own
    symbol: str = ""  # its key, or the key that it is a variant of: `test:ci` is a kind of `test`
    role: Role = Role.LOOKING  # always that of its key

    def __post_init__(self) -> None:
        self.role = role_of(self.key)

    @property
    def output(self) -> str:
        return str(self.event.payload.get("output", ""))

    @property
    def is_edit(self) -> bool:
        return self.event.event == EDIT

    @property
    def text(self) -> str:
        if self.command:
            return self.command.line()
        return f"edit {self.path}" if self.event.event == EDIT else self.key


class StepReader:
    """Reads a whole history at once, since the meaning of a command is learned from all the others."""

    def __init__(
        self, events: list[Event], parse: CallParser = parse_calls, *, skip_looking: bool = True
    ) -> None:
        self.roots = Roots(events)
        shells = [event for event in events if event.event == SHELL]
        found = (call_in(event, self.roots.of(event), skip_looking=skip_looking) for event in shells)
        self._calls = {event.id: call for event, call in zip(shells, found, strict=True) if call}
        distinct = list(dict.fromkeys(self._calls.values()))
        self._parsed = dict(zip(distinct, parse(distinct), strict=True))
        self.vocabulary = Vocabulary(
            (event.session, command)
            for event in shells
            if event.id in self._calls
            for command in self._parsed[self._calls[event.id]].commands
        )
        self._documents = self._recurring_documents(events)
        self.by_event = {event.id: steps for event in events if (steps := self._steps_of(event))}
        self.steps = [step for steps in self.by_event.values() for step in steps]
        self._drop_skills_being_written()
        keys = {step.key for step in self.steps}
        self.symbols = {key: _symbol(key, keys) for key in keys}
        for step in self.steps:
            step.symbol = self.symbols[step.key]

    def _drop_skills_being_written(self) -> None:
        """Reading a skill in order to change it is no use of it."""
        folders = {
            (s.event.session, part) for s in self.steps if s.is_edit for part in s.path.split("/")[:-1]
        }
        for step in self.steps:
            if step.role is Role.SKILL and (step.event.session, step.event.target) in folders:
                step.role = Role.LOOKING

    def _recurring_documents(self, events: list[Event]) -> set[str]:
        sessions: dict[str, set[str]] = defaultdict(set)
        for event in events:
            if event.event == EDIT and is_document(event.target):
                sessions[relative_path(event.target, self.roots.of(event))].add(event.session)
        return {path for path, found in sessions.items() if len(found) >= _MIN_SESSIONS_FOR_DOCUMENT}

    def _steps_of(self, event: Event) -> list[Step]:
        outcome = str(event.payload.get("outcome", UNKNOWN))
        if event.event == SHELL:
            return self._shell_steps(event, outcome) if event.id in self._calls else []
        if event.event == EDIT and outcome in (OK, UNKNOWN):
            path = relative_path(event.target, self.roots.of(event))
            key = f"{EDIT_CODE} {path}" if path in self._documents else EDIT_CODE
            return [Step(event, key, OK, path=path)] if is_inside(path) else []
        if (
            event.event == SKILL
            and event.target not in knowledge.CLIENT_COMMANDS
            and outcome in (OK, UNKNOWN)
        ):
            return [Step(event, f"{USE_SKILL} {event.target}", OK)]
        if event.event == TOOL and event.target.startswith("mcp__") and outcome != REFUSED:
            return (
                [] if event.target.startswith(_INCIDENTAL_SERVERS) else [Step(event, event.target, outcome)]
            )
        return []

    def _shell_steps(self, event: Event, outcome: str) -> list[Step]:
        call, root = self._calls[event.id], self.roots.of(event)
        parsed = self._parsed[call]
        if outcome == UNKNOWN and event.payload.get("by_person"):
            outcome = OK  # shell histories keep no exit status
        steps = []
        for place, command in enumerate(parsed.commands):
            if call.failure is not None:  # one status covers the whole call
                outcome = FAILED if place == parsed.culprit else UNKNOWN
            reading, folder = self._read(command), folder_of(event.cwd, command.directory, root)
            steps.append(Step(event, reading.key, outcome, command, reading, folder))
        doing = [step for step in steps if step.role is not Role.LOOKING]
        for step in doing:
            step.alone = len(doing) == 1
        return steps

    def _read(self, command: Command) -> CommandReading:
        words, reading = command.words, self.vocabulary.read(command)
        return reading._replace(key="") if words[-1] in _ASKS_FOR_HELP or words[1:2] == ["help"] else reading


@lru_cache(4096)
def is_document(path: str) -> bool:
    name = path.rpartition("/")[2]
    return "." not in name.lstrip(".") or name.rpartition(".")[2].lower() in knowledge.DOCUMENT_SUFFIXES


def _symbol(key: str, keys: set[str]) -> str:
    if key in knowledge.STOPPING:
        return STOP
    head = key.partition(":")[0]
    return head if head in keys and check_of(head) else key
