"""What `status` and `review` need of the audit, at almost no cost while nothing has changed."""

import os
from typing import NamedTuple

from thrice.upkeep.audit.finding import Finding
from thrice.upkeep.logged_work import last_scan_took_all_projects
from thrice.upkeep.remembered import remembered
from thrice.workspace.agent_files import instruction_files, repository_skill_files
from thrice.workspace.paths import CANDIDATES, Workspace
from thrice.workspace.settings import load_settings


class _Result(NamedTuple):
    findings: list[Finding]
    stamps: dict[str, int]  # when each file that was read had last changed
    present: dict[str, bool]  # whether each path that was looked for was there


def latest_findings(workspace: Workspace) -> list[Finding]:
    """The audit's findings, worked out again once the log, a candidate, git's index or a file has changed."""

    def work_out() -> _Result:
        from thrice.upkeep.audit.run import audit  # slow to import

        result = audit(workspace)
        return _Result(result.findings, _stamps(workspace, result.watched), _present(workspace, result.named))

    def holds(result: _Result) -> bool:
        return result[1:] == (_stamps(workspace, [*result.stamps]), _present(workspace, [*result.present]))

    paths = [*instruction_files(workspace), *repository_skill_files(workspace)]
    paths += [workspace.git_dir / "index", workspace.private(CANDIDATES)]
    stamps = _stamps(workspace, [*map(str, paths)])
    inputs = [stamps, load_settings(workspace), last_scan_took_all_projects(workspace)]
    return remembered(
        workspace,
        "audit",
        inputs,
        work_out,
        _Result,
        holds=holds,
    ).findings


def _present(workspace: Workspace, paths: list[str]) -> dict[str, bool]:
    return {path: os.path.lexists(workspace.shared(path)) for path in paths}


def _stamps(workspace: Workspace, paths: list[str]) -> dict[str, int]:
    files = {path: workspace.shared(path) for path in paths}
    return {path: file.stat().st_mtime_ns if file.exists() else 0 for path, file in files.items()}
