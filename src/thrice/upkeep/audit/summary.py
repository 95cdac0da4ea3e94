"""What `status` and `review` need of the audit, at almost no cost while nothing has changed."""

from typing import NamedTuple

from thrice.upkeep.audit.finding import Finding
from thrice.upkeep.remembered import remembered
from thrice.workspace.agent_files import instruction_files, repository_skill_files
from thrice.workspace.paths import Workspace
from thrice.workspace.settings import load_settings


class _Result(NamedTuple):
    findings: list[Finding]
    stamps: dict[str, int]  # when each file that was read had last changed


def latest_findings(workspace: Workspace, *, all_projects: bool = False) -> list[Finding]:
    """The audit's findings, worked out again once the log, git's index or a file that it read has changed."""

    def work_out() -> _Result:
        from thrice.upkeep.audit.run import audit  # slow to import

        result = audit(workspace, all_projects=all_projects)
        return _Result(result.findings, _stamps(workspace, result.watched))

    paths = [*instruction_files(workspace), *repository_skill_files(workspace), workspace.git_dir / "index"]
    inputs = [_stamps(workspace, [*map(str, paths)]), load_settings(workspace)]
    return remembered(
        workspace,
        "audit of all projects" if all_projects else "audit",
        inputs,
        work_out,
        _Result,
        holds=lambda result: result.stamps == _stamps(workspace, [*result.stamps]),
    ).findings


def _stamps(workspace: Workspace, paths: list[str]) -> dict[str, int]:
    files = {path: workspace.shared(path) for path in paths}
    return {path: file.stat().st_mtime_ns if file.exists() else 0 for path, file in files.items()}
