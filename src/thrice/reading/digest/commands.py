"""Entries for commands, each with its record and its usual forms."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from thrice.mining.finding import sessions_in
from thrice.mining.steps.reader import Step
from thrice.mining.steps.retries import error_of
from thrice.mining.steps.roles import Role, is_own
from thrice.mining.thresholds import MIN_SESSIONS
from thrice.mining.work import Work
from thrice.model.events import FAILED, OK
from thrice.reading.digest.entries import Detail, Entry, day, in_full, one_a_session
from thrice.text import count

_OWN_WEIGHT = 3  # the project's own commands are the last to be left out
_OPTIONS = 5


@dataclass(eq=False, kw_only=True)
class CommandEntry(Entry):
    LETTER = "c"

    uses: list[Step]

    # What is the same in any detail is worked out once: an entry is worded again until all of them fit.
    @cached_property
    def _record(self) -> str:
        return record_of(self.uses)

    @cached_property
    def _options(self) -> str:
        return _usual_options([step for step in self.uses if step.command])

    @cached_property
    def _forms(self) -> dict[tuple[str, str], list[Step]]:
        forms = defaultdict(list)
        for step in reversed(self.uses):
            if step.command:
                forms[in_full(step)].append(step)
        return forms

    def only(self, uses: list[Step]) -> "CommandEntry":
        cited = one_a_session(uses)
        return replace(self, events=[step.event for step in cited], steps=cited, uses=uses)

    def text(self, detail: Detail) -> str:
        lines = [f"{detail.cut(self.key)}: {count(self.sessions, 'session')}; {self._record}"]
        limit = detail.line * (2 if is_own(self.key) else 1)  # a skill needs these whole
        cut = ((detail.cut(text, limit) + remark, uses) for (text, remark), uses in self._forms.items())
        forms = _commonest(cut)[: detail.examples - (not is_own(self.key))]
        forms = forms[:1] + [(form, uses) for form, uses in forms[1:] if _recurs(uses) or is_own(self.key)]
        lines += [f"$ {form} ({_tally(uses)})" for form, uses in forms if form != self.key or len(forms) > 1]
        if self._options:
            lines.append(f"often with: {detail.cut(self._options)}")
        failed = [step for step in self.uses if step.outcome == FAILED]
        errors = _commonest((detail.cut(error_of(step)), [step]) for step in reversed(failed))
        lines += [
            f"fails with: {error} ({_tally(uses)})"
            for error, uses in errors[: detail.examples - 1]
            if error and (_recurs(uses) or len(failed) > len(self.uses) / 2)
        ]
        return "\n  ".join(lines)


def command_entries(work: Work) -> list[CommandEntry]:
    """Commands and MCP tools, the most telling first."""
    uses: dict[str, list[Step]] = defaultdict(list)
    for step in work.steps:
        if step.role not in (Role.LOOKING, Role.SKILL) and not step.is_edit:
            uses[step.key].append(step)
    entries = [
        CommandEntry(key=key, events=[step.event for step in cited], steps=cited, uses=found)
        for key, found in uses.items()
        if (cited := one_a_session(found))
    ]
    return sorted(entries, key=lambda entry: -entry.sessions * (_OWN_WEIGHT if is_own(entry.key) else 1))


def record_of(uses: list[Step]) -> str:
    """How often and how lately it passed and failed. A call that shows neither is only counted."""
    passed, failed = ([step for step in uses if step.outcome == outcome] for outcome in (OK, FAILED))
    parts = [
        f"{verb} {len(steps)}" + (f" (last {day(steps[-1].event)})" if steps else "")
        for verb, steps in (("passed", passed), ("failed", failed))
    ]
    if unknown := [step for step in uses if step.outcome not in (OK, FAILED)]:
        parts.append(f"outcome unknown {len(unknown)} (last {day(unknown[-1].event)})")
    return ", ".join(parts)


def _commonest(found: Iterable[tuple[str, list[Step]]]) -> list[tuple[str, list[Step]]]:
    """By the sessions that have each form. Equals keep their order."""
    forms: dict[str, list[Step]] = defaultdict(list)
    for form, steps in found:
        forms[form] += steps
    return sorted(forms.items(), key=lambda item: -len({step.event.session for step in item[1]}))


def _usual_options(steps: list[Step]) -> str:
    """The variables and long flags that recur, with their sessions. Whole forms may differ every time."""
    sessions: dict[str, set[str]] = defaultdict(set)
    for step in steps:
        flags = (
            (word.partition("=")[0] for word in step.command.words if word.startswith("--"))
            if step.command
            else ()
        )
        for option in (*(step.command.environment if step.command else ()), *flags):
            sessions[option].add(step.event.session)
    usual = sorted(
        (o for o in sessions if len(sessions[o]) >= MIN_SESSIONS and o != "--"),
        key=lambda o: -len(sessions[o]),
    )
    return ", ".join(f"{option} ({len(sessions[option])})" for option in usual[:_OPTIONS])


def _recurs(uses: list[Step]) -> bool:
    return sessions_in(step.event for step in uses) > 1


def _tally(uses: list[Step]) -> str:
    failed = sum(step.outcome == FAILED for step in uses)
    sessions = count(sessions_in(step.event for step in uses), "session")
    return sessions + (
        f", failed {failed} of {len(uses)}" if 0 < failed < len(uses) else ", failed" * bool(failed)
    )
