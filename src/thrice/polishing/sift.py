"""Offers a model the best undecided findings, and makes drafts of what it writes about them."""

from typing import NamedTuple

import msgspec

from thrice.errors import UserError
from thrice.model.candidates import REQUEST, RULE, SUPPRESSED, SURFACED, Candidate, PlanStep
from thrice.polishing.check import Problem, has_section, problems_in
from thrice.polishing.claims import COMMAND, claims_in
from thrice.polishing.earlier import keep_earlier
from thrice.polishing.pack import gather
from thrice.polishing.reply import Reply, Written, sifting_prompt
from thrice.polishing.rewrite import grounds_for
from thrice.polishing.safety import with_new_warnings, with_safety_section
from thrice.privacy.redact import Redactor
from thrice.review.transaction import deciding
from thrice.scan.combine import combined
from thrice.scan.drafts import draft_files, free_name, place_draft, skill_file_name
from thrice.scan.triage import triage
from thrice.text import count
from thrice.workspace.log.events import log_own_event
from thrice.workspace.paths import Workspace
from thrice.workspace.settings import load_settings
from thrice.workspace.skills import Skill, drafted_skills
from thrice.workspace.yamltext import join_frontmatter, split_frontmatter

MOST_FINDINGS = 20
MOST_DRAFTS = 5


class Refusal(NamedTuple):
    written: Written
    problems: list[Problem]


class Sifted(NamedTuple):
    drafts: list[Skill]
    refusals: list[Refusal]


class Sifting:
    def __init__(self, workspace: Workspace, also: Reply | None = None) -> None:
        """`also` is a reply written earlier, whose findings may since have left the best twenty."""
        self._workspace, self._settings = workspace, load_settings(workspace)
        self._most = min(MOST_DRAFTS, self._settings.max_pending - len(drafted_skills(workspace)))
        if self._most < 1:
            raise UserError("The queue is full.", hint="Decide some drafts with `thrice review` first.")
        named = {key for written in also.drafts for key in written.findings} if also else set()
        undecided = enumerate(self._undecided().values())
        self.candidates = [c for place, c in undecided if place < MOST_FINDINGS or c.cluster_id in named]
        self.gathered = gather(workspace, self.candidates)
        self.prompt = sifting_prompt(self.gathered.pack, self._most)

    def take(self, reply: Reply, written_by: str) -> Sifted:
        """Each draft stands or falls by itself."""
        sifted = Sifted([], [])
        grounds, redact = grounds_for(self._workspace, self.gathered), Redactor(self._settings.redact)
        with deciding(self._workspace):
            undecided = self._undecided()
            for written in reply.drafts:
                ids = list(dict.fromkeys(written.findings))
                parts = [undecided[key] for key in ids if key in undecided]
                problems = [
                    Problem(0, f"no undecided finding has the id {key}")
                    for key in ids
                    if key not in undecided
                ]
                if not ids:
                    problems.append(Problem(0, "it names no finding"))
                if len(sifted.drafts) == self._most:
                    problems.append(Problem(0, f"there is room for only {count(self._most, 'draft')}"))
                warnings = [warning for part in parts for warning in part.plan.safety]
                is_rule = has_section(written.body, "Rule")
                body = written.body if is_rule else with_safety_section(written.body)
                written = msgspec.structs.replace(written, body=with_new_warnings(body, warnings))
                problems += problems_in(
                    written.text(), is_rule=is_rule, grounds=grounds, warnings=warnings, redact=redact
                )
                if problems:
                    sifted.refusals.append(Refusal(written, problems))
                    continue
                sifted.drafts.append(self._place(written, parts, written_by))
                undecided = {key: other for key, other in undecided.items() if key not in ids}
            triage(self._workspace)
        return sifted

    def _undecided(self) -> dict[str, Candidate]:
        return {c.cluster_id: c for c in triage(self._workspace) if c.state in (SURFACED, SUPPRESSED)}

    def _place(self, written: Written, parts: list[Candidate], written_by: str) -> Skill:
        workspace, candidate = self._workspace, combined(*parts)
        # A provenance records the steps as first drafted, and these are the first.
        steps = [PlanStep("", claim.text) for claim in claims_in(written.body) if claim.kind == COMMAND]
        plan = msgspec.structs.replace(candidate.plan, title=written.name, steps=steps)
        name, file = free_name(workspace, self._settings, written.name), skill_file_name(workspace)
        files = draft_files(
            workspace, self._settings, msgspec.structs.replace(candidate, plan=plan), name, file
        )
        frontmatter = split_frontmatter(files[file], file)[0] or {}
        skill_kind = REQUEST if candidate.kind == RULE or plan.rule else candidate.kind
        metadata = frontmatter.get("metadata", {}) | {
            "kind": RULE if has_section(written.body, "Rule") else skill_kind,
            "written_by": written_by,
        }
        if parts[1:]:
            metadata["merged"] = ",".join(part.cluster_id for part in parts[1:])
        frontmatter |= {"name": name, "description": written.description, "metadata": metadata}
        files[file] = join_frontmatter(frontmatter, f"\n{written.body.strip()}\n")
        draft = place_draft(workspace, name, files)
        keep_earlier(workspace, draft, "")
        facts = {key: draft.field(key) for key in ("cluster_id", "provenance_sha256", "written_by")}
        log_own_event(workspace, "skill-drafted", name, facts)
        return draft
