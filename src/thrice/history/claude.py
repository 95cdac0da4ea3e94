"""Claude Code transcripts: <config>/projects/<folder>/<session>.jsonl.

Subagents come in three shapes: `isSidechain` records in the session's file, messages nested in
`progress` records, and files under <session>/subagents/. All count as the parent's session.
"""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

from thrice.guard import STOPPED
from thrice.history.branches import ROOT, Tree
from thrice.history.calls import Transcript
from thrice.history.fields import joined_text, outcome_of, text_at
from thrice.history.results import has_telling_output
from thrice.history.source import Source
from thrice.model.events import EDIT, FAILED, MID_TURN, NOTICE, OK, REFUSED, Event, event_id
from thrice.text.powershell import POWERSHELL
from thrice.times import to_stamp
from thrice.workspace.client_homes import claude_home, config_home

_NOTHING = msgspec.Raw(b"null")
_PASSED_OVER = frozenset(
    """agent-name agent-setting ai-title api-request api-request-blob api-request-route api-request-shape
    atis-latch call-started cost-state custom-title declined-call file-history-snapshot
    last-prompt mode permission-mode pr-link summary system tag tools-used bridge-session file-history-delta
    worktree-state""".split()  # noqa: SIM905
)
_MARKS = re.compile(rb'"(?:sessionId|parentUuid|leafUuid|isSnapshotUpdate|isSidechain)"')
_EDIT_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_SHELL_TOOLS = {"Bash": "", "PowerShell": POWERSHELL}
_PROGRAM_ENTRYPOINTS = ("sdk-", "mcp", "claude-code-github-action")
_REFUSED_BY_PERSON = re.compile(
    r"The user doesn't want to|User rejected|Interrupted by user|(?:Exit code \d+\n)?\[Request interrupted"
)
_NEVER_RAN = re.compile(
    r"Permission (?:to use|for this)|Claude requested permissions|This command requires approval"
    r"|<tool_use_error>(?:Sibling tool call|Cancelled)|\S+ is temporarily unavailable"
    rf"|.*{STOPPED}"
)
_REASON = re.compile(
    r"(?:the user said|reason for the rejection):\s*(.+?)(?:\n\nNote: The user's .*)?\Z", re.S
)
_BACKGROUNDED = re.compile(r"Command [^\n]*?background[^\n]*?\bID: (\w+)")
_CREATED = re.compile(rb'\{\s*"type":\s*"create"')
_TYPED_COMMAND = re.compile(r"/([\w:-]+)(?:\s+(.*))?", re.DOTALL)
_HANDOVER = "Implement the following plan"
_KILLED = ("137", "143")  # the exit codes of a process that was told to stop


class _Block(msgspec.Struct, gc=False):
    type: str = ""
    text: msgspec.Raw = _NOTHING  # Raw fields are decoded only when needed: most of a file is never used
    id: str = ""
    name: str = ""
    input: Any = None
    tool_use_id: str = ""
    content: msgspec.Raw = _NOTHING
    is_error: bool | None = None


class _Message(msgspec.Struct, gc=False):
    content: list[_Block] | str | None = None


class _Nested(msgspec.Struct, gc=False):
    type: str = ""
    message: _Message | str | None = None


class _Progress(msgspec.Struct, rename="camel", gc=False):
    message: _Nested | str | None = None
    agent_id: str | None = None


class _Attachment(msgspec.Struct, rename="camel", gc=False):
    type: str = ""
    prompt: msgspec.Raw = _NOTHING
    is_meta: bool | None = None
    origin: dict[str, Any] | str | None = None


class _Record(msgspec.Struct, rename="camel", gc=False):
    type: str = ""
    message: _Message | str | None = None
    data: _Progress | str | list[Any] | None = None
    timestamp: str | float | None = None
    uuid: str | None = None
    parent_uuid: str | msgspec.UnsetType | None = msgspec.UNSET
    session_id: str | None = None
    agent_id: str | None = None
    cwd: str | None = None
    git_branch: str | None = None
    is_sidechain: bool | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    tool_denial_kind: str | None = None
    tool_use_result: msgspec.Raw = _NOTHING
    entrypoint: str | None = None
    attachment: _Attachment | str | None = None
    operation: str | None = None
    content: msgspec.Raw = _NOTHING
    origin: dict[str, Any] | str | None = None


