"""Copilot CLI's sessions: <home>/session-state/<session>/events.jsonl. Subagents write to the same file."""

import re
from collections.abc import Iterable
from pathlib import Path

import msgspec

from thrice.history.calls import Transcript
from thrice.history.fields import Fields, mapping, outcome_of, resolved, text_at
from thrice.history.patches import add_edits, split_patch
from thrice.history.source import Source
from thrice.model.events import FAILED, MID_TURN, OK, REFUSED, SHELL, Event
from thrice.text.powershell import POWERSHELL
from thrice.times import to_stamp
from thrice.workspace.client_homes import copilot_home

# A record's type is "<family>.<name>". Releases add names often, so only a new family is reported.
_FAMILIES = frozenset(
    """abort agent assistant auto_mode_switch capabilities command commands elicitation exit_plan_mode
    external_tool hook human_response mcp mcp_app model pending_messages permission prompt_cache_break
    sampling sandbox session session_limits_exhausted skill subagent system tool tool_search ui user
    user_input workflow""".split()  # noqa: SIM905
)
_START = re.compile(rb'\A[^\n]*?"type":\s*"session\.start"')
_SHELL_TOOLS = {"bash": "", "local_shell": "", "powershell": POWERSHELL}
_HEADLESS = re.compile(r"[^\n]*You are running in non-interactive mode")
_ENDED = re.compile(r"<(?:shellId: (\S+) completed|exited) with exit code (-?\d+)>\s*\Z")
_STILL_RUNNING = re.compile(r"<command [^<>]*?shellId: ([\w-]+)[^<>]*>\s*\Z")
_DECODER = msgspec.json.Decoder(Fields)


def default_places() -> Iterable[Path]:
    return [copilot_home() / "session-state"]


def recognises(path: Path, head: bytes) -> bool:
    return _START.match(head) is not None


def read(source: Source) -> Iterable[Event]:
    session = _Session(source)
    for record in source.records(_DECODER):
        session.add(record)
    transcript = session.transcript
    source.state |= {"session": transcript.session, "cwd": transcript.cwd, "headless": transcript.headless}
    _take_back_removed(source, transcript)
    transcript.pause()
    return transcript.events


def _take_back_removed(source: Source, transcript: Transcript) -> None:
    """A rewind cuts the file short, so the cursor remembers the prompts that were in it."""
    said = source.state.setdefault("said", {})
    said |= {key: transcript.calls[key].ts for key in transcript.prompts}
    if source.old_state.get("session") == transcript.session:
        before = source.old_state.get("said", {})
        source.taken_back += [transcript.stand_in(key, ts) for key, ts in before.items() if key not in said]


