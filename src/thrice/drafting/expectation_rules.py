"""Writes an expectation as a rule that quotes the person."""

import re

from thrice.drafting.evidence import Rule, rule_candidate
from thrice.drafting.markdown import code, quoted
from thrice.drafting.quotes import asked_for, citations_for, other_quotes, request_in, sentences_for
from thrice.drafting.shared_form import shared_command
from thrice.mining.detectors.expectations import Expectation
from thrice.mining.knowledge import STOCK_TERMS
from thrice.mining.language.actions import FLAG, NOTES, TESTS, Action, deeds_of
from thrice.mining.language.phrases import Phrase
from thrice.mining.steps.roles import EDIT_CODE, USE_SKILL, Role, role_of
from thrice.model.candidates import EXPECTATION, Candidate
from thrice.text import join_words

_OPENS_A_PR = ("gh pr create", "glab mr create")
_HANDING_IN = {
    "commit": "Before you commit",
    "push": "Before you push",
    "pr": "Before you open a pull request",
}


def describe_expectation(expectation: Expectation) -> Candidate:
    phrase = expectation.phrase
    sentences = sentences_for(phrase)
    action = phrase.action if phrase.action and phrase.action.is_named and not phrase.template else None
    when = _occasion(expectation, action)
    said = join_words([*map(quoted, sentences)])
    if practice := _practice(action):
        text = f"{when}, {practice} without being asked. The user otherwise has to say {said}."
    else:
        text = f"{when}, do what the user otherwise has to ask for: {said}."
    is_flag = action is not None and action.deed.kind == FLAG
    title = f"{practice} to {action.deed.what}" if action and is_flag else request_in(phrase)
    rule = Rule(title.replace("`", ""), text, when, re.findall("`([^`]+)`", practice))
    members = citations_for(phrase)
    candidate = rule_candidate(EXPECTATION, expectation, rule, members)
    candidate.why = asked_for(expectation.occasions)
    candidate.plan.quotes = sentences
    candidate.plan.observations = other_quotes(phrase, sentences) if expectation.is_lead else []
    candidate.sample.prompt = phrase.quotable[0].sentence
    candidate.sample.ts, candidate.sample.session = (
        phrase.quotable[0].prompt.ts,
        phrase.quotable[0].turn.session,
    )
    if not practice and not _stands_alone(phrase):
        candidate.flaws.append("You only ever asked for it in a sentence that asks for other things too.")
    return candidate


def _stands_alone(phrase: Phrase) -> bool:
    best = phrase.quotable[0]
    is_recurring = sum(mention.sentence_terms == best.sentence_terms for mention in phrase.mentions) > 1
    return is_recurring or best.sentence_terms - best.terms <= STOCK_TERMS - _HANDING_IN.keys()


def _occasion(expectation: Expectation, action: Action | None) -> str:
    if action and action.deed.kind == FLAG:
        return f"When you run {code(action.deed.what)}"
    mentions = expectation.phrase.mentions
    for term, occasion in _HANDING_IN.items():
        is_said = re.search(rf"(?i)\bbefore (?:\w+ )?{term}", expectation.phrase.quotable[0].sentence)
        if is_said or sum(term in m.sentence_terms - m.terms for m in mentions) >= len(mentions) / 2:
            return occasion
    before = [{step.key for step in m.turn.previous.steps} for m in mentions if m.turn.previous]
    if sum(not keys.isdisjoint(_OPENS_A_PR) for keys in before) > len(mentions) / 2:
        return "After you open a pull request"
    return "Before you hand back a change" if expectation.is_after_work else "When you take on a request"


def _practice(action: Action | None) -> str:
    """What the agent did about it; "" where that was no one thing."""
    if action is None:
        return ""
    kind, what, flag = action.deed
    if kind == FLAG:
        return f"pass {code(flag)}"
    if kind == TESTS:
        return "add or update its tests"
    if kind == NOTES:
        return f"update the file for this work under {code(what)}"
    if role_of(what) is Role.DOCUMENT:
        return f"update {code(what.removeprefix(EDIT_CODE))}"
    if role_of(what) is Role.SKILL:
        return f"use the {code(what.removeprefix(USE_SKILL))} skill"
    steps = [step for turn in action.turns for step in turn.answer() if action.deed in deeds_of(step)]
    return f"run {code(shared_command(steps))}"
