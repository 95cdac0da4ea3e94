"""Which verified fixes teach something, and how to say what they teach."""

import re
from typing import NamedTuple

from thrice.identity.technologies import named_in
from thrice.lessons.entries import fingerprint
from thrice.lessons.words import categorise, keywords
from thrice.model.activity import Fix
from thrice.text import join_words, one_line

# Files that set a project up. A failure that one of these cured will meet the next project too.
_SETUP_FILE = re.compile(
    r"(?i)(?:^|/)(?:package\.json|[tj]sconfig[\w.]*\.json|biome\.jsonc?|go\.mod|requirements[\w-]*\.txt"
    r"|setup\.py|conftest\.py|pom\.xml|(?:docker|make|gem|just)file[\w.]*|\.env[\w.]*|\.\w+(?:rc|ignore)[\w.]*"
    r"|[\w.-]+\.config\.\w+|[\w.-]+\.(?:toml|ya?ml|ini|cfg|conf|gradle|kts|csproj))$"
)
# A runner's verdict, which does not say what went wrong.
_VERDICT = re.compile(
    r"(?i)^\W*(?:fail|usage)\b|\(fail\)|_fail\b|\b\d+ (?:\w+ )?(?:fail|error|issue|problem)|\bexit(?:ed)? "
    r"|(?:tests?|build|task(?: \d+)?) fail|could not compile"
)
# What any half-written change says: a red test, a slip that the compiler names, a merge conflict.
_SLIP = re.compile(
    r"(?i)assert|\bexpect|\bwant\b|should be (?:true|false|equal)|syntax ?error|undefined[: ]|is not defined"
    r"|not used|unused|never (?:read|used)|error\W+(?:TS|CS|E)\d{4}|formatt|conflict|^\d+ \|"
)
_COMPLAINT = re.compile(
    r"(?i)err(?:or)?\b|exception|panic|fatal|\b(?:can)?not\b|\bno\b|denied|refused|missing"
)
_NAMED_CAUSE = re.compile(
    r"(?i)(?:\S+: )?command not found(?:: \S+)?$|no module named \S+|cannot find (?:module|package) ['\"]\S+"
    r"|(?:unknown|unrecognized|unexpected) (?:flag|option|argument|(?:sub)?command)s?:? ?\S*"
    r"|address already in use"
)
# The command was well formed, and asked for something that is not there.
_WRONG_VALUE = re.compile(r"(?i)\b404\b|could not resolve|no commits between")
_PLACE = re.compile(r"^\S+\.\w+(?::\d+){1,2}:? |^\(eval\):\d+: ")
_EXCERPT = re.compile(r" \[(?:\w+: .*|\w*…)$")  # as in `[Context: "…"]`
_RULE_CODE = re.compile(r"\b[A-Z]{1,4}\d{3}\b")
_PLUMBING = re.compile(r" (?:\d?>&\d|\d?> ?/dev/null|\| ?(?:head|tail)\b[^|;&]*$)")
_PROSE_ARGUMENT = re.compile(r"""(["'])(?:(?!\1).)*(?:\1|$)""")
_PATH_LIST = re.compile(r"( [\w.~-]*/\S*)(?: [\w.~-]*/\S*)+")
_PATH = re.compile(r"[^\s`]*[/\\][^\s`]*")
_VARYING = re.compile(r"\S*[/\\]\S*|\d+")
_MAX_FILES = 3
_MAX_CHANGED_WORDS = 6


class Lesson(NamedTuple):
    """One fix, in words."""

    fix: Fix
    key: str  # shared by every occurrence of the same problem
    distance: int  # how much had to change; the smallest cure is the clearest
    title: str
    description: str
    cure: str
    symptom: str
    prevention: str = ""
    is_narrow: bool = False  # one bug in one program: of use only to someone who meets that error

    @property
    def category(self) -> str:
        return categorise(_PATH.sub("", f"{self.fix.step} {self.symptom}"), "debugging")

    @property
    def technologies(self) -> set[str]:
        """From the command, and from the endings of the files that cured it."""
        endings = " ".join("a." + path.rpartition(".")[2] for path in self.fix.edited)
        return named_in(f"{_PATH.sub('', self.title + ' ' + self.prevention)} {endings}")

    @property
    def root_cause(self) -> str:
        """Only what the error itself names."""
        return match[0] if (match := _NAMED_CAUSE.search(self.symptom)) else ""


