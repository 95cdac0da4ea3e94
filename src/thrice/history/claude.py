"""Claude Code transcripts: <config>/projects/<folder>/<session>.jsonl.

Subagents come in three shapes: `isSidechain` records in the session's file, messages nested in
`progress` records, and files under <session>/subagents/. All count as the parent's session.
"""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

from thrice.history.calls import Transcript, has_telling_output
from thrice.history.fields import text_at
from thrice.history.source import Source
from thrice.model.events import FAILED, OK, REFUSED, Event
from thrice.times import to_stamp
from thrice.workspace.client_homes import claude_home

_NOTHING = msgspec.Raw(b"null")
_PASSED_OVER = frozenset(
    """agent-name agent-setting ai-title api-request api-request-blob api-request-route api-request-shape
    atis-latch attachment call-started cost-state custom-title declined-call file-history-snapshot
    last-prompt mode permission-mode pr-link queue-operation summary system tag tools-used""".split()  # noqa: SIM905
)
_MARKS = re.compile(rb'"(?:sessionId|parentUuid|leafUuid|isSnapshotUpdate|isSidechain)"')
_PARENT = re.compile(rb'{"parentUuid":("[\w-]+")')
_AFTER_COPY = b',"sourceToolAssistantUUID":'
_LAST_FIELDS_BYTES = 1000
_EDIT_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_REFUSALS = (
    "The user doesn't want to",
    "[Request interrupted",
    "User rejected",
    "Interrupted by user",
    "Permission to use",
    "Permission for this",
    "Claude requested permissions",
    "This command requires approval",
    "<tool_use_error>Sibling tool call",
    "<tool_use_error>Cancelled",
)
_COMMAND = re.compile(r"<command-name>/?([^<\s]+)</command-name>")
_TYPED_SHELL = re.compile(r"<bash-input>(.*)</bash-input>", re.DOTALL)
_HANDOVER = "Implement the following plan"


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


class _Record(msgspec.Struct, rename="camel", gc=False):
    type: str = ""
    message: _Message | str | None = None
    data: _Progress | str | list[Any] | None = None
    timestamp: str | float | None = None
    uuid: str | None = None
    session_id: str | None = None
    agent_id: str | None = None
    cwd: str | None = None
    is_sidechain: bool | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    tool_denial_kind: str | None = None
    origin: dict[str, Any] | str | None = None


_DECODER = msgspec.json.Decoder(_Record)


def default_places() -> Iterable[Path]:
    return [claude_home() / "projects"]


def recognises(path: Path, head: bytes) -> bool:
    return b'"type"' in head and _MARKS.search(head) is not None


def read(source: Source) -> Iterable[Event]:
    transcript = Transcript("claude", cwd=source.state.get("cwd", ""))
    parent = source.path.parent.parent.name if source.path.parent.name == "subagents" else ""
    for record in source.records(_DECODER, surplus=_second_copy):
        role = record.type
        if role == "progress":
            data = record.data
            if type(data) is not _Progress or type(data.message) is not _Nested:
                continue
            role, message, subagent = data.message.type, data.message.message, data.agent_id or "sidechain"
        else:
            message = record.message
            subagent = (record.agent_id or "sidechain") if record.is_sidechain or parent else ""
        if role != "user" and role != "assistant":
            if role not in _PASSED_OVER:
                source.unknown[role or "(no type)"] += 1
            continue
        # Most records hold one block that starts no event, and so their time and place do not matter.
        if type(message) is _Message and type(message.content) is list and len(message.content) == 1:
            block = message.content[0]
            if role == "assistant":
                if block.type != "tool_use" and transcript.ts:
                    continue
            elif block.type == "tool_result" and (call := transcript.calls.get(block.tool_use_id)):
                if block.is_error or has_telling_output(call):
                    _read_result(block, transcript, denied=bool(record.tool_denial_kind))
                else:
                    call.payload["outcome"] = OK
                continue
        ts = to_stamp(record.timestamp) or transcript.ts
        if not isinstance(message, _Message) or not ts:
            source.damaged.append(f"{source.line}: it has no {'message' if ts else 'time'}")
            continue
        transcript.ts, transcript.subagent = ts, subagent
        transcript.session = parent or record.session_id or source.path.stem
        transcript.cwd = record.cwd or transcript.cwd
        if role == "user":
            _read_user(record, message, transcript, source.state)
        elif isinstance(message.content, list):
            for block in message.content:
                if block.type == "tool_use":
                    _read_call(block, transcript)
    source.state["cwd"] = transcript.cwd
    return transcript.events


