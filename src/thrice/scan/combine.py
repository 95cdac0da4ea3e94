"""Makes one candidate of several, for a draft that stands for them all."""

from itertools import chain

import msgspec

from thrice.model.candidates import Candidate
from thrice.workspace.skills import Skill


def merged_ids(draft: Skill) -> list[str]:
    """The candidates that a draft stands for, beside its own."""
    return draft.field("merged").replace(",", " ").split()


def combined(first: Candidate, *others: Candidate) -> Candidate:
    """The first candidate, with the events, entities and scripts of the others too."""
    if not others:
        return first
    parts = (first, *others)
    members = {(member.event_hash, member.ts): member for part in parts for member in part.members}
    kinds = dict.fromkeys(kind for part in parts for kind in part.entities)
    files = {name: text for part in reversed(parts) for name, text in part.plan.files.items()}
    return msgspec.structs.replace(
        first,
        members=sorted(members.values(), key=lambda member: member.ts),
        size=len(members),
        sessions=len({member.session for member in members.values()} - {""}),
        first_seen=min(part.first_seen for part in parts),
        last_seen=max(part.last_seen for part in parts),
        why=" ".join(f"{part.suggested_skill_name}: {part.why}" for part in parts),
        entities={
            kind: list(dict.fromkeys(chain.from_iterable(part.entities.get(kind, []) for part in parts)))
            for kind in kinds
        },
        plan=msgspec.structs.replace(first.plan, files=files),
    )
