"""The queue: pending drafts, in rank order."""

import json
import os
import re
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from thrice.errors import UserError
from thrice.review.queue.defers import OVERDUE_AFTER, defer_count
from thrice.text import count, one_line
from thrice.workspace.files import read_optional
from thrice.workspace.paths import CANDIDATES, DRAFTS, Workspace
from thrice.workspace.provenance import Provenance, provenance_files, read_provenance
from thrice.workspace.skills import Skill, digest, drafted_skills

RULE = "trap"
UPDATE = "update"
_SHORTEST_DIGEST = 8
_LITTER = re.compile(r"\.DS_Store|Thumbs\.db|__pycache__|\.git|.*~|\..*\.(?:sw.|tmp)|\.#.*|#.*#")


class Draft(NamedTuple):
    skill: Skill
    digest: str  # of all its files
    defer_count: int
    rank: int  # 0 where the candidate is not on this machine
    score: float
    events: int
    why: str = ""

    @property
    def name(self) -> str:
        return self.skill.name

    @property
    def kind(self) -> str:
        return self.skill.field("kind")

    @property
    def is_overdue(self) -> bool:
        return self.defer_count >= OVERDUE_AFTER

    def as_json(self, workspace: Workspace) -> dict[str, Any]:
        return {
            "name": self.name,
            "path": workspace.display(self.skill.folder),
            "file": workspace.display(self.skill.file),
            "cluster_id": self.skill.field("cluster_id"),
            "kind": self.kind,
            "description": self.skill.field("description"),
            "digest": self.digest,
            "defer_count": self.defer_count,
            "overdue": self.is_overdue,
            "score": self.score,
            "events": self.events,
            "why": self.why,
        }


def pending_drafts(workspace: Workspace) -> list[Draft]:
    drafts = [describe_draft(workspace, skill) for skill in drafted_skills(workspace)]
    return sorted(drafts, key=lambda draft: (not draft.rank, draft.rank, -draft.score, draft.name))


def find_draft(workspace: Workspace, reference: str, shown: str | None = None) -> Draft:
    """By name, or the start of a cluster id. With `shown`, only if it still has that digest."""
    skills = drafted_skills(workspace)
    matches = [skill for skill in skills if skill.name == reference] or [
        skill
        for skill in skills
        if reference in (skill.field("name"), f"{DRAFTS}/{skill.name}", f"{DRAFTS}/{skill.name}/")
        or (len(reference) >= 4 and skill.field("cluster_id").startswith(reference))
    ]
    if len(matches) != 1:
        problem = "Several drafts match" if matches else "No pending draft is named"
        raise UserError(
            f"{problem} {reference!r}.",
            hint="Run `thrice list` for pending drafts, or `thrice log` for those already decided.",
        )
    draft = describe_draft(workspace, matches[0])
    if shown is not None and not (len(shown) >= _SHORTEST_DIGEST and draft.digest.startswith(shown.lower())):
        raise UserError(
            f"{draft.name} does not have that digest: it is not the text that was shown.",
            hint=f"Read it again with `thrice show {draft.name}`, and pass the digest that it prints.",
        )
    return draft


def find_drafts(workspace: Workspace, references: Sequence[str], shown: Sequence[str] = ()) -> list[Draft]:
    """Each once. `shown` holds no digest, or one for each reference."""
    if shown and len(shown) != len(references):
        raise UserError(
            f"There are {count(len(references), 'name')} and {count(len(shown), 'digest')}.",
            hint="Give one `--digest` for each name, in the same order.",
        )
    found = (find_draft(workspace, *pair) for pair in zip_longest(references, shown))
    return list({draft.name: draft for draft in found}.values())


def target_of(workspace: Workspace, update: Skill) -> Path | None:
    """The hand-written file that an update changes, if it names one that is in this repository."""
    path = workspace.shared(update.field("target"))
    is_here = update.field("kind") == UPDATE and os.path.isfile(path)
    return path if is_here and path.resolve().is_relative_to(workspace.root.resolve()) else None


def files_in(folder: Path) -> list[Path]:
    """What belongs to a draft or skill, without what editors and file managers leave behind."""
    found = []
    for path in sorted(folder.iterdir(), key=lambda path: path.name) if folder.is_dir() else []:
        if not _LITTER.fullmatch(path.name):
            found += files_in(path) if path.is_dir() and not path.is_symlink() else [path]
    return found


def side_files(skill: Skill) -> list[Path]:
    own = {skill.file, *provenance_files(skill.folder)}
    return [path for path in files_in(skill.folder) if path not in own and not path.is_symlink()]


def newest_provenance(skill: Skill) -> Provenance:
    files = provenance_files(skill.folder)
    return provenance_in(files[-1]) if files else Provenance({}, [])


def provenance_in(path: Path) -> Provenance:
    """Empty where its frontmatter is another tool's, and cannot be read."""
    try:
        return read_provenance(path)
    except UserError:
        return Provenance({}, [])


def file_digest(path: Path) -> str:
    return digest(os.fsencode(os.readlink(path)) if path.is_symlink() else path.read_bytes())


def folder_digest(folder: Path) -> str:
    lines = [f"{file_digest(path)} {path.relative_to(folder).as_posix()}\n" for path in files_in(folder)]
    return digest(os.fsencode("".join(lines)))


def describe_draft(workspace: Workspace, skill: Skill) -> Draft:
    facts = _candidate_facts(workspace, skill) or newest_provenance(skill).facts
    rank, score, size, events = (_number(facts.get(key)) for key in ("rank", "score", "size", "events"))
    defers = defer_count(workspace, skill)
    why = one_line(str(facts.get("why") or ""), 400)
    return Draft(skill, folder_digest(skill.folder), defers, int(rank), score, int(size or events), why)


def _candidate_facts(workspace: Workspace, skill: Skill) -> dict[str, Any]:
    """Read without CandidateStore, whose imports would double the time that `list` takes."""
    cluster_id = skill.field("cluster_id")
    if not re.fullmatch(r"\w[\w.-]{0,99}", cluster_id):
        return {}
    try:
        facts = json.loads(read_optional(workspace.private(CANDIDATES) / f"{cluster_id}.json"))
    except (ValueError, RecursionError):
        return {}
    # The update of a skill that has drifted has that skill's id, and no candidate of its own.
    is_its_own = isinstance(facts, dict) and (skill.field("kind") != UPDATE or facts.get("kind") == UPDATE)
    return facts if is_its_own else {}


def _number(value: object) -> float:
    return float(value) if isinstance(value, int | float) and 0 <= value < 1e15 else 0.0
