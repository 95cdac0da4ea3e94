"""One thing that happened. docs/formats.md describes the stored form."""

from hashlib import sha256
from typing import Any, Final

import msgspec

LOG_VERSION: Final = 1
EDITION: Final = 2  # of the readers. When it rises, history is read again and what differs is revised.
OWN_AGENT: Final = "thrice"  # the tool's own events are logged, and never mined

# Values of `event` that readers give. Any other value is a logged event, and is taken as it is.
PROMPT: Final = "prompt"
SHELL: Final = "shell"
EDIT: Final = "edit"
TOOL: Final = "tool"
SKILL: Final = "skill"
OUTCOME: Final = "outcome"  # the result of a call that was logged before it ended
REVISION: Final = "revision"  # what a later edition of the readers makes of a logged event
TRAP: Final = "trap"

# Targets of `tool` events that are no calls.
HANDOVER: Final = "handover"  # a task that a program began, such as an accepted plan or a headless run
NOTICE: Final = "notice"  # text that no person typed; logged only to revise a prompt

TAKEN_BACK: Final = "taken_back"  # in the payload of a `handover` that stands for a rewound prompt

# The clients' tools for asking the person something. Their `output` is the answer.
QUESTIONS: Final = ("AskUserQuestion", "request_user_input", "ask_user", "question")

# Values of `payload["outcome"]`. A call has none until it ends, or when its client does not say.
OK: Final = "ok"
FAILED: Final = "failed"
REFUSED: Final = "refused"  # denied or interrupted by the person, which says nothing about the command


# Values of a prompt's `payload["where"]`: where the person typed it.
OPENING: Final = "opening"
FOLLOW_UP: Final = "follow-up"
MID_TURN: Final = "mid-turn"
ON_REFUSAL: Final = "refusal"
AFTER_COMMAND: Final = "command"

# Who did it.
PERSON: Final = "person"
MAIN_AGENT: Final = "agent"
SUBAGENT: Final = "subagent"
HEADLESS: Final = "headless"


class Event(msgspec.Struct, omit_defaults=True, gc=False):
    ts: str
    agent: str
    event: str
    target: str
    payload: dict[str, Any]
    hash: str = ""  # as logged: another tool's may be absent, shared by true repeats, or a placeholder
    id: str = ""
    session: str = ""  # subagents and forks carry their parent's
    subagent: str = ""  # tells parallel work in one session apart
    cwd: str = ""
    root: str = ""  # the worktree that held `cwd`, where it could be found
    project: str = ""  # another repository's path; empty for this one
    headless: bool = False  # a program started its session, not a person
    edition: int = 0  # of the reader that made it
    logged_as: "Event | None" = None  # its first record, where later ones have changed it; never stored
    v: int = 0


def actor_of(event: Event) -> str:
    if event.headless:
        return HEADLESS
    if event.event == PROMPT or event.payload.get("by_person"):
        return PERSON
    return SUBAGENT if event.subagent else MAIN_AGENT


def event_id(*parts: object) -> str:
    """An id from the client's call id, or failing that from source, time and content."""
    return sha256("\0".join(map(str, parts)).encode(errors="replace")).hexdigest()[:16]


_canonical = msgspec.json.Encoder(order="sorted").encode


def content_hash(event: Event) -> str:
    """The hash that provenance cites. It covers an event's first record, less a call's outcome and output."""
    event = event.logged_as or event
    payload = event.payload
    if "outcome" in payload and event.session:
        payload = payload.copy()
        del payload["outcome"]
        payload.pop("output", None)
    content = (event.id, event.ts, event.agent, event.event, event.target, payload)
    return "sha256:" + sha256(_canonical(content)).hexdigest()[:32]
