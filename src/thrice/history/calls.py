"""Builds events in the shapes that mining expects, so that readers only pick fields."""

import re
from collections import Counter
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from typing import Any

from thrice.history.prompts import typed_text
from thrice.history.results import kind_of, result_of
from thrice.model.events import (
    AFTER_COMMAND,
    EDIT,
    EDITION,
    FAILED,
    FOLLOW_UP,
    HANDOVER,
    NOTICE,
    OK,
    ON_REFUSAL,
    OPENING,
    PROMPT,
    SHELL,
    SKILL,
    TAKEN_BACK,
    TOOL,
    Event,
    event_id,
)
from thrice.workspace.log.later import late_outcome
from thrice.workspace.projects import clue

SMALL_EDIT_LINES = 5
SMALL_EDIT_CHARACTERS = 400
_MAX_AWAITED = 20
_MAX_CLUES = 50
# What makes the id of an event that its client gave none. Another key here would change logged ids.
_NAMING_KEYS = ("text", "command", "description", "by_person", "added", "input", "path", "outcome")
_SCRIPT = re.compile(r"\.(?:sh|bash|zsh|ps1|py|[cm]?[jt]s|rb|pl|php|lua|go|swift|sql|jq|awk|csx|exs)$")
_SKILL_FILE = r"(?<![/\\]drafts)(?<![/\\]retired)[/\\]([\w.-]+)[/\\]SKILL\.md(?![\w.])"
_SKILL_PRINTED = re.compile(
    rf"(?:^|[;&|\n])\s*(?:cat|sed -n|head|nl|bat|less|type|Get-Content)\s[^;&|\n<>]{{0,500}}?{_SKILL_FILE}"
)
_COMMITS_HERE = re.compile(r"(?:git add [^\n;&]*&& )?git commit")
_COMMIT_MADE = re.compile(r"^\[[^\]\n]+ ([0-9a-f]{7,})\] ", re.MULTILINE)
_READ_TOOLS = ("read", "read_file", "view")
_HEADING = re.compile(r"^#+ +(?:Plan: *)?(.+)", re.MULTILINE)


