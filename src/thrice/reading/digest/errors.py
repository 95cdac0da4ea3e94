"""Entries for errors, each with its retries and with what has become of its command since."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from thrice.mining.detectors.traps import Trap, loose_class
from thrice.mining.finding import sessions_in
from thrice.mining.run import traps_since
from thrice.mining.steps.errors import BLIP, COMPLAINT, FAILURE, MISSING, MISUSE
from thrice.mining.steps.reader import Step
from thrice.mining.steps.retries import Failure
from thrice.mining.steps.roles import Role
from thrice.mining.thresholds import MIN_SESSIONS, MIN_STRIKES
from thrice.mining.work import Work
from thrice.mishaps import surviving
from thrice.model.events import EDIT, FAILED, OK
from thrice.reading.digest.entries import Detail, Entry, day
from thrice.text import count, shorten

_SAYS_NOTHING = re.compile(r"(?i)exit (?:code|status):? \d+")
_ERROR = 160  # characters: an error's line is never cut shorter
_EXAMPLES_WITH_CONTEXT = 3


@dataclass(eq=False, kw_only=True)
class ErrorEntry(Entry):
    LETTER = "e"

    failures: list[Failure]
    trap: Trap | None = None  # None for errors that are only worded alike
    passed_since: list[Step] = field(default_factory=list)  # a failed command, unchanged, in later sessions

    @property
    def is_about_code(self) -> bool:
        """Whether the commands ran as they should, and found fault with the code."""
        return sum(failure.is_red for failure in self.failures) > len(self.failures) / 2

    def text(self, detail: Detail) -> str:
        first, last = self.failures[0].step.event, self.failures[-1].step.event
        heading = f"{count(len(self.failures), 'time')} in {count(self.sessions, 'session')}"
        heading += f", {day(first)} to {day(last)}" + ", worded alike" * (self.trap is None)
        if self.passed_since:
            heading += (
                f". Since then it has passed unchanged in {count(_sessions(self.passed_since), 'session')}"
            )
        is_minor = self.is_about_code and self.sessions < MIN_SESSIONS
        examples = self._examples()[: 1 if is_minor else detail.examples]
        return "\n".join([heading, *(_example(failure, detail) for failure in examples)])

    def _examples(self) -> list[Failure]:
        """One a session: those that were mended first, then the latest."""
        mended = set(self.trap.mended if self.trap else ())
        ranked = sorted(
            self.failures, key=lambda f: (f in mended, bool(f.retry), f.step.event.ts), reverse=True
        )
        chosen: dict[str, Failure] = {}
        for failure in ranked:
            chosen.setdefault(failure.step.event.session, failure)
        return list(chosen.values()) if len(chosen) > 1 else ranked


def error_entries(work: Work) -> list[ErrorEntry]:
    """The traps that struck twice, then all other failures by their wording. The most telling come first."""
    traps: list[Trap] = []
    with surviving("the grouping of errors"):
        traps = [trap for trap in traps_since(work, "") if _sessions_of(trap.failures) >= MIN_STRIKES]
    grouped = {failure for trap in traps for failure in trap.failures}
    alike: dict[str, list[Failure]] = defaultdict(list)
    for failure in work.failures:
        if failure not in grouped and _is_telling(failure):
            alike[loose_class(failure)].append(failure)
    for failure in _failed_tools(work):
        alike[f"{failure.step.event.event} {failure.error_class[:80]}"].append(failure)
    passed: dict[tuple[object, ...], list[Step]] = defaultdict(list)
    for step in work.steps:
        if step.outcome == OK and step.command and step.event.payload.get("outcome") == OK:
            passed[_conditions(step)].append(step)
    entries = [_entry(trap.failures, trap, passed) for trap in traps]
    entries += [_entry(failures, None, passed) for failures in alike.values()]
    entries = [entry for entry in entries if not _SAYS_NOTHING.fullmatch(entry.failures[0].error)]
    return sorted(
        entries,
        key=lambda entry: (
            entry.is_about_code or not entry.failures[0].step.command,
            -entry.sessions,
            -len(entry.failures),
        ),
    )


def _failed_tools(work: Work) -> Iterator[Failure]:
    """Edits and MCP calls that failed, as when a hook turns one down."""
    for event in work.events:
        is_work = event.event == EDIT or event.target.startswith("mcp__")
        if is_work and event.payload.get("outcome") == FAILED and (error := event.payload.get("error")):
            path = str(event.payload.get("path", ""))
            step = Step(event, f"edit {path}" if event.event == EDIT else event.target, FAILED, path=path)
            yield Failure(step, str(error), None, [])


def _entry(
    failures: list[Failure], trap: Trap | None, passed: dict[tuple[object, ...], list[Step]]
) -> ErrorEntry:
    failures = sorted(failures, key=lambda failure: failure.step.event.ts)
    steps, last = [step for f in failures for step in (f.step, f.retry) if step], failures[-1].step.event
    since = {
        step: None
        for conditions in {
            _conditions(failure.step) for failure in failures if not _culprit_elsewhere(failure)
        }
        for step in passed.get(conditions, ())
        if step.event.ts > last.ts and step.event.session != last.session
    }
    return ErrorEntry(
        key=f"{failures[0].step.event.id} {trap.signature[0] if trap else ''}",
        events=[step.event for step in steps],
        steps=steps,
        failures=failures,
        trap=trap,
        passed_since=sorted(since, key=lambda step: step.event.ts),
    )


def _conditions(step: Step) -> tuple[object, ...]:
    """All that tells one run of a command from another."""
    command = step.command
    written = (command.setup, command.heredoc, command.fed_by) if command else ()
    return step.text, step.path, step.event.payload.get("escalated"), *written


def _is_telling(failure: Failure) -> bool:
    """A search that finds nothing also fails, and its last line is no error."""
    kinds = (COMPLAINT, MISUSE) if failure.step.role is Role.LOOKING and failure.step.key else None
    if kinds and MISSING.search(failure.error) and not MISUSE.search(failure.error):
        return False
    return (
        any(kind.search(failure.error) for kind in kinds or (COMPLAINT, MISUSE, FAILURE, MISSING, BLIP))
        or failure.is_red
    )


def _example(failure: Failure, detail: Detail) -> str:
    culprit = _culprit_elsewhere(failure)
    failed = _part_of_call(failure.step, culprit, detail)
    lines = [f"  $ {failed}", f"error: {_in_context(failure, detail)}"]
    after = (
        s.event.payload.get("explanation")
        for s in (*failure.between[:3], failure.retry, failure.next_step)
        if s
    )
    if explanation := next(filter(None, after), None):
        lines.append(f"agent: {detail.cut(str(explanation), 2 * detail.line)}")
    if between := [*failure.edits[-1:], *failure.helpers[-2:]]:
        lines.append(f"between: {'; '.join(_done(step, detail) for step in between)}")
    if failure.retry:
        is_same = not culprit and _conditions(failure.retry) == _conditions(failure.step)
        retried = "the same command" if is_same else _part_of_call(failure.retry, culprit, detail)
        lines.append(f"then got past it: {retried}")
    elif failure.next_step:
        lines.append(f"no retry; next: {_done(failure.next_step, detail)}")
    return "\n    ".join(lines)


def _in_context(failure: Failure, detail: Detail) -> str:
    """The error's line, with those around it, which often hold its cause."""
    lines = [" ".join(line.split()) for line in failure.step.output.splitlines() if line.strip()]
    place = next((n for n, line in enumerate(lines) if failure.error.rstrip("…") in line), None)
    error = detail.cut(failure.error, max(detail.line, _ERROR))
    if place is None or detail.examples < _EXAMPLES_WITH_CONTEXT:
        return error
    before, after = lines[max(place - 2, 0) : place], lines[place + 1 : place + 2]
    before = [line for line in before if not line.startswith("Exit code")]
    shown = [[detail.cut(line, detail.line // 2) for line in side] for side in (before, after)]
    return " ⏎ ".join([*shown[0], error, *shown[1]])


def _culprit_elsewhere(failure: Failure) -> str:
    """A word that the shell or a utility complains of, where it is in another command of the same call."""
    call = str(failure.step.event.payload.get("command", ""))
    if not (COMPLAINT.search(failure.error) or MISUSE.search(failure.error)):
        return ""
    words = (word.strip(":,'\"`") for word in failure.error.split())
    present = (word for word in words if len(word) > 2 and word in call)  # spares compiling most patterns
    named = [word for word in present if re.search(rf"(?<![\w./-]){re.escape(word)}(?!\w)", call)]
    return "" if any(word in failure.step.text for word in named) else max(named, key=len, default="")


def _part_of_call(step: Step, word: str, detail: Detail) -> str:
    """What stands around the word in its call, or else just its command."""
    call = detail.clean(str(step.event.payload.get("command", "")))
    if not word or (word not in call and len(call) > detail.line):
        return detail.command(step)
    start = max(call.find(word) - detail.line // 3, 0)
    return f"{'… ' * bool(start)}{shorten(call[start:], detail.line)}"


def _done(step: Step, detail: Detail) -> str:
    added = step.event.payload.get("added")
    return detail.cut(f"{step.text} (adding: {added})" if added else step.text, detail.line * 2 // 3)


def _sessions(steps: list[Step]) -> int:
    return sessions_in(step.event for step in steps)


def _sessions_of(failures: list[Failure]) -> int:
    return _sessions([failure.step for failure in failures])
