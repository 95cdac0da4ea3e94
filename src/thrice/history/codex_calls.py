"""Codex's tool calls. One call can show as a model item, as an event and as a completed item."""

import re
import shlex
from typing import Any
from urllib.parse import unquote

from thrice.history.calls import Transcript
from thrice.history.codex_output import (
    Answer,
    answers_in,
    joined,
    scripted_commands,
    scripted_patch,
    scripted_polls,
)
from thrice.history.fields import Fields, default_shell, joined_text, mapping, outcome_of, resolved, text_at
from thrice.history.patches import FilePatch, add_edits, split_patch
from thrice.mining.steps.blame import culprit_among
from thrice.model.events import FAILED, OK, REFUSED, SHELL
from thrice.text.powershell import POWERSHELL

_SHELL_TOOLS = ("exec_command", "shell", "shell_command", "container.exec", "local_shell")
_SCRIPT_FLAGS = ("-lc", "-c", "-Command", "/c")
_MAX_PRINTED = 100_000  # of a command that is polled many times


class Calls:
    def __init__(self, transcript: Transcript, state: dict[str, Any]) -> None:
        self.transcript, self.state = transcript, state
        # Call id -> the calls that its output speaks of, and whether an answer at all means success.
        self.awaited: dict[str, tuple[list[str], bool]] = state.setdefault("awaited", {})
        self.running: dict[str, list[str]] = state.setdefault("running", {})  # by process or script cell
        self.printed: dict[str, str] = {}
        self.ended: set[str] = set()

    def read_model_item(self, item: Fields) -> bool:
        """Reads what the model sent or was told. False when the item is not about a call."""
        kind, call = text_at(item, "type"), text_at(item, "call_id", "id")
        if kind == "function_call":
            self._start(call, _tool_name(item), mapping(item.get("arguments")))
        elif kind == "local_shell_call":
            self._start(call, "shell", mapping(item.get("action")))
        elif kind == "custom_tool_call":
            self._start(call, _tool_name(item), {"input": text_at(item, "input")})
        elif kind.endswith("_call_output"):
            self._read_output(call, item.get("output"))
        else:
            return False
        return True

    def read_item(self, item: Fields) -> None:
        """In code mode the model sends only a script, and these items say what it ran."""
        kind, call = item.get("type"), text_at(item, "id")
        if kind == "CommandExecution":
            self._end(self._shell(call, item), _item_outcome(item), text_at(item, "aggregated_output"))
        elif kind == "FileChange":
            self._end(add_edits(self.transcript, call, _changes(item)), _item_outcome(item))
        elif kind == "McpToolCall":
            name = f"mcp__{text_at(item, 'server')}__{text_at(item, 'tool')}"
            self.transcript.tool(call, name, mapping(item.get("arguments")))
            self._end([call], _item_outcome(item), joined_text(mapping(item.get("result")).get("content")))

    def read_event(self, event: Fields) -> None:
        kind, call = event.get("type"), text_at(event, "call_id")
        if kind == "exec_command_end" and event.get("source") != "unified_exec_interaction":
            calls = self._shell(call, event) if event.get("source") == "user_shell" else [call]
            self._end(calls, _item_outcome(event), text_at(event, "aggregated_output", "stderr", "stdout"))
        elif kind == "patch_apply_end":
            self._end(self._patched(call, event), _item_outcome(event), text_at(event, "stderr"))
        elif kind == "mcp_tool_call_end":
            asked, result = mapping(event.get("invocation")), mapping(event.get("result"))
            if call.startswith("exec-") and not self.state.get("has_items"):  # made by a script
                name = f"mcp__{text_at(asked, 'server')}__{text_at(asked, 'tool')}"
                self.transcript.tool(call, name, mapping(asked.get("arguments")))
            is_error = "Err" in result or mapping(result.get("Ok")).get("isError")
            output = text_at(result, "Err") or joined_text(mapping(result.get("Ok")).get("content"))
            self._end([call], FAILED if is_error else OK, output)

    def _start(self, call: str, name: str, arguments: Fields) -> None:
        script = text_at(arguments, "input", "patch")
        if name == "write_stdin":
            self.awaited[call] = (self.running.get(str(arguments.get("session_id")), []), False)
        elif name == "wait" and "cell_id" in arguments:
            self.awaited[call] = (self.running.pop(f"cell {arguments['cell_id']}", []), False)
        elif name in _SHELL_TOOLS:
            self.awaited[call] = (self._shell(call, {"cmd": script} | arguments), False)
        elif name == "apply_patch" and (changes := split_patch(script)):
            self.awaited[call] = (add_edits(self.transcript, call, changes), False)
        elif name != "exec":
            self.transcript.tool(call, name, arguments)
            self.awaited[call] = ([call], True)
        elif not self.state.get("has_items"):
            self._start_script(call, script)

    def _start_script(self, call: str, script: str) -> None:
        """Reads a code-mode script, for rollouts that do not record the commands that it ran."""
        edits = add_edits(self.transcript, f"{call}#patch", split_patch(scripted_patch(script)))
        self.state["scripted_edits"] = edits
        calls = [polled for process in scripted_polls(script) for polled in self.running.get(process, [])]
        for number, arguments in enumerate(scripted_commands(script)):
            self.transcript.cwd = self.state.get("cwd", "")
            calls += self._shell(f"{call}#{number}", arguments)
        self.awaited[call] = (list(dict.fromkeys(calls)) or edits, False)

    def _patched(self, call: str, event: Fields) -> list[str]:
        """The edits that a `patch_apply_end` ends. A patch that a script computed has no other record."""
        if call in self.awaited:
            return self.awaited.pop(call)[0]
        if self.state.get("has_items") or call in self.ended:
            return []
        return self.state.pop("scripted_edits", []) or add_edits(self.transcript, call, _changes(event))

    def _shell(self, call: str, fields: Fields) -> list[str]:
        command, shell = _command_line(fields.get("command") or fields.get("cmd"))
        folder = text_at(fields, "workdir", "cwd", "working_directory")
        if folder.startswith("file://"):
            folder = re.sub(r"^/(?=[A-Za-z]:)", "", unquote(folder.removeprefix("file://")))
        self.transcript.cwd = resolved(self.transcript.cwd, folder)
        if command.startswith("apply_patch") and (changes := split_patch(command)):
            return add_edits(self.transcript, call, changes)
        if not command:
            return []
        shell = shell or text_at(fields, "shell") or default_shell(self.transcript.cwd)
        self.transcript.shell(
            call,
            command,
            by_person=fields.get("source") == "user_shell",
            shell=POWERSHELL if re.search(r"(?i)powershell|pwsh", shell) else "",
            escalated=fields.get("sandbox_permissions") == "require_escalated"
            or bool(fields.get("with_escalated_permissions")),
        )
        return [call]

    def _read_output(self, call: str, output: object) -> None:
        calls, answer_is_success = self.awaited.pop(call, ([], False))
        answers = answers_in(output) if calls else []
        whole = joined(answers)
        if whole.process.startswith("cell "):
            self.running[whole.process] = calls
        elif len(answers) == len(calls) > 1:
            for one, answer in zip(calls, answers, strict=True):
                self._read_answer(one, answer)
        elif len(calls) > 1 and (commands := self._commands_of(calls)) and whole.outcome != REFUSED:
            # Nothing says which part of the output is whose, so only a failure can be placed.
            doubtful = whole._replace(outcome="") if whole.outcome == OK else whole
            self._read_answer(calls[culprit_among(commands, whole.printed)], doubtful)
        else:
            for one in calls:
                self._read_answer(one, whole._replace(outcome=whole.outcome or OK * answer_is_success))

    def _commands_of(self, calls: list[str]) -> list[str]:
        """Their command lines, or nothing unless all are shell calls that this scan has read."""
        events = [event for call in calls if (event := self.transcript.calls.get(call))]
        commands = [event.payload["command"] for event in events if event.event == SHELL]
        return commands if len(commands) == len(calls) else []

    def _read_answer(self, call: str, answer: Answer) -> None:
        printed = (self.printed.pop(call, "") + answer.printed)[-_MAX_PRINTED:]
        if answer.outcome:
            self._end([call], answer.outcome, printed)
        elif call not in self.ended:  # it may never be heard of again, so what it has printed is judged now
            self.printed[call] = printed
            self.transcript.result(call, "", printed)
            if answer.process:
                self.running[answer.process] = [call]

    def _end(self, calls: list[str], outcome: str, output: str = "") -> None:
        """The first word on a call stands: a command that the person interrupts may yet exit with 0."""
        for call in calls:
            if call and outcome and call not in self.ended:
                self.ended.add(call)
                self.transcript.result(call, outcome, output)
                if outcome == REFUSED and not self.transcript.subagent:
                    self.transcript.refused_by_person(call)
        for process in [process for process, started in self.running.items() if started == calls]:
            del self.running[process]


