"""Turns the parts of OpenCode 1, and the messages of OpenCode 2, into events.

Forks and upgrades copy these, so ids come from the times and call ids that the copies keep.
"""

import re

from thrice.history.calls import Transcript
from thrice.history.fields import Fields, joined_text, mapping, mappings, outcome_of, resolved, text_at
from thrice.history.patches import add_edits, split_patch
from thrice.history.source import Source
from thrice.model.events import FAILED, MID_TURN, OK, REFUSED, Event, event_id
from thrice.times import to_stamp

_PASSED_OVER = frozenset(
    """agent compaction file patch reasoning retry snapshot step-finish step-start subtask
    agent-switched idle location-switched model-switched system""".split()  # noqa: SIM905
)
_BUILT_IN_WITH_UNDERSCORE = ("apply_patch", "plan_enter", "plan_exit")
_TYPED_SKILL = re.compile(r"^Base directory for this skill: .*[/\\]([^/\\\n]+)[/\\]?$", re.MULTILINE)
_AFTER_SKILL = re.compile(r"\A\s*Relative paths in this skill.*")
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"', re.DOTALL)  # by `opencode run`
_ASKS_NOTHING = '{"permission":"question","pattern":"*","action":"deny"}'  # set by OpenCode 1's `run`
_TYPED_SHELL = "The following tool was executed by the user"
_REFUSED_BY_PERSON = re.compile(r"The user (?:rejected|declined)|Tool execution (?:aborted|interrupted)")
_REFUSED_BY_RULE = "The user has specified a rule"
_REASON = re.compile(r"with the following feedback: (.+)", re.DOTALL)
_BACKGROUNDED = re.compile(r"Command [^\n]*?background \(shell ID: (\w+)")


class Sessions:
    """The sessions of one file, whose records may come interleaved. Each has a transcript of its own."""

    def __init__(self, source: Source) -> None:
        self.known: dict[str, Fields] = {}  # by id: `parent_id`, `directory`, `permission` and `revert`
        self.transcripts: dict[str, Transcript] = {}
        self._source = source
        self._typed_shells: set[str] = set()
        self._at_work: set[str] = set()  # sessions whose last reply called a tool

    def finish(self) -> list[Event]:
        events: dict[str, Event] = {}
        for transcript in self.transcripts.values():
            transcript.pause()
            for event in transcript.events:
                events.setdefault(event.id, event)
        return list(events.values())

    def add_part(self, session: str, name: str, part: Fields, message: Fields) -> None:
        """A record of OpenCode 1."""
        state = mapping(part.get("state"))
        made = mapping(state.get("time")).get("start") or mapping(message.get("time")).get("created")
        if not part or not (ts := to_stamp(made)):
            self._source.damaged.append(f"{name}: it has no {'time' if part else 'readable data'}")
            return
        transcript, kind = self.transcript_at(session, ts), text_at(part, "type")
        transcript.entry = text_at(message, "id")
        if kind == "tool":
            by_person = text_at(message, "parentID") in self._typed_shells
            _read_call(text_at(part, "callID"), text_at(part, "tool"), state, transcript, by_person=by_person)
        elif kind != "text":
            self._pass_over(kind)
        elif part.get("text") == _TYPED_SHELL:
            self._typed_shells.add(text_at(message, "id"))
        elif message.get("role") == "assistant":
            transcript.says(text_at(part, "text"))
        elif message.get("role") == "user" and not (part.get("synthetic") or part.get("ignored")):
            _read_words(text_at(part, "text"), transcript)

    def add_message(self, session: str, message: Fields) -> None:
        """A record of OpenCode 2."""
        if not (ts := _created(message)):
            self._source.damaged.append(f"{message.get('id')}: it has no time")
            return
        transcript, kind = self.transcript_at(session, ts), text_at(message, "type")
        transcript.entry = text_at(message, "id")
        if kind == "user":
            _read_user(message, transcript, MID_TURN if session in self._at_work else "")
        elif kind == "assistant":
            _read_reply(message, transcript)
        elif kind == "shell":
            _read_typed_shell(message, transcript)
        elif kind == "skill":
            name = text_at(message, "skill", "name")
            transcript.skill(event_id(ts, name), name, by_person=True)
        elif kind == "synthetic":
            _read_task_end(message, transcript)
        else:
            self._pass_over(kind)
        if message.get("finish") == "tool-calls":
            self._at_work.add(session)
        elif kind in ("assistant", "idle"):
            self._at_work.discard(session)

    def _pass_over(self, kind: str) -> None:
        if kind not in _PASSED_OVER:
            self._source.unknown[kind or "(no type)"] += 1

    def transcript_at(self, session: str, ts: str) -> Transcript:
        """The transcript of a session's outermost parent, told when, where and by whom."""
        root = self._root_of(session)
        if root not in self.transcripts:
            state = self._source.state.setdefault("sessions", {}).setdefault(root, {})
            is_run = _ASKS_NOTHING in text_at(self.known.get(root, {}), "permission")
            headless = state.get("headless", is_run)
            self.transcripts[root] = Transcript("opencode", root, headless=headless, state=state)
        transcript = self.transcripts[root]
        transcript.ts, transcript.subagent = ts, "" if session == root else session
        transcript.cwd = text_at(self.known.get(session, {}), "directory")
        return transcript

    def _root_of(self, session: str) -> str:
        seen = set()
        while session not in seen and (parent := text_at(self.known.get(session, {}), "parent_id")):
            seen.add(session)
            session = parent
        return session


def _created(record: Fields) -> str | None:
    return to_stamp(mapping(record.get("time")).get("created"))


