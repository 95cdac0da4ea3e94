"""One link per approved skill, in each folder that agents search."""

import os
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path
from typing import NamedTuple

from thrice.workspace.client_homes import claude_home
from thrice.workspace.failures import obstacle_to
from thrice.workspace.files import read_optional
from thrice.workspace.paths import DRAFTS, SKILLS, Workspace
from thrice.workspace.skills import HIDDEN_SKILL_FILE, PROVENANCE_FILE, SKILL_FILE, approved_skills

LINK_FOLDERS = (".claude/skills", ".agents/skills")  # between them, every client
PERSONAL_MARK = "personal"  # in the state folder of the repository that holds the user's own skills
_COPY_MARK = ".thrice-copy"
_SEARCHED = (
    *LINK_FOLDERS,
    ".claude/commands",
    ".codex/skills",
    ".copilot/skills",
    ".cursor/skills",
    ".gemini/skills",
    ".github/skills",
    ".opencode/skill",
    ".opencode/skills",
    ".config/opencode/skills",
    ".pi/skills",
    ".pi/agent/skills",
)
_MANIFESTS = (
    ".claude-plugin/plugin.json",
    ".claude-plugin/marketplace.json",
    ".codex-plugin/plugin.json",
    ".cursor-plugin/plugin.json",
    ".github/plugin/plugin.json",
    "gemini-extension.json",
)
_OPENCODE_SETTINGS = (
    "opencode.json",
    "opencode.jsonc",
    ".opencode/opencode.json",
    ".opencode/opencode.jsonc",
)
_SKILL_PATHS = re.compile(r'"skills"\s*:\s*\{[^{}]*?"paths"\s*:\s*\[([^\]]*)\]')


class Link(NamedTuple):
    path: Path  # with its parent resolved, since git refuses a path beyond a link
    skill: Path

    @property
    def target(self) -> str:
        try:
            return os.path.relpath(self.skill, self.path.parent)
        except ValueError:  # another Windows drive
            return str(self.skill)

    @property
    def is_copy(self) -> bool:
        return not self.path.is_symlink() and (self.path / _COPY_MARK).is_file()

    @property
    def is_placeholder(self) -> bool:
        """Where git has no symbolic links, it checks one out as a file that holds the target."""
        is_file = self.path.is_file() and not self.path.is_symlink()
        return is_file and self.path.read_bytes() == Path(self.target).as_posix().encode()

    @property
    def is_ours(self) -> bool:
        if self.path.is_symlink():
            return _real(self.path) == _real(self.skill)
        return self.is_copy or self.is_placeholder

    @property
    def is_taken(self) -> bool:
        return os.path.lexists(self.path) and not self.is_ours

    @property
    def is_current(self) -> bool:
        if self.is_copy:
            return _contents(self.path) == _contents(self.skill)
        return self.path.is_symlink() and self.is_ours

    def make(self) -> None:
        """Links the skill, or copies it where links are impossible."""
        self.remove()
        self.path.parent.mkdir(parents=True, exist_ok=True)
        try:
            self.path.symlink_to(self.target, target_is_directory=True)
        except (OSError, NotImplementedError):
            self.path.mkdir()
            (self.path / _COPY_MARK).touch()
            (self.path / ".gitignore").write_text("*\n")
            shutil.copytree(self.skill, self.path, dirs_exist_ok=True)

    def remove(self) -> None:
        if self.is_copy:
            shutil.rmtree(self.path)
        elif self.is_ours:
            self.path.unlink()


def links_of(workspace: Workspace, name: str) -> list[Link]:
    """The links that a skill needs. A folder that is skills/ itself needs none."""
    skills = _real(workspace.shared(SKILLS))
    return [Link(folder / name, skills / name) for folder in _link_folders(workspace) if folder != skills]


def exposures(workspace: Workspace) -> list[str]:
    """Each way in which agents can see skills/ whole, and so would load a draft named SKILL.md."""
    drafts = {_real(workspace.shared(DRAFTS)), _real(workspace.private(DRAFTS))}

    def reaches_drafts(path: Path) -> bool:
        return path.exists() and any(folder.is_relative_to(_real(path)) for folder in drafts)

    found = []
    for root in dict.fromkeys((workspace.root, workspace.private_root, Path.home())):
        for folder in (root / name for name in _SEARCHED if (root / name).is_dir()):
            places = [folder, *(child for child in sorted(folder.iterdir()) if child.is_symlink())]
            if place := next(filter(reaches_drafts, places), None):
                found.append(f"{workspace.display(place)} leads to {SKILLS}/")
    for root in dict.fromkeys((workspace.root, workspace.private_root)):
        found += [
            f"{name} makes {SKILLS}/ part of a plugin" for name in _MANIFESTS if (root / name).is_file()
        ]
        for name in _OPENCODE_SETTINGS:
            listed = "".join(_SKILL_PATHS.findall(read_optional(root / name)))
            if any(reaches_drafts(root / os.path.expanduser(path)) for path in re.findall('"(.*?)"', listed)):
                found.append(f"{name} lists {SKILLS}/ under skills.paths")
    return list(dict.fromkeys(found))


