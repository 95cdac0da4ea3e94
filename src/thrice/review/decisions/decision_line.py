"""Fills in the line that a decision adds to DECISIONS.md."""

from datetime import datetime, timedelta

from thrice.review.decisions.repository import Repository
from thrice.review.queue.drafts import file_digest
from thrice.text import slug
from thrice.times import stamp
from thrice.workspace import clock
from thrice.workspace.decisions import Decision, parse_decisions, read_decisions
from thrice.workspace.provenance import provenance_files
from thrice.workspace.skills import Skill


def decision_on(skill: Skill, action: str, reason: str = "") -> Decision:
    """A decision that is yet to be dated and signed."""
    files = provenance_files(skill.folder)
    return Decision(
        ts="",
        action=action,
        name=slug(skill.name) or "unnamed",
        who="",
        reason=reason,
        cluster_id="".join(skill.field("cluster_id").split()),
        signature=tuple(filter(None, "".join(skill.field("signature").split()).split(","))),
        provenance=file_digest(files[-1]) if files else "",
        kind=skill.field("kind"),
        merged=tuple(filter(None, "".join(skill.field("merged").split()).split(","))),
    )


def signed(repository: Repository, decision: Decision) -> Decision:
    """Dated after this person's, and this cluster's, other decisions: their order decides what holds."""
    now = stamp(clock.now())
    [as_read_back] = parse_decisions(decision._replace(ts=now, who=repository.author()).line())
    related = [
        earlier.ts
        for earlier in read_decisions(repository.workspace)
        if earlier.who == as_read_back.who or earlier.cluster_id == as_read_back.cluster_id
    ]
    if related and related[-1] >= now:
        now = stamp(datetime.fromisoformat(related[-1]) + timedelta(milliseconds=1))
    return as_read_back._replace(ts=now)
