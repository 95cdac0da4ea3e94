"""`validate`: writes nothing and needs no log, so it works in a fresh clone and in a git hook."""

import os
from pathlib import Path
from typing import NamedTuple

from thrice.agents.links import exposures
from thrice.privacy.leaks import leaks_in
from thrice.review.checks.content import (
    content_problems,
    content_warnings,
    draft_problems,
    provenance_problem,
)
from thrice.review.checks.loaded_skills import client_skill_folders, client_skills, nested_skills
from thrice.review.checks.steps import compare_steps
from thrice.review.decisions.repository import Repository
from thrice.review.queue.drafts import UPDATE, file_digest, newest_provenance, side_files
from thrice.review.record.approved_items import Kept, approvals_of, everything_kept
from thrice.workspace.decisions import Decision, read_decisions
from thrice.workspace.files import read_optional, read_text
from thrice.workspace.paths import DECISIONS, DRAFTS, SKILLS, Workspace
from thrice.workspace.provenance import provenance_files
from thrice.workspace.skills import (
    HIDDEN_SKILL_FILE,
    PROVENANCE_FILE,
    RETIRED_SKILL_FILE,
    SKILL_FILE,
    Skill,
    drafted_skills,
)

_LARGEST_TEXT = 2**20  # a larger file in a skill is data
_COMMIT_HOOK_SIGNS = ("GIT_INDEX_FILE", "PRE_COMMIT")


class Finding(NamedTuple):
    path: str
    message: str  # whole: it names the path where that helps


class Validation(NamedTuple):
    skills: int
    drafts: int
    errors: list[Finding]
    warnings: list[Finding]


def validate_workspace(workspace: Workspace) -> Validation:
    def about(path: Path, problems: list[str]) -> list[Finding]:
        shown = workspace.display(path)
        return [Finding(shown, f"{shown}: {problem}") for problem in problems if problem]

    def cautions(skill: Skill) -> list[Finding]:
        secrets = [one for file in (skill.file, *side_files(skill)) for one in about(file, _secrets_in(file))]
        return about(skill.file, [_opening_problem(skill), *content_warnings(skill)]) + secrets

    errors: list[Finding] = []
    warnings: list[Finding] = []
    is_committing = any(map(os.environ.get, _COMMIT_HOOK_SIGNS))
    drafts, decisions = drafted_skills(workspace), read_decisions(workspace)
    submitted = {decision.name for decision in decisions if decision.action == "submitted"}
    if drafts:
        pending = f"{DRAFTS}/ contains {len(drafts)} pending draft(s) — run /review-skill"
        warnings.append(Finding(workspace.display(drafts[0].file), pending))
    exposed = exposures(workspace) if drafts else []
    for draft in drafts:
        is_in_git = (is_committing or draft.name in submitted) and _is_in_git(workspace, draft.file)
        # A private draft is no part of a commit, and must not stop one.
        (warnings if is_committing and not is_in_git else errors).extend(
            about(draft.file, [provenance_problem(draft)])
        )
        if is_in_git and draft.file.name == SKILL_FILE:
            warnings += about(draft.file, [_installable("draft", HIDDEN_SKILL_FILE)])
        warnings += about(draft.file, draft_problems(draft) + step_warnings(workspace, draft))
        if exposed and not is_in_git and draft.file.name == SKILL_FILE:
            remedy = f"agents can load this draft, as {exposed[0]}; rename it {HIDDEN_SKILL_FILE}"
            warnings += about(draft.file, [remedy])

    everything = everything_kept(workspace)
    nested = [Kept(skill, "skill") for skill in nested_skills(workspace)]
    for kept in everything + nested:
        errors += about(kept.skill.file, digest_problems(kept, [] if kept in nested else decisions)[:1])
        if kept.state == "skill":
            errors += about(kept.skill.file, _skill_problems(kept.skill))
            warnings += cautions(kept.skill)
        elif kept.skill.file.name == SKILL_FILE:
            unloaded = (
                ("retired skill", RETIRED_SKILL_FILE)
                if kept.state == "retired"
                else ("rule", HIDDEN_SKILL_FILE)
            )
            warnings += about(kept.skill.file, [_installable(*unloaded)])
    for folder in _folders_without_a_skill(workspace.shared(SKILLS)):
        errors += about(folder, [f"it has no file named exactly {SKILL_FILE}"])
    # Skills in a client's own folder are the project's, and only ever get warnings.
    folders = client_skill_folders(workspace)
    others = client_skills(workspace, folders)
    for skill in others:
        warnings += about(skill.file, [*_skill_problems(skill), provenance_problem(skill)]) + cautions(skill)
    misnamed = [one for top in (workspace.shared(DRAFTS), *folders) for one in _folders_without_a_skill(top)]
    for folder in (folder for folder in misnamed if not folder.is_symlink()):
        warnings += about(folder, [f"it has no file named exactly {SKILL_FILE}"])
    skills = sum(kept.state == "skill" for kept in everything + nested) + len(others)
    return Validation(skills, len(drafts), errors, warnings)


