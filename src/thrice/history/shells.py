"""What the shell histories share: the opt-in, and sessions and ids that their files do not have."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from thrice.history.calls import Transcript
from thrice.history.source import Source
from thrice.model.events import Event, event_id
from thrice.times import seconds, to_stamp
from thrice.workspace.jsonlines import MAX_LINE_BYTES, split_lines
from thrice.workspace.settings import parse_switch
from thrice.workspace.user import user_config

SESSION_GAP_SECONDS = 30 * 60
_CONTEXT = 8  # how many earlier commands identify one that has no time


class Entry(NamedTuple):
    command: str
    ts: str | None = None


def if_opted_in(*places: Path) -> list[Path]:
    return list(dict.fromkeys(places)) if parse_switch(user_config("history").get("shell")) else []


def lines(source: Source) -> Iterator[bytes]:
    """Every line from the top, because shells trim and rewrite their files."""
    source.offset = source.line = 0
    with open(source.path, "rb") as file:
        for line, _ in split_lines(file):
            source.line += 1
            if line is None:
                source.damaged.append(f"{source.line}: it is over {MAX_LINE_BYTES >> 20} MB")
            else:
                yield line.removeprefix(b"\xef\xbb\xbf").removesuffix(b"\n").removesuffix(b"\r")


def events_of(shell: str, entries: Iterable[Entry], source: Source) -> list[Event]:
    """A command with no time takes its neighbour's, or the file's. A pause starts a new session."""
    keyed = list(_with_ids(entry for entry in entries if entry.command.strip()))
    fallback = next((entry.ts for _, entry in keyed if entry.ts), None)
    transcript = Transcript(shell, ts=fallback or to_stamp(source.path.stat().st_mtime) or "")
    # Resume after the last command read, so that trimming the top changes neither ids nor the session.
    keys = [key for key, _ in keyed]
    previous = ""
    if source.state.get("last") in keys:
        keyed = keyed[keys.index(source.state["last"]) + 1 :]
        previous, transcript.session = source.state["ts"], source.state["session"]
        transcript.ts = previous if fallback else transcript.ts
    for key, entry in keyed:
        transcript.ts = entry.ts or transcript.ts
        if not previous or abs(seconds(transcript.ts) - seconds(previous)) > SESSION_GAP_SECONDS:
            transcript.session = f"{shell}-{key}"
        previous = transcript.ts
        transcript.shell(key, entry.command, by_person=True)
        source.state.update(last=key, ts=previous, session=transcript.session)
    return transcript.events


def _with_ids(entries: Iterable[Entry]) -> Iterator[tuple[str, Entry]]:
    before: deque[str] = deque(maxlen=_CONTEXT)
    repeats: Counter[str] = Counter()
    for entry in entries:
        content = event_id(entry.ts or list(before), entry.command)
        yield event_id(content, repeats[content]), entry
        repeats[content] += 1
        before.append(entry.ts or event_id(entry.command))
