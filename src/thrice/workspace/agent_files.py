"""Where agents load instructions, skills and commands from."""

import os
import posixpath
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from thrice.errors import UserError
from thrice.text.markdown import without_code
from thrice.workspace.files import read_text
from thrice.workspace.paths import DRAFTS, RULES, SKILLS, Workspace
from thrice.workspace.skills import SKILL_FILE

# In a repository, and in the home folder.
CLIENT_FOLDERS = (
    ".claude",
    ".agents",
    ".codex",
    ".gemini",
    ".opencode",
    ".cursor",
    ".github",
    ".config/opencode",
    ".copilot",
    ".pi",
    ".pi/agent",
)
FOLDER_INSTRUCTIONS = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")  # read in any folder that an agent works in
_INSTRUCTIONS = (
    *FOLDER_INSTRUCTIONS,
    "AGENTS.override.md",
    "CLAUDE.local.md",
    ".claude/CLAUDE.md",
    ".claude/rules/**/*.md",
    ".cursor/rules/**/*.md*",
    ".cursorrules",
    ".github/copilot-instructions.md",
    ".github/instructions/**/*.instructions.md",
    RULES,
)
_SKILLS_AND_COMMANDS = (
    f"skills/*/{SKILL_FILE}",
    f"skill/*/{SKILL_FILE}",
    "commands/**/*.md",
    "commands/**/*.toml",
    "command/*.md",
    "prompts/*.md",
)
# Instructions in these folders are about some other repository.
FOR_ELSEWHERE = re.compile(
    r"(?i)(?:^|/)_*(?:templates?|examples?|samples?|fixtures?|testdata|vendor|third[_-]party|node_modules)_*/"
)
_IMPORT = re.compile(r"(?:^|\s)@((?:~/)?[\w./-]+\.(?:md[cx]?|txt|rst))\b")


def instruction_files(workspace: Workspace) -> list[Path]:
    """The instructions and rules that hold for the whole repository."""
    return _files([workspace.root], _INSTRUCTIONS)


def nested_instructions(workspace: Workspace, files: Iterable[str]) -> list[Path]:
    """Those of the repository's `files` that instruct agents in their own folder."""
    named = (file for file in files if posixpath.basename(file) in FOLDER_INSTRUCTIONS)
    return [
        path
        for file in named
        if not FOR_ELSEWHERE.search(file) and (path := workspace.shared(file)).is_file()
    ]


def imports_in(text: str) -> list[str]:
    """The files that instructions include, as in `@docs/style.md`."""
    return _IMPORT.findall(without_code(text))


def with_imports(workspace: Workspace, files: list[Path], *, anywhere: bool = False) -> list[Path]:
    """The files, and those that they include: in the repository, or else `anywhere`."""
    found, root = list(files), workspace.root.resolve()
    for file in found:  # it grows, since an import may have imports
        with suppress(OSError, UserError):
            for path in [
                (file.parent / os.path.expanduser(name)).resolve() for name in imports_in(read_text(file))
            ]:
                if path not in found and (anywhere or path.is_relative_to(root)) and path.is_file():
                    found.append(path)
    return found


def skill_files(client_folders: Iterable[Path]) -> list[Path]:
    """The skills and slash commands in folders such as `.claude`."""
    return _files(client_folders, _SKILLS_AND_COMMANDS)


def repository_skill_files(workspace: Workspace) -> list[Path]:
    """The repository's skills and slash commands. A linked one is listed under each of its paths."""
    own = _files([workspace.shared(SKILLS)], [f"*/{SKILL_FILE}"])
    found = own + skill_files(map(workspace.shared, CLIENT_FOLDERS))
    return [path for path in found if not path.resolve().is_relative_to(workspace.shared(DRAFTS).resolve())]


def name_of(skill_file: Path) -> str:
    """What a skill or slash command is called by."""
    return skill_file.parent.name if skill_file.name == SKILL_FILE else skill_file.name.partition(".")[0]


def _files(folders: Iterable[Path], patterns: Iterable[str]) -> list[Path]:
    return [
        path
        for folder in filter(Path.is_dir, folders)
        for pattern in patterns
        for path in sorted(folder.glob(pattern))
        if path.is_file()
    ]
