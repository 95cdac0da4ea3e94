"""Codex's tool calls. One call can show as a model item, as an event and as a completed item."""

import json
import re
import shlex
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from thrice.history.calls import Transcript
from thrice.history.fields import Fields, joined_text, mapping, outcome_of, resolved, text_at
from thrice.history.patches import add_edits, split_patch
from thrice.model.events import FAILED, OK, REFUSED

_SHELL_TOOLS = ("exec_command", "shell", "shell_command", "container.exec", "local_shell")
_SCRIPT_FLAGS = ("-lc", "-c", "-Command", "/c")
_STATUS = re.compile(
    r"^(?:(?:Process exited with code|Exit code:) (-?\d{1,10})|Process running .*?(\d+))$", re.M
)
_REFUSAL = re.compile(r"^aborted\b|rejected by user|Rejected\(", re.MULTILINE)
_SCRIPTED_COMMAND = re.compile(
    r"""tools\.(?:exec_command|shell_command)\(\s*\{[^{}]*?\b(?:cmd|command)["']?\s*:\s*"""
    r"""(["'`])((?:\\.|(?!\1)[^\\])*)\1""",
    re.DOTALL,
)
_SKILL_READ = re.compile(
    r"(?:^|[;&|\n])\s*(?:cat|sed -n|head|nl|bat|less|type|Get-Content)\s[^;&|\n<>]{0,500}?"
    r"(?<![/\\]drafts)[/\\]([\w.-]+)[/\\]SKILL\.md(?![\w.])"
)


class Calls:
    def __init__(self, transcript: Transcript, state: dict[str, Any]) -> None:
        self.transcript, self.state = transcript, state
        # Call id -> the calls that its output ends, and whether it only polls one of them.
        self.awaited: dict[str, tuple[list[str], bool]] = state.setdefault("awaited", {})
        self.running: dict[str, str] = state.setdefault("running", {})  # process -> the call that began it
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
            changes = mapping(item.get("changes")).items()
            diffs = {path: text_at(mapping(change), "unified_diff") for path, change in changes}
            self._end(add_edits(self.transcript, call, diffs), _item_outcome(item))
        elif kind == "McpToolCall":
            name = f"mcp__{text_at(item, 'server')}__{text_at(item, 'tool')}"
            self.transcript.tool(call, name, mapping(item.get("arguments")))
            self._end([call], _item_outcome(item), joined_text(mapping(item.get("result")).get("content")))

    def read_event(self, event: Fields) -> None:
        kind, call = event.get("type"), text_at(event, "call_id")
        if kind == "exec_command_end" and event.get("source") != "unified_exec_interaction":
            calls = self._shell(call, event) if event.get("source") == "user_shell" else [call]
            self._end(calls, _item_outcome(event), text_at(event, "aggregated_output", "stderr", "stdout"))
        elif kind == "patch_apply_end" and call in self.awaited:
            self._end(self.awaited.pop(call)[0], _item_outcome(event))
        elif kind == "mcp_tool_call_end":
            result = mapping(event.get("result"))
            if "Err" in result or mapping(result.get("Ok")).get("isError"):
                self._end([call], FAILED, text_at(result, "Err"))

    def _start(self, call: str, name: str, arguments: Fields) -> None:
        script = text_at(arguments, "input", "patch")
        if name == "write_stdin":
            if original := self.running.get(str(arguments.get("session_id"))):
                self.awaited[call] = ([original], True)
        elif name in _SHELL_TOOLS:
            self.awaited[call] = (self._shell(call, {"cmd": script} | arguments), False)
        elif name == "apply_patch" and (diffs := split_patch(script)):
            self.awaited[call] = (add_edits(self.transcript, call, diffs), False)
        elif name == "exec" and self.state.get("has_items"):
            return
        elif name == "exec" and (commands := _scripted_commands(script)):
            shells = (self._shell(f"{call}#{n}", {"cmd": command}) for n, command in enumerate(commands))
            self.awaited[call] = ([shell for calls in shells for shell in calls], False)
        else:
            self.transcript.tool(call, name, arguments)
            self.awaited[call] = ([call], False)

    def _shell(self, call: str, fields: Fields) -> list[str]:
        command = _command_line(fields.get("command") or fields.get("cmd"))
        folder = text_at(fields, "workdir", "cwd", "working_directory")
        if folder.startswith("file://"):
            folder = re.sub(r"^/(?=[A-Za-z]:)", "", unquote(folder.removeprefix("file://")))
        self.transcript.cwd = resolved(self.transcript.cwd, folder)
        if command.startswith("apply_patch") and (diffs := split_patch(command)):
            return add_edits(self.transcript, call, diffs)
        if not command:
            return []
        by_person = fields.get("source") == "user_shell"
        self.transcript.shell(call, command, by_person=by_person)
        if "SKILL.md" in command and not by_person:  # Codex has no skill tool: the model reads the file
            for name in _SKILL_READ.findall(command):
                self.transcript.skill(call and f"{call}#{name}", name)
        return [call]

    def _read_output(self, call: str, output: object) -> None:
        calls, is_poll = self.awaited.pop(call, ([], False))
        if not calls:
            return
        outcome, printed, process = _parse_output(joined_text(output) or text_at(mapping(output), "content"))
        if process:
            self.running[process] = calls[0]
            self.printed[calls[0]] = self.printed.get(calls[0], "") + printed
        elif outcome or not is_poll:
            self._end(calls, outcome or OK, self.printed.pop(calls[0], "") + printed)

    def _end(self, calls: list[str], outcome: str, output: str = "") -> None:
        """The first word on a call stands: a command that the person interrupts may yet exit with 0."""
        for call in calls:
            if call and outcome and call not in self.ended:
                self.ended.add(call)
                self.transcript.result(call, outcome, "" if outcome == REFUSED else output)
        for process in [process for process, call in self.running.items() if call in calls]:
            del self.running[process]