def lesson_from(fix: Fix) -> Lesson | None:
    symptom = one_line(_EXCERPT.sub("", _PLACE.sub("", fix.error)), 160)
    if _VERDICT.search(symptom) and not _NAMED_CAUSE.search(symptom) and "not found" not in symptom:
        return None
    if not keywords(_PATH.sub("", symptom)):
        return None
    return _from_trap(fix, symptom) if fix.is_trap else _from_edit(fix, symptom)


def _from_trap(fix: Fix, symptom: str) -> Lesson | None:
    failed, worked = _outline(fix.failed), _outline(fix.worked)
    changed = set(failed.split()) ^ set(worked.split())
    blamed = re.search(r"(?:flag|option|argument)s?:? ['\"`]?(-[\w-]+)", symptom)
    if blamed and blamed[1] not in fix.failed:
        return None  # the error came from another command on the same line
    if not 0 < len(changed) <= _MAX_CHANGED_WORDS or _WRONG_VALUE.search(symptom):
        return None
    if "…" in (fix.failed[-1:], fix.worked[-1:]) and not _NAMED_CAUSE.search(symptom):
        return None  # what made the difference may have been cut off
    program = next((word for word in failed.split() if "=" not in word), "")
    return Lesson(
        fix,
        key=fingerprint(f"trap {program} {_VARYING.sub('', symptom)}"),
        distance=len(changed),
        title=f"`{failed}` fails",
        description=f"`{failed}` failed ({symptom}); `{worked}` worked.",
        cure=f"`{worked}` worked.",
        symptom=symptom,
        prevention=f"Run `{worked}`, not `{failed}`.",
    )


def _from_edit(fix: Fix, symptom: str) -> Lesson | None:
    kind = _error_kind(fix, symptom) if fix.edited else ""
    if not kind:
        return None
    files = sorted(fix.edited, key=lambda path: not _SETUP_FILE.search(path))
    others = ["other files"] if len(files) > _MAX_FILES else []
    cure = f"passed after changes to {join_words([one_line(path) for path in files[:_MAX_FILES]] + others)}."
    return Lesson(
        fix,
        key=fingerprint(f"edit {kind}"),
        distance=len(files),
        title=one_line(f"{fix.step}: {symptom}", 120),
        description=f"`{fix.step}` failed ({symptom}), and {cure}",
        cure=f"It {cure}",
        symptom=symptom,
        is_narrow=not (_is_about_setup(fix, symptom) or _PLACE.match(fix.error)),
    )


def _error_kind(fix: Fix, symptom: str) -> str:
    """What this error shares with its recurrences, or "" when it is ordinary work."""
    general = f"{fix.step} {_VARYING.sub('', symptom)}"
    if _is_about_setup(fix, symptom):
        return general
    if _SLIP.search(symptom):
        return ""
    if _PLACE.match(fix.error):
        # A linter's rule is a convention that will be broken again; a compiler's message is not.
        code = _RULE_CODE.search(symptom)
        return code[0] if code else " ".join(keywords(symptom)[:3]) if "lint" in fix.step else ""
    is_about_a_file = re.search(r"(?i)could not find|no such file", symptom)  # which editing code cannot cure
    return general if _COMPLAINT.search(symptom) and not is_about_a_file else ""


def _is_about_setup(fix: Fix, symptom: str) -> bool:
    return all(map(_SETUP_FILE.search, fix.edited)) or _NAMED_CAUSE.search(symptom) is not None


def _outline(command: str) -> str:
    """Without what differs on every run: output plumbing, messages and lists of files."""
    text = _PROSE_ARGUMENT.sub(
        lambda quoted: '"…"' if " " in quoted[0] else quoted[0], one_line(command, 1000)
    )
    return one_line(_PATH_LIST.sub(r"\1 …", _PLUMBING.sub("", text)), 140)
