"""The files that a briefing is made from. The start hook gives it only while they are unchanged."""

from contextlib import suppress
from pathlib import Path

from thrice.identity.profiles import changes_file
from thrice.lessons.continuity import continuity_files
from thrice.lessons.entries import KINDS, repositories_of
from thrice.lessons.learning_store import LearningStore
from thrice.lessons.settings import config_files
from thrice.lessons.sharing import project_of, sharing_projects, withheld_projects
from thrice.lessons.solution_store import SolutionStore
from thrice.lessons.topics import CATEGORIES
from thrice.workspace.agent_files import FOLDER_INSTRUCTIONS, instruction_files, with_imports
from thrice.workspace.paths import DECISIONS, RULES, SETTINGS, Workspace, workspace_at


def sources_of(workspace: Workspace) -> list[str]:
    store, solutions = LearningStore(), SolutionStore()
    entries = (entry for kind in KINDS for entry in store.files(kind).everything)
    projects = {path for entry in entries for path in repositories_of(entry)}
    others = filter(None, map(workspace_at, sorted(projects - {project_of(workspace).path})))
    paths = [
        workspace.shared(RULES),
        *_leading_to_rules(workspace),
        workspace.state / "journal",
        *(path for project in (workspace, *others) for path in _project_files(project)),
        *config_files(),
        changes_file(),
        withheld_projects().path,
        sharing_projects().path,
        *(store.directory / folder / f"{kind}.jsonl" for folder in ("", "archive") for kind in KINDS),
        *(solutions.directory / category for category in CATEGORIES),
        *map(solutions.path, solutions.ids()),
    ]
    return list(map(str, paths))


def _leading_to_rules(workspace: Workspace) -> list[Path]:
    """The files that could import the rules, or name them to a client."""
    if not workspace.shared(RULES).is_file():
        return []
    usual = (*FOLDER_INSTRUCTIONS, ".claude", ".claude/rules", ".gemini/settings.json", "opencode.json")
    return [*map(workspace.shared, usual), *with_imports(workspace, instruction_files(workspace))]


def _project_files(project: Workspace) -> list[Path]:
    files = [project.common_dir / "worktrees"]
    with suppress(OSError):  # another project's folder may be closed to us
        files += [one.shared(name) for one in project.checkouts() for name in (SETTINGS, DECISIONS)]
        files += continuity_files(project.root)
    return files
