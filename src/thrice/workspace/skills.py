"""Skill folders on disk, drafted or approved."""

from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from thrice.errors import UserError
from thrice.workspace.files import read_text
from thrice.workspace.paths import DRAFTS, SKILLS, Workspace

SKILL_FILE = "SKILL.md"
HIDDEN_SKILL_FILE = "SKILL.md.draft"  # no agent or installer takes this name, or the next
RETIRED_SKILL_FILE = "SKILL.md.retired"
SKILL_FILES = (SKILL_FILE, HIDDEN_SKILL_FILE, RETIRED_SKILL_FILE)
PROVENANCE_FILE = "PROVENANCE.md"
# In a draft's `metadata`. `npx skills add` passes over an `internal` skill, and takes any other SKILL.md.
DRAFT_MARKS: dict[str, object] = {"status": "draft", "internal": True}


class Skill(NamedTuple):
    file: Path
    frontmatter: dict[str, Any]
    body: str
    problem: str = ""  # why the frontmatter could not be read

    @property
    def folder(self) -> Path:
        return self.file.parent

    @property
    def name(self) -> str:
        return self.folder.name

    def field(self, key: str) -> str:
        """A value from `metadata`, or from the top level, where Zeref puts it."""
        metadata = self.frontmatter.get("metadata")
        value = metadata.get(key) if isinstance(metadata, dict) else None
        if value is None:
            value = self.frontmatter.get(key)
        return "" if value is None else str(value)


def read_skill(folder: Path) -> Skill | None:
    """The skill in a folder, however broken its frontmatter, or None when there is none."""
    file = next((folder / name for name in SKILL_FILES if (folder / name).is_file()), None)
    if file is None:
        return None
    from thrice.workspace.yamltext import split_frontmatter  # slow to import, and a first scan has no skills

    text = ""
    try:
        text = read_text(file)
        frontmatter, body = split_frontmatter(text, file.name)
    except UserError as error:
        return Skill(file, {}, text, error.message)
    if frontmatter is None:
        return Skill(file, {}, text, f"{file.name} has no frontmatter.")
    return Skill(file, frontmatter, body)


def skills_in(parent: Path) -> list[Skill]:
    folders = sorted(parent.iterdir()) if parent.is_dir() else []
    return [skill for folder in folders if not folder.name.startswith(".") and (skill := read_skill(folder))]


def approved_skills(workspace: Workspace) -> list[Skill]:
    return skills_in(workspace.shared(SKILLS))


def drafted_skills(workspace: Workspace) -> list[Skill]:
    """Private drafts, and submitted ones in the current worktree, which win a clash of names."""
    parents = dict.fromkeys((workspace.private(DRAFTS), workspace.shared(DRAFTS)))
    return list({skill.name: skill for parent in parents for skill in skills_in(parent)}.values())


def digest(data: bytes) -> str:
    """SHA-256 over LF-normalised bytes, so that a checkout with CRLF gives the same value."""
    return sha256(data.replace(b"\r\n", b"\n")).hexdigest()