class _Session:
    """Reads one file's records in order. All that must outlast a scan is in `state`."""

    def __init__(self, source: Source) -> None:
        self.source, state = source, source.state
        name = state.get("session") or source.path.parent.name
        self.transcript = Transcript("copilot", name, cwd=state.get("cwd", ""), state=state)
        self.transcript.headless = state.get("headless", False)
        self.tasks: dict[str, str] = state.setdefault("tasks", {})  # background shell -> its call
        self.edits: dict[str, list[str]] = {}  # a patch's call -> the edit of each file
        self.last_message: tuple[str, Fields] | None = None

    def add(self, record: Fields) -> None:
        kind, data, transcript = text_at(record, "type"), mapping(record.get("data")), self.transcript
        if not (ts := to_stamp(record.get("timestamp"))):
            self.source.damaged.append(f"{self.source.line}: it has no time")
            return
        transcript.ts, transcript.subagent = (
            ts,
            text_at(record, "agentId") or text_at(data, "parentToolCallId"),
        )
        key, call = text_at(record, "id"), text_at(data, "toolCallId")
        if kind in ("session.start", "session.resume", "session.context_changed"):
            self._locate(data)
            if kind == "session.resume":
                self.tasks.clear()  # shells are numbered afresh
        elif kind == "user.message" and not transcript.subagent:
            self._read_user(key, data)
        elif kind == "system.message" and not transcript.subagent:
            self._read_mode(text_at(data, "content"))
        elif kind == "assistant.message":
            transcript.says(text_at(data, "content"))
        elif kind in ("tool.execution_start", "tool.user_requested"):
            self._read_call(call, data, by_person=kind == "tool.user_requested")
        elif kind == "tool.execution_complete":
            self._read_result(call, data)
        elif kind == "permission.completed":
            self._read_answer(call, mapping(data.get("result")))
        elif kind == "skill.invoked" and data.get("trigger") == "user-invoked":
            self.source.state["typed_skill"] = text_at(data, "name")
        elif kind == "skill.invoked" and data.get("trigger") == "context-load":
            transcript.skill(key, text_at(data, "name"))
        elif kind == "abort":
            self._read_abort()
        elif kind.partition(".")[0] not in _FAMILIES:
            self.source.unknown[kind or "(no type)"] += 1

    def _locate(self, data: Fields) -> None:
        transcript, context = self.transcript, mapping(data.get("context")) or data
        transcript.session = text_at(data, "sessionId") or transcript.session
        transcript.cwd = text_at(context, "cwd") or transcript.cwd
        for kind, key in (("branch", "branch"), ("commit", "headCommit"), ("remote", "repository")):
            transcript.clue(kind, text_at(context, key))

    def _read_user(self, key: str, data: Fields) -> None:
        text, self.last_message = text_at(data, "content"), (key, data)
        if data.get("source") not in (None, "user") or data.get("isAutopilotContinuation"):
            self.last_message = None
        elif skill := self.source.state.pop("typed_skill", ""):
            self.transcript.slash_command(key, skill, text.removeprefix(f"/{skill}"))
        else:
            self.transcript.prompt(key, text, MID_TURN if data.get("delivery") == "steering" else "")

    def _read_mode(self, system_prompt: str) -> None:
        """Only the system prompt tells a headless run, and it comes after the first message."""
        headless = _HEADLESS.match(system_prompt) is not None
        if headless != self.transcript.headless:
            self.transcript.headless = headless
            if self.last_message:
                self.transcript.withdraw(self.last_message[0])
                self._read_user(*self.last_message)

    def _read_call(self, key: str, data: Fields, *, by_person: bool) -> None:
        transcript, name, given = self.transcript, text_at(data, "toolName"), mapping(data.get("arguments"))
        self.last_message = None
        if name in _SHELL_TOOLS and (command := text_at(given, "command")):
            description = "" if by_person else text_at(given, "description")
            transcript.shell(key, command, description, shell=_SHELL_TOOLS[name], by_person=by_person)
        elif name in ("create", "edit") and (path := text_at(given, "path")):
            new, old = text_at(given, "new_str", "file_text"), text_at(given, "old_str")
            transcript.edit(key, resolved(transcript.cwd, path), new, old, created=name == "create")
        elif name == "apply_patch":
            patch = text_at(given, "input", "patch") or text_at(data, "arguments")
            self.edits[key] = add_edits(transcript, key, split_patch(patch))
        elif name == "skill" and (skill := text_at(given, "skill")):
            transcript.skill(key, skill)
        elif server := text_at(data, "mcpServerName"):
            transcript.tool(key, f"mcp__{server}__{text_at(data, 'mcpToolName') or name}", given)
        else:
            transcript.tool(key, name, given)

    def _read_result(self, key: str, data: Fields) -> None:
        transcript, error = self.transcript, mapping(data.get("error"))
        output = text_at(mapping(data.get("result")), "content") or text_at(error, "message")
        outcome = OK if data.get("success") else FAILED
        if error.get("code") in ("denied", "rejected"):
            outcome = REFUSED
        elif ended := _ENDED.search(output[-200:]):  # `success` stays true whatever the exit code
            outcome = outcome_of(int(ended[2]))
            output = output.removesuffix(ended[0]) + f"Exit code {ended[2]}" * (outcome != OK)
            if task := self.tasks.pop(ended[1], ""):
                transcript.result(task, outcome, output)
            if (call := transcript.calls.get(key)) and call.target:  # a tool that only fetched the output
                outcome, output = OK, ""
        elif running := _STILL_RUNNING.search(output[-1000:]):
            self.tasks.setdefault(running[1], key)
            if (call := transcript.calls.get(key)) and not call.target:
                call.payload["background"] = True
            return
        elif "exitCode" in (shell := mapping(data.get("shellExecution"))):
            outcome = outcome_of(shell["exitCode"])
        for edit in self.edits.pop(key, [key]):
            transcript.result(edit, outcome, output)

    def _read_answer(self, key: str, answer: Fields) -> None:
        if answer.get("kind") == "denied-interactively-by-user":
            self.transcript.subagent = ""  # whoever was refused, it is the person who speaks
            self.transcript.refused_by_person(key)
            if words := text_at(answer, "feedback"):
                self.transcript.prompt(f"{key}#words", words)

    def _read_abort(self) -> None:
        """The person stopped the turn, and with it the last call if that had not ended."""
        key, call = next(reversed(self.transcript.calls.items()), ("", None))
        if call and call.event == SHELL and call.payload.keys().isdisjoint(("outcome", "background")):
            self.transcript.result(key, REFUSED)
            self.transcript.refused_by_person(key)
