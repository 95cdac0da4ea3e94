"""What every check of the audit gives."""

from typing import NamedTuple

from thrice.model.candidates import Member

IGNORE_MARK = "thrice: ignore"
CACHE = "cache/audit.json"  # under `Workspace.state`

# Kinds. They are part of `--json`.
MISSING_FILE, BROKEN_LINK, MISSING_TASK = "missing-file", "broken-link", "missing-task"
MISSING_NAME, UNMATCHED_GLOB, MISNAMED_FILE = "missing-name", "unmatched-glob", "misnamed-file"
FAILING_COMMAND, PITFALL = "failing-command", "pitfall"
UNUSED_SKILL, MISSED_SKILL = "unused-skill", "missed-skill"
SECRET, HOME_PATH, NO_TRIGGER = "secret", "home-path", "no-trigger"
TOO_LONG, SAME_JOB, UNREADABLE = "too-long", "same-job", "unreadable"


class Fix(NamedTuple):
    """Replaces `old` with `new` on some lines. With no `old`, it adds `new` to the file as a pitfall."""

    new: str
    old: str = ""
    lines: tuple[int, ...] = ()
    evidence: tuple[Member, ...] = ()
    subject: str = ""  # what a rejection is remembered by, where the wording of `new` may change


class Finding(NamedTuple):
    path: str
    line: int
    kind: str
    message: str
    fix: Fix | None = None  # only where the evidence leaves no doubt about it


class Audit(NamedTuple):
    files_read: int
    findings: list[Finding]  # by path and line
    unchecked: list[str]  # what this checkout does not show, and how to get it