def step_warnings(workspace: Workspace, draft: Skill) -> list[str]:
    if draft.field("target"):
        return []  # its commands are the person's own
    text = "\n".join([draft.body, *(read_text(path) for path in side_files(draft) if path.suffix == ".md")])
    is_update = draft.field("kind") == UPDATE
    approved = read_optional(workspace.shared(SKILLS) / draft.name / SKILL_FILE) if is_update else ""
    changes = compare_steps(text, newest_provenance(draft).facts, approved)
    # `polish` checks a model's commands against more evidence than the provenance's steps.
    return (changes._replace(invented=[]) if draft.field("written_by") else changes).warnings()


def digest_problems(kept: Kept, decisions: list[Decision]) -> list[str]:
    """How the provenance files depart from the digests in SKILL.md and DECISIONS.md."""
    problems = [provenance_problem(kept.skill)]
    approvals = approvals_of(kept, decisions)
    recorded = {decision.provenance for decision in approvals if decision.provenance}
    present = {file_digest(path): path.name for path in provenance_files(kept.skill.folder)}
    if recorded - present.keys():
        changed = [name for found, name in present.items() if found not in recorded]
        problems.append(
            f"{changed[0]} has changed: it does not match the digest in {DECISIONS}"
            if changed
            else f"a provenance file that {DECISIONS} records is missing"
        )
    return list(filter(None, problems))


def _secrets_in(file: Path) -> list[str]:
    text = read_text(file) if file.is_file() and file.stat().st_size < _LARGEST_TEXT else ""
    lines = [(text.count("\n", 0, leak.start) + 1, leak.kind) for leak in leaks_in(text) if "\0" not in text]
    return [f"line {line} looks like a secret ({kind}); revoke and remove it" for line, kind in lines]


def _is_in_git(workspace: Workspace, path: Path) -> bool:
    repository = Repository(workspace)
    name = repository.name_of(path)
    return bool(name and repository.tracked(name))


def _installable(what: str, better_name: str) -> str:
    return (
        f"installers such as `npx skills add` can take this {what} for a skill; `git mv` it to {better_name}"
    )


def _skill_problems(skill: Skill) -> list[str]:
    problems = content_problems(skill)
    if not problems and skill.frontmatter["name"] != skill.name:
        problems.append(f"`name` is {skill.frontmatter['name']}, but its folder is {skill.name}")
    if skill.field("status").lower() == "draft" or skill.file.name == HIDDEN_SKILL_FILE:
        problems.append(f"it is marked as a draft; move it to {DRAFTS}/ and approve it there")
    return problems


def _opening_problem(skill: Skill) -> str:
    if skill.problem or skill.file.read_bytes().startswith(b"---"):
        return ""
    return "some agents will not load it; save it as UTF-8 with no BOM, and with nothing before the `---`"


def _folders_without_a_skill(parent: Path) -> list[Path]:
    """Folders that were meant as skills. Others, such as shared notes, are not our concern."""
    found = []
    for folder in sorted(parent.iterdir()) if parent.is_dir() else []:
        names = {path.name for path in folder.iterdir()} if folder.is_dir() else set()
        is_meant = PROVENANCE_FILE in names or SKILL_FILE.lower() in {name.lower() for name in names}
        if is_meant and not names & {SKILL_FILE, HIDDEN_SKILL_FILE}:
            found.append(folder)
    return found
