"""Entries for errors, each with its retries and with what has become of its command since."""

from collections import defaultdict
from dataclasses import dataclass, field

from thrice.mining.detectors.traps import Trap, loose_class
from thrice.mining.finding import sessions_in
from thrice.mining.run import traps_since
from thrice.mining.steps.errors import COMPLAINT, FAILURE, MISSING, MISUSE
from thrice.mining.steps.reader import Step
from thrice.mining.steps.retries import Failure
from thrice.mining.steps.roles import Role
from thrice.mining.thresholds import MIN_STRIKES
from thrice.mining.work import Work
from thrice.mishaps import surviving
from thrice.model.events import OK
from thrice.reading.digest.entries import Detail, Entry, day
from thrice.text import count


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
        examples = self._examples()[: max(detail.examples - self.is_about_code, 1)]
        return "\n".join([heading, *(_example(failure, detail) for failure in examples)])

    def _examples(self) -> list[Failure]:
        """One a session: those that were mended first, then the latest."""
        mended = set(self.trap.mended if self.trap else ())
        ranked = sorted(self.failures, key=lambda f: (f in mended, bool(f.retry), f.step.event.ts), reverse=True)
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
    passed: dict[tuple[object, ...], list[Step]] = defaultdict(list)
    for step in work.steps:
        if step.outcome == OK and step.command and step.event.payload.get("outcome") == OK:
            passed[_conditions(step)].append(step)
    entries = [_entry(trap.failures, trap, passed) for trap in traps]
    entries += [_entry(failures, None, passed) for failures in alike.values()]
    return sorted(entries, key=lambda entry: (entry.is_about_code, -entry.sessions, -len(entry.failures)))


def _entry(
    failures: list[Failure], trap: Trap | None, passed: dict[tuple[object, ...], list[Step]]
) -> ErrorEntry:
    failures = sorted(failures, key=lambda failure: failure.step.event.ts)
    steps, last = [step for f in failures for step in (f.step, f.retry) if step], failures[-1].step.event
    since = {
        step: None
        for conditions in {_conditions(failure.step) for failure in failures}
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
        any(kind.search(failure.error) for kind in kinds or (COMPLAINT, MISUSE, FAILURE, MISSING))
        or failure.is_red
    )


def _example(failure: Failure, detail: Detail) -> str:
    lines = [
        f"  $ {detail.command(failure.step)}",
        f"error: {detail.cut(failure.error, max(detail.line, 160))}",
    ]
    after = (step.event.payload.get("explanation") for step in (*failure.between[:3], failure.retry) if step)
    if explanation := next(filter(None, after), None):
        lines.append(f"agent: {detail.cut(str(explanation))}")
    between = [f"edit {step.path}" for step in failure.edits[-1:]] + [s.text for s in failure.helpers[-2:]]
    if between:
        lines.append(f"between: {'; '.join(detail.cut(text, detail.line * 2 // 3) for text in between)}")
    if failure.retry:
        is_same = _conditions(failure.retry) == _conditions(failure.step)
        lines.append(
            "then got past it: " + ("the same command" if is_same else detail.command(failure.retry))
        )
    elif failure.next_step:
        lines.append(f"no retry; next: {detail.command(failure.next_step)}")
    return "\n    ".join(lines)


def _sessions(steps: list[Step]) -> int:
    return sessions_in(step.event for step in steps)


def _sessions_of(failures: list[Failure]) -> int:
    return _sessions([failure.step for failure in failures])
