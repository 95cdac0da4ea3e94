"""Writes an expectation as a rule that quotes the person."""

import re
from collections import defaultdict

from thrice.drafting.evidence import Rule, rule_candidate
from thrice.drafting.markdown import code, quoted
from thrice.drafting.quotes import asked_for, citations_for, general, other_quotes, request_in, sentences_for
from thrice.drafting.shared_form import shared_command
from thrice.mining.detectors.expectations import Expectation
from thrice.mining.finding import sessions_in
from thrice.mining.knowledge import STOCK_TERMS
from thrice.mining.language.actions import FLAG, NOTES, TESTS, Action, deeds_of
from thrice.mining.language.sentences import sentences_of
from thrice.mining.language.wording import Phrase
from thrice.mining.steps.reader import Step
from thrice.mining.steps.roles import EDIT_CODE, USE_SKILL, Role, is_distinctive, role_of
from thrice.mining.thresholds import ALIKE, INSEPARABLE_SHARE, MIN_SESSIONS, OPTIONAL_SHARE
from thrice.mining.words import jaccard, words_of
from thrice.model.candidates import EXPECTATION, Candidate
from thrice.model.events import FAILED
from thrice.text import join_words, slug

_MAX_ANSWERS = 3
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
        text = f"{when}, {practice} without being asked."
        is_typical = phrase.cohesion >= ALIKE / 2 or expectation.is_lead
        text += f" The user otherwise has to say {said}." if is_typical else " The user keeps having to ask."
    else:
        text = f"{when}, do what the user otherwise has to ask for: {said}."
    if not action and (deed := phrase.action and phrase.action.deed) and role_of(deed.what) is Role.DOCUMENT:
        text += f" That has meant editing {code(deed.what.removeprefix(EDIT_CODE))}."
    is_flag = action is not None and action.deed.kind == FLAG
    title = f"{practice} to {action.deed.what}" if action and is_flag else request_in(phrase)
    title = (
        "Add tests with each change"
        if action and action.deed.kind == TESTS and not expectation.is_lead
        else title
    )
    if not slug(title):  # a short clause of another script may be only half of the wish
        title = sentences[0].rstrip("。.")
    rule = Rule(title.replace("`", ""), text, when, re.findall("`([^`]+)`", practice))
    members = citations_for(phrase)
    candidate = rule_candidate(EXPECTATION, expectation, rule, members)
    candidate.why = asked_for(expectation.occasions)
    candidate.plan.quotes = sentences
    candidate.plan.observations = (
        other_quotes(phrase, sentences) + _answers(phrase) if expectation.is_lead else []
    )
    candidate.sample.prompt = phrase.quotable[0].sentence
    candidate.sample.ts, candidate.sample.session = (
        phrase.quotable[0].prompt.ts,
        phrase.quotable[0].turn.session,
    )
    if not practice and not _stands_alone(phrase):
        candidate.flaws.append("You only ever asked for it in a sentence that asks for other things too.")
    return candidate


def _answers(phrase: Phrase) -> list[str]:
    """For a lead: what the agent usually did about it."""
    done: dict[str, list[Step]] = defaultdict(list)
    for step in (step for mention in phrase.mentions for step in mention.turn.steps):
        if is_distinctive(step.key) and step.outcome != FAILED:
            done[step.symbol].append(step)
    sessions = {symbol: sessions_in(step.event for step in steps) for symbol, steps in done.items()}
    usual = [
        s
        for s in sorted(done, key=lambda s: (-sessions[s], s))
        if sessions[s] >= max(2, OPTIONAL_SHARE * phrase.sessions)
    ]
    return [
        f"What followed in {sessions[s]} sessions: {code(shared_command(done[s]))}"
        for s in usual[:_MAX_ANSWERS]
    ]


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
    if request := _usual_request(expectation.phrase):
        return f"When the user says something like {quoted(general(request))}"
    answered = [mention.turn.previous for mention in mentions if mention.turn.previous]
    edited = sum(any(step.is_edit for step in turn.steps) for turn in answered)
    if expectation.is_after_work and (action or edited >= len(mentions) / 2):
        return "Before you hand back a change"
    if (
        not action
        and sum(m.is_first and m.turn.previous is not None and m.sentence == m.turn.text for m in mentions)
        > len(mentions) / 2
    ):
        return "Wherever it applies"  # said by itself, about something that the log does not keep
    is_talk = sum(
        not any(step.is_edit for step in m.turn.steps) for m in mentions
    ) >= INSEPARABLE_SHARE * len(mentions)
    return (
        "When you are asked to look into something"
        if is_talk and not action
        else "When you take on a request"
    )


def _usual_request(phrase: Phrase) -> str:
    """The sentence that opens most of the prompts that it rides on; "" where they differ."""
    firsts = [(sentences_of(mention.turn.text)[0], mention.sentence) for mention in phrase.mentions]
    others = [first for first, own in firsts if first != own and first not in phrase.template]
    alike = {
        one: sum(jaccard({*words_of(one)}, {*words_of(other)}) >= ALIKE for other in others) for one in others
    }
    best = max(alike, key=lambda one: (alike[one], -len(one)), default="")
    return best if best and alike[best] >= max(MIN_SESSIONS, len(phrase.mentions) / 2) else ""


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
