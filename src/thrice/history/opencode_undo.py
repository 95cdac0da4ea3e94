"""Follows OpenCode's `/undo`.

It first marks the session, which `/redo` reverses. The next prompt then deletes the messages and leaves no
trace, so the cursor remembers which message held each prompt.
"""

from collections.abc import Callable, Iterable

from thrice.history.fields import Fields, mapping, text_at
from thrice.history.opencode_sessions import Sessions
from thrice.history.source import Source

Said = dict[str, list[str]]  # a prompt's key -> its message and time


def undo_marks(sessions: Sessions) -> dict[str, str]:
    """The first message that is undone, for each session that is marked."""
    marks = {name: text_at(mapping(row.get("revert")), "messageID") for name, row in sessions.known.items()}
    return {name: message for name, message in marks.items() if message}


def take_back_undone(
    source: Source, sessions: Sessions, deleted_among: Callable[[list[str]], Iterable[str]]
) -> None:
    """Takes back the prompts whose messages are marked or deleted, unless a fork still has them."""
    said = _remember_prompts(source.state, sessions)
    marks = source.state["marks"] = undo_marks(sessions)
    deleted = set(deleted_among([message for prompts in said.values() for message, _ in prompts.values()]))
    undone: dict[str, tuple[str, str]] = {}
    standing: set[str] = set()
    for session, prompts in said.items():
        marked = _from_message(marks[session], prompts) if session in marks else set()
        for key, (message, ts) in list(prompts.items()):
            if message in deleted or key in marked:
                undone[key] = session, ts
            else:
                standing.add(key)
            if message in deleted:
                del prompts[key]
    for key, (session, ts) in undone.items():
        if key not in standing:
            transcript = sessions.transcript_at(session, ts)
            transcript.take_back([key])
            source.taken_back.append(transcript.stand_in(key, ts))


def _remember_prompts(state: Fields, sessions: Sessions) -> dict[str, Said]:
    """Adds the prompts just read. A session that is deleted whole was tidied away, and is only forgotten."""
    said = {name: prompts for name, prompts in state.get("said", {}).items() if name in sessions.known}
    for name, transcript in sessions.transcripts.items():
        for key, message in transcript.prompts.items():
            said.setdefault(name, {})[key] = [message, transcript.calls[key].ts]
    state["said"] = said
    return said


def _from_message(first: str, prompts: Said) -> set[str]:
    """The prompts from a message on. Ids rise with time but wrap around, so times come first."""
    if start := next((ts for message, ts in prompts.values() if message == first), ""):
        return {key for key, (_, ts) in prompts.items() if ts >= start}
    return {key for key, (message, _) in prompts.items() if message > first}
