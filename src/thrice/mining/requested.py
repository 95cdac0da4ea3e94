"""The routine in turns that the person picked out, however few they are."""

import re
from collections import Counter
from dataclasses import dataclass

from thrice.mining.detectors.routines import Occurrence, usual_order
from thrice.mining.detectors.tasks import Task, TaskFinder
from thrice.mining.run import Work
from thrice.mining.steps.episodes import Episode
from thrice.mining.steps.reader import Step
from thrice.mining.steps.roles import STAGE_MARK, Role, check_of, is_act, is_distinctive, role_of, weight_of
from thrice.mining.steps.shell import unquote
from thrice.mining.steps.turns import Turn, is_assent
from thrice.mining.thresholds import MAX_STEPS
from thrice.mining.topics import Topic
from thrice.model.events import FAILED, SUBAGENT, actor_of

_UNDOING = ("git restore", "git checkout", "git reset", "git clean", "git stash")
_MAX_QUERIES = 2


@dataclass(eq=False, kw_only=True)
class Requested(Task):
    wish: str  # the topic, or the session's id

    @property
    def signature(self) -> list[str]:
        return sorted(self.own) or [f"asked: {self.wish}"]


def routine_about(topic: Topic, turns: list[Turn], work: Work) -> Requested:
    """What the turns have in common. Where that is nothing, the fullest of them stands for the topic."""
    finder = TaskFinder(work.turns, work.episodes)
    going_on = {turn.following for turn in turns if turn.following and turn.following.continues}
    runs = finder.runs_after([turn for turn in turns if turn not in going_on])
    named = {
        step.symbol for run in runs for step in run.steps if is_distinctive(step.key) and topic.names(step)
    }
    if len({run.episode.session for run in runs}) > 1:
        own, symbols = finder.steps_of(runs, named)
        if own or not any(is_distinctive(step.key) for run in runs for step in run.steps):
            return _requested(topic.text, own, symbols, runs)
    fullest = max(
        reversed(runs), key=lambda run: (len(named.intersection(_kept(run.steps))), len(_kept(run.steps)))
    )
    return _from_one_run(topic.text, fullest)


def routine_of_session(turns: list[Turn]) -> Requested:
    steps = [step for turn in turns for step in turn.steps]
    request = next((turn.prompt for turn in turns if turn.prompt and not is_assent(turn.text)), None)
    return _from_one_run(
        turns[0].session, Occurrence(Episode(turns[0].session, turns, steps), steps, request)
    )


def _from_one_run(wish: str, run: Occurrence) -> Requested:
    _tell_apart(run.steps)
    symbols = _kept(run.steps)
    run.steps = _without_undone(run.steps)
    own = [symbol for symbol in symbols if is_distinctive(symbol) and not check_of(symbol)]
    return _requested(wish, own or list(filter(is_distinctive, symbols)), usual_order(symbols, [run]), [run])


def _requested(wish: str, own: list[str], symbols: list[str], runs: list[Occurrence]) -> Requested:
    requests = (
        run.request or (run.episode.skills or [s.event for s in run.episode.steps])[0] for run in runs
    )
    return Requested(wish=wish, own=own, symbols=symbols, runs=runs, occasions=[*requests], is_lead=True)


def _tell_apart(steps: list[Step]) -> None:
    """One run is too little to learn subcommands from, so the first plain word is taken for one."""
    words = {step: _plain_argument(step) for step in steps if is_act(step.key) and step.symbol == step.key}
    for step, word in words.items():
        if word and any(other.key == step.key and words[other] != word for other in words):
            step.symbol = f"{step.key}{STAGE_MARK}{word}"


def _plain_argument(step: Step) -> str:
    rest = step.command.words[step.reading.key_places[-1] + 1 :] if step.command and step.reading else []
    return next((word for word in rest if re.fullmatch(r"[a-z][a-z:_-]*", word)), "")


def _kept(steps: list[Step]) -> list[str]:
    """The steps worth writing down: those that worked in the end, less searches and a subagent's work."""
    steps = _without_undone(steps)
    own = [step for step in steps if actor_of(step.event) != SUBAGENT]
    steps = own if any(is_distinctive(step.key) for step in own) else steps
    last = {step.symbol: step for step in steps}
    symbols = [
        symbol
        for symbol, step in last.items()
        if step.outcome != FAILED and (weight_of(symbol) or symbol == "git commit")
    ]
    uses = Counter(step.symbol for step in steps)
    queries = [symbol for symbol in symbols if role_of(symbol) is Role.QUERY]
    symbols = [symbol for symbol in symbols if symbol not in queries[_MAX_QUERIES:]]
    best = sorted(symbols, key=lambda symbol: (-(weight_of(symbol) or 1), -uses[symbol]))[:MAX_STEPS]
    return [symbol for symbol in symbols if symbol in best]


def _without_undone(steps: list[Step]) -> list[Step]:
    """Leaves out edits that git took back, and installs or additions that were removed again."""
    kept: list[Step] = []
    for step in steps:
        words = {unquote(word) for word in step.command.words[1:]} if step.command else set()
        if step.outcome == FAILED:
            kept.append(step)
        elif step.key in _UNDOING or step.key == "rm":
            kept = [s for s in kept if not (s.is_edit and (s.path in words or words & {".", "--hard"}))]
        elif undone := [earlier for earlier in kept if _takes_back(step, earlier)]:
            kept = [earlier for earlier in kept if earlier not in undone]
        else:
            kept.append(step)
    return kept


def _takes_back(step: Step, earlier: Step) -> bool:
    if not (step.command and earlier.command and step.key and earlier.key):
        return False
    ours, theirs = step.key.split(), earlier.key.split()
    is_opposite = ours[-1] in ("remove", "uninstall", "rm") and theirs[-1] in ("add", "install")
    return is_opposite and ours[:-1] == theirs[:-1] and step.command.words[-1] in earlier.command.words
