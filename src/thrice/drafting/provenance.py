"""Writes a draft's PROVENANCE.md, in a form that a formatter leaves alone: its digest must never change.

It is committed, so it proves and does not tell: an event is cited by hash and day, and is never quoted.
"""

import textwrap
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from thrice.drafting.evidence import logged_entities
from thrice.model.candidates import REPEAT, UPDATE, Candidate, Member, Plan
from thrice.model.events import Event
from thrice.text import count
from thrice.text.inert import code, inert
from thrice.times import to_stamp
from thrice.workspace.provenance import (
    HASH_PREFIX,
    PROVENANCE_VERSION,
    SHORT_HASH_LENGTH,
    provenance_frontmatter,
)

_CITED_IN_FULL = 300  # beyond these, an event is cited by the start of its hash alone


def provenance_text(candidate: Candidate, plan: Plan, render: Callable[[str, dict[str, Any]], str]) -> str:
    """`render` fills in the template of the given name."""
    facts = {
        "format": PROVENANCE_VERSION,
        "cluster_id": candidate.cluster_id,
        "kind": candidate.kind,
        "events": len(candidate.members),
        "sessions": candidate.sessions,
        "score": candidate.score,
        "first_seen": _day(candidate.first_seen),
        "last_seen": _day(candidate.last_seen),
        "why": candidate.why,
        "signature": candidate.signature,
        "steps": [step.command for step in plan.steps if step.command],
    }
    frontmatter, citations = provenance_frontmatter(facts), _citations(candidate.members)
    entities = _entities(candidate)
    text = render(
        "PROVENANCE.md.j2",
        facts
        | {
            "frontmatter": frontmatter,
            "why": inert(candidate.why),
            "entities": {kind: [code(name) for name in names if name] for kind, names in entities.items()},
            "citations": citations,
        },
    )
    # Every source event is cited, whatever a repository's template leaves out.
    text = text if text.startswith("---\n") else frontmatter + text
    return text if citations in text else f"{text}\n{citations}\n"


def _entities(candidate: Candidate) -> dict[str, list[str]]:
    """A Zeref candidate, and an update that a scan made, have theirs only in the summaries of their calls."""
    given = candidate.entities or {"tools": [candidate.verb], "paths": [candidate.subject]}
    if "arguments" in given or candidate.kind not in (REPEAT, UPDATE):
        return given
    found = logged_entities([Event("", "", "", "", {"call": m.payload_summary}) for m in candidate.members])
    return {kind: list(dict.fromkeys(filter(None, given.get(kind, []) + found[kind]))) for kind in found}


def _citations(members: list[Member]) -> str:
    """A line for each of the first events of every session, then the other hashes, by session."""
    if len(members) <= _CITED_IN_FULL:
        return "\n".join(map(_citation, members))
    sessions: dict[str, list[Member]] = defaultdict(list)
    for member in members:
        sessions[member.session].append(member)
    share = max(_CITED_IN_FULL // len(sessions), 1)
    lines = []
    for session in sessions.values():
        rest = [member for member in session[share:] if member.id and not member.logged_hash]
        in_short = {member.id for member in rest}
        lines += [_citation(member) for member in session if member.id not in in_short]
        lines += [_short_citations(rest)] if rest else []
    return "\n".join(lines)


def _citation(member: Member) -> str:
    line = "- " + code("".join(member.event_hash.split()))
    line += f" id `{member.id}`" if member.id else ""
    line += f" logged {code(member.logged_hash)}" if member.logged_hash else ""
    return f"{line} on {_day(member.ts) or 'no-date'}"


def _day(ts: str) -> str:
    return (to_stamp(ts) or "")[:10]


def _short_citations(members: list[Member]) -> str:
    hashes = " ".join(member.event_hash.removeprefix(HASH_PREFIX)[:SHORT_HASH_LENGTH] for member in members)
    days = [_day(member.ts) for member in members]
    heading = f"- {count(len(members), 'more event')} from {min(days)} to {max(days)}, by hash:"
    return f"{heading}\n{textwrap.fill(hashes, 210, initial_indent='  ', subsequent_indent='  ')}"
