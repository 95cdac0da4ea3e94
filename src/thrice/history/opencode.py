"""OpenCode's database. It also holds credentials, so only `session`, `message` and `part` are read.

A fork copies its rows under new keys, so ids come from the times and call ids that the copies keep.
"""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from thrice.history.calls import Transcript
from thrice.history.database import has_columns, query
from thrice.history.fields import Fields, mapping, outcome_of, resolved, text_at
from thrice.history.patches import add_edits, split_patch
from thrice.history.source import Source
from thrice.model.events import FAILED, OK, REFUSED, Event, event_id
from thrice.times import to_stamp
from thrice.workspace.client_homes import data_home

_CHANGED_PARTS = """
    SELECT part.id, part.session_id, part.message_id, part.time_created, part.time_updated,
           part.data AS part, message.data AS message
    FROM part JOIN message ON message.id = part.message_id
    WHERE part.rowid IN (SELECT rowid FROM part WHERE time_updated >= ?) ORDER BY part.rowid
"""
_LATE_COMMIT_MILLISECONDS = 60_000  # a row's time is taken before its transaction ends
_PASSED_OVER = "agent compaction file patch reasoning retry snapshot step-finish step-start subtask".split()  # noqa: SIM905
_BUILT_IN_WITH_UNDERSCORE = ("apply_patch", "plan_enter", "plan_exit")
_TYPED_SKILL = re.compile(r"^Base directory for this skill: .*[/\\]([^/\\\n]+)[/\\]?$", re.MULTILINE)
_AFTER_SKILL = re.compile(r"\A\s*Relative paths in this skill.*")
_REASON = re.compile(r"with the following feedback: (.+)", re.DOTALL)
_ASKS_NOTHING = '{"permission":"question","pattern":"*","action":"deny"}'  # set by `opencode run`
_TYPED_SHELL = "The following tool was executed by the user"
_REFUSALS = ("The user rejected", "The user has specified a rule", "Tool execution aborted")


def default_places() -> Iterable[Path]:
    folder = data_home() / "opencode"
    if chosen := os.environ.get("OPENCODE_DB"):
        return [folder / chosen]
    return sorted({folder / "opencode.db", *folder.glob("opencode-*.db")})


def recognises(path: Path, head: bytes) -> bool:
    return path.name == "opencode.db" or has_columns(path, head, "part", {"message_id", "session_id", "data"})


def read(source: Source) -> Iterable[Event]:
    sessions = {row["id"]: row for row in query(source, "SELECT * FROM session")}
    transcript = Transcript("opencode", state=source.state)
    typed_shells = set()
    newest = source.state.get("updated", 0)
    for row in query(source, _CHANGED_PARTS, newest - _LATE_COMMIT_MILLISECONDS) if sessions else ():
        part, message = mapping(row["part"]), mapping(row["message"])
        made = mapping(mapping(part.get("state")).get("time")).get("start")
        made = made or mapping(message.get("time")).get("created") or row["time_created"]
        if not part or not (ts := to_stamp(made)):
            source.damaged.append(f"{row['id']}: it has no {'time' if part else 'readable data'}")
            continue
        if isinstance(row["time_updated"], int):
            newest = max(newest, row["time_updated"])
        session = str(row["session_id"])
        transcript.ts, transcript.session = ts, _root_of(session, sessions)
        transcript.subagent = "" if session == transcript.session else session
        transcript.cwd = text_at(sessions.get(session, {}), "directory")
        transcript.headless = _ASKS_NOTHING in text_at(sessions.get(transcript.session, {}), "permission")
        kind = text_at(part, "type")
        if kind == "tool":
            _read_call(part, transcript, by_person=text_at(message, "parentID") in typed_shells)
        elif kind != "text" and kind not in _PASSED_OVER:
            source.unknown[kind or "(no type)"] += 1
        elif part.get("text") == _TYPED_SHELL:
            typed_shells.add(row["message_id"])
        elif kind == "text" and message.get("role") == "user" and not transcript.subagent:
            _read_user(part, transcript)
        elif kind == "text" and message.get("role") == "assistant":
            transcript.says(text_at(part, "text"))
    if not source.damaged:
        source.state["updated"] = newest
    return transcript.events


def _root_of(session: str, sessions: dict[str, Fields]) -> str:
    seen = set()
    while session not in seen and (parent := text_at(sessions.get(session, {}), "parent_id")):
        seen.add(session)
        session = parent
    return session


def _read_user(part: Fields, transcript: Transcript) -> None:
    if part.get("synthetic") or part.get("ignored"):
        return
    text = text_at(part, "text")
    key = event_id(transcript.ts, text)
    if skill := _TYPED_SKILL.search(text):  # the skill's whole body is stored as if it had been typed
        transcript.slash_command(key, skill[1], _AFTER_SKILL.sub("", text[skill.end() :]))
    elif quoted := re.fullmatch(r'"((?:[^"\\]|\\.)*)"', text, re.DOTALL):  # by `opencode run`
        transcript.prompt(key, quoted[1].replace('\\"', '"'))
    else:
        transcript.prompt(key, text)


def _read_call(part: Fields, transcript: Transcript, *, by_person: bool) -> None:
    name, state = text_at(part, "tool"), mapping(part.get("state"))
    if state.get("status") not in ("completed", "error"):
        return  # its start time can still change; the row is read again when it ends
    arguments, output = mapping(state.get("input")), text_at(state, "output", "error")
    calls = [key := f"{text_at(part, 'callID')}@{transcript.ts}"]  # some models reuse their call ids
    outcome = OK if state["status"] == "completed" else REFUSED if output.startswith(_REFUSALS) else FAILED
    if name in ("bash", "shell") and (command := text_at(arguments, "command")):
        transcript.cwd = resolved(transcript.cwd, text_at(arguments, "workdir"))
        transcript.shell(key, command, text_at(arguments, "description"), by_person=by_person)
        if outcome == OK:  # a failure's status is "completed" too
            exit_code = mapping(state.get("metadata")).get("exit", 0)
            aborted = exit_code is None and "User aborted the command" in output
            outcome = REFUSED if aborted else outcome_of(exit_code)
    elif name in ("edit", "write", "multiedit") and (path := text_at(arguments, "filePath")):
        new, old = text_at(arguments, "newString", "content"), text_at(arguments, "oldString")
        created = mapping(state.get("metadata")).get("exists") is False
        transcript.edit(key, resolved(transcript.cwd, path), new, old, created=created)
    elif diffs := split_patch(text_at(arguments, "patchText")):
        calls = add_edits(transcript, key, diffs)
    elif name == "skill" and text_at(arguments, "name"):
        transcript.skill(key, arguments["name"])
    else:
        is_mcp = "_" in name and name not in _BUILT_IN_WITH_UNDERSCORE
        transcript.tool(key, "mcp__" + name.replace("_", "__", 1) if is_mcp else name, arguments)
    for call in calls:
        transcript.result(call, outcome, output)
    if outcome == REFUSED and not output.startswith("The user has specified a rule"):
        transcript.refused_by_person(key)
        if reason := _REASON.search(output):
            transcript.prompt(f"{key}#words", reason[1])
