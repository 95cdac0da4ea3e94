"""pi's sessions: <home>/sessions/<folder>/<time>_<session>.jsonl.

A file holds a tree of entries. The commands of all its branches did run, but only the prompts that lead to
its last entry stand. A fork copies entries into a new file with their ids and times, and counts as its
parent.
"""

import os
import re
from collections.abc import Iterable
from pathlib import Path

import msgspec

from thrice.history.branches import ROOT, Tree
from thrice.history.calls import Transcript
from thrice.history.fields import Fields, joined_text, mapping, mappings, outcome_of, resolved, text_at
from thrice.history.source import Source
from thrice.model.events import FAILED, MID_TURN, OK, REFUSED, Event
from thrice.text.powershell import POWERSHELL
from thrice.times import to_stamp
from thrice.workspace.client_homes import pi_home
from thrice.workspace.files import read_optional

_PASSED_OVER = frozenset(
    """branch_summary compaction context_edit custom custom_message label model_change session_info
    thinking_level_change usage branchSummary compactionSummary hookMessage system""".split()  # noqa: SIM905
)
_HEADER = re.compile(rb'\A\W*"type":\s*"session",[^\n]*"cwd":')
_PARENT = re.compile(r"_([^_/\\]+)\.jsonl\Z")
_SHELL_TOOLS = {"bash": "", "powershell": POWERSHELL}
_TYPED_SKILL = re.compile(r'<skill name="([^"]+)" location=.*\n</skill>(.*)', re.DOTALL)
_INTERRUPTED = ("Command aborted", "Operation aborted")
_BY_PERSON = re.compile(r"\bby (?:the )?user\b")
_EXIT_CODE = re.compile(r"Command (?:exited with code (\d+)|timed out[^\n]*)\Z")
_DECODER = msgspec.json.Decoder(Fields)


def default_places() -> Iterable[Path]:
    """A relative folder, like the project's settings, is taken from where thrice runs."""
    files = (Path(".pi", "settings.json"), pi_home() / "settings.json")
    chosen = [text_at(mapping(read_optional(file).strip()), "sessionDir") for file in files]
    chosen.append(os.environ.get("PI_CODING_AGENT_SESSION_DIR", ""))
    return [pi_home() / "sessions", *(Path(folder).expanduser().absolute() for folder in chosen if folder)]


def recognises(path: Path, head: bytes) -> bool:
    return _HEADER.match(head) is not None


def read(source: Source) -> Iterable[Event]:
    state = source.state
    transcript = Transcript(
        "pi", state.get("session", source.path.stem), cwd=state.get("cwd", ""), state=state
    )
    transcript.headless = state.get("headless", False)
    tree, is_resumed = Tree(), bool(source.offset)
    transcript.entry = state.get("leaf", ROOT)
    for entry in source.records(_DECODER):
        if "parentId" in entry and (name := text_at(entry, "id")):
            parent = text_at(entry, "parentId")
            if is_resumed and parent != transcript.entry:  # it may branch off what an earlier scan read
                source.restart()
                return read(source)
            # A parent that is missing was on a damaged line, which is no sign of a rewind.
            tree.add(name, parent if parent == ROOT or parent in tree.parents else tree.last)
            transcript.entry = state["leaf"] = name
        if not (ts := to_stamp(entry.get("timestamp"))):
            source.damaged.append(f"{source.line}: it has no time")
            continue
        transcript.ts, message = ts, mapping(entry.get("message"))
        kind, key = text_at(message, "role") or text_at(entry, "type"), f"{text_at(entry, 'id')}@{ts}"
        if kind == "session":
            _read_header(entry, transcript)
        elif kind == "user":
            _read_user(key, joined_text(message.get("content")), transcript)
        elif kind == "assistant":
            _read_reply(message, transcript)
        elif kind == "toolResult":
            _read_result(message, transcript)
        elif kind == "bashExecution":
            transcript.shell(key, text_at(message, "command"), by_person=True)
            outcome = REFUSED if message.get("cancelled") else outcome_of(message.get("exitCode"))
            transcript.result(key, outcome, text_at(message, "output"))
        elif kind == "custom" and entry.get("customType") == "thrice":
            _read_own_note(mapping(entry.get("data")), transcript)
        elif kind not in _PASSED_OVER:
            source.unknown[kind or "(no type)"] += 1
    transcript.take_back(transcript.prompts_in(tree.off_the_last_path()))
    transcript.pause()
    return transcript.events


def _read_header(header: Fields, transcript: Transcript) -> None:
    parent = _PARENT.search(text_at(header, "parentSession"))
    transcript.session = parent[1] if parent else text_at(header, "id") or transcript.session
    transcript.cwd = text_at(header, "cwd")
    transcript.state |= {"session": transcript.session, "cwd": transcript.cwd}


def _read_own_note(note: Fields, transcript: Transcript) -> None:
    """What our extension adds, because pi does not record it."""
    if "headless" in note:
        transcript.headless = transcript.state["headless"] = note["headless"] is True
    if call := transcript.calls.get(_call_named(text_at(note, "creates"), transcript)):
        call.payload["new"] = True


def _call_named(call_id: str, transcript: Transcript) -> str:
    return text_at(transcript.state.get("last_calls", {}), call_id)


def _read_user(key: str, text: str, transcript: Transcript) -> None:
    if skill := _TYPED_SKILL.fullmatch(text):
        transcript.slash_command(key, skill[1], skill[2])
    else:
        transcript.prompt(key, text, MID_TURN if transcript.state.get("last_calls") else "")


def _read_reply(message: Fields, transcript: Transcript) -> None:
    # Some models reuse their call ids, so a result is matched to the last reply's calls.
    calls = transcript.state["last_calls"] = {}
    for block in mappings(message.get("content")):
        if block.get("type") == "text":
            transcript.says(text_at(block, "text"))
        elif block.get("type") == "toolCall":
            key = calls[text_at(block, "id")] = f"{text_at(block, 'id')}@{transcript.ts}"
            _read_call(key, text_at(block, "name"), mapping(block.get("arguments")), transcript)


def _read_call(key: str, name: str, given: Fields, transcript: Transcript) -> None:
    if name in _SHELL_TOOLS and (command := text_at(given, "command")):
        transcript.shell(key, command, shell=_SHELL_TOOLS[name])
    elif name in ("edit", "write") and (path := text_at(given, "path")):
        edits = mappings(given.get("edits")) or [given]
        new = "\n".join(text_at(edit, "newText", "content") for edit in edits)
        old = "\n".join(text_at(edit, "oldText") for edit in edits)
        transcript.edit(key, resolved(transcript.cwd, path), new, old)
    else:
        transcript.tool(key, name, given)


def _read_result(message: Fields, transcript: Transcript) -> None:
    key = _call_named(text_at(message, "toolCallId"), transcript)
    output = joined_text(message.get("content"))
    if not key:
        return
    if not message.get("isError"):
        transcript.result(key, OK, output)
    elif output.endswith(_INTERRUPTED):
        transcript.result(key, REFUSED)
        transcript.refused_by_person(key)
    elif text_at(message, "toolName") not in _SHELL_TOOLS:
        transcript.result(key, FAILED, output)
    elif ended := _EXIT_CODE.search(output[-200:]):
        transcript.result(key, outcome_of(int(ended[1] or 1)), output)
    else:  # an extension blocked the command, in words of its own
        transcript.result(key, REFUSED)
        if _BY_PERSON.search(output):
            transcript.refused_by_person(key)
