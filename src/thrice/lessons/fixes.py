"""Which verified fixes teach something, and how to say what they teach."""

import re
from typing import NamedTuple

from thrice.lessons.entries import fingerprint
from thrice.model.activity import Fix
from thrice.text import join_words, one_line

# Files that set a project up. A failure that one of these cured will meet the next project too.
_SETUP_FILE = re.compile(
    r"(?i)(?:^|/)(?:package\.json|[tj]sconfig[\w.]*\.json|biome\.jsonc?|go\.mod|requirements[\w-]*\.txt"
    r"|setup\.py|conftest\.py|pom\.xml|(?:docker|make|gem|just)file[\w.]*|\.env[\w.]*|\.\w+(?:rc|ignore)[\w.]*"
    r"|[\w.-]+\.config\.\w+|[\w.-]+\.(?:toml|ya?ml|ini|cfg|conf|gradle|kts|csproj))$"
)
# What any half-written change says: a red test, a slip that the compiler names, a formatter's complaint.
_ROUTINE_ERROR = re.compile(
    r"(?i)assert|expect|\bwant\b|--- FAIL|^\W*FAIL|\(fail\)|\b\d+ (?:tests? )?(?:fail|error|issue|problem)"
    r"|tests? fail|syntax ?error|undefined:|\bis not defined|cannot find name|not used|unused"
    r"|never (?:read|used)|redeclared|not enough arguments|too many arguments|cannot use .* as|error TS\d+"
    r"|format|\bexit(?:ed)? |\.\w+:\d+:\d+|build failed|task failed"
)
_NAMED_CAUSE = re.compile(
    r"(?i)command not found|no module named \S+|cannot find (?:module|package) \S+|permission denied"
    r"|(?:unknown|unrecognized|invalid) (?:flag|option|argument|command)s?:? ?\S*|address already in use"
)
_PLUMBING = re.compile(r"(?:\s+\d?>&\d|\s+\d?>\s*/dev/null|\s*\|\s*(?:head|tail)\b[^|;&]*)+\s*$")
_VARYING = re.compile(r"""\S*[/\\]\S*|\d+|\b[x0]{3,}\b""")
_MAX_FILES = 3


class Lesson(NamedTuple):
    """One fix, in words."""

    fix: Fix
    key: str  # shared by every occurrence of the same problem and cure
    title: str
    description: str
    cure: str
    symptom: str
    root_cause: str  # only what the error itself names
    prevention: str


def lesson_from(fix: Fix) -> Lesson | None:
    symptom = one_line(fix.error, 160)
    cause = match[0] if (match := _NAMED_CAUSE.search(symptom)) else ""
    failed, worked = _short(fix.failed), _short(fix.worked)
    quoted = f" ({symptom})" if symptom else ""
    if fix.is_trap and failed != worked:
        return Lesson(
            fix,
            fingerprint(f"trap {fix.step.partition(' ')[0]} {_change(failed, worked)}"),
            f"`{failed}` fails",
            f"`{failed}` failed{quoted}; `{worked}` worked.",
            f"`{worked}` worked.",
            symptom,
            cause,
            f"Run `{worked}`, not `{failed}`.",
        )
    if not _teaches(fix):
        return None
    files = sorted(fix.edited, key=lambda path: not _SETUP_FILE.search(path))
    others = ["other files"] if len(files) > _MAX_FILES else []
    cure = f"passed after changes to {join_words([one_line(path) for path in files[:_MAX_FILES]] + others)}."
    return Lesson(
        fix,
        fingerprint(f"edit {fix.step} {_VARYING.sub('', symptom)}"),
        one_line(f"{fix.step}: {symptom}", 100),
        f"`{fix.step}` failed{quoted}, and {cure}",
        f"It {cure}",
        symptom,
        cause,
        "",
    )


def _teaches(fix: Fix) -> bool:
    if not fix.edited or not fix.error:
        return False
    return all(map(_SETUP_FILE.search, fix.edited)) or not _ROUTINE_ERROR.search(fix.error)


def _short(command: str) -> str:
    return one_line(_PLUMBING.sub("", one_line(command, 1000)), 120)


def _change(failed: str, worked: str) -> str:
    before, after = (set(_VARYING.sub("", command).split()) for command in (failed, worked))
    return f"{sorted(before - after)} {sorted(after - before)}"