def _second_copy(data: bytes, start: int, end: int) -> tuple[int, int] | None:
    """Finds `toolUseResult`, a second copy of a result that is over a third of a typical history.

    The field after it repeats the record's parent, which shows that no other record is glued on.
    """
    parent = _PARENT.match(data, start)
    after = data.rfind(_AFTER_COPY + parent[1], end - _LAST_FIELDS_BYTES, end) if parent else -1
    if after < 0 or data.find(b'"toolDenialKind"', after - 200, after) >= 0:
        return None
    copy = data.find(b',"toolUseResult":', start, after)
    return (copy, after) if copy >= 0 else None


def _read_call(block: _Block, transcript: Transcript) -> None:
    tool, given = block.name, block.input if isinstance(block.input, dict) else {}
    if tool == "Bash" and (command := text_at(given, "command")):
        transcript.shell(block.id, command, text_at(given, "description"))
    elif tool in _EDIT_TOOLS and (path := text_at(given, "file_path", "notebook_path")):
        transcript.edit(block.id, path, text_at(given, "new_string", "content"), text_at(given, "old_string"))
    elif tool in ("Skill", "SlashCommand") and (name := text_at(given, "skill", "command").split()):
        transcript.skill(block.id, name[0])
    else:
        transcript.tool(block.id, tool, given)


def _read_user(record: _Record, message: _Message, transcript: Transcript, state: dict[str, Any]) -> None:
    blocks = message.content if isinstance(message.content, list) else []
    results = [block for block in blocks if block.type == "tool_result"]
    for block in results:
        _read_result(block, transcript, denied=bool(record.tool_denial_kind))
    origin = record.origin.get("kind") if isinstance(record.origin, dict) else None
    if results or transcript.subagent or record.is_meta or record.is_compact_summary:
        return
    if origin not in (None, "human"):
        return
    text = message.content if isinstance(message.content, str) else "\n".join(_text(b.text) for b in blocks)
    uuid = record.uuid or ""
    if text.startswith("<command-") and (command := _COMMAND.search(text)):
        transcript.skill(uuid, command[1], by_person=True)
    elif typed := _TYPED_SHELL.match(text):
        transcript.shell(uuid, typed[1], by_person=True)
        state["typed"] = uuid
    elif text.startswith("<bash-stdout>") and (call := state.pop("typed", "")):
        transcript.result(call, OK, re.sub(r"</?bash-std(?:out|err)>", "\n", text).strip())
    elif text.startswith(_HANDOVER):
        transcript.handover(uuid)
    else:
        transcript.prompt(uuid, text)


def _read_result(block: _Block, transcript: Transcript, *, denied: bool) -> None:
    call, output = block.tool_use_id, _text(block.content)
    if not block.is_error:
        transcript.result(call, OK, output)
    elif denied or output.startswith(_REFUSALS) or "[Request interrupted" in output[:60]:
        transcript.result(call, REFUSED)
    else:
        transcript.result(call, FAILED, output)


def _text(raw: msgspec.Raw) -> str:
    value = msgspec.json.decode(raw)
    if isinstance(value, list):
        return "\n".join(str(part.get("text", "")) for part in value if isinstance(part, dict))
    return value if isinstance(value, str) else ""
