"""Lines of an event log: ours, Zeref's, and those that other tools append."""

from collections import Counter
from contextlib import suppress
from typing import Any

import msgspec

from thrice.model.events import Event, event_id
from thrice.times import to_stamp
from thrice.workspace.jsonlines import Line

OWN_ENDING = b',"v":1}'  # of a line that thrice wrote, and so has redacted
_canonical = msgspec.json.Encoder(order="sorted").encode


class LineParser:
    """Parses one log from its start. Identical lines are separate occurrences, so it counts them."""

    def __init__(self) -> None:
        self._copies: Counter[str] = Counter()

    def parse(self, line: Line) -> list[Event]:
        """The events on a line. Raises ValueError, with the cause, for a damaged one."""
        if line.problem:
            raise ValueError(line.problem)
        is_ours = len(line.values) == 1 and line.data.rstrip().endswith(OWN_ENDING)
        return [self.event_of(record, is_ours=is_ours) for record in line.values]

    def event_of(self, record: Any, *, is_ours: bool) -> Event:
        """A record that claims to be ours, but lacks our form, is read as another tool's."""
        if is_ours:
            with suppress(msgspec.ValidationError):
                event = msgspec.convert(record, Event)
                if len(event.id) == 16 and to_stamp(event.ts) == event.ts:
                    return event
        return self._counted(foreign_event(record))

    def _counted(self, event: Event) -> Event:
        if not event.id:
            content = event_id(event.ts, event.agent, event.event, event.target, _canonical(event.payload))
            event.id = event_id(content, self._copies[content])
            self._copies[content] += 1
        return event


def foreign_event(record: Any, default_ts: str | None = None) -> Event:
    """An event from a record that needs only a time and an `event`. It is not yet redacted."""
    if not isinstance(record, dict):
        raise ValueError("it is not a JSON object")
    fields = {key.strip().lower(): value for key, value in record.items() if value is not None}
    given = fields.get("ts", fields.get("timestamp", default_ts))
    ts = to_stamp(given)
    if ts is None:
        raise ValueError("its `ts` is missing" if given is None else "its `ts` is not an unambiguous time")
    if not isinstance(fields.get("event"), str) or not fields["event"].strip():
        raise ValueError("its `event` is missing")
    payload = fields.get("payload", {})
    texts: dict[str, Any] = {
        key: str(fields.get(key, "")) for key in ("hash", "session", "subagent", "cwd", "root", "project")
    }
    return Event(
        ts,
        str(fields.get("agent", "")),
        fields["event"].strip(),
        str(fields.get("target", "")),
        payload if isinstance(payload, dict) else {"value": payload},
        id=str(fields["id"]) if "v" in fields and len(str(fields.get("id"))) == 16 else "",
        v=0,
        **texts,
    )
