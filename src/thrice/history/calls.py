"""Builds events in the shapes that mining expects, so that readers only pick fields."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from thrice.history.excerpts import rough_output
from thrice.model.events import EDIT, FAILED, PROMPT, SHELL, SKILL, TOOL, Event, call_event_id, event_id
from thrice.workspace.log.events import late_outcome

SMALL_EDIT_LINES = 5
SMALL_EDIT_CHARACTERS = 400

# Text in the user's role that a client wrote: it starts with a tag, or with one of these openings.
_MACHINE_OPENINGS = (
    "[Request interrupted",
    "This session is being continued",
    "Implement the following plan",
    "Caveat: The messages below",
    "Base directory for this skill",
    "Operation stopped by hook",
    "Stop hook feedback",
    "Continue from where you left off",
    "# AGENTS.md instructions",
    "Review the code changes against the base branch",
    "Review the current code changes (staged",
    "Review the code changes introduced by commit",
)
_LEADING_BLOCK = re.compile(r"\s*<([a-z]+(?:[-_][a-z]+)+)(?: [^<>]*)?>.*?(?:</\1>|\Z)", re.DOTALL)
_REMINDER = re.compile(r"<system-reminder>.*?(?:</system-reminder>|\Z)", re.DOTALL)


def typed_text(text: str) -> str:
    """What is left of a user-role message once everything that no person typed is gone."""
    while block := _LEADING_BLOCK.match(text):
        text = text[block.end() :]
    text = (_REMINDER.sub("", text) if "<system-reminder>" in text else text).strip()
    return "" if text.startswith(_MACHINE_OPENINGS) else text


def has_telling_output(call: Event) -> bool:
    """False where the output of a success is dropped, so that a reader need not decode it."""
    return call.event == SHELL or call.target.startswith("mcp__")


@dataclass
class Transcript:
    """Collects a file's events. Set `session`, `subagent`, `cwd` and `ts` as records go by."""

    agent: str
    session: str = ""
    subagent: str = ""
    cwd: str = ""
    ts: str = ""  # in the stored form: see `thrice.times.to_stamp`
    calls: dict[str, Event] = field(default_factory=dict)  # by the client's id
    _events: list[Event] = field(default_factory=list)
    _unnamed: Counter[str] = field(default_factory=Counter)

    @property
    def events(self) -> list[Event]:
        for call_id, call in self.calls.items():  # together, as hashing them one by one takes twice as long
            call.id = call_event_id(self.agent, call_id)
        return self._events

    def prompt(self, message_id: str, text: str) -> None:
        if typed := typed_text(text):
            self._add(message_id, PROMPT, "", {"text": typed})

    def handover(self, message_id: str) -> None:
        """Marks a new task that a client started in the person's name, such as an accepted plan."""
        self._add(message_id, TOOL, "handover", {"outcome": "ok"})

    def shell(self, call_id: str, command: str, description: str = "", *, by_person: bool = False) -> None:
        payload: dict[str, Any] = {"command": command}
        if description:
            payload["description"] = description
        if by_person:
            payload["by_person"] = True
        self._add(call_id, SHELL, "", payload)

    def edit(self, call_id: str, path: str, new: str = "", old: str = "") -> None:
        """For a call that changes several files, pass "<call id>#<n>" from the second on."""
        payload = {}
        if new and len(new) - len(old) <= SMALL_EDIT_CHARACTERS:
            before = set(old.splitlines())
            added = [line for line in new.splitlines() if line not in before and line.strip()]
            if 0 < len(added) <= SMALL_EDIT_LINES and sum(map(len, added)) <= SMALL_EDIT_CHARACTERS:
                payload["added"] = "\n".join(added)
        self._add(call_id, EDIT, path, payload)

    def tool(self, call_id: str, name: str, arguments: dict[str, Any]) -> None:
        """Any other call. Name an MCP tool mcp__<server>__<tool>: those are steps, and keep their input."""
        if name.startswith("mcp__"):
            self._add(call_id, TOOL, name, {"input": arguments})
            return
        path = arguments.get("file_path") or arguments.get("filePath") or arguments.get("path")
        self._add(call_id, TOOL, name, {"path": path} if isinstance(path, str) else {})

    def skill(self, call_id: str, name: str, *, by_person: bool = False) -> None:
        self._add(call_id, SKILL, name.lstrip("/$"), {"by_person": True} if by_person else {})

    def result(self, call_id: str, outcome: str, output: str = "") -> None:
        """The end of a call, which an earlier scan may have logged."""
        call = self.calls.get(call_id)
        if call is None:
            result = {"outcome": outcome, "output": rough_output("", output, failed=outcome == FAILED)}
            self._events.append(
                late_outcome(call_event_id(self.agent, call_id), self.ts, self.agent, result, self.session)
            )
            return
        call.payload["outcome"] = outcome
        if output and (has_telling_output(call) or (call.event == SKILL and outcome == FAILED)):
            command = call.payload.get("command", "")
            call.payload["output"] = rough_output(command, output, failed=outcome == FAILED)

    def _add(self, call_id: str, kind: str, target: str, payload: dict[str, Any]) -> None:
        if call_id in self.calls:
            return
        if not call_id:
            content = event_id(self.session, self.ts, kind, target, payload)
            call_id = f"{content}#{self._unnamed[content]}"
            self._unnamed[content] += 1
        event = Event(
            self.ts, self.agent, kind, target, payload, "", "", self.session, self.subagent, self.cwd
        )
        self.calls[call_id] = event
        self._events.append(event)
