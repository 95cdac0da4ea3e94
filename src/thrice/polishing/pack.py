"""The evidence pack: what a model is shown about some findings and their project, bounded and redacted."""

import textwrap
from collections.abc import Iterable
from typing import Any, NamedTuple

import msgspec

from thrice.errors import UserError
from thrice.model.candidates import Candidate
from thrice.polishing.excerpts import Excerpts
from thrice.privacy.redact import Redactor
from thrice.review.drafts import find_draft, newest_provenance, side_files
from thrice.scan.combine import merged_ids
from thrice.scan.coverage import Coverage
from thrice.scan.drafts import redacted
from thrice.text import one_line, shorten
from thrice.upkeep.logged_work import logged_work
from thrice.workspace.candidates import CandidateStore
from thrice.workspace.files import read_text
from thrice.workspace.paths import Workspace
from thrice.workspace.provenance import provenance_files
from thrice.workspace.settings import load_settings
from thrice.workspace.skills import Skill, drafted_skills
from thrice.workspace.yamltext import split_frontmatter

_MOST_OCCASIONS = 12
# In characters.
_FINDINGS_ROOM = 120_000
_MOST_FOR_A_FINDING = 24_000
_INSTRUCTIONS_ROOM = 24_000
_SKILLS_ROOM = 6_000
_DRAFT_ROOM = 24_000


class Finding(msgspec.Struct):
    id: str
    name: str
    kind: str
    why: str
    lead: bool = False
    times: int = 0
    sessions: int = 0
    first_seen: str = ""
    last_seen: str = ""
    proposal: list[str] = []  # what thrice would write with no model
    safety: list[str] = []
    flaws: list[str] = []
    scripts: list[str] = []
    quotes: list[str] = []
    commands: list[str] = []
    occasions: list[list[str]] = []
    cited: list[str] = []  # short excerpts of the events that the log no longer holds


class Pack(msgspec.Struct):
    findings: list[Finding]
    instructions: dict[str, str]
    skills: list[str]
    draft: dict[str, str]  # its files, where the pack is about a draft

    def as_json(self) -> dict[str, Any]:
        return dict(msgspec.to_builtins(self))

    def as_text(self) -> str:
        parts = {f"Finding {finding.id}": _outline(finding) for finding in self.findings}
        parts |= {f"Existing instructions: {name}": text for name, text in self.instructions.items()}
        parts["Existing skills and pending drafts"] = "\n".join(map(_bullet, self.skills)) or "None."
        parts |= {f"The draft: {name}": text for name, text in self.draft.items()}
        return "\n\n".join(f"===== {title} =====\n{text.strip()}" for title, text in parts.items()) + "\n"


class Gathered(NamedTuple):
    pack: Pack
    commands: list[str]  # all that ran in the findings' sessions: evidence too, though never sent


def evidence_for(workspace: Workspace, reference: str) -> Pack:
    """The pack of a draft, or else of a candidate."""
    try:
        draft = find_draft(workspace, reference).skill
    except UserError:
        return gather(workspace, [CandidateStore(workspace).find(reference)]).pack
    return gather_for_draft(workspace, draft).pack


def gather_for_draft(workspace: Workspace, draft: Skill) -> Gathered:
    stored = CandidateStore(workspace).by_id
    ids = [draft.field("cluster_id"), *merged_ids(draft)]
    return gather(workspace, [stored[key] for key in ids if key in stored], draft)