def draft_file_name(workspace: Workspace) -> str:
    """SKILL.md, unless something here would take a draft of that name for a skill."""
    return HIDDEN_SKILL_FILE if exposures(workspace) or _has_an_installer() else SKILL_FILE


@cache
def _has_an_installer() -> bool:
    """`gh skill install --from-local` obeys neither .gitignore nor a draft's marks."""
    quiet = {"GH_TELEMETRY": "false", "DO_NOT_TRACK": "1", "GH_NO_UPDATE_NOTIFIER": "1"}
    try:
        asked = subprocess.run(
            ["gh", "help", "skill"], env=os.environ | quiet, capture_output=True, timeout=5
        )
    except (OSError, subprocess.TimeoutExpired):
        return False
    return b"gh skill" in asked.stdout


def link_problems(workspace: Workspace) -> list[str]:
    """What keeps an agent from loading an approved skill as it now stands, or leaves a removed one."""
    wanted = [link for link in _wanted(workspace) if not link.is_current]
    problems = [f"{workspace.display(link.path)} {_fault(link)}" for link in wanted]
    return (
        unusable_link_folders(workspace)
        + problems
        + [f"{workspace.display(link.path)} is for a skill that is gone" for link in _left(workspace)]
    )


def repair_links(workspace: Workspace) -> list[str]:
    """Mends the links that are ours, and lists them. Nothing is committed."""
    broken = [link for link in _wanted(workspace) if not link.is_current and not link.is_taken]
    left = _left(workspace)
    for link in broken:
        was_placeholder = link.is_placeholder
        link.make()
        if was_placeholder and link.is_copy:
            from thrice.workspace.git import Git

            # Otherwise git would report the committed link as deleted.
            Git(workspace.root).attempt("update-index", "--skip-worktree", "--", str(link.path))
    for link in left:
        link.remove()
    return [workspace.display(link.path) for link in broken + left]


def unusable_link_folders(workspace: Workspace) -> list[str]:
    """Why each folder that agents search, and that cannot take links, cannot."""
    if (workspace.state / PERSONAL_MARK).exists():
        return []
    return list(filter(None, (folder_fault(workspace, workspace.shared(name)) for name in LINK_FOLDERS)))


def folder_fault(workspace: Workspace, folder: Path) -> str:
    """Why nothing can be made in a folder of the repository. A link to elsewhere inside it is no fault."""
    real = _real(folder)
    is_inside = real.is_relative_to(workspace.root)
    if obstacle := obstacle_to(real if is_inside else folder):
        return f"{workspace.display(obstacle[0])} {obstacle[1]}"
    return "" if is_inside else f"{workspace.display(folder)} leads outside this repository, to {real}"


def can_link_in(folder: Path) -> bool:
    """Whether this system and disk allow symbolic links."""
    probe = folder / f".link-{os.getpid()}"
    try:
        probe.symlink_to(".", target_is_directory=True)
    except (OSError, NotImplementedError):
        return False
    probe.unlink()
    return True


def _link_folders(workspace: Workspace) -> list[Path]:
    if (workspace.state / PERSONAL_MARK).exists():
        folders = [claude_home() / "skills", Path.home() / ".agents" / "skills"]
    else:
        folders = [path for path in map(workspace.shared, LINK_FOLDERS) if not folder_fault(workspace, path)]
    return list(dict.fromkeys(map(_real, folders)))


def _wanted(workspace: Workspace) -> list[Link]:
    """Hand-written skills have no provenance, and whether to link them is their author's choice."""
    skills = [skill for skill in approved_skills(workspace) if (skill.folder / PROVENANCE_FILE).exists()]
    return [link for skill in skills for link in links_of(workspace, skill.name)]


def _left(workspace: Workspace) -> list[Link]:
    skills = _real(workspace.shared(SKILLS))
    paths = [
        path for folder in _link_folders(workspace) if folder.is_dir() for path in sorted(folder.iterdir())
    ]
    links = [Link(path, skills / path.name) for path in paths]
    return [link for link in links if not link.skill.exists() and link.is_ours]


def _fault(link: Link) -> str:
    if link.is_taken:
        return f"is not a link to {SKILLS}/{link.skill.name}"
    if link.is_placeholder:
        return "was checked out as a file, not a link"
    return "is an outdated copy" if link.is_copy else "is missing"


def _contents(folder: Path) -> dict[Path, bytes]:
    files = [path for path in folder.rglob("*") if path.is_file()]
    return {p.relative_to(folder): p.read_bytes() for p in files if p.name not in (_COPY_MARK, ".gitignore")}


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