def _parse_output(text: str) -> tuple[str, str, str]:
    """The outcome if one is stated, what was printed, and the process if it is still running."""
    header, found, printed = text.partition("Output:\n")
    wrapped = mapping(printed.lstrip() if header.startswith("Script ") else text)
    exit_code = mapping(wrapped.get("metadata")).get("exit_code", wrapped.get("exit_code"))
    if exit_code is not None:
        return outcome_of(exit_code), text_at(wrapped, "output"), ""
    if statuses := _STATUS.findall(header):
        code, process = statuses[-1]  # the header may open with the command, which can hold anything
        return outcome_of(int(code)) if code else "", printed, process
    if _REFUSAL.search(header[:2000]):
        return REFUSED, "", ""
    if re.match(r"(?!write_stdin)(?:\w+ ){0,2}failed\b|execution error|command timed out", header):
        return FAILED, text, ""
    return "", printed if found else text, ""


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


def _command_line(command: object) -> str:
    if not isinstance(command, list):
        return command if isinstance(command, str) else ""
    words = [str(word) for word in command]
    is_shell = bool(words) and re.search(r"(?:sh|shell|cmd)(?:\.exe)?$", words[0])
    if is_shell and len(words) > 2 and words[-2] in _SCRIPT_FLAGS:
        return words[-1]
    return "\n".join(words) if words[:1] == ["apply_patch"] else shlex.join(words)


def _scripted_commands(script: str) -> list[str]:
    """The literal commands in a code-mode script, for rollouts that do not record what it ran."""
    commands = []
    for _, literal in _SCRIPTED_COMMAND.findall(script):
        as_json = re.sub(r'\\([\'`$])|(\\.)|"', lambda found: found[1] or found[2] or '\\"', literal)
        with suppress(ValueError):
            commands.append(json.loads(f'"{as_json}"', strict=False))
    return commands
