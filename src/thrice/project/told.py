"""What agents are already told here: the project's instructions and skills, and the person's own."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from thrice.errors import UserError
from thrice.workspace import client_homes
from thrice.workspace.agent_files import (
    CLIENT_FOLDERS,
    FOLDER_INSTRUCTIONS,
    instruction_files,
    name_of,
    nested_instructions,
    repository_skill_files,
    skill_files,
    with_imports,
)
from thrice.workspace.files import read_optional
from thrice.workspace.git import Git
from thrice.workspace.paths import SKILLS, Workspace
from thrice.workspace.skills import SKILL_FILE
from thrice.workspace.user import user_store


class Told(NamedTuple):
    name: str  # an instruction file's path, or what a skill is called by
    text: str
    path: str  # from the repository's root; "" for a file outside it
    is_nested: bool = False  # it holds only for work in its own folder


def instructions(workspace: Workspace, *, nested: bool = False) -> list[Told]:
    """With what they import. `nested` adds those of subfolders, which hold only there."""
    files = [*instruction_files(workspace), *_personal_instructions(workspace)]
    files = always = with_imports(workspace, files, anywhere=True)
    if nested:
        tracked = Git(workspace.root).tracked(*(f"*/{name}" for name in FOLDER_INSTRUCTIONS))
        files = always + with_imports(workspace, nested_instructions(workspace, tracked))
    found = _read(workspace, files)
    return [Told(path or _from_home(file), text, path, file not in always) for file, text, path in found]


def skills(workspace: Workspace) -> list[Told]:
    """Skills and slash commands: the repository's, then the person's."""
    homes = [*(Path.home() / folder for folder in CLIENT_FOLDERS), client_homes.claude_home()]
    files = [*repository_skill_files(workspace), *skill_files([*homes, client_homes.codex_home()])]
    files += sorted((user_store() / SKILLS).glob(f"*/{SKILL_FILE}"))
    return [Told(name_of(file), text, path) for file, text, path in _read(workspace, files)]


def contributing_guides(workspace: Workspace) -> list[Told]:
    files = [workspace.shared(f"{folder}CONTRIBUTING.md") for folder in ("", ".github/", "docs/")]
    return [Told(path, text, path) for _, text, path in _read(workspace, files) if path]


def _personal_instructions(workspace: Workspace) -> list[Path]:
    claude = client_homes.claude_home()
    return [
        *(folder / "CLAUDE.md" for folder in (*workspace.root.parents, claude)),
        *sorted(claude.glob("rules/**/*.md")),
        *sorted(_claude_memory(workspace).glob("**/*.md")),
        *(client_homes.codex_home() / name for name in ("AGENTS.override.md", "AGENTS.md")),
        client_homes.gemini_home() / "GEMINI.md",
        client_homes.config_home() / "opencode" / "AGENTS.md",
        client_homes.copilot_home() / "copilot-instructions.md",
        client_homes.pi_home() / "AGENTS.md",
    ]


def _claude_memory(workspace: Workspace) -> Path:
    """Where Claude Code keeps its own notes on this project."""
    home = client_homes.claude_home()
    for settings in (workspace.shared(".claude/settings.local.json"), home / "settings.json"):
        with suppress(OSError, UserError, ValueError, KeyError, TypeError, RuntimeError):
            return Path(json.loads(read_optional(settings))["autoMemoryDirectory"]).expanduser()
    return home / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(workspace.project)) / "memory"


def _read(workspace: Workspace, files: list[Path]) -> list[tuple[Path, str, str]]:
    """Each distinct text once, with its file and its path in the repository."""
    root = workspace.root.resolve()
    found: dict[str, tuple[Path, str, str]] = {}
    for file in files:
        with suppress(OSError, UserError):
            real = file.resolve()
            path = real.relative_to(root).as_posix() if real.is_relative_to(root) else ""
            # A repository could link to any file of the person's, so only Markdown is read outside it.
            if (path or real.suffix in (".md", ".toml")) and (text := read_optional(real)).strip():
                found.setdefault(text, (file, text, path))
    return list(found.values())


def _from_home(file: Path) -> str:
    return f"~/{file.relative_to(Path.home()).as_posix()}" if file.is_relative_to(Path.home()) else str(file)
