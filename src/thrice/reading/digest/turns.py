"""Entries for what the person typed, each with what the agent then did."""

from dataclasses import dataclass
from itertools import groupby

from thrice.mining.steps.reader import Step
from thrice.mining.steps.roles import Role
from thrice.mining.steps.turns import Turn, answers_in
from thrice.mining.work import Work
from thrice.model.events import (
    FAILED,
    HANDOVER,
    PERSON,
    QUESTIONS,
    SHELL,
    SKILL,
    TAKEN_BACK,
    TOOL,
    Event,
    actor_of,
)
from thrice.reading.digest.entries import Detail, Entry

_DELEGATING = ("Agent", "Task", "task", "spawn_agent")
_WORTH_A_REFERENCE = 120  # characters: a shorter prompt is repeated, and not referred to
_FULL_COMMANDS = 8  # actions: where fewer are shown, a command is only named
_FILES_NAMED = 4


@dataclass(eq=False, kw_only=True)
class TurnEntry(Entry):
    LETTER = "p"

    turn: Turn
    stopped: Event | None = None  # the call that the person refused or cut into
    repeats: "TurnEntry | None" = None  # an earlier one with the same words

    @property
    def is_typed(self) -> bool:
        return actor_of(self.events[0]) == PERSON or not self.events[0].session

    def text(self, detail: Detail) -> str:
        lines = [self._said(detail)]
        if pasted := self.events[0].payload.get("pasted"):
            lines.append(f"pasted: {detail.cut(str(pasted), min(detail.words // 2, 900))}")
        if self.stopped and "refused" in self.events[0].payload:
            lines.append(f"refusing: {detail.cut(_call(self.stopped))}")
        elif self.stopped and detail.actions >= _FULL_COMMANDS:  # else the entry above shows it
            lines.append(f"cutting into: {detail.cut(_call(self.stopped), detail.line // 2)}")
        lines += [f"answered: {answer}" for answer in _answers(self.turn, detail)]
        if actions := _actions(self.turn, detail):
            lines.append(f"→ {'; '.join(actions)}")
        return "\n  ".join(lines)

    def _said(self, detail: Detail) -> str:
        event, payload = self.events[0], self.events[0].payload
        if event.event == SKILL and self.is_typed:
            return detail.cut(f"/{event.target}")
        if not event.session:
            return detail.cut(
                f"(logged a trap) {payload.get('failure')} Fix: {payload.get('fix')}", detail.words
            )
        if self.turn.prompt is None:
            is_plan = event.target == HANDOVER and payload.get("title")
            return f"(accepted a plan) {detail.cut(str(payload['title']))}" if is_plan else "(no prompt)"
        command = f"/{str(payload['command']).lstrip('/')} " if payload.get("command") else ""
        if self.repeats and self.repeats.id:
            return f"{detail.cut(command + self.turn.text)} (as in {self.repeats.id})"
        return detail.cut(command + self.turn.text, detail.words)


def turn_entries(work: Work) -> list[TurnEntry]:
    """In order of time."""
    events = {event.id: event for event in work.events}
    first_said: dict[str, TurnEntry] = {}
    entries = []
    for turn in work.turns:
        opening = turn.prompt or turn.events[0]
        if not (turn.prompt or turn.steps) or opening.payload.get(TAKEN_BACK):
            continue
        entry = TurnEntry(key=opening.id, events=[opening], turn=turn)
        if turn.interrupts and turn.previous:
            entry.stopped = events.get(str(opening.payload.get("refused"))) or _last_call(turn.previous)
        if len(turn.text) > _WORTH_A_REFERENCE and first_said.setdefault(turn.text, entry) is not entry:
            entry.repeats = first_said[turn.text]
        entries.append(entry)
    logged = (event for event in work.stated_traps if not event.session)
    return entries + [TurnEntry(key=one.id, events=[one], turn=Turn("", one.ts)) for one in logged]


def _answers(turn: Turn, detail: Detail) -> list[str]:
    """What the person chose or typed when the agent asked."""
    pairs = [pair for event in turn.events if event.target in QUESTIONS for pair in answers_in(event)]
    return [
        f"{detail.cut(answer, detail.words)} (to: {detail.cut(question)})".removesuffix(" (to: )")
        for question, answer in pairs
        if answer
    ]


def _actions(turn: Turn, detail: Detail) -> list[str]:
    """The first answer the prompt, and the last are what the next one answers. Those between may go."""
    steps = {(step.key, step.path): step for step in turn.steps if step.key not in ("git add", "mkdir")}
    actions = []
    for is_edit, found in groupby(steps.values(), key=lambda step: step.is_edit):
        run = list(found)
        actions += [_edits(run, detail)] if is_edit else [_action(step, detail) for step in run]
    if any(event.event == TOOL and event.target in _DELEGATING for event in turn.events):
        actions.insert(0, "subagents")
    last = _last_call(turn)
    if last and last.event == SHELL and detail.actions >= _FULL_COMMANDS and not _is_step(last, turn):
        actions.append(detail.cut(_call(last), detail.line // 2))
    if len(actions) <= detail.actions:
        return actions
    half = detail.actions // 2
    return [*actions[: detail.actions - half], "…", *actions[-half:]]


def _action(step: Step, detail: Detail) -> str:
    if step.role is Role.SKILL:
        return detail.cut(f"/{step.event.target}")
    is_full = step.command and detail.actions >= _FULL_COMMANDS
    text = detail.cut(step.text, detail.line * 2 // 3) if is_full else detail.cut(step.key)
    return "you ran " * bool(step.event.payload.get("by_person")) + text + " ✗" * (step.outcome == FAILED)


def _edits(steps: list[Step], detail: Detail) -> str:
    is_full = detail.actions >= _FULL_COMMANDS
    names = [
        detail.cut(step.path if is_full else step.path.rpartition("/")[2])
        + " (new)" * ("new" in step.event.payload)
        for step in steps[: _FILES_NAMED if is_full else _FILES_NAMED // 2]
    ]
    text = f"edit {', '.join(names)}" + f" +{len(steps) - len(names)}" * (len(steps) > len(names))
    added = str(steps[-1].event.payload.get("added", "")) if detail.actions > 2 * _FULL_COMMANDS else ""
    return f"{text} (adding: {detail.cut(added, detail.line // 2)})" if added else text


def _last_call(turn: Turn) -> Event | None:
    calls = (event for event in reversed(turn.events) if event is not turn.prompt and not event.subagent)
    return next(calls, None)


def _is_step(call: Event, turn: Turn) -> bool:
    return any(step.event is call for step in turn.steps)


def _call(event: Event) -> str:
    payload = event.payload
    if event.event == SHELL:
        return str(payload.get("command", ""))
    return f"{event.event} {payload.get('path') or event.target} {payload.get('added', '')}"