_DECODER = msgspec.json.Decoder(_Record)


def default_places() -> Iterable[Path]:
    earlier = config_home() / "claude" / "projects"  # where some versions kept them
    return [claude_home() / "projects", *[earlier] * earlier.is_dir()]


def recognises(path: Path, head: bytes) -> bool:
    return b'"type"' in head and _MARKS.search(head) is not None


def read(source: Source) -> Iterable[Event]:
    if source.state.get("has_queue"):  # the words that were waiting are not redacted, so no cursor holds them
        source.restart()
    session = _Session(source)
    for record in source.records(_DECODER):
        session.add(record)
    if session.has_gone_back:
        source.restart()
        return read(source)
    session.transcript.take_back(session.transcript.prompts_in(session.tree.in_replaced_turns()))
    source.state["leaf"] = session.transcript.entry
    source.state["cwd"] = session.transcript.cwd
    source.state["has_queue"] = bool(session.queue)
    session.transcript.pause()
    return session.transcript.events


class _Session:
    """Reads one file's records in order. All that must outlast a scan is in `state`."""

    def __init__(self, source: Source) -> None:
        self.source, self.state = source, source.state
        self.transcript = Transcript("claude", cwd=self.state.get("cwd", ""), state=self.state)
        self.transcript.headless = self.state.get("headless", False)
        self.parent = next((up.parent.name for up in source.path.parents[:3] if up.name == "subagents"), "")
        self.tasks: dict[str, str] = self.state.setdefault("tasks", {})  # background task -> its call
        self.branch = ""
        self.queue: list[str] = []  # typed while the agent worked, and not yet handed to it
        self.delivered: set[str] = set()  # still in the queue, though a record of its own has come
        self.handed_over: dict[str, str] = {}  # text -> the id under which it left the queue
        self.tree = Tree()
        self.preambles: dict[str, str] = {}  # what the client put before a typed command -> its parent
        self.is_resumed = bool(source.offset)
        self.has_gone_back = False  # to a record that an earlier scan read
        if leaf := self.state.get("leaf"):
            self.tree.add(leaf, ROOT)
            self.transcript.entry = leaf

    def add(self, record: _Record) -> None:
        role, message = record.type, record.message
        subagent = (record.agent_id or "sidechain") if record.is_sidechain or self.parent else ""
        if record.uuid and not subagent and record.parent_uuid is not msgspec.UNSET:
            self.tree.add(record.uuid, record.parent_uuid or ROOT)
            self.transcript.entry = record.uuid
        if role == "progress":
            data = record.data
            if not isinstance(data, _Progress) or not isinstance(data.message, _Nested):
                return
            role, message, subagent = data.message.type, data.message.message, data.agent_id or "sidechain"
        if role in ("user", "assistant"):
            if not isinstance(message, _Message):
                self.source.damaged.append(f"{self.source.line}: it has no message")
            elif self._locate(record, subagent):
                (self._read_user if role == "user" else self._read_assistant)(record, message)
        elif role == "attachment":
            queued = record.attachment if isinstance(record.attachment, _Attachment) else _Attachment()
            if queued.type == "queued_command" and self._locate(record, subagent):
                is_typed = not queued.is_meta and _origin(queued.origin) in ("", "human")
                self._read_text(record.uuid or "", _text(queued.prompt), MID_TURN, is_typed=is_typed)
        elif role == "queue-operation":
            self._read_queue(record)
        elif role not in _PASSED_OVER:
            self.source.unknown[role or "(no type)"] += 1

    def _locate(self, record: _Record, subagent: str) -> bool:
        """Tells the transcript when, where and by whom. False if the record cannot be placed in time."""
        transcript = self.transcript
        transcript.ts, transcript.subagent = to_stamp(record.timestamp) or transcript.ts, subagent
        transcript.session = self.parent or record.session_id or self.source.path.stem
        transcript.cwd = record.cwd or transcript.cwd
        if record.git_branch and record.git_branch != self.branch:
            self.branch = record.git_branch
            transcript.clue("branch", self.branch)
        if _origin(record.origin) == "human":  # an app that is built on the SDK, with a person at it
            self.state["attended"] = True
        if record.entrypoint:
            is_program = record.entrypoint.startswith(_PROGRAM_ENTRYPOINTS)
            transcript.headless = self.state["headless"] = is_program and not self.state.get("attended")
        if not transcript.ts:
            self.source.damaged.append(f"{self.source.line}: it has no time")
        return bool(transcript.ts)

    def _read_assistant(self, record: _Record, message: _Message) -> None:
        for block in message.content if isinstance(message.content, list) else ():
            if block.type == "tool_use":
                _read_call(block, self.transcript)
            elif block.type == "text" and self.transcript.awaits_explanation:
                self.transcript.says(_text(block.text))

    def _read_user(self, record: _Record, message: _Message) -> None:
        blocks = message.content if isinstance(message.content, list) else []
        results = [block for block in blocks if block.type == "tool_result"]
        for block in results:
            self._read_result(block, record)
        texts = [_text(block.text) for block in blocks if block.type == "text"]
        text = message.content if isinstance(message.content, str) else "\n".join(texts)
        if text and not record.is_compact_summary:
            is_typed = not record.is_meta and _origin(record.origin) in ("", "human")
            self._read_text(record.uuid or "", text, MID_TURN if results else "", is_typed=is_typed)
        if not results and record.uuid and record.uuid in self.tree.parents:
            self._note_turn(record.uuid, record, has_image=any(block.type == "image" for block in blocks))

    def _note_turn(self, key: str, record: _Record, *, has_image: bool) -> None:
        """After a rewind, what the person sends has the same parent as the prompt that it replaces."""
        parent = self.tree.parents[key]
        parent, event = self.preambles.get(parent, parent), self.transcript.calls.get(key)
        if record.is_meta:
            self.preambles[key] = parent
        elif has_image or (event and event.target != NOTICE):
            self.tree.mark_turn(key, parent)
            self.has_gone_back |= self.is_resumed and parent not in self.tree.parents

    def _read_queue(self, record: _Record) -> None:
        """Older versions record words that are typed mid-turn only here, as they leave the queue."""
        text = _text(record.content)
        if record.operation == "enqueue":
            self.queue.append(text)
        elif record.operation == "popAll":  # taken back, to be edited
            self.queue.clear()
            self.delivered.clear()
        elif self.queue:
            text = self.queue.pop(self.queue.index(text) if text in self.queue else 0)
            if text in self.delivered:
                self.delivered.remove(text)
            elif record.operation == "remove" and text and self._locate(record, ""):
                key = event_id(self.transcript.ts, text)
                self.handed_over.pop(text, "")  # the same words may be typed twice
                self._read_text(key, text, MID_TURN, is_typed=not _is_json(text))
                self.handed_over[text] = key

    def _read_text(self, key: str, text: str, where: str, *, is_typed: bool) -> None:
        transcript = self.transcript
        if earlier := self.handed_over.pop(text, ""):  # newer versions give it a record of its own too
            transcript.withdraw(earlier)
        if where and text in self.queue:
            self.delivered.add(text)
        if not where:
            self.handed_over.clear()
        if text.startswith("<task-notification>"):
            self._read_task_end(text)
        if transcript.subagent or not is_typed:
            if transcript.subagent and "<skill-format>" in text and (name := _tag("command-name", text)):
                transcript.skill(key, name)  # loaded for the subagent as it started
        elif text.startswith("<command-") and (name := _tag("command-name", text)):
            transcript.slash_command(key, name.lstrip("/"), _tag("command-args", text))
        elif where and (command := _TYPED_COMMAND.fullmatch(text)):
            transcript.slash_command(key, command[1], command[2] or "")
        elif text.startswith("<bash-input>"):
            transcript.shell(key, _tag("bash-input", text), by_person=True)
            self.state["typed"] = key
        elif text.startswith("<bash-stdout>") and (call := self.state.pop("typed", "")):
            transcript.result(call, "", re.sub(r"</?bash-std(?:out|err)>", "\n", text).strip())
        elif text.startswith(_HANDOVER):
            transcript.handover(key, text)
        else:
            transcript.prompt(key, text, where)

    def _read_result(self, block: _Block, record: _Record) -> None:
        transcript, key = self.transcript, block.tool_use_id
        call = transcript.calls.get(key)
        if block.is_error:
            self._read_error(key, _text(block.content), denied=bool(record.tool_denial_kind))
        elif call and call.target in ("TaskOutput", "BashOutput"):
            transcript.result(key, OK)
            self._read_task_end(_text(block.content))
        elif call and call.target and call.event != EDIT and not has_telling_output(call):
            transcript.result(key, OK)
        elif task := _BACKGROUNDED.match(output := _text(block.content)):
            self.tasks[task[1]] = key
            if call:
                call.payload["background"] = True
        else:
            created = output.startswith("File created") or _CREATED.match(memoryview(record.tool_use_result))
            transcript.result(key, OK, output, created=bool(created))

    def _read_error(self, key: str, output: str, *, denied: bool) -> None:
        transcript = self.transcript
        if _REFUSED_BY_PERSON.match(output):
            transcript.result(key, REFUSED)
            transcript.refused_by_person(key)
            if reason := _REASON.search(output):
                transcript.subagent = ""  # whoever was refused, it is the person who speaks
                transcript.prompt(f"{key}#words", reason[1])
        elif denied or _NEVER_RAN.match(output):
            transcript.result(key, REFUSED)
        else:
            transcript.result(key, FAILED, re.sub(r"</?tool_use_error>", "", output))

    def _read_task_end(self, report: str) -> None:
        """Reads a notification, or the answer to a poll, about a command that ran in the background."""
        status, summary = _tag("status", report), _tag("summary", report)
        task = _tag("task-id", report) or _tag("task_id", report)
        if status in ("completed", "failed") and (call := self.tasks.pop(task, "")):
            stated = re.findall(r"exit code (\d+)", summary) or re.findall(r"<exit_code>(\d+)<", report)
            if not stated:
                self.transcript.result(call, OK if status == "completed" else FAILED, _tag("output", report))
            elif stated[-1] not in _KILLED:
                output = _tag("output", report) or f"Exit code {stated[-1]}" * (stated[-1] != "0")
                self.transcript.result(call, outcome_of(int(stated[-1])), output)


