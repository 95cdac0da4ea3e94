"""Later records. The log is only appended to, so what is learned about an event afterwards follows it."""

from hashlib import sha256
from typing import Any

import msgspec

from thrice.model.events import EDITION, OUTCOME, REVISION, TAKEN_BACK, Event, event_id

_LATER = (OUTCOME, REVISION)
_RESULT_KEYS = ("outcome", "output", "error", "new")
_canonical = msgspec.json.Encoder(order="sorted").encode


def late_outcome(call: str, ts: str, agent: str, result: dict[str, Any], session: str) -> Event:
    """The record for a call that was logged before it ended."""
    payload = {key: result[key] for key in _RESULT_KEYS if key in result}
    identity = event_id(OUTCOME, call, EDITION)
    return Event(ts, agent, OUTCOME, call, payload, id=identity, session=session, edition=EDITION)


def revision(event: Event, *occasion: object) -> Event:
    """The record that puts `event` in the place of the logged one with its id.

    An `occasion` tells apart the revisions of a prompt that is taken back and brought back more than once.
    """
    content = {"event": event.event, "target": event.target, "payload": event.payload}
    identity = event_id(REVISION, event.id, EDITION, bool(event.project), *occasion)
    return msgspec.structs.replace(
        event, event=REVISION, target=event.id, payload=content, id=identity, hash=""
    )


def standing(event: Event) -> str | None:
    """What `is_revised` needs to know of a logged event. None if nothing can revise it."""
    if event.session and event.edition < EDITION:
        return _digest(event)
    return "" if event.session and event.project else None


def is_revised(event: Event, logged: str) -> bool:
    """Whether a reader now makes more of an event: it is a newer one, or the folder has become ours.

    Nothing else revises an event, since a fork's copy of it may say less than the first did.
    """
    return event.edition == EDITION and (_digest(event) != logged if logged else not event.project)


def is_taken_back(event: Event) -> bool:
    """Whether an event, or a revision, stands for a rewound prompt."""
    payload = event.payload.get("payload", {}) if event.event == REVISION else event.payload
    return event.edition > 0 and TAKEN_BACK in payload


def is_later_record(event: Event) -> bool:
    return bool(event.session) and (event.event == OUTCOME or (event.event == REVISION and event.edition > 0))


def fold(events: dict[str, Event]) -> list[Event]:
    """Applies the later records, in the order of the log, to the events that they are about."""
    for later in [e for e in events.values() if e.event in _LATER and is_later_record(e)]:
        del events[later.id]
        if first := events.get(later.target):
            folded = _with_outcome(first, later) if later.event == OUTCOME else _as_revised(first, later)
            folded.logged_as = first.logged_as or first
            events[first.id] = folded
    return list(events.values())


def _with_outcome(call: Event, late: Event) -> Event:
    return msgspec.structs.replace(call, payload=call.payload | late.payload)


def _as_revised(first: Event, later: Event) -> Event:
    content = later.payload
    return msgspec.structs.replace(
        first,
        event=content.get("event", first.event),
        target=content.get("target", first.target),
        payload=content.get("payload", first.payload),
        cwd=later.cwd,
        root=later.root,
        project=later.project,
        headless=later.headless,
        edition=later.edition,
    )


def _digest(event: Event) -> str:
    content = (event.event, event.target, event.payload, event.headless, event.project)
    return sha256(_canonical(content)).hexdigest()[:16]