def _changes(item: Fields) -> dict[str, FilePatch]:
    changes = {}
    for path, value in mapping(item.get("changes")).items():
        change = mapping(value)
        is_new = change.get("type") == "add"
        content = "".join(f"+{line}\n" for line in text_at(change, "content").splitlines())
        changes[path] = FilePatch(content if is_new else text_at(change, "unified_diff"), is_new)
    return changes


def _item_outcome(item: Fields) -> str:
    status = text_at(item, "status")
    if status == "declined":
        return REFUSED
    if item.get("exit_code") is not None:
        return outcome_of(item["exit_code"])
    if status == "failed" or item.get("success") is False:
        return FAILED
    return OK if status == "completed" or item.get("success") else ""


def _tool_name(item: Fields) -> str:
    space, name = text_at(item, "namespace"), text_at(item, "name")
    return f"{space.removesuffix('__')}__{name}" if space.startswith("mcp__") else name


def _command_line(command: object) -> tuple[str, str]:
    """The command as one line, and the shell that was named to run it."""
    if not isinstance(command, list):
        return command if isinstance(command, str) else "", ""
    words = [str(word) for word in command]
    is_shell = bool(words) and re.search(r"(?i)(?:sh|shell|cmd)(?:\.exe)?$", words[0])
    if is_shell and len(words) > 2 and words[-2] in _SCRIPT_FLAGS:
        return words[-1], words[0]
    return "\n".join(words) if words[:1] == ["apply_patch"] else shlex.join(words), "sh"