def _read_user(message: Fields, transcript: Transcript, where: str) -> None:
    if transcript.subagent:
        return
    text = text_at(message, "text")
    # The quotes are the only trace that OpenCode 2's `run` leaves.
    transcript.headless = transcript.state["headless"] = _QUOTED.fullmatch(text) is not None
    _read_words(text, transcript, where)
    for skill in mappings(message.get("skills")):
        name = text_at(skill, "id", "name")
        transcript.skill(event_id(transcript.ts, "skill", name), name, by_person=True)


def _read_words(text: str, transcript: Transcript, where: str = "") -> None:
    if transcript.subagent:
        return
    key = event_id(transcript.ts, text)
    if skill := _TYPED_SKILL.search(text):  # the skill's whole body is stored as if it had been typed
        transcript.slash_command(key, skill[1], _AFTER_SKILL.sub("", text[skill.end() :]))
    elif quoted := _QUOTED.fullmatch(text):
        transcript.prompt(key, quoted[1].replace('\\"', '"'), where)
    else:
        transcript.prompt(key, text, where)


def _read_reply(message: Fields, transcript: Transcript) -> None:
    ts, folder = transcript.ts, transcript.cwd
    for item in mappings(message.get("content")):
        if item.get("type") == "text":
            transcript.says(text_at(item, "text"))
        elif item.get("type") == "tool":
            transcript.ts, transcript.cwd = _created(item) or ts, folder
            _read_call(text_at(item, "id"), text_at(item, "name"), mapping(item.get("state")), transcript)


def _read_typed_shell(message: Fields, transcript: Transcript) -> None:
    if message.get("status") != "running":
        key, output = text_at(message, "shellID", "id"), text_at(mapping(message.get("output")), "output")
        transcript.shell(key, text_at(message, "command"), by_person=True)
        transcript.result(key, outcome_of(message["exit"]) if "exit" in message else REFUSED, output)


def _read_task_end(message: Fields, transcript: Transcript) -> None:
    """Reads the notice that a command in the background has ended."""
    facts = mapping(message.get("metadata"))
    call = transcript.state.get("tasks", {}).pop(text_at(facts, "shellID"), "")
    if call and isinstance(facts.get("exit"), int):
        output = text_at(message, "text").partition('">\n')[2].removesuffix("</shell>")
        transcript.result(call, outcome_of(facts["exit"]), output)


def _read_call(
    call_id: str, name: str, state: Fields, transcript: Transcript, *, by_person: bool = False
) -> None:
    if state.get("status") not in ("completed", "error"):
        return  # its start time can still change; the row is read again when it ends
    arguments, facts = mapping(state.get("input")), mapping(state.get("metadata"))
    error = mapping(state.get("error"))
    output = (
        text_at(error, "message") or text_at(state, "output", "error") or joined_text(state.get("content"))
    )
    calls = [key := f"{call_id}@{transcript.ts}"]  # some models reuse their call ids
    outcome = OK if state["status"] == "completed" else REFUSED if _never_ran(error, output) else FAILED
    if name in ("bash", "shell") and (command := text_at(arguments, "command")):
        transcript.cwd = resolved(transcript.cwd, text_at(arguments, "workdir"))
        task = _BACKGROUNDED.match(output)
        description = text_at(arguments, "description")
        transcript.shell(key, command, description, by_person=by_person, background=bool(task))
        if task:
            transcript.state.setdefault("tasks", {})[task[1]] = key
            return
        if outcome == OK:  # a failure's status is "completed" too
            aborted = facts.get("exit", 0) is None and "User aborted the command" in output
            outcome = REFUSED if aborted else outcome_of(facts.get("exit", 0))
    elif name in ("edit", "write", "multiedit") and (path := text_at(arguments, "filePath", "path")):
        new, old = text_at(arguments, "newString", "content"), text_at(arguments, "oldString")
        created = facts.get("exists") is False or output.startswith("Created file")
        transcript.edit(key, resolved(transcript.cwd, path), new, old, created=created)
    elif diffs := split_patch(text_at(arguments, "patchText")):
        calls = add_edits(transcript, key, diffs)
    elif name == "execute" and (inner := mappings(facts.get("toolCalls"))):
        _read_script(key, inner, output, transcript)
        return
    elif name == "skill" and (skill := text_at(arguments, "name", "id")):
        transcript.skill(key, skill)
    else:
        is_mcp = "_" in name and name not in _BUILT_IN_WITH_UNDERSCORE
        transcript.tool(key, "mcp__" + name.replace("_", "__", 1) if is_mcp else name, arguments)
    for call in calls:
        transcript.result(call, outcome, output)
    if outcome == REFUSED and not _is_denial(error, output):
        transcript.refused_by_person(key)
        if reason := _REASON.search(output):
            transcript.prompt(f"{key}#words", reason[1])


def _read_script(key: str, calls: list[Fields], output: str, transcript: Transcript) -> None:
    """OpenCode 2 calls MCP tools from a script, and lists the calls that it made."""
    for number, call in enumerate(calls):
        name, has_failed = text_at(call, "tool"), call.get("status") == "error"
        name = "mcp__" + name.replace(".", "__", 1) if "." in name else name
        transcript.tool(f"{key}#{number}", name, mapping(call.get("input")))
        outcome = FAILED if has_failed else OK if call.get("status") == "completed" else ""
        transcript.result(f"{key}#{number}", outcome, output if len(calls) == 1 else "")


def _never_ran(error: Fields, output: str) -> bool:
    return _is_denial(error, output) or _REFUSED_BY_PERSON.match(output) is not None


def _is_denial(error: Fields, output: str) -> bool:
    """Whether a rule refused the call, or the lack of anyone to ask."""
    is_permission = text_at(error, "type").startswith("permission.")
    return output.startswith(_REFUSED_BY_RULE) or (is_permission and not _REFUSED_BY_PERSON.match(output))
