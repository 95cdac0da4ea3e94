"""Where agents load instructions, skills and commands from."""

from collections.abc import Iterable
from pathlib import Path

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


def instruction_files(workspace: Workspace) -> list[Path]:
    """The instructions and rules that hold for the whole repository."""
    return _files([workspace.root], _INSTRUCTIONS)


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
