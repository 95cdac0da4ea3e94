"""Quotes the work behind a candidate: what was said, what was run, what failed and what mended it."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import chain, groupby, zip_longest
from typing import NamedTuple

from thrice.mining.run import Work
from thrice.mining.steps.places import relative_text
from thrice.mining.steps.reader import Step
from thrice.mining.steps.turns import Turn, prompt_text
from thrice.model.candidates import COMPANION, Candidate
from thrice.model.events import EDIT, FAILED, PROMPT, SHELL, SKILL, Event
from thrice.text import shorten

_LONGEST_PROMPT = 900
_LONGEST_CALL = 700
_LONGEST_ASIDE = 300
_MOST_CALLS = 12
_CALLS_BEFORE = 4
_MOST_PATHS = 6
_LONG_MESSAGE = re.compile(r"(?s)(\$\(cat <<'?(\w+)'?\n(?:(?!\n\2\n).){120}).+?(\n\2\n)")


class Occasion(NamedTuple):
    """A turn that holds some of a candidate's events."""

    turn: Turn
    cited: list[Event]


class Excerpts:
    def __init__(self, work: Work, redact: Callable[[str], str]) -> None:
        self._work, self._redact = work, redact
        self._events = {event.id: event for event in work.events}
        self._failures = {failure.step.event.id: failure for failure in work.failures}
        self._turns = {event.id: turn for turn in work.turns for event in _events_of(turn)}

    def occasions(self, candidate: Candidate) -> list[Occasion]:
        """Newest first, and one from every session before a second from any."""
        cited: dict[Turn, list[Event]] = defaultdict(list)
        for member in candidate.members:
            if turn := self._turns.get(member.id):
                cited[turn].append(self._events[member.id])
        sessions: dict[str, list[Occasion]] = defaultdict(list)
        for turn in sorted(cited, key=lambda turn: (turn.ts, turn.session), reverse=True):
            sessions[turn.session].append(Occasion(turn, cited[turn]))
        return list(filter(None, chain.from_iterable(zip_longest(*sessions.values()))))

    def is_logged(self, event_id: str) -> bool:
        return event_id in self._turns

    def quotes(self, occasions: list[Occasion]) -> list[str]:
        prompts = (event for _, cited in occasions for event in cited if event.event == PROMPT)
        return list(dict.fromkeys(self._clip(prompt_text(event), _LONGEST_PROMPT) for event in prompts))

    def tally(self, occasions: list[Occasion]) -> list[str]:
        """Each cited command, with how often it ran and failed, the commonest first."""
        steps = [step for _, cited in occasions for event in cited for step in self._steps_of(event)]
        runs = Counter(step.text for step in steps)
        failures = Counter(step.text for step in steps if step.outcome == FAILED)
        return [
            f"{self._clip(text, _LONGEST_ASIDE)}  ({times} times, {failures[text]} failed)"
            for text, times in runs.most_common()
            if times > 1
        ]

    def told(self, occasion: Occasion, kind: str) -> list[str]:
        """The occasion as lines of a transcript, with what led to the person's words and what followed."""
        turn, cited = occasion
        is_asked = turn.prompt in cited
        lines = []
        if is_asked and turn.previous and turn.previous.steps:
            before = _calls(turn.previous.steps)[-_CALLS_BEFORE:]
            lines += [f"before that, {line}" for line in self._lines(before, _LONGEST_ASIDE)]
        if turn.text:
            lines.append(f"user: {self._clip(turn.text, _LONGEST_PROMPT if is_asked else _LONGEST_ASIDE)}")
        calls = [event for event in cited if event.event != PROMPT] or _calls(turn.answer())
        if kind == COMPANION:
            return lines + [self._change(event) for event in calls[:_MOST_CALLS]]
        failures = [self._failures[event.id] for event in calls if event.id in self._failures]
        retries = {failure.retry.event.id for failure in failures if failure.retry}  # told with the failure
        calls = [event for event in calls if event.id not in retries]
        described = list(dict.fromkeys(self._lines(calls, _LONGEST_CALL, with_retries=True)))
        if len(described) > _MOST_CALLS:  # how it started, and how it ended
            half = _MOST_CALLS // 2
            described[half:-half] = [f"({len(described) - _MOST_CALLS} more)"]
        if is_asked and turn.following and turn.following.text:
            described.append(f"user, next: {self._clip(turn.following.text, _LONGEST_ASIDE)}")
        return lines + described

    def commands_around(self, occasions: list[Occasion]) -> list[str]:
        """Every command run in the occasions' sessions, whether or not the pack has room for it."""
        sessions = {turn.session for turn, _ in occasions}
        calls = (event for event in self._work.events if event.event == SHELL and event.session in sessions)
        return list(dict.fromkeys(map(self._call, calls)))

    def skills_used(self) -> list[str]:
        used = Counter(event.target for turn in self._work.turns for event in turn.skills)
        return [f"/{name} ({times} times)" for name, times in used.most_common() if times > 1]

    def _lines(self, calls: list[Event], limit: int, *, with_retries: bool = False) -> Iterator[str]:
        for is_edit, events in groupby(calls, lambda event: event.event == EDIT):
            if is_edit:
                paths = list(dict.fromkeys(map(self._path, events)))
                yield f"edited {', '.join(paths[:_MOST_PATHS])}{', …' * (len(paths) > _MOST_PATHS)}"
            else:
                yield from (self._outcome(event, limit, with_retries) for event in events)

    def _outcome(self, event: Event, limit: int, with_retry: bool = False) -> str:
        lines = [f"ran: {self._command(event, limit)}"]
        if folder := next((step.path for step in self._steps_of(event) if step.path), ""):
            lines.append(f"in: {folder}")
        if explanation := event.payload.get("explanation"):
            lines.append(f"the agent had just said: {self._clip(str(explanation), _LONGEST_ASIDE)}")
        failure = self._failures.get(event.id)
        if failure or event.payload.get("outcome") == FAILED:
            error = str(event.payload.get("error") or (failure.error if failure else ""))
            lines.append(f"FAILED: {self._clip(error, _LONGEST_ASIDE)}")
        if failure and failure.retry and with_retry:
            between = _calls([*failure.edits, *failure.helpers])[:_CALLS_BEFORE]
            lines += [f"then {line}" for line in self._lines(between, _LONGEST_ASIDE)]
            retry = failure.retry.event
            escalated = ", outside the sandbox" * bool(retry.payload.get("escalated"))
            lines.append(f"got past it{escalated} with: {self._command(retry, limit)}")
        return "\n".join(lines)

    def _change(self, event: Event) -> str:
        if event.event != EDIT:
            return self._outcome(event, _LONGEST_CALL)
        added = self._clip(str(event.payload.get("added", "")), _LONGEST_ASIDE)
        verb = "created" if event.payload.get("new") else "edited"
        return f"{verb} {self._path(event)}" + (f", adding:\n{added}" if added else "")

    def _command(self, event: Event, limit: int) -> str:
        """A call, with no more than the start of a commit message or a pull request's text."""
        return shorten(_LONG_MESSAGE.sub(r"\1…\3", self._redact(self._call(event))).strip(), limit)

    def _call(self, event: Event) -> str:
        if event.event == SHELL:
            return relative_text(str(event.payload.get("command", "")), self._work.reader.roots.of(event))
        return (
            f"/{event.target}" if event.event == SKILL else f"{event.target} {event.payload.get('input', '')}"
        )

    def _path(self, event: Event) -> str:
        return next((step.path for step in self._steps_of(event)), event.target)

    def _steps_of(self, event: Event) -> list[Step]:
        return self._work.reader.by_event.get(event.id, [])

    def _clip(self, text: str, limit: int) -> str:
        return shorten(self._redact(text).strip(), limit)


def _events_of(turn: Turn) -> list[Event]:
    return [*filter(None, [turn.prompt]), *turn.skills, *(step.event for step in turn.steps)]


def _calls(steps: list[Step]) -> list[Event]:
    return sorted({step.event.id: step.event for step in steps}.values(), key=lambda event: event.ts)
