"""Tasks: a request that recurs in similar words, with what usually follows it."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from thrice.mining.detectors.expectations import is_expectation
from thrice.mining.detectors.routines import Occurrence, Routine, usual_order
from thrice.mining.finding import days_in
from thrice.mining.knowledge import STOCK_TERMS
from thrice.mining.language.actions import NOTES, STEP
from thrice.mining.language.wording import Phrase
from thrice.mining.steps.episodes import Episode
from thrice.mining.steps.habits import without_stock_checks
from thrice.mining.steps.roles import Role, check_of, is_act, is_distinctive, role_of
from thrice.mining.steps.turns import Turn
from thrice.mining.thresholds import (
    ALIKE,
    INSEPARABLE_SHARE,
    MANY_SESSIONS,
    MAX_STEPS,
    MIN_SESSIONS,
    USUAL_SHARE,
)
from thrice.mining.words import content_stems, words_of
from thrice.model.events import FAILED

_SURE_ACTION = 0.4
_OWN_SHARE = 0.15
_WORD_FOR_WORD = 0.8
_CHORES = ("git add", "git stash", "mkdir", "rm", "cp", "mv", "touch")
_PUBLISHING = ("git push", "gh pr create", "glab mr create")
_BRANCHING = "git checkout -b"
_PUBLISH = frozenset(("push", "pr", "mr"))
_STEP_SHARE = 0.5  # a request is answered in more ways than a routine is run


@dataclass(eq=False, kw_only=True)
class Task(Routine):
    @property
    def signature(self) -> list[str]:
        assert self.phrase is not None
        return sorted(self.own) or self.phrase.signatures[0]


def find_tasks(phrases: list[Phrase], turns: list[Turn], episodes: list[Episode]) -> list[Task]:
    finder = TaskFinder(turns, episodes)
    return [finder.task_for(phrase) for phrase in phrases if not is_expectation(phrase)]


class TaskFinder:
    def __init__(self, turns: list[Turn], episodes: list[Episode]) -> None:
        self._episodes = {turn: episode for episode in episodes for turn in episode.turns}
        self._holding: dict[str, list[Turn]] = defaultdict(list)
        for turn in turns:
            for symbol in dict.fromkeys(step.symbol for step in turn.steps):
                self._holding[symbol].append(turn)

    def task_for(self, phrase: Phrase) -> Task:
        action = phrase.action
        asked = [mention.turn for mention in phrase.mentions if not action or mention.turn in action.turns]
        runs = self.runs_after(asked + self._asked_otherwise(phrase, asked))
        own, symbols = self.steps_of(runs, _tied_to(phrase))
        return Task(
            symbols=symbols,
            own=own,
            runs=runs,
            phrase=phrase,
            occasions=[run.request for run in runs if run.request],
            quality=phrase.quality * (1.3 if own else 0.8),
            is_lead=not _is_clear(phrase, own),
            explains={s for run in runs for s in run.steps if s.symbol in own and s.outcome != FAILED}
            or {*asked},
            aliases=[
                *phrase.signatures,
                sorted(filter(is_distinctive, symbols)) if any(map(is_distinctive, own)) else [],
            ],
        )

    def runs_after(self, turns: list[Turn]) -> list[Occurrence]:
        runs = []
        for turn in sorted(turns, key=lambda turn: turn.ts):
            answer = Episode(turn.session, [turn], turn.answer(), previous=self._episodes.get(turn))
            runs.append(Occurrence(answer, answer.steps, turn.prompt))
        return runs

    def _asked_otherwise(self, phrase: Phrase, asked: list[Turn]) -> list[Turn]:
        """Turns that end in the same act, and that share only some of the words."""
        runs = self.runs_after(asked)
        acts = [symbol for symbol in self.steps_of(runs, _tied_to(phrase))[0] if is_act(symbol)]
        answered = {step for run in runs for step in run.steps}
        words = phrase.recurring_terms - STOCK_TERMS
        return [
            turn
            for turn in (self._holding[acts[-1]] if acts and not phrase.template else [])
            if answered.isdisjoint(turn.steps) and not words.isdisjoint(content_stems(turn.text))
        ]

    def steps_of(self, runs: list[Occurrence], named: set[str]) -> tuple[list[str], list[str]]:
        """Those that set it apart, and all of them, in their usual order. The request points at `named`."""
        usual = _usual_steps(runs)
        own = [symbol for symbol in usual if symbol in named or self._is_done_for(symbol, runs)]
        skills = [symbol for symbol in own if role_of(symbol) is Role.SKILL]
        if len(skills) > 2:  # the other steps are what those skills do
            usual = own = skills
        everyday = [s for s in usual if check_of(s) or not (is_distinctive(s) or role_of(s) is Role.QUERY)]
        symbols = usual_order([symbol for symbol in usual if symbol in own + everyday], runs)
        return sorted(own, key=symbols.index), symbols

    def _is_done_for(self, symbol: str, runs: list[Occurrence]) -> bool:
        """A step that is nearly always done for other reasons is no part of this job."""
        share = sum(bool(run.of(symbol)) for run in runs) / max(len(self._holding[symbol]), 1)
        return is_distinctive(symbol) and not check_of(symbol) and share >= _OWN_SHARE


def _tied_to(phrase: Phrase) -> set[str]:
    return {phrase.action.deed.what} if phrase.action and phrase.action.deed.kind == STEP else set()


def _usual_steps(runs: list[Occurrence]) -> list[str]:
    sessions: dict[str, set[str]] = defaultdict(set)
    steps = [
        step for run in runs for step in run.steps if step.outcome != FAILED and step.role is not Role.EDIT
    ]
    spelled = Counter(text for text, _ in {(step.text, step.event.session) for step in steps})
    needed = max(_STEP_SHARE * len({run.episode.session for run in runs}), MIN_SESSIONS - 1)
    for step in steps:
        # Any work moves and removes files. Only the same ones each time are this job's clean-up.
        if step.key not in _CHORES or (step.key == "rm" and spelled[step.text] >= needed):
            sessions[step.symbol].add(step.event.session)
    # "Now open a PR" goes on with any task, so it belongs only if asked for, or nearly always there.
    asked = sum(not _PUBLISH.isdisjoint(words_of(run.episode.turns[0].text)) for run in runs) > len(runs) / 2
    surely = needed if asked else max(needed, INSEPARABLE_SHARE * len({run.episode.session for run in runs}))
    usual = [s for s, found in sessions.items() if len(found) >= (surely if s in _PUBLISHING else needed)]
    if "gh pr create" in usual and len(sessions.get(_BRANCHING, ())) > 1:  # the other runs began on a branch
        usual = list(dict.fromkeys([*usual, _BRANCHING]))
    counts = {symbol: len(sessions[symbol]) for symbol in usual}
    return sorted(without_stock_checks(usual, counts), key=lambda symbol: (-counts[symbol], symbol))[
        :MAX_STEPS
    ]


def _is_clear(phrase: Phrase, own: list[str]) -> bool:
    """Whether the words name one job, and the answers agree on how it is done here."""
    action, days = phrase.action, days_in(phrase.prompts)
    if phrase.subject_share >= USUAL_SHARE and not phrase.is_lasting and phrase.cohesion < _WORD_FOR_WORD:
        return False  # one feature's work
    if not (phrase.is_lasting or phrase.sessions >= MANY_SESSIONS or (action and action.is_named)):
        return False  # the steps may only share an occasion with the words
    if phrase.asking < USUAL_SHARE and not (action and (action.is_named or phrase.sessions >= MANY_SESSIONS)):
        return False  # a remark, which the same work follows only by habit
    commands = [s for s in own if role_of(s) in (Role.SPECIFIC, Role.QUERY) and is_distinctive(s)]
    files = [symbol for symbol in own if role_of(symbol) is Role.DOCUMENT]
    files += [action.deed.what] if action and action.deed.kind == NOTES else []
    # A file deep in the tree is likely to be one feature's.
    writes = any(file.count("/") < 2 or phrase.is_lasting for file in files)
    acts = any(map(is_act, commands))
    reads = sum(role_of(symbol) is Role.QUERY for symbol in commands) > (
        not phrase.is_verbatim or phrase.substance < 1
    )
    teaches = acts or reads or writes
    is_tied = (
        action is not None
        and action.strength >= _SURE_ACTION
        and (action.is_named or (len(commands) > 1 and phrase.cohesion >= ALIKE / 2))
    )
    # With no telling step, the request itself has to say enough to be worth keeping.
    is_detailed = bool(phrase.template) and days > 1 and phrase.is_lasting
    return bool(teaches and (is_tied or (phrase.is_verbatim and phrase.substance >= ALIKE))) or (
        phrase.is_verbatim and is_detailed
    )
