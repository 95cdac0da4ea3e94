"""Pairs each failed step with the retry that got past its error, and says what differed between the two."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from thrice.mining import knowledge
from thrice.mining.steps.errors import MISUSE, RED, error_line
from thrice.mining.steps.places import is_inside
from thrice.mining.steps.reader import Step
from thrice.mining.steps.roles import Role, check_of
from thrice.mining.thresholds import RETRY_LIKENESS, RETRY_WITHIN
from thrice.model.events import FAILED, OK
from thrice.text.shell import unquote

# Kinds of difference, the most telling first.
FOLDER, ESCALATE, QUOTE, DROP, ADD, FIRST = "folder", "escalate", "quote", "drop", "add", "first"
KINDS = (FOLDER, ESCALATE, QUOTE, DROP, ADD, FIRST)

_TOKEN = re.compile(r"[\w.@:+!-]+=?")
_PROSE = re.compile(r"\"[^\"{]*\s[^\"]*\"")
_COMPILER = re.compile(r"could not compile|^\s*--> \S+:\d+", re.MULTILINE)
_RAN_NOTHING = re.compile(
    r"(?i)\b(?:(?:running|ran) 0 tests|no tests? (?:found|ran|to run|match\w*)|ok\. 0 passed)"
)
_NOTHING_CUES = (" 0 tests", "no test", " 0 passed")  # far quicker to look for
_RAN_SOMETHING = re.compile(r"(?im)\b[1-9]\d* (?:passed|tests?)\b|^ok +\S+\s+[\d.]+s$|^--- PASS")
_MAX_LOOKAHEAD = 40


class Difference(NamedTuple):
    kind: str
    what: str = ""  # a word, a folder, or the key of a step that was run first


@dataclass(eq=False)
class Failure:
    step: Step
    error: str
    retry: Step | None
    between: list[Step]
    next_step: Step | None = None  # where there was no retry: what was done instead

    @cached_property
    def error_class(self) -> str:
        """The error without what changes from one time to the next."""
        text = re.sub(r"\S*/\S*|\b[0-9a-f]{7,}\b|\d+", "_", self.error.lower())
        return text if MISUSE.search(self.error) else re.sub(r"(['\"`]).*?\1", "_", text)

    @cached_property
    def is_red(self) -> bool:
        """The command ran as it should, and found fault with the code."""
        return (
            self.step.outcome == FAILED
            and bool(RED.search(self.step.output) or _COMPILER.search(self.step.output))
            and not MISUSE.search(self.error)
        )

    @property
    def edits(self) -> list[Step]:
        return [step for step in self.between if step.is_edit]

    @property
    def helpers(self) -> list[Step]:
        """Other commands that were run before the retry."""
        doing = (
            step for step in self.between if step.command and step.role not in (Role.LOOKING, Role.QUERY)
        )
        return [s for s in doing if s.key != self.step.key and s.key != "git add" and s.outcome != FAILED]

    @cached_property
    def differences(self) -> list[Difference]:
        failed, retry = self.step, self.retry
        if retry is None:
            return []
        before, after = tokens_of(failed), tokens_of(retry)
        changes = [Difference(DROP, token) for token in before if not _is_kept(token, after)]
        changes += [Difference(ADD, token) for token in after if token not in before]
        if _gets_round_it(changes, self.error):
            return []
        if self.is_red:  # running less of a check, or another one, mends nothing
            changes = [change for change in changes if change.kind == ADD and change.what.endswith("=")]
            if any(token not in after for token in before) or len(after) > len(before) + 2 * len(changes):
                return []
        if failed.path != retry.path and is_inside(failed.path) and is_inside(retry.path):
            changes.append(Difference(FOLDER, retry.path))
        if retry.event.payload.get("escalated") and not failed.event.payload.get("escalated"):
            changes.append(Difference(ESCALATE))
        if _is_requoted(failed, retry):
            changes.append(Difference(QUOTE))
        if self.edits and not MISUSE.search(self.error):
            return []  # the edit may be what mended it
        return changes + [Difference(FIRST, key) for key in dict.fromkeys(s.key for s in self.helpers)]


def find_failures(all_steps: list[Step]) -> list[Failure]:
    threads: dict[tuple[str, str], list[Step]] = defaultdict(list)
    for step in all_steps:
        threads[step.event.session, step.event.subagent].append(step)
    failures = []
    for steps in threads.values():
        for place, step in enumerate(steps):
            if step.command and (error := error_of(step)):
                later = steps[place + 1 : place + 1 + _MAX_LOOKAHEAD]
                failures.append(_failure(step, error, [s for s in later if s.event is not step.event]))
    return sorted(failures, key=lambda failure: failure.step.event.ts)


def error_of(step: Step) -> str:
    """The line that says why it failed, or that it passed without doing anything; "" where all was well."""
    if step.outcome == FAILED:
        return str(step.event.payload.get("error") or error_line(step.output))
    return _ran_nothing(step.output) if check_of(step.key) == "test" and step.alone else ""


@lru_cache(maxsize=4096)  # asked of every test run by each search for traps
def _ran_nothing(output: str) -> str:
    idle = _RAN_NOTHING.search(output) if any(cue in output.lower() for cue in _NOTHING_CUES) else None
    return idle[0] if idle and not _RAN_SOMETHING.search(output) else ""


@lru_cache(maxsize=4096)  # each failure of a trap is compared with every call that worked
def tokens_of(step: Step) -> tuple[str, ...]:
    """A command's program, and the parts of its other words, without prose and without numbers."""
    program = step.command.words[0] if step.command else ""
    text = _PROSE.sub("", f"{step.command.setup} {step.text}" if step.command else step.text)
    parts = _TOKEN.findall(re.sub(r"(?<![\w.-])\d+\b", "", text.replace(program, "", 1)))
    return tuple(dict.fromkeys([program, *parts]))


