"""The evidence for one draft or candidate: its own files, and the digest of the sessions that it cites."""

from functools import cached_property
from typing import Any

from thrice.drafting.render import plan_of
from thrice.errors import UserError
from thrice.reading.digest.catalogue import Catalogue
from thrice.reading.history import History
from thrice.reading.state import Request
from thrice.review.queue.drafts import find_draft, newest_provenance, side_files
from thrice.scan.combine import merged_ids
from thrice.text import shorten
from thrice.workspace.candidates import CandidateStore
from thrice.workspace.files import read_text
from thrice.workspace.paths import Workspace
from thrice.workspace.provenance import provenance_files
from thrice.workspace.skills import Skill

_FILE_ROOM, _CITED_ROOM = 12_000, 8_000  # characters
_MOST_FILES, _MOST_TURNS = 2, 60


class Dossier:
    def __init__(self, workspace: Workspace, reference: str) -> None:
        store = CandidateStore(workspace)
        self._draft: Skill | None = None
        try:
            self._draft = find_draft(workspace, reference).skill
        except UserError:
            self._candidates = [store.find(reference)]
        else:
            ids = [self._draft.field("cluster_id"), *merged_ids(self._draft)]
            self._candidates = [store.by_id[key] for key in ids if key in store.by_id]
        is_wide = any(candidate.projects for candidate in self._candidates)
        self.history = History(workspace, Request(all_projects=is_wide))

    @cached_property
    def entries(self) -> Catalogue:
        """The latest turns that hold a cited event, and the records of what those ran."""
        ids = {member.id for candidate in self._candidates for member in candidate.members}
        ids |= (
            {citation.id for citation in newest_provenance(self._draft).citations} if self._draft else set()
        )
        everything = self.history.catalogue
        turns = [one for one in everything.turns if any(e.id in ids for e in one.turn.events)][-_MOST_TURNS:]
        ran = {step for one in turns for step in one.turn.steps}
        errors = [one for one in everything.errors if any(s in ran or s.event.id in ids for s in one.steps)]
        commands = [one for one in everything.commands if not ran.isdisjoint(one.uses)]
        return self.history.labelled(Catalogue(turns, errors, commands, []))

    @cached_property
    def files(self) -> dict[str, str]:
        """The draft's, or for a candidate what it would say."""
        if (draft := self._draft) is None:
            plan = plan_of(self._candidates[0])
            steps = (f"{step.title}: {step.command}" for step in plan.steps)
            texts = {"proposal": "\n".join([plan.rule or plan.description, *steps])}
        else:
            paths = (draft.file, *side_files(draft))[:_MOST_FILES]
            texts = {path.relative_to(draft.folder).as_posix(): read_text(path) for path in paths}
        return {name: shorten(self.history.redact(text), _FILE_ROOM) for name, text in texts.items()}

    @cached_property
    def cited(self) -> str:
        """Excerpts of the events that the log lacks, as it does those of a teammate's draft."""
        logged = {event.id for event in self.history.work.events}
        members = (member for candidate in self._candidates for member in candidate.members)
        lines = [
            f"{member.ts[:10]} {member.payload_summary}" for member in members if member.id not in logged
        ]
        if self._draft and not self._candidates:
            lines = list(map(read_text, provenance_files(self._draft.folder)[-1:]))
        return shorten(self.history.redact("\n".join(lines)), _CITED_ROOM)

    @cached_property
    def subject_text(self) -> str:
        why = " ".join(candidate.why for candidate in self._candidates)
        parts = {f"The draft: {name}": text for name, text in self.files.items()}
        parts["Its evidence"] = f"{self.history.redact(why)}\n{self.cited}"
        return "\n\n".join(f"===== {title} =====\n{text.strip()}" for title, text in parts.items())

    def as_text(self) -> str:
        return self.history.digest(self.subject_text, self.entries).call(1, "").rstrip()

    def as_json(self) -> dict[str, Any]:
        redact, detail = self.history.redact, self.history.levels[3]
        findings = [
            {"id": c.cluster_id, "name": redact(c.suggested_skill_name), "kind": c.kind, "why": redact(c.why)}
            | {
                "times": len(c.runs),
                "sessions": c.sessions,
                "first_seen": c.first_seen,
                "last_seen": c.last_seen,
            }
            for c in self._candidates
        ]
        return {
            "findings": findings,
            "entries": [entry.shown(detail) for entry in self.entries.entries],
            "cited": self.cited,
            "instructions": {
                one.name: shorten(redact(one.text), _FILE_ROOM) for one in self.history.instructions
            },
            "skills": [redact(one.name) for one in self.history.skills],
            "draft": self.files if self._draft else {},
        }
