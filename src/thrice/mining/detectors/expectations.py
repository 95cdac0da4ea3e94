"""Expectations: what the person keeps adding to a request, or asking for once the agent has finished."""

from dataclasses import dataclass
from statistics import median

from thrice.mining.finding import Finding, days_in
from thrice.mining.knowledge import DELETES, IMPERATIVES, IRREVERSIBLE, PUBLISHES
from thrice.mining.language.actions import FLAG, NOTES, STEP, TESTS, Action, deeds_of
from thrice.mining.language.sentences import Form, bare_request
from thrice.mining.language.wording import Phrase
from thrice.mining.steps.roles import Role, check_of, risk_of, role_of
from thrice.mining.thresholds import ALIKE, FULL_SPREAD_DAYS, MANY_SESSIONS, MIN_SESSIONS, USUAL_SHARE
from thrice.mining.words import content_stems, words_of
from thrice.text import stem

_SURE_ACTION = 0.4
_SURE_SUBSTANCE = 0.8
_SELDOM = 0.2
_CONSENTED = DELETES | PUBLISHES | IRREVERSIBLE | {"clean", "cleanup", "merge", "rebase", "pull", "close"}


@dataclass(eq=False, kw_only=True)
class Expectation(Finding):
    phrase: Phrase
    is_after_work: bool  # asked once files had changed, and not along with the request

    @property
    def signature(self) -> list[str]:
        return self.phrase.signatures[0]


def find_expectations(phrases: list[Phrase]) -> list[Expectation]:
    return [_expectation(phrase) for phrase in phrases if is_expectation(phrase)]


def is_expectation(phrase: Phrase) -> bool:
    """A task is what a prompt is about. An expectation rides on another request, or points at an omission."""
    deed = phrase.action.deed if phrase.action else None
    if phrase.action and phrase.action.is_named and phrase.action.deed.kind in (FLAG, TESTS):
        return True
    if _needs_consent(phrase):
        return False
    is_rider = phrase.share(sum(mention.is_first for mention in phrase.mentions)) < 1 - USUAL_SHARE
    is_reminder = phrase.share(sum(mention.form is Form.REMINDER for mention in phrase.mentions)) >= 0.3
    if phrase.template:
        is_job = bool(
            phrase.action and phrase.action.is_named and deed and deed.kind == STEP and _is_work(deed.what)
        )
        return not (phrase.opens_prompt or is_job)
    if deed and deed.kind == STEP and _is_work(deed.what):
        return is_reminder
    if phrase.action and deed and deed.kind == NOTES and not is_rider:
        notes = [step for turn in phrase.action.turns for step in turn.answer() if deed in deeds_of(step)]
        return sum(bool(step.event.payload.get("new")) for step in notes) < len(phrase.action.turns) / 2
    is_manner = (
        len(phrase.anchor) > 1 and phrase.sessions >= 2 * MIN_SESSIONS and not _is_whole_prompt(phrase)
    )
    return is_rider or is_reminder or is_manner or _is_after_work(phrase)


def _needs_consent(phrase: Phrase) -> bool:
    """What deletes, merges or publishes is done when it is asked for, and never as a standing rule."""
    words = words_of(bare_request(phrase.typical.clause))
    return phrase.typical.form is Form.ORDER and not _CONSENTED.isdisjoint(words[:1])


def _is_whole_prompt(phrase: Phrase) -> bool:
    lengths = [len(content_stems(mention.turn.text)) for mention in phrase.mentions]
    return median(lengths) <= 2 * len(phrase.typical.terms)


def _is_work(symbol: str) -> bool:
    return role_of(symbol) is not Role.DOCUMENT and not check_of(symbol)


def _is_after_work(phrase: Phrase) -> bool:
    return phrase.share(sum(mention.turn.follows_work for mention in phrase.mentions)) >= USUAL_SHARE


def _expectation(phrase: Phrase) -> Expectation:
    action = phrase.action
    done = (
        {s for turn in action.turns for s in turn.answer() if action.deed in deeds_of(s)} if action else set()
    )
    return Expectation(
        phrase=phrase,
        is_after_work=_is_after_work(phrase),
        occasions=phrase.prompts,
        quality=phrase.quality**0.75 * 1.2 * phrase.asking,
        is_lead=not _is_clear(phrase),
        explains={*done} if action and action.deed.kind == STEP else {m.turn for m in phrase.mentions},
        aliases=phrase.signatures[1:] + _as_routine(action),
    )


def _as_routine(action: Action | None) -> list[list[str]]:
    """The step with what hands it in. A decision on that routine is one on this wish."""
    if action is None or not action.is_named or action.deed.kind not in (STEP, FLAG):
        return []
    return [sorted({action.deed.what, "git push" if action.deed.kind == FLAG else "git commit"})]


def _is_clear(phrase: Phrase) -> bool:
    """Whether it can be told to an agent as it stands: doing it unasked must be both wanted and harmless."""
    action = phrase.action
    if days_in(phrase.prompts) < 2 or not phrase.is_lasting or phrase.quotable[0].form is Form.REMARK:
        return False
    if action and action.deed.kind == STEP and (risk_of(action.deed.what) or check_of(action.deed.what)):
        return False
    asked = words_of(phrase.quotable[0].sentence.partition(" before ")[0])
    if not _CONSENTED.isdisjoint(asked) and not (action and action.is_named):
        return False
    is_often = phrase.sessions >= MANY_SESSIONS
    if action and action.is_named and phrase.asking >= USUAL_SHARE:
        # Tests are asked for in ever new words. Anything else has to be asked for in much the same.
        if is_often and action.deed.kind == TESTS:
            return True
        if action.strength >= _SURE_ACTION and phrase.cohesion >= ALIKE / 2:
            return action.deed.kind != STEP or role_of(action.deed.what) is not Role.FLOW
    is_persistent = (
        phrase.sessions >= 2 * MIN_SESSIONS
        and phrase.verbatim_sessions >= MIN_SESSIONS
        and days_in(phrase.prompts) >= FULL_SPREAD_DAYS
    )
    has_object = not set(map(stem, IMPERATIVES)).issuperset(phrase.anchor)
    is_steady = phrase.is_verbatim or (is_persistent and has_object and phrase.cohesion >= 0.8 * ALIKE)
    is_about_code = phrase.subject_share >= (USUAL_SHARE if phrase.is_verbatim else _SELDOM)
    return (
        is_steady
        and not is_about_code
        and phrase.substance >= _SURE_SUBSTANCE
        and phrase.asking >= USUAL_SHARE
    )