def gather(workspace: Workspace, candidates: list[Candidate], draft: Skill | None = None) -> Gathered:
    redact = Redactor(load_settings(workspace).redact)
    excerpts = Excerpts(logged_work(workspace), redact)
    room = min(_MOST_FOR_A_FINDING, _FINDINGS_ROOM // max(len(candidates), 1))
    findings = [_finding(redacted(candidate, redact), excerpts, room) for candidate in candidates]
    files = {}
    if draft:
        findings = findings or [_from_provenance(draft, redact)]
        paths = {path.relative_to(draft.folder).as_posix(): path for path in (draft.file, *side_files(draft))}
        files = _fitted({name: redact(read_text(path)) for name, path in paths.items()}, _DRAFT_ROOM)
    coverage = Coverage(workspace)
    instructions = {name: redact(text) for name, text in coverage.instructions if text.strip()}
    skills = [(name, _description(text)) for name, text in coverage.installed]
    skills += [
        (other.name, other.field("description")) for other in drafted_skills(workspace) if other != draft
    ]
    listed = [one_line(redact(f"{name}: {description}"), 240) for name, description in dict(skills).items()]
    pack = Pack(
        findings,
        _fitted(instructions, _INSTRUCTIONS_ROOM),
        _within([*listed, *excerpts.skills_used()], _SKILLS_ROOM),
        files,
    )
    occasions = [occasion for candidate in candidates for occasion in excerpts.occasions(candidate)]
    # The repository's patterns may be newer than the log, and apply to paths and names as well.
    return Gathered(msgspec.convert(redact.value(pack.as_json()), Pack), excerpts.commands_around(occasions))


def _finding(candidate: Candidate, excerpts: Excerpts, room: int) -> Finding:
    plan, occasions = candidate.plan, excerpts.occasions(candidate)
    steps = [
        f"{step.title}: {step.command or step.note} (in {step.seen} of {len(candidate.runs)} runs)"
        for step in plan.steps
    ]
    said = excerpts.quotes(occasions) or [*plan.quotes, *plan.triggers, candidate.sample.prompt]
    lost = [member.payload_summary for member in candidate.members if not excerpts.is_logged(member.id)]
    finding = Finding(
        id=candidate.cluster_id,
        name=candidate.suggested_skill_name,
        kind=candidate.kind,
        why=candidate.why,
        lead=candidate.lead,
        times=len(candidate.runs) or candidate.size,
        sessions=candidate.sessions,
        first_seen=candidate.first_seen[:10],
        last_seen=candidate.last_seen[:10],
        proposal=_within([plan.rule or plan.mission, *steps, *plan.warnings, *plan.observations], room // 4),
        safety=plan.safety,
        flaws=candidate.flaws,
        scripts=_within(
            [f"{name}\n{shorten(text, room // 5)}" for name, text in plan.files.items()], room // 4
        ),
        quotes=_within(said, room // 4),
        commands=_within(excerpts.tally(occasions), room // 8),
        cited=_within([*([] if occasions else candidate.sample_run), *lost], room // (8 if occasions else 2)),
    )
    room -= len(_outline(finding))
    for occasion in occasions[:_MOST_OCCASIONS]:
        lines = excerpts.told(occasion, candidate.kind)
        lines = lines if finding.occasions else _within(lines, room)
        if 0 < (size := sum(len(line) for line in lines)) <= room:
            finding.occasions.append(lines)
            room -= size
    return finding


def _from_provenance(draft: Skill, redact: Redactor) -> Finding:
    """For a draft whose candidate is on another machine."""
    files, facts = provenance_files(draft.folder), newest_provenance(draft).facts
    lines = redact(read_text(files[-1])).splitlines() if files else []
    return Finding(
        id=draft.field("cluster_id") or draft.name,
        name=draft.name,
        kind=draft.field("kind"),
        why=str(facts.get("why", "")),
        cited=_within((line.strip().removeprefix("- ") for line in lines), _MOST_FOR_A_FINDING),
    )


def _description(text: str) -> str:
    try:
        frontmatter, body = split_frontmatter(text, "a skill")
    except UserError:
        return ""
    return str((frontmatter or {}).get("description") or body)


def _within(texts: Iterable[str], room: int) -> list[str]:
    """The distinct texts that fit, each of them whole."""
    kept = []
    for text in dict.fromkeys(filter(None, texts)):
        if len(text) <= room:
            kept.append(text)
            room -= len(text)
    return kept


def _fitted(documents: dict[str, str], room: int) -> dict[str, str]:
    """Cuts only the longest documents: what a short one leaves of its share goes to the others."""
    limits = {}
    for place, name in enumerate(sorted(documents, key=lambda name: len(documents[name]))):
        limits[name] = min(len(documents[name]), room // (len(documents) - place))
        room -= limits[name]
    return {name: shorten(text, limits[name]) for name, text in documents.items() if limits[name]}


def _outline(finding: Finding) -> str:
    """Plain lines, since YAML or JSON would put escapes into the commands."""
    facts = msgspec.structs.asdict(finding)
    occasions = {f"occasion {number}": lines for number, lines in enumerate(facts.pop("occasions"), 1)}
    return "\n".join(
        "\n".join([f"{key}:", *map(_bullet, value)]) if isinstance(value, list) else f"{key}: {value}"
        for key, value in (facts | occasions).items()
        if value
    )


def _bullet(text: str) -> str:
    return "- " + textwrap.indent(text, "  ").lstrip()
