"""Gemini CLI chats: <home>/.gemini/tmp/<project>/chats/session-*.jsonl, or one .json document.

A JSONL chat is a journal: a message is written again as it changes, and `$set`, `$patch` and
`$rewindTo` records revise earlier ones. Subagents have a folder named after the parent's session.
"""

import os
import re
from collections.abc import Iterable, Iterator
from hashlib import sha256
from pathlib import Path

import msgspec

from thrice.errors import UserError
from thrice.gitdir import read_pointer
from thrice.history.calls import Transcript
from thrice.history.fields import (
    Fields,
    default_shell,
    joined_text,
    mapping,
    mappings,
    outcome_of,
    resolved,
    text_at,
)
from thrice.history.source import Source
from thrice.model.events import FAILED, OK, REFUSED, Event
from thrice.times import to_stamp
from thrice.workspace.client_homes import gemini_home
from thrice.workspace.files import read_optional, read_text
from thrice.workspace.jsonlines import parse_json

_DECODER = msgspec.json.Decoder(Fields)
_HEADER = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{(?=[^{]*"sessionId"\s*:)[^{]*"(?:projectHash|startTime)"\s*:')
_SHORTEST_UNIQUE_ID = 16
_TYPED_SHELL = re.compile(r"I ran the following shell command:\n```sh\n(.*?)\n```\n", re.DOTALL)
_TYPED_COMMAND = re.compile(r"/([\w:.-]+)(?:\s|$)")
_MACHINE_OPENINGS = ("This is the Gemini CLI.", "System: Please continue", "Please continue.")
_ATTACHMENTS = "--- Content from referenced files ---"
_EXIT_CODE = re.compile(r"^Exit Code: (-?\d{1,10})$", re.MULTILINE)
_BACKGROUNDED = re.compile(r"Command (?:is running in|moved to) background\W+PID: (\d+)")
_PROCESS_ENDED = re.compile(r"^- \[PID (\d+)\] EXITED: .* \(Exit Code: (-?\d{1,10})\)$", re.MULTILINE)
_CREATED = re.compile(r"(?:Successfully created|Created new file)")
_FRAME = re.compile(
    r"</?untrusted_context>|^Output: |^\w[\w ]*: \((?:none|root)\)$"
    r"|^(?:Command|Directory|Exit Code|Background PIDs|Process Group PGID): .*$",
    re.MULTILINE,
)


def default_places() -> Iterable[Path]:
    homes = (gemini_home(), gemini_home().parent / ".cache" / ".gemini")  # the second under macOS's sandbox
    return sorted(chats for home in homes for chats in home.glob("tmp/*/chats")) or [gemini_home() / "tmp"]


def recognises(path: Path, head: bytes) -> bool:
    return _HEADER.match(head) is not None


def read(source: Source) -> Iterable[Event]:
    source.restart()
    header, messages, rewound = _replay(source)
    own = text_at(header, "sessionId") or source.path.stem
    parent = source.path.parent.name if source.path.parent.parent.name == "chats" else ""
    is_subagent = header.get("kind") == "subagent"
    transcript = Transcript("gemini", session=(is_subagent and parent) or own, subagent=own * is_subagent)
    transcript.ts = to_stamp(header.get("startTime")) or ""
    project = _project_folder(source.path, text_at(header, "projectHash"))
    for message in messages:
        transcript.ts, transcript.cwd = to_stamp(message.get("timestamp")) or transcript.ts, project
        if not transcript.ts:
            source.damaged.append(f"{source.line}: a message has no time")
        elif message.get("type") == "user" and not is_subagent:
            _read_user(message, transcript)
        elif message.get("type") == "gemini":
            transcript.says(joined_text(message.get("content")))
            for call in mappings(message.get("toolCalls")):
                transcript.cwd = project
                _read_call(call, transcript)
        elif message.get("type") not in ("user", "info", "warning", "error"):
            source.unknown[text_at(message, "type") or "(no type)"] += 1
    transcript.cwd = project
    source.taken_back += _stand_ins(rewound, transcript)
    return transcript.events


def _stand_ins(rewound: list[Fields], kept: Transcript) -> list[Event]:
    """One for each prompt among the rewound messages, since a scan may have come before the rewind."""
    gone = Transcript(kept.agent, kept.session, cwd=kept.cwd)
    for message in rewound:
        gone.ts = to_stamp(message.get("timestamp")) or kept.ts
        if message.get("type") == "user" and gone.ts:
            _read_user(message, gone)
    return [gone.stand_in(key, gone.calls[key].ts) for key in gone.prompts if key not in kept.calls]


def _replay(source: Source) -> tuple[Fields, list[Fields], list[Fields]]:
    """The header, the messages that stand, and those that were rewound."""
    header: Fields = {}
    rewound: list[Fields] = []
    messages: dict[str, Fields] = {}
    for record in _records(source):
        if "$rewindTo" in record:
            while text_at(record, "$rewindTo") in messages:
                rewound.append(messages.popitem()[1])
        elif "$patch" in record:
            _apply_patch(mapping(record["$patch"]), messages)
        elif "$set" in record or "sessionId" in record:
            values = mapping(record.get("$set", record))
            messages |= {text_at(message, "id"): message for message in mappings(values.get("messages"))}
            header = values | header
        elif text_at(record, "id"):
            messages[record["id"]] = record
        else:
            source.unknown[text_at(record, "type") or "(no type)"] += 1
    return header, list(messages.values()), rewound


def _records(source: Source) -> Iterator[Fields]:
    with open(source.path, "rb") as file:
        is_indented = file.readline(16).strip(b"\xef\xbb\xbf\xff\xfe\0 \r\n") == b"{"
    if not is_indented:
        yield from source.records(_DECODER)
        return
    try:
        yield mapping(parse_json(read_text(source.path).encode()))
    except (ValueError, UserError) as error:
        source.damaged.append(f"1: {error}")


def _apply_patch(patch: Fields, messages: dict[str, Fields]) -> None:
    for update in mappings(patch.get("updates")):
        message = messages.get(text_at(update, "id"), {})
        calls = {text_at(call, "id"): call for call in mappings(message.get("toolCalls"))}
        for change in mappings(update.pop("toolCalls", None)):
            calls.setdefault(text_at(change, "id"), {}).update(change)
        message.update(update, toolCalls=list(calls.values()))
    removed = patch.get("removeIds")
    for key in map(str, removed if isinstance(removed, list) else []):
        # The client drops a refused call from the model's view, but the refusal still happened.
        if not messages.get(key, {}).get("toolCalls"):
            messages.pop(key, None)


def _read_user(message: Fields, transcript: Transcript) -> None:
    key = _unique_id(message, transcript)
    shown = joined_text(message.get("displayContent"))
    text = shown or joined_text(message.get("content"))
    if command := _TYPED_COMMAND.match(shown):
        transcript.slash_command(key, command[1], shown[command.end() :])
    elif typed := _TYPED_SHELL.match(text):
        transcript.shell(key, typed[1], by_person=True, shell=default_shell(transcript.cwd))
        transcript.result(key, "", text[typed.end() :].partition("```\n")[2].rpartition("```")[0])
    elif text and not text.startswith(_MACHINE_OPENINGS):
        transcript.prompt(key, text.partition(_ATTACHMENTS)[0])


def _read_call(call: Fields, transcript: Transcript) -> None:
    key, name, arguments = _unique_id(call, transcript), text_at(call, "name"), mapping(call.get("args"))
    responses = [mapping(part.get("functionResponse")) for part in mappings(call.get("result"))]
    output = "\n".join(text_at(mapping(part.get("response")), "output", "error") for part in responses)
    outcome = {"success": OK, "error": FAILED, "cancelled": REFUSED}.get(text_at(call, "status"))
    if name == "run_shell_command" and (command := text_at(arguments, "command")):
        transcript.cwd = resolved(transcript.cwd, text_at(arguments, "dir_path", "directory"))
        process, shell = _BACKGROUNDED.search(output), default_shell(transcript.cwd)
        background = bool(process or arguments.get("is_background"))
        transcript.shell(key, command, text_at(arguments, "description"), background=background, shell=shell)
        if process:
            transcript.state[f"process {process[1]}"], outcome = key, None
        elif outcome == OK and (codes := _EXIT_CODE.findall(output)):  # a failure's status is "success" too
            outcome = outcome_of(int(codes[-1]))
        output = _FRAME.sub("", output).strip()
    elif name in ("replace", "write_file") and (path := text_at(arguments, "file_path")):
        new, old = text_at(arguments, "new_string", "content"), text_at(arguments, "old_string")
        transcript.edit(key, resolved(transcript.cwd, path), new, old, created=bool(_CREATED.search(output)))
    elif name == "activate_skill" and text_at(arguments, "name"):
        transcript.skill(key, arguments["name"])
    else:
        transcript.tool(key, re.sub(r"^mcp_([^_]+)_", r"mcp__\1__", name), arguments)
    for number, code in _PROCESS_ENDED.findall(output) if name == "list_background_processes" else ():
        if started := transcript.state.pop(f"process {number}", ""):
            transcript.result(started, outcome_of(int(code)))
    if outcome == FAILED and "denied by policy" in output:
        outcome = REFUSED
    if outcome and key:
        transcript.result(key, outcome, output)
    if call.get("status") == "cancelled":
        transcript.refused_by_person(key)


def _unique_id(record: Fields, transcript: Transcript) -> str:
    """Some model endpoints number their calls from 1 in every session."""
    key = text_at(record, "id")
    return f"{transcript.session}:{key}" if 0 < len(key) < _SHORTEST_UNIQUE_ID else key


def _project_folder(chat: Path, project_hash: str) -> str:
    """A chat names its project only by a hash of the path, so older ones are matched against guesses."""
    for folder in chat.parents[:3]:
        if root := read_pointer(str(folder / ".project_root")):
            return root
    known = mapping(mapping(read_optional(gemini_home() / "projects.json")).get("projects"))
    guesses = [*known, *map(str, (Path.cwd(), *Path.cwd().parents))]
    matches = (path for path in guesses if sha256(os.fsencode(path)).hexdigest() == project_hash)
    # An empty folder would be taken for this repository's, so an unknown project is named by its hash.
    return next(matches, project_hash and f"/gemini-project/{project_hash[:12]}")
