"""The audit's result, at almost no cost while nothing has changed."""

import os
from pathlib import Path

from thrice.project.documents import read_documents
from thrice.upkeep.audit.finding import CACHE, Audit, Finding
from thrice.upkeep.logged_work import last_scan_took_all_projects
from thrice.upkeep.remembered import remembered
from thrice.workspace.git import Git
from thrice.workspace.paths import CANDIDATES, Workspace
from thrice.workspace.settings import load_settings


def latest_findings(workspace: Workspace, *, ask_git: bool = True) -> list[Finding]:
    return latest_audit(workspace, ask_git=ask_git).findings


def latest_audit(workspace: Workspace, *, ask_git: bool = True) -> Audit:
    """Worked out again once the log, a candidate, a commit or a file has changed."""

    def work_out() -> Audit:
        from thrice.upkeep.audit.run import audit  # slow to import

        return audit(workspace, ask_git=ask_git)

    git = Git(workspace.root, offline=True)
    changes = git.attempt("status", "--porcelain", "-z", "--untracked-files=all", "--no-renames")[1]
    paths = [workspace.shared(change[3:]) for change in changes.split("\0") if change]
    paths += [workspace.private(CANDIDATES)] + [workspace.state / CACHE] * (not ask_git)
    inputs = [git.attempt("rev-parse", "HEAD")[1], changes, [*map(_stamp, paths)], workspace.root]
    inputs += [git.attempt("config", "core.sparseCheckout")[1], read_documents(workspace)]  # some are ignored
    inputs += [load_settings(workspace), last_scan_took_all_projects(workspace)]
    name = "audit" if ask_git else "quick audit"
    # What a checkout lacked may have been fetched since.
    return remembered(workspace, name, inputs, work_out, Audit, holds=lambda result: not result.unchecked)


def _stamp(path: Path) -> int:
    return path.lstat().st_mtime_ns if os.path.lexists(path) else 0
