"""The events that a provenance cites, from this machine's log. Their text is in no commit."""

from thrice.drafting.evidence import member_of
from thrice.model.candidates import Example
from thrice.model.events import Event
from thrice.review.queue.drafts import newest_provenance
from thrice.workspace.candidates import CandidateStore
from thrice.workspace.log.files import readable_logs
from thrice.workspace.log.reading import log_for_reading
from thrice.workspace.paths import Workspace
from thrice.workspace.provenance import HASH_PREFIX, SHORT_HASH_LENGTH, Citation
from thrice.workspace.redaction import redactor_for
from thrice.workspace.skills import Skill

SHORT = len(HASH_PREFIX) + SHORT_HASH_LENGTH


def cited_events(workspace: Workspace, citations: list[Citation]) -> dict[str, Event]:
    """By id, and by the hash that they were logged with, which is all that a Zeref candidate cites."""
    if not citations or not any(path.exists() for path in readable_logs(workspace)):
        return {}
    with log_for_reading(workspace, redactor_for(workspace)) as log:
        events = log.read(since=min(cited.ts for cited in citations)[:10])
    by_hash = {key: event for event in events if event.hash for key in (event.hash, event.hash[:SHORT])}
    return by_hash | {event.id: event for event in events}


def quotes_of(workspace: Workspace, skill: Skill) -> list[Example]:
    """The time and text of each event in the newest provenance that the log or the candidate still has."""
    citations = newest_provenance(skill).citations
    events = cited_events(workspace, citations)
    candidate = CandidateStore(workspace).by_id.get(skill.field("cluster_id"))
    stored = {member.event_hash: member for member in candidate.members} if candidate else {}
    found = []
    for cited in citations:
        event = events.get(cited.id or cited.event_hash)
        if member := member_of(event, _said(event)) if event else stored.get(cited.event_hash):
            found.append(Example(member.ts, member.payload_summary))
    return found


def _said(event: Event) -> str:
    return str(event.payload.get("text") or event.payload.get("command") or "")
