"""Cursor's transcripts: ~/.cursor/projects/<slug>/agent-transcripts/, as JSON lines or as older plain text.

They hold no outcomes and no ids, and a time only in some prompts. Cursor rewrites them, so each is read
whole, and an event's id comes from its content and from how often that came before.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from textwrap import dedent

import msgspec

from thrice.history.calls import Transcript
from thrice.history.cursor_folders import folder_named
from thrice.history.fields import Fields, default_shell, joined_text, mapping, mappings, resolved, text_at
from thrice.history.patches import add_edits, split_patch
from thrice.history.source import Source
from thrice.model.events import Event, event_id
from thrice.times import parse_time, stamp
from thrice.workspace.jsonlines import open_as_utf8

_FOLDER = "agent-transcripts"
_FIRST_RECORD = re.compile(rb'\A\W*"role":\s*"(?:user|assistant)",\s*"message":\s*\{')
_FIRST_LINE = re.compile(rb"\A\s*user:\s*\n")
_QUERY = re.compile(r"<user_query>(.*)</user_query>", re.DOTALL)
_TIME = re.compile(r"<timestamp>(.+?) \((UTC[^()]*)\)</timestamp>")
_TEXT_ROLE = re.compile(r"^(user|assistant):[ \t]*$", re.MULTILINE)
_TEXT_CALL = re.compile(r"^\[Tool call\] (\S+).*((?:\n(?:[ \t].*|$))*)", re.MULTILINE)
_TEXT_ARGUMENT = re.compile(r"^(\w+)(?:: |=)", re.MULTILINE)
_EDIT_TOOLS = ("Write", "StrReplace", "Edit", "MultiEdit", "EditNotebook")
_STEP = timedelta(milliseconds=1)  # between messages, to keep them in order


def default_places() -> Iterable[Path]:
    return sorted((Path.home() / ".cursor" / "projects").glob(f"*/{_FOLDER}"))


def recognises(path: Path, head: bytes) -> bool:
    is_marked = _FOLDER in path.parts or b"<user_query>" in head
    return is_marked and bool(_FIRST_RECORD.match(head) or _FIRST_LINE.match(head))


def read(source: Source) -> Iterable[Event]:
    source.restart()
    path = source.path
    messages = list(_text_messages(path) if path.suffix == ".txt" else _json_messages(source))
    transcript = Transcript("cursor", path.stem)
    if path.parent.name == "subagents":
        transcript.session, transcript.subagent = path.parent.parent.name, path.stem
    folder = _folder_of(path, [block for _, content in messages for block in mappings(content)])
    moment = datetime.fromtimestamp(path.stat().st_mtime, UTC)
    moment = next(filter(None, (_stated_time(*message) for message in messages)), moment)
    seen: Counter[str] = Counter()

    def key_for(*content: str) -> str:
        name = event_id(path.stem, *content)
        seen[name] += 1
        return f"{name}.{seen[name]}"

    for role, content in messages:
        moment = max(moment + _STEP, _stated_time(role, content) or moment)
        transcript.ts, transcript.cwd = stamp(moment), folder
        if role == "user" and not transcript.subagent:
            text = joined_text(content)
            text = (query[1] if (query := _QUERY.search(text)) else _TIME.sub("", text)).strip()
            transcript.prompt(key_for(text), text)
        for block in mappings(content):
            if block.get("type") == "tool_use":
                name, given = text_at(block, "name"), _arguments(block)
                transcript.cwd = folder
                _read_call(key_for(name, text_at(given, "command", "path")), name, given, transcript)
    return transcript.events


def _json_messages(source: Source) -> Iterator[tuple[str, object]]:
    for record in source.records(msgspec.json.Decoder(Fields)):
        if record.get("role") in ("user", "assistant"):
            yield record["role"], mapping(record.get("message")).get("content")
        elif record.get("type") != "turn_ended":
            source.unknown[text_at(record, "type", "role") or "(no type)"] += 1


def _text_messages(path: Path) -> Iterator[tuple[str, object]]:
    """The older form: a role on a line of its own, and each call's arguments indented below its name."""
    with open_as_utf8(path) as file:
        pieces = _TEXT_ROLE.split(file.read().decode(errors="replace").replace("\r\n", "\n"))
    for role, text in zip(pieces[1::2], pieces[2::2], strict=True):
        yield role, text if role == "user" else [_text_call(*call) for call in _TEXT_CALL.findall(text)]


def _text_call(name: str, body: str) -> Fields:
    body = dedent(body).strip()
    fields = _TEXT_ARGUMENT.split(body)
    given = dict(zip(fields[1::2], map(str.strip, fields[2::2]), strict=True))
    return {"type": "tool_use", "name": name, "input": body if fields[0] else given}


def _arguments(call: Fields) -> Fields:
    """A patch is given as bare text."""
    return mapping(call.get("input")) or {"patch": text_at(call, "input")}


def _stated_time(role: str, content: object) -> datetime | None:
    stated = _TIME.search(joined_text(content).partition("<user_query>")[0]) if role == "user" else None
    return parse_time(f"{stated[1]} {stated[2]}") if stated else None


def _folder_of(path: Path, blocks: list[Fields]) -> str:
    """The project's folder. For a file outside Cursor's folders, where its first command ran."""
    calls = [_arguments(block) for block in blocks]
    slug = next((folder.parent.name for folder in path.parents if folder.name == _FOLDER), "")
    if slug:
        return folder_named(slug, [text_at(given, "working_directory", "path") for given in calls])
    return next(filter(None, (text_at(given, "working_directory") for given in calls)), "")


def _read_call(key: str, name: str, given: Fields, transcript: Transcript) -> None:
    if name == "Shell" and (command := text_at(given, "command")):
        transcript.cwd = resolved(transcript.cwd, text_at(given, "working_directory"))
        transcript.shell(key, command, text_at(given, "description"), shell=default_shell(transcript.cwd))
    elif name in _EDIT_TOOLS and (path := text_at(given, "path", "file_path", "target_notebook")):
        new, old = text_at(given, "new_string", "contents", "content"), text_at(given, "old_string")
        transcript.edit(key, resolved(transcript.cwd, path), new, old)
    elif changes := split_patch(text_at(given, "patch")):
        add_edits(transcript, key, changes)
    elif name == "CallMcpTool":
        tool = f"mcp__{text_at(given, 'server')}__{text_at(given, 'toolName')}"
        transcript.tool(key, tool, mapping(given.get("arguments")))
    else:
        transcript.tool(key, "Read" if name == "ReadFile" else name, given)