def _read_call(block: _Block, transcript: Transcript) -> None:
    tool, given = block.name, block.input if isinstance(block.input, dict) else {}
    if tool in _SHELL_TOOLS and (command := text_at(given, "command")):
        transcript.shell(
            block.id,
            command,
            text_at(given, "description"),
            shell=_SHELL_TOOLS[tool],
            background=bool(given.get("run_in_background")),
            escalated=bool(given.get("dangerouslyDisableSandbox")),
        )
    elif tool in _EDIT_TOOLS and (path := text_at(given, "file_path", "notebook_path")):
        transcript.edit(block.id, path, text_at(given, "new_string", "content"), text_at(given, "old_string"))
    elif tool in ("Skill", "SlashCommand") and (name := text_at(given, "skill", "command").split()):
        transcript.skill(block.id, name[0])
    else:
        transcript.tool(block.id, tool, given)


def _origin(origin: dict[str, Any] | str | None) -> str:
    return text_at(origin, "kind") if isinstance(origin, dict) else ""


def _is_json(text: str) -> bool:
    return text.startswith('{"') and text.endswith("}")


def _tag(name: str, text: str) -> str:
    return text.partition(f"<{name}>")[2].partition(f"</{name}>")[0].strip()


def _text(raw: msgspec.Raw) -> str:
    return joined_text(msgspec.json.decode(raw))
