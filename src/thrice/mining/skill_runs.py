"""Follows an approved skill's routine through later history: was the skill used, and has the work changed?"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from thrice.mining.steps.episodes import Episode, Occurrence
from thrice.mining.steps.reader import Step
from thrice.mining.steps.roles import Role, role_of, weight_of
from thrice.mining.steps.turns import Turn
from thrice.mining.thresholds import MIN_SESSIONS
from thrice.model.events import FAILED, OK

_NEARBY = 3
_USUAL_SHARE = 2 / 3

RENAMED, ADDED, FAILING = "renamed", "added", "failing"


class StepChange(NamedTuple):
    kind: str
    old: str  # the step that was renamed or fails; for a new step, the one that it follows, if any
    runs: list[Occurrence]  # each holds just the steps that show the change


def is_step(step: Step, key: str) -> bool:
    return key in _names(step)


def _names(step: Step) -> set[str]:
    return {step.key, step.symbol, step.key.partition(":")[0]}


def runs_of(signature: Sequence[str], episodes: Sequence[Episode]) -> list[Occurrence]:
    """The episodes that hold most of a routine's steps."""
    return _holding(len(signature) // 2 + 1, signature, episodes)


def start_of(run: Occurrence) -> str:
    return run.steps[0].event.ts


def end_of(run: Occurrence) -> str:
    return run.steps[-1].event.ts


def _holding(least: int, signature: Sequence[str], episodes: Sequence[Episode]) -> list[Occurrence]:
    runs, wanted = [], set(signature)
    for episode in episodes:
        held = {place: keys for place, step in enumerate(episode.steps) if (keys := wanted & _names(step))}
        if held and len(set().union(*held.values())) >= least:
            runs.append(Occurrence(episode, episode.steps[min(held) : max(held) + 1]))
    return runs


def was_loaded(run: Occurrence, names: Collection[str]) -> bool:
    """A skill stays in the agent's context, so a load earlier in the session counts."""
    turn: Turn | None = run.episode.turns[-1]
    while turn and turn.following and turn.following.ts <= end_of(run):
        turn = turn.following
    while turn:
        if any(skill.target.rpartition(":")[2] in names and skill.ts <= end_of(run) for skill in turn.skills):
            return True
        turn = turn.previous
    return False


def failed_steps(run: Occurrence, signature: Sequence[str]) -> int:
    return sum(step.outcome == FAILED and any(is_step(step, key) for key in signature) for step in run.steps)


def changes_in(signature: Sequence[str], episodes: Sequence[Episode], since: str) -> list[StepChange]:
    """How the routine differs after `since`, in at least three sessions."""
    runs = _holding(len(signature) - 1, signature, episodes)
    before = [run for run in runs if run.steps[0].event.ts <= since]
    recent = [run for run in runs if run.steps[0].event.ts > since]
    earlier_keys = {step.key for episode in episodes for step in episode.steps if step.event.ts <= since}
    changes: list[StepChange] = []
    for key in filter(_is_command, signature):
        last_success = max(
            (s.event.ts for run in runs for s in run.steps if is_step(s, key) and s.outcome == OK), default=""
        )
        without = [run for run in recent if run.steps[0].event.ts > last_success]
        successors = [
            found for found in _usual_beside(without, signature) if found[0].steps[0].key not in earlier_keys
        ]
        if successors:
            changes.append(StepChange(RENAMED, key, successors[0]))
        elif _sessions(failing := _failures(key, without)) >= MIN_SESSIONS:
            changes.append(StepChange(FAILING, key, failing))
    explained = {change.runs[0].steps[0].key for change in changes}
    whole = [run for run in recent if all(any(is_step(step, key) for step in run.steps) for key in signature)]
    for found in _usual_beside(_latest(whole), signature):
        new = found[0].steps[0]
        was_usual = (
            sum(any(step.key == new.key for step in run.episode.steps) for run in before) > len(before) / 4
        )
        if new.key not in explained and not was_usual:
            changes.append(StepChange(ADDED, _preceding(found[-1], signature), found))
    return changes


def _is_command(key: str) -> bool:
    """An edit or a skill cannot fail, and no command takes its place."""
    return role_of(key) not in (Role.DOCUMENT, Role.SKILL)


def _latest(runs: list[Occurrence]) -> list[Occurrence]:
    """The runs of the last few sessions: a habit that began lately shows there."""
    sessions = list(dict.fromkeys(run.episode.session for run in reversed(runs)))[: MIN_SESSIONS + 1]
    return [run for run in runs if run.episode.session in sessions]


def _usual_beside(runs: list[Occurrence], signature: Sequence[str]) -> list[list[Occurrence]]:
    """For each other step that most of these runs hold or border on, its uses."""
    uses: dict[str, list[Occurrence]] = defaultdict(list)
    for run in runs:
        steps = [step for step in run.episode.steps if weight_of(step.key) or step in run.steps]
        first, last = steps.index(run.steps[0]), steps.index(run.steps[-1])
        nearby = {
            step.key: step
            for step in steps[max(first - _NEARBY, 0) : last + _NEARBY + 1]
            if step.outcome == OK
        }
        for key, step in nearby.items():
            if step.role is Role.SPECIFIC and not any(is_step(step, known) for known in signature):
                uses[key].append(Occurrence(run.episode, [step]))
    usual = [
        found
        for found in uses.values()
        if _sessions(found) >= MIN_SESSIONS and len(found) >= _USUAL_SHARE * len(runs)
    ]
    return sorted(usual, key=len, reverse=True)


def _failures(key: str, runs: list[Occurrence]) -> list[Occurrence]:
    found = [
        Occurrence(run.episode, [s for s in run.steps if is_step(s, key) and s.outcome == FAILED])
        for run in runs
    ]
    return [run for run in found if run.steps]


def _preceding(use: Occurrence, signature: Sequence[str]) -> str:
    earlier = use.episode.steps[: use.episode.steps.index(use.steps[0])]
    return next((key for step in reversed(earlier) for key in signature if is_step(step, key)), "")


def _sessions(runs: list[Occurrence]) -> int:
    return len({run.episode.session for run in runs})