def likeness(one: Step, other: Step) -> float:
    ours, theirs = set(tokens_of(one)), set(tokens_of(other))
    return len(ours & theirs) / max(len(ours), len(theirs), 1)


def _is_kept(token: str, tokens: tuple[str, ...]) -> bool:
    """A name that gains a version was not left out."""
    return any(other == token or other.startswith(f"{token}@") for other in tokens)


def _failure(failed: Step, error: str, later: list[Step]) -> Failure:
    calls = set()
    for place, step in enumerate(later):
        if step.command and _is_retry(failed, step, error) and _got_past(step, error):
            return Failure(failed, error, step, later[:place])
        if step.role is not Role.LOOKING and not step.is_edit:
            calls.add(step.event.id)
        if len(calls) > RETRY_WITHIN:
            break
    doing = (step for step in later[:RETRY_WITHIN] if step.role is not Role.LOOKING or not step.key)
    return Failure(failed, error, None, [], next(doing, None))


def _is_retry(failed: Step, step: Step, error: str) -> bool:
    if not step.key and failed.key:
        return False  # reading the help is no retry
    if step.key == failed.key and failed.role is not Role.LOOKING:
        return True
    if failed.role is not Role.LOOKING and not MISUSE.search(error):
        return False
    # Such as `npm run dev` and `pnpm dev`.
    is_same_task = " " in failed.key and " " in step.key and failed.key.split()[-1] == step.key.split()[-1]
    return likeness(failed, step) >= RETRY_LIKENESS or (is_same_task and step.role is not Role.LOOKING)


def _got_past(step: Step, error: str) -> bool:
    """A command that is spelled right has done its part, even if it then finds fault with the code."""
    if step.outcome == FAILED:
        return bool(MISUSE.search(error) and RED.search(step.output) and not MISUSE.search(step.output))
    return not error_of(step) and (step.outcome == OK or (bool(step.output) and error not in step.output))


def _gets_round_it(changes: list[Difference], error: str) -> bool:
    """Forcing, skipping or giving up is no habit to teach, and nor is turning a check into its fixer."""
    added = [change.what for change in changes if change.kind == ADD]
    is_fixer = not MISUSE.search(error) and any(
        check_of(f"x {w}") or w in knowledge.FIXING_FLAGS for w in added
    )
    return is_fixer or any(knowledge.BYPASS.fullmatch(word) for word in added)


def _is_requoted(failed: Step, retry: Step) -> bool:
    if failed.command is None or retry.command is None:
        return False
    bare = {
        word for word in failed.command.words if re.search(r"[*?\[(]", word) and not re.search("['\"]", word)
    }
    return any(
        word not in bare and re.sub("['\"]", "", unquote(word)) in bare for word in retry.command.words
    )