@dataclass
class Transcript:
    """Collects a file's events. Set `session`, `subagent`, `headless`, `cwd` and `ts` as records go by.

    A reader that resumes in the middle of a file passes its source's `state`.
    """

    agent: str
    session: str = ""
    subagent: str = ""
    headless: bool = False
    cwd: str = ""
    ts: str = ""  # in the stored form: see `thrice.times.to_stamp`
    state: dict[str, Any] = field(default_factory=dict)
    calls: dict[str, Event] = field(default_factory=dict)  # by the client's id
    entry: str = ""  # the client's name for the record being read, where a rewind goes by it
    prompts: dict[str, str] = field(default_factory=dict)  # a prompt's id -> the `entry` that held it
    _unnamed: Counter[str] = field(default_factory=Counter)
    _said: dict[str, dict[str, str]] = field(default_factory=dict)  # by subagent: words for its next call

    @property
    def events(self) -> list[Event]:
        return list(self.calls.values())

    def pause(self) -> None:
        """Notes in `state` how the next scan should judge the output of calls that have not ended."""
        shells = [(key, call.payload) for key, call in self.calls.items() if call.event == SHELL]
        unfinished = [(key, payload) for key, payload in shells if "outcome" not in payload][-_MAX_AWAITED:]
        awaited = self.state.get("kinds", {}) | {key: kind_of(payload) for key, payload in unfinished}
        self.state["kinds"] = dict(list(awaited.items())[-_MAX_AWAITED:])
        edits = [key for key, c in self.calls.items() if c.event == EDIT and "outcome" not in c.payload]
        self.state["edits"] = [*self.state.get("edits", ()), *edits][-_MAX_AWAITED:]

    def prompt(self, message_id: str, text: str, where: str = "", command: str = "") -> None:
        """Text in the user's role. `where` is needed only for words that were typed mid-turn."""
        typed = typed_text(text)
        if not typed:
            self.notice(message_id)
        elif self.headless:
            self.handover(message_id)
        else:
            is_first = self.session not in self._open_sessions
            payload = {"text": typed, "where": where or (OPENING if is_first else FOLLOW_UP)}
            if command:
                payload |= {"where": AFTER_COMMAND, "command": command}
            elif refused := self.state.pop("refused", ""):
                payload |= {"where": ON_REFUSAL, "refused": refused}
            self._start_turn()
            self.prompts.setdefault(self._add(message_id, PROMPT, "", payload), self.entry)

    def slash_command(self, message_id: str, name: str, arguments: str) -> None:
        """A skill or a command that was started by name, and the words after it."""
        self.skill(message_id, name, by_person=True)
        if arguments.strip():
            self.prompt(message_id and f"{message_id}#words", arguments, command=name)

    def withdraw(self, message_id: str) -> None:
        """Takes back a prompt or a slash command, for which a better record has come."""
        for key in (message_id, f"{message_id}#words"):
            self.calls.pop(key, None)
            self.prompts.pop(key, None)

    def prompts_in(self, entries: Container[str]) -> list[str]:
        return [key for key, entry in self.prompts.items() if entry in entries]

    def take_back(self, keys: Iterable[str]) -> None:
        """Removes the words of rewound prompts. Each still starts a turn, as the calls after it did run."""
        rewound, lacks_opening = set(keys), False
        for key in self.prompts if rewound else ():
            prompt = self.calls[key]
            if key in rewound:
                lacks_opening |= prompt.payload.get("where") == OPENING
                prompt.event, prompt.target, prompt.payload = TOOL, HANDOVER, _rewound()
            elif lacks_opening and prompt.payload.get("where") == FOLLOW_UP:
                prompt.payload["where"], lacks_opening = OPENING, False

    def stand_in(self, key: str, ts: str) -> Event:
        """What replaces a rewound prompt that is not among these events. It goes in `Source.taken_back`."""
        return self._event(key, ts, TOOL, HANDOVER, _rewound())

    def notice(self, message_id: str) -> None:
        """Text in the user's role that no person typed."""
        self._add(message_id, TOOL, NOTICE, {"outcome": OK})

    def handover(self, message_id: str, plan: str = "") -> None:
        """Marks a new task that a program started in the person's name, such as an accepted plan."""
        title = _HEADING.search(plan)
        self._start_turn()
        self._add(message_id, TOOL, HANDOVER, {"outcome": OK} | ({"title": title[1]} if title else {}))

    @property
    def awaits_explanation(self) -> bool:
        """Whether a call has failed, and the agent has made no other since."""
        return self.subagent in self.state.get("failing", ())

    def says(self, text: str, *, is_commentary: bool = False) -> None:
        """The agent's prose. It is kept after a failure, or where it stands for a call's description."""
        said = self._said.setdefault(self.subagent, {})
        if text.strip() and self.awaits_explanation:
            said.setdefault("explanation", text)
        if text.strip() and is_commentary:
            said["commentary"] = text

    def shell(self, call_id: str, command: str, description: str = "", **marks: bool | str) -> None:
        """`marks` are `by_person`, `background`, `escalated` and `shell`. False ones are left out."""
        details = {key: value for key, value in {"description": description, **marks}.items() if value}
        self._add_call(call_id, SHELL, "", {"command": command, **details})
        if "SKILL.md" in command and not marks.get("by_person"):
            for name in _SKILL_PRINTED.findall(command):
                self.skill(call_id and f"{call_id}#{name}", name)

    def edit(self, call_id: str, path: str, new: str = "", old: str = "", *, created: bool = False) -> None:
        """For a call that changes several files, pass "<call id>#<n>" from the second on."""
        payload: dict[str, Any] = {"new": True} if created else {}
        if new and len(new) - len(old) <= SMALL_EDIT_CHARACTERS:
            before = set(old.splitlines())
            added = [line for line in new.splitlines() if line not in before and line.strip()]
            if 0 < len(added) <= SMALL_EDIT_LINES and sum(map(len, added)) <= SMALL_EDIT_CHARACTERS:
                payload["added"] = "\n".join(added)
        if new and not old and _SCRIPT.search(path):
            payload["content"] = new  # stored only for a scratch folder
        self._add_call(call_id, EDIT, path, payload)

    def tool(self, call_id: str, name: str, arguments: dict[str, Any]) -> None:
        """Any other call. Name an MCP tool mcp__<server>__<tool>: those are steps, and keep their input."""
        if name.startswith("mcp__"):
            self._add_call(call_id, TOOL, name, {"input": arguments})
            return
        path = arguments.get("file_path") or arguments.get("filePath") or arguments.get("path")
        self._add_call(call_id, TOOL, name, {"path": path} if isinstance(path, str) else {})
        is_read = name.lower() in _READ_TOOLS and "SKILL.md" in str(path)
        if is_read and (skill := re.search(_SKILL_FILE, str(path))):
            self.skill(call_id and f"{call_id}#{skill[1]}", skill[1])

    def skill(self, call_id: str, name: str, *, by_person: bool = False) -> None:
        payload = {"by_person": True} if by_person and not self.headless else {}
        self._add(call_id, SKILL, name.lstrip("/$"), payload)

    def result(self, call_id: str, outcome: str, output: str = "", *, created: bool = False) -> None:
        """The end of a call, which an earlier scan may have logged. Pass "" for an unknown outcome."""
        call = self.calls.get(call_id)
        if call_id in self.state.get("edits", ()):  # the rest of an edit's message quotes the file
            output = output.strip().partition("\n")[0]
        result: dict[str, Any] = result_of(
            call, outcome, output, self.state.get("kinds", {}).get(call_id, "")
        )
        result |= {"new": True} if created else {}
        if result.get("outcome") == FAILED and not self.awaits_explanation:
            self.state.setdefault("failing", []).append(self.subagent)
        if call:
            call.payload |= result
            if _COMMITS_HERE.match(call.payload.get("command", "")) and (made := _COMMIT_MADE.search(output)):
                self.clue("commit", made[1])
        elif "outcome" in result:
            late = late_outcome(event_id(self.agent, call_id), self.ts, self.agent, result, self.session)
            self.calls[late.id] = late

    def clue(self, kind: str, value: str) -> None:
        """Notes a "branch", "commit" or "remote" of the repository in which the session began."""
        clues = self.state.setdefault("clues", [])
        if (found := clue(kind, value)) and found not in clues and len(clues) < _MAX_CLUES:
            clues.append(found)

    def refused_by_person(self, call_id: str) -> None:
        """What the person types next, before any other call, is about this one."""
        self.state["refused"] = event_id(self.agent, call_id)

    @property
    def _open_sessions(self) -> list[str]:
        sessions: list[str] = self.state.setdefault("opened", [])
        return sessions

    def _start_turn(self) -> None:
        if self.session not in self._open_sessions:
            self._open_sessions.append(self.session)
        self._move_on()

    def _move_on(self) -> dict[str, str]:
        """Forgets the last failure and refusal, and gives what the agent has said since its last call."""
        self.state.pop("refused", None)
        if self.awaits_explanation:
            self.state["failing"].remove(self.subagent)
        return self._said.pop(self.subagent, {})

    def _add_call(self, call_id: str, kind: str, target: str, payload: dict[str, Any]) -> None:
        if call_id not in self.calls:
            self._add(call_id, kind, target, payload, self._move_on())

    def _add(
        self,
        call_id: str,
        kind: str,
        target: str,
        payload: dict[str, Any],
        said: dict[str, str] | None = None,
    ) -> str:
        """Adds an event unless it is there already, and gives its key in `calls`."""
        if call_id in self.calls:
            return call_id
        if not call_id:
            named_by = {key: payload[key] for key in payload if key in _NAMING_KEYS}
            content = event_id(self.session, self.ts, kind, target, named_by)
            call_id = f"{content}#{self._unnamed[content]}"
            self._unnamed[content] += 1
        self.calls[call_id] = self._event(call_id, self.ts, kind, target, payload | (said or {}))
        return call_id

    def _event(self, call_id: str, ts: str, kind: str, target: str, payload: dict[str, Any]) -> Event:
        return Event(
            ts,
            self.agent,
            kind,
            target,
            payload,
            id=event_id(self.agent, call_id),
            session=self.session,
            subagent=self.subagent,
            cwd=self.cwd,
            headless=self.headless,
            edition=EDITION,
        )


def _rewound() -> dict[str, Any]:
    return {"outcome": OK, TAKEN_BACK: True}
