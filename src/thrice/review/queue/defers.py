"""How often each draft has been put off. The count is local, and follows a draft through a rename."""

import json

from thrice.workspace.files import read_optional, write_atomic
from thrice.workspace.paths import Workspace
from thrice.workspace.skills import Skill

OVERDUE_AFTER = 3
_FILE = "defers.json"
_VERSION = 1


def defer_count(workspace: Workspace, skill: Skill) -> int:
    return _counts(workspace).get(defer_key(skill), 0)


def defer_key(skill: Skill) -> str:
    return skill.field("cluster_id") or skill.name


def set_defer_count(workspace: Workspace, key: str, count: int) -> None:
    """The caller holds the workspace lock."""
    counts = _counts(workspace)
    if counts.get(key, 0) != count:
        kept = {name: number for name, number in (counts | {key: count}).items() if number}
        write_atomic(workspace.state / _FILE, json.dumps({"version": _VERSION, "counts": kept}) + "\n")


def _counts(workspace: Workspace) -> dict[str, int]:
    try:
        stored = json.loads(read_optional(workspace.state / _FILE))
        return {key: int(count) for key, count in stored["counts"].items()}
    except (ValueError, LookupError, TypeError, AttributeError):
        return {}  # a lost count only delays a reminder
