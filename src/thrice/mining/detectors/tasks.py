"""Tasks: a request that recurs in similar words, with what usually follows it."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from thrice.mining.detectors.expectations import is_expectation
from thrice.mining.detectors.routines import Occurrence, Routine, usual_order, without_stock_checks
from thrice.mining.finding import days_in
from thrice.mining.language.actions import NOTES, STEP, Deed
from thrice.mining.language.phrases import Phrase
from thrice.mining.steps.episodes import Episode
from thrice.mining.steps.roles import Role, check_of, is_distinctive, role_of
from thrice.mining.steps.turns import Turn
from thrice.mining.thresholds import ALIKE, MAX_STEPS, MIN_SESSIONS, USUAL_SHARE
from thrice.model.events import FAILED

_SURE_ACTION = 0.4
_OWN_SHARE = 0.15
_WORD_FOR_WORD = 0.8
_CHORES = ("git add", "git stash", "mkdir", "rm", "cp", "mv", "touch")
_STEP_SHARE = 0.5  # a request is answered in more ways than a routine is run


@dataclass(eq=False, kw_only=True)
class Task(Routine):
    @property
    def signature(self) -> list[str]:
        assert self.phrase is not None
        return sorted(self.own) or self.phrase.signatures[0]


def find_tasks(phrases: list[Phrase], turns: list[Turn]) -> list[Task]:
    uses = Counter(symbol for turn in turns for symbol in {step.symbol for step in turn.steps})
    return [_task(phrase, uses) for phrase in phrases if not is_expectation(phrase)]


def _task(phrase: Phrase, uses: Counter[str]) -> Task:
    """`uses` counts the turns that hold each step."""
    action = phrase.action
    mentions = [mention for mention in phrase.mentions if not action or mention.turn in action.turns]
    runs = [
        Occurrence(Episode(m.turn.session, [m.turn], steps := m.turn.answer()), steps, m.prompt)
        for m in sorted(mentions, key=lambda mention: mention.prompt.ts)
    ]
    usual = without_stock_checks(_usual_steps(runs))
    # A step that is mostly done for other reasons is no part of this job.
    own = [
        symbol
        for symbol in usual
        if (action and action.deed == Deed(STEP, symbol))
        or (
            is_distinctive(symbol)
            and not check_of(symbol)
            and sum(bool(run.of(symbol)) for run in runs) >= _OWN_SHARE * uses[symbol]
        )
    ]
    skills = [symbol for symbol in own if role_of(symbol) is Role.SKILL]
    if len(skills) > 2:  # the other steps are what those skills do
        usual = own = skills
    everyday = [s for s in usual if check_of(s) or not (is_distinctive(s) or role_of(s) is Role.QUERY)]
    symbols = usual_order([symbol for symbol in usual if symbol in own + everyday], runs)
    own.sort(key=symbols.index)
    return Task(
        symbols=symbols,
        own=own,
        runs=runs,
        phrase=phrase,
        occasions=[mention.prompt for mention in mentions],
        quality=phrase.quality * (1.3 if own else 0.8),
        is_lead=not _is_clear(phrase, own),
        explains={step for run in runs for step in run.steps if step.symbol in own and step.outcome != FAILED}
        or {mention.turn for mention in mentions},
        aliases=[*phrase.signatures, sorted(filter(is_distinctive, symbols))],
    )


def _usual_steps(runs: list[Occurrence]) -> list[str]:
    sessions: dict[str, set[str]] = defaultdict(set)
    for run in runs:
        for step in run.steps:
            is_chore = step.role is Role.EDIT or (step.role is Role.FILLER and step.key in _CHORES)
            if step.outcome != FAILED and not is_chore:
                sessions[step.symbol].add(step.event.session)
    needed = max(_STEP_SHARE * len({run.episode.session for run in runs}), MIN_SESSIONS - 1)
    usual = [symbol for symbol, found in sessions.items() if len(found) >= needed]
    return sorted(usual, key=lambda symbol: (-len(sessions[symbol]), symbol))[:MAX_STEPS]


def _is_clear(phrase: Phrase, own: list[str]) -> bool:
    """Whether the words name one job, and the answers agree on how it is done here."""
    action, days = phrase.action, days_in(phrase.prompts)
    if phrase.subject_share >= USUAL_SHARE and not phrase.is_lasting and phrase.cohesion < _WORD_FOR_WORD:
        return False  # one feature's work
    commands = [s for s in own if role_of(s) in (Role.SPECIFIC, Role.QUERY) and is_distinctive(s)]
    files = [symbol for symbol in own if role_of(symbol) is Role.DOCUMENT]
    files += [action.deed.what] if action and action.deed.kind == NOTES else []
    # A file deep in the tree is likely to be one feature's.
    writes = any(file.count("/") < 2 or phrase.is_lasting for file in files)
    acts = any(role_of(symbol) is Role.SPECIFIC and not check_of(symbol) for symbol in commands)
    reads = sum(role_of(symbol) is Role.QUERY for symbol in commands) > (
        not phrase.is_verbatim or phrase.substance < 1
    )
    teaches = acts or reads or writes
    is_tied = (
        action is not None and action.strength >= _SURE_ACTION and (action.is_named or len(commands) > 1)
    )
    # With no telling step, the request itself has to say enough to be worth keeping.
    is_detailed = bool(phrase.template) and days > 1
    return bool(teaches and (is_tied or (phrase.is_verbatim and phrase.substance >= ALIKE))) or (
        phrase.is_verbatim and is_detailed
    )
