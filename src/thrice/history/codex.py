"""Codex rollouts: <home>/sessions/Y/M/D/rollout-<time>-<id>.jsonl, perhaps compressed.

The oldest hold bare model items under one header. Later ones wrap each in {timestamp, type, payload}
and add events. A fork opens with a replay of its parent under new times, so no id depends on a time.

A rewind is an event that counts the turns to drop. In the newest versions it starts another file for the
thread, rollout-<time>-<id>_<part>.jsonl, whose records take over the numbers of those that are dropped.
"""

import glob
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from thrice.history.calls import Transcript
from thrice.history.codex_calls import Calls
from thrice.history.fields import Fields, joined_text, mapping, text_at
from thrice.history.source import Source
from thrice.model.events import MID_TURN, Event, event_id
from thrice.times import to_stamp
from thrice.workspace.client_homes import codex_home

_DECODER = msgspec.json.Decoder(Fields)
_ZSTANDARD = b"\x28\xb5\x2f\xfd"
_WRAPPED = re.compile(rb'"type"\s*:\s*"(?:session_meta|response_item|event_msg|turn_context)"')
_BARE_HEADER = re.compile(rb'\s*\{\s*"id"\s*:[^\n]*"timestamp"\s*:[^\n]*"instructions"\s*:')
_PASSED_OVER = frozenset(
    """additional_tools agent_message compacted compaction ghost_snapshot image_generation_call reasoning
    state token_usage_record tool_search_call tool_search_output web_search_call world_state""".split()  # noqa: SIM905
)
_TYPED_SKILL = re.compile(r"<skill>\s*<name>([^<]+)</name>")
_LEADING_MENTION = re.compile(r"\s*(?:\$([a-z][\w:-]*)|\[\$([\w:-]+)\]\([^)]*\))(?:\s+|$)")
_STATED_FOLDER = re.compile(r"<environment_context>.*?(?:<cwd>|working directory: )([^<\n]+)", re.DOTALL)
_EDITOR_PREAMBLE = re.compile(
    r"\A\s*# (?:Context from my IDE|Files mentioned).*?## My request.*?:", re.DOTALL
)
_PROGRAMS = ("codex_exec", "codex_sdk_ts")
_HANDOVERS = ("Implement the plan.", "PLEASE IMPLEMENT THIS PLAN")


def default_places() -> Iterable[Path]:
    return [codex_home() / "sessions", codex_home() / "archived_sessions"]


def recognises(path: Path, head: bytes) -> bool:
    if head.startswith(_ZSTANDARD):
        return path.name.endswith(".jsonl.zst") or _is_rollout(_unpacked_head(head))
    return _is_rollout(head)


def read(source: Source) -> Iterable[Event]:
    is_resumed = bool(source.offset)
    rollout = _read_rollout(source)
    if is_resumed and rollout.rolled_back is not None:  # an earlier scan may have read those turns
        source.restart()
        return read(source)
    rollout.transcript.take_back(set(rollout.rolled_back or ()) - set(rollout.turns))
    if rollout.first_number is not None:
        source.taken_back += _replaced_prompts(source, rollout, rollout.first_number)
    source.state["ts"] = rollout.transcript.ts
    rollout.transcript.pause()
    return rollout.transcript.events


def _read_rollout(source: Source) -> "_Rollout":
    records = _records(source)
    rollout = _Rollout(source)
    for record in records:
        rollout.add(record)
    return rollout


def _replaced_prompts(source: Source, rollout: "_Rollout", first_number: int) -> Iterator[Event]:
    """Stand-ins for the prompts in the thread's earlier files whose numbers this one has taken over."""
    for path in _earlier_parts(source.path, source.state["thread"]):
        with suppress(OSError):  # it is reported when the scan comes to it
            earlier = _read_rollout(Source(path)).transcript
            for key, number in earlier.prompts.items():
                if number and int(number) >= first_number and key not in rollout.transcript.calls:
                    yield earlier.stand_in(key, earlier.calls[key].ts)


