"""Writes a draft's PROVENANCE.md."""

from collections.abc import Callable
from typing import Any

from thrice.drafting.markdown import code, inert
from thrice.model.candidates import Candidate, Member, Plan
from thrice.workspace.provenance import PROVENANCE_VERSION
from thrice.workspace.yamltext import join_frontmatter


def provenance_text(candidate: Candidate, plan: Plan, render: Callable[[str, dict[str, Any]], str]) -> str:
    """`render` fills in the template of the given name."""
    facts = {
        "format": PROVENANCE_VERSION,
        "cluster_id": candidate.cluster_id,
        "kind": candidate.kind,
        "events": len(candidate.members),
        "sessions": candidate.sessions,
        "score": candidate.score,
        "first_seen": candidate.first_seen,
        "last_seen": candidate.last_seen,
        "why": candidate.why,
        "signature": candidate.signature,
        "steps": [step.command for step in plan.steps if step.command],
    }
    citations = "\n".join(map(_citation, candidate.members))
    entities = candidate.entities or {"tools": [candidate.verb], "paths": [candidate.subject]}
    text = render(
        "PROVENANCE.md.j2",
        facts
        | {
            "frontmatter": join_frontmatter(facts, ""),
            "why": inert(candidate.why),
            "entities": {kind: [code(name) for name in names if name] for kind, names in entities.items()},
            "citations": citations,
        },
    )
    # Every source event is cited, whatever a repository's template leaves out.
    text = text if text.startswith("---\n") else join_frontmatter(facts, text)
    return text if citations in text else f"{text}\n{citations}\n"


def _citation(member: Member) -> str:
    line = "- " + code("".join(member.event_hash.split()))
    line += f" id `{member.id}`" if member.id else ""
    line += f" logged {code(member.logged_hash)}" if member.logged_hash else ""
    return f"{line} at {member.ts} {code(member.payload_summary or '-')}"
