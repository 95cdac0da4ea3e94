"""Finds skills where agents and installers look for them, beside the folders directly under skills/."""

import os
from pathlib import Path

from thrice.agents.links import Link
from thrice.workspace.agent_files import CLIENT_FOLDERS
from thrice.workspace.paths import DRAFTS, SKILLS, Workspace
from thrice.workspace.skills import SKILL_FILE, Skill, read_skill

_NOT_THE_PROJECTS = ("node_modules", "vendor", "third_party", "testdata", "fixtures", "examples", "templates")
_PACKAGE_DEPTH = 2  # as in packages/web/.claude/skills


def nested_skills(workspace: Workspace) -> list[Skill]:
    """Those in a group or a hidden folder under skills/."""
    top = workspace.shared(SKILLS)
    found = _skills_under(top, workspace.shared(DRAFTS))
    return [skill for skill in found if skill.folder.parent != top or skill.name.startswith(".")]


def client_skill_folders(workspace: Workspace) -> list[Path]:
    """Such as .claude/skills, at the root or in a package. One that leads elsewhere counts as that place."""
    packages = level = [workspace.root]
    for _ in range(_PACKAGE_DEPTH):
        level = [child for folder in level for child in _subfolders(folder)]
        packages = packages + level
    clients = [os.path.join(package, client) for package in packages for client in CLIENT_FOLDERS]
    folders = [
        Path(client, name) for client in filter(os.path.isdir, clients) for name in ("skills", "skill")
    ]
    return list({folder.resolve(): folder for folder in folders if _is_unchecked(workspace, folder)}.values())


def client_skills(workspace: Workspace, folders: list[Path]) -> list[Skill]:
    """Each once, without thrice's own, and without links to or copies of those under skills/."""
    found: dict[Path, Skill] = {}
    for folder in folders:
        links = [read_skill(child) for child in sorted(folder.iterdir()) if child.is_symlink()]
        for skill in [*_skills_under(folder), *filter(None, links)]:
            is_ours = skill.field("shipped-with") == "thrice" or Link(skill.folder, skill.folder).is_copy
            if not is_ours and _is_unchecked(workspace, skill.folder):
                found.setdefault(skill.folder.resolve(), skill)
    return list(found.values())


def _is_unchecked(workspace: Workspace, folder: Path) -> bool:
    real = Path(os.path.realpath(folder))
    is_checked = real.is_relative_to(workspace.shared(SKILLS).resolve())
    return real.is_dir() and real.is_relative_to(workspace.root.resolve()) and not is_checked


def _subfolders(folder: Path) -> list[Path]:
    """Without other repositories, which have their own checks."""
    names = sorted(next(os.walk(folder), ("", [], []))[1])
    paths = [folder / name for name in names if not name.startswith(".") and name not in _NOT_THE_PROJECTS]
    return [path for path in paths if not os.path.islink(path) and not os.path.lexists(path / ".git")]


def _skills_under(top: Path, skipped: Path | None = None) -> list[Skill]:
    """One inside a skill is an example."""
    found: list[Skill] = []
    for parent, folders, files in os.walk(top):
        folder = Path(parent)
        folders.sort()
        if folder == skipped or (SKILL_FILE in files and folder != top):
            folders.clear()
            found += filter(None, [read_skill(folder)])
    return found
