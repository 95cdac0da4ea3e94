"""Turns the findings that come with a fix into update drafts, one for each file."""

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from thrice.drafting.file_updates import update_files
from thrice.drafting.render import Renderer
from thrice.model.candidates import Candidate, Plan
from thrice.model.events import event_id
from thrice.model.signatures import hash_steps
from thrice.privacy.redact import REDACTED
from thrice.review.decisions.lines import Lines
from thrice.review.queue.drafts import UPDATE, file_digest
from thrice.text.inert import inert, is_live
from thrice.upkeep.audit.finding import MISSING_FILE, MISSING_NAME, MISSING_TASK, Finding, Fix
from thrice.upkeep.followed_skills import followed_skills
from thrice.workspace.agent_files import name_of
from thrice.workspace.decisions import read_decisions, rejection_expiry, standing
from thrice.workspace.files import read_text
from thrice.workspace.git import Git
from thrice.workspace.paths import TEMPLATES, Workspace
from thrice.workspace.settings import Settings

_HEADINGS = ("### Watch out", "## Pitfalls")  # the first is that of thrice's own skills
_AS_NAME = r"(?<![\w/-]){}(?![\w/-])"
_AS_PATH = r"(?:(?<![\w/.-])|(?<=(?<![\w.])\./)|(?<=[}}\"]/)|(?<=_DIR/)){}(?![\w:-]|\.\w)"


class FileUpdate(NamedTuple):
    path: str
    findings: list[Finding]
    text: str  # of the whole file, once fixed

    @property
    def wanted_name(self) -> str:
        return f"update {name_of(Path(self.path))}"


def due_updates(workspace: Workspace, settings: Settings, findings: list[Finding]) -> list[FileUpdate]:
    """For tracked files only, and without the fixes that have been decided before."""
    fixable = [found for found in findings if found.fix]
    if not fixable:
        return []
    decided = _decided(workspace, settings)
    drifting = {workspace.display(f.skill.file) for f in followed_skills(workspace) if f.approved_at}
    by_path: dict[str, list[Finding]] = defaultdict(list)
    for found in fixable:
        is_drift = found.path in drifting and found.kind in (MISSING_FILE, MISSING_TASK)  # offered as such
        if not is_drift and decided.isdisjoint(hash_steps([_key(found)])):
            by_path[found.path].append(found)
    tracked = Git(workspace.root).tracked(*(f":(literal){path}" for path in by_path)) if by_path else []
    updates = [_update(path, read_text(workspace.shared(path)), by_path[path]) for path in tracked]
    return [update for update in updates if update.findings]


def files_for(
    workspace: Workspace, settings: Settings, update: FileUpdate, name: str, skill_file: str
) -> dict[str, str]:
    """The draft, whose body is the whole new file, and its provenance."""
    cited = {member.id: member for found in update.findings if found.fix for member in found.fix.evidence}
    members, keys = sorted(cited.values(), key=lambda member: member.ts), [*map(_key, update.findings)]
    base = file_digest(workspace.shared(update.path))
    evidence = Candidate(
        cluster_id=event_id(UPDATE, base, *keys)[:12],
        kind=UPDATE,
        why=" ".join(f"Line {found.line}: {found.message}" for found in update.findings),
        members=members,
        sessions=len({member.session for member in members}),
        first_seen=members[0].ts if members else "",
        last_seen=members[-1].ts if members else "",
        entities={"paths": [update.path]},
        subject=update.path,
        signature=keys,
        plan=Plan(name, f"Updates {update.path}. {update.findings[0].message}"),
    )
    renderer = Renderer(workspace.shared(TEMPLATES), settings)
    return update_files(renderer, evidence, name, skill_file, base, update.text)


def _update(path: str, text: str, findings: list[Finding]) -> FileUpdate:
    applied = []
    # Additions come last, so that line numbers hold.
    for found in sorted(findings, key=lambda found: not (found.fix and found.fix.old)):
        if found.fix and (fixed := _fixed(text, found.fix, found.kind, is_markdown=".md" in path)) != text:
            applied.append(found)
            text = fixed
    return FileUpdate(path, applied, text)


def _fixed(text: str, fix: Fix, kind: str, *, is_markdown: bool) -> str:
    lines = Lines(text.removesuffix("\n").split("\n"), "utf-8", "\n")
    if fix.old and REDACTED not in fix.new and not is_live(fix.new):
        old = re.compile((_AS_NAME if kind == MISSING_NAME else _AS_PATH).format(re.escape(fix.old)))
        for number in set(fix.lines):
            lines.lines[number - 1] = old.sub(lambda _: fix.new, lines.lines[number - 1])
    elif not fix.old and is_markdown:
        lines.add(f"- {inert(fix.new)}", next((h for h in _HEADINGS if h in lines.lines), _HEADINGS[-1]))
    fixed = "\n".join(lines.lines)
    return text if fixed == text.removesuffix("\n") else fixed + "\n"


def _key(found: Finding) -> str:
    assert found.fix is not None
    return f"{found.path} {found.kind} {found.fix.subject or found.fix.old}"


def _decided(workspace: Workspace, settings: Settings) -> set[str]:
    """Fixes that were rejected, or approved. One that the person edited out before approving stays out."""
    latest = {d.cluster_id: d for d in standing(read_decisions(workspace)) if d.kind == UPDATE}
    in_force = [d for d in latest.values() if d.ts >= rejection_expiry(settings)]
    return {key for d in in_force if d.action in ("rejected", "updated") for key in d.signature}