def _earlier_parts(path: Path, thread: str) -> list[Path]:
    def part_of(file: Path) -> str:
        return file.name.partition(f"{thread}_")[2].partition(".")[0]  # ids start with their time

    if not thread or not part_of(path):
        return []
    name = f"rollout-*{glob.escape(thread)}*.jsonl*"
    is_dated = len(path.parents) > 3 and all(folder.name.isdigit() for folder in path.parents[:3])
    files = path.parents[3].glob(f"*/*/*/{name}") if is_dated else path.parent.glob(name)
    return sorted(file for file in files if part_of(file) < part_of(path))


class _Rollout:
    """Follows the thread and turn that records belong to. All that must outlast a scan is in `state`."""

    def __init__(self, source: Source) -> None:
        self.source, self.state = source, source.state
        self.transcript = Transcript("codex", ts=self.state.get("ts", ""), state=self.state)
        self.calls = Calls(self.transcript, self.state)
        self.turns: list[str] = []  # the id of each message in the user's role that still stands
        self.rolled_back: list[str] | None = None
        self.first_number: int | None = None  # known only when the file is read from its start
        self._locate()

    def add(self, record: Fields) -> None:
        kind = text_at(record, "type", "record_type")
        wrapped = "payload" in record
        payload = mapping(record["payload"]) if wrapped else record
        self.transcript.ts = to_stamp(record.get("timestamp")) or self.transcript.ts
        self.transcript.cwd = self.state.get("cwd", "")
        if isinstance(number := record.get("ordinal"), int):
            self.transcript.entry = f"{number:d}"
        if kind in _PASSED_OVER:
            return
        if not self.transcript.ts:
            self.source.damaged.append(f"{self.source.line}: it has no time")
        elif kind == "session_meta" or (not kind and "instructions" in record):
            self._open_thread(payload)
        elif kind == "turn_context":
            self._open_turn(payload)
        elif kind == "event_msg":
            self._read_event(payload)
        elif kind == "response_item" or not wrapped:
            self._read_model_item(payload, wrapped)
        else:
            self.source.unknown[kind or "(no type)"] += 1

    def _open_thread(self, meta: Fields) -> None:
        thread = text_at(meta, "id")
        origin = mapping(meta.get("source"))
        spawn = mapping(mapping(origin.get("subagent")).get("thread_spawn"))
        parent = text_at(meta, "parent_thread_id", "forked_from_id") or text_at(spawn, "parent_thread_id")
        root = text_at(meta, "session_id")
        if "thread" not in self.state:
            self.state.update(thread=thread, delegated="subagent" in origin, cwd=text_at(meta, "cwd"))
            is_program = meta.get("source") in ("exec", "mcp") or meta.get("originator") in _PROGRAMS
            self.state["headless"] = is_program or meta.get("thread_source") == "automation"
            for kind, key in (("remote", "repository_url"), ("commit", "commit_hash"), ("branch", "branch")):
                self.transcript.clue(kind, text_at(mapping(meta.get("git")), key))
            self.state["has_items"] = meta.get("history_mode") == "paginated"
            self.first_number = int(self.transcript.entry) if self.transcript.entry else None
        elif thread == self.state["thread"]:
            return
        else:
            self.state["replaying"] = True
        self.state["session"] = root if root and root != thread else parent or thread
        self._locate()

    def _open_turn(self, payload: Fields) -> None:
        self.state["turn"] = turn = text_at(payload, "turn_id") or self.state.get("turn", "")
        self.state["cwd"] = text_at(payload, "cwd") or self.state.get("cwd", "")
        if turn > self.state.get("thread", ""):  # both ids start with the time at which they were made
            self.state["replaying"] = False
        self._locate()

    def _locate(self) -> None:
        thread = self.state.get("thread", "")
        self.transcript.session = self.state.get("session") or self.source.path.name.partition(".")[0]
        self.transcript.headless = self.state.get("headless", False)
        is_parents = thread == self.transcript.session or self.state.get("replaying")
        self.transcript.subagent = "" if is_parents else thread

    def _read_event(self, event: Fields) -> None:
        kind = text_at(event, "type")
        if kind == "task_started":
            self._open_turn(event)
            self.state["is_working"] = False
        elif kind in ("task_complete", "turn_aborted"):
            self.state["is_working"] = False
        elif kind == "user_message":
            self._read_prompt(text_at(event, "message"))
        elif kind == "thread_rolled_back" and isinstance(count := event.get("num_turns"), int):
            kept = max(len(self.turns) - count, 0)
            self.rolled_back = [*(self.rolled_back or ()), *self.turns[kept:]]
            del self.turns[kept:]
        elif kind == "item_completed":
            item = mapping(event.get("item"))
            if item.get("type") == "UserMessage":
                self.state["has_items"] = True
                self._read_prompt(joined_text(item.get("content")))
            else:
                self.calls.read_item(item)
        else:
            self.calls.read_event(event)

    def _read_model_item(self, item: Fields, wrapped: bool) -> None:
        kind = text_at(item, "type")
        if kind != "message":
            if not self.calls.read_model_item(item) and kind not in _PASSED_OVER:
                self.source.unknown[kind or "(no type)"] += 1
        elif item.get("role") == "assistant":
            self.transcript.says(
                joined_text(item.get("content")), is_commentary=item.get("phase") == "commentary"
            )
        elif item.get("role") == "user":
            text = joined_text(item.get("content"))
            if skill := _TYPED_SKILL.match(text):
                self.transcript.skill(self._message_id(skill[0]), skill[1], by_person=not self._is_delegated)
            elif not self.state.get("cwd") and (folder := _STATED_FOLDER.match(text)):
                self.state["cwd"] = folder[1].strip()
            elif not wrapped:  # later rollouts have an event for what was typed, and inject the rest
                self._read_prompt(text)

    def _read_prompt(self, text: str) -> None:
        self.state["prompts"] = self.state.get("prompts", 0) + 1
        key, words = self._message_id(text), _EDITOR_PREAMBLE.sub("", text)
        if key not in self.turns[-1:]:  # some versions record a message both as an event and as an item
            self.turns.append(key)
        mention = _LEADING_MENTION.match(words)
        if text.startswith(_HANDOVERS):
            self.transcript.handover(key, text)
        elif self._is_delegated or (mention and mention.end() == len(words)):
            self.transcript.handover(key)
        elif mention:
            self.transcript.prompt(key, words[mention.end() :], command=mention[1] or mention[2])
        else:
            self.transcript.prompt(key, words, MID_TURN if self.state.get("is_working") else "")
        if "is_working" in self.state:  # only rollouts that mark their turns can tell
            self.state["is_working"] = True

    @property
    def _is_delegated(self) -> bool:
        """Whether another agent, and not the person, is writing the prompts."""
        return bool(self.state.get("delegated")) and not self.state.get("replaying")

    def _message_id(self, text: str) -> str:
        place = self.state.get("turn") or (self.transcript.session, self.state.get("prompts", 0))
        return event_id(place, text)


def _records(source: Source) -> Iterator[Fields]:
    with open(source.path, "rb") as file:
        if file.read(len(_ZSTANDARD)) != _ZSTANDARD:
            return source.records(_DECODER)
    source.restart()  # a compressed stream cannot be entered in the middle
    return _unpacked_records(source)


def _unpacked_records(source: Source) -> Iterator[Fields]:
    import zstandard

    with open(source.path, "rb") as file:
        stream = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
        try:
            yield from source.records(_DECODER, io.BufferedReader(stream))
        except zstandard.ZstdError as error:
            source.damaged.append(f"{source.line + 1}: {error}")


def _unpacked_head(head: bytes) -> bytes:
    import zstandard

    try:
        return zstandard.ZstdDecompressor().stream_reader(head).read(len(head) * 4)
    except zstandard.ZstdError:
        return b""


def _is_rollout(head: bytes) -> bool:
    head = head.removeprefix(b"\xef\xbb\xbf").lstrip()
    return head.startswith(b"{") and bool(_WRAPPED.search(head) or _BARE_HEADER.match(head))
