"""Finds what the person keeps saying: one term, or two close together, that three sessions share."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from math import log

from thrice.mining import knowledge
from thrice.mining.chance import beats_chance
from thrice.mining.finding import days_in
from thrice.mining.language.actions import Actions
from thrice.mining.language.sentences import Form, bare_request, clauses_of, form_of, is_prose, sentences_of
from thrice.mining.language.terms import Lexicon
from thrice.mining.language.wording import THEME, Mention, Phrase, rank
from thrice.mining.steps.turns import Turn, is_assent
from thrice.mining.thresholds import (
    ALIKE,
    ENOUGH_SUBSTANCE,
    FULL_SPREAD_DAYS,
    INSEPARABLE_SHARE,
    MAX_SENTENCES,
    MAX_TERM_DISTANCE,
    MIN_PHRASE_QUALITY,
    MIN_SESSIONS,
    SAME_EVIDENCE,
    USUAL_SHARE,
)
from thrice.mining.timeline import Timeline

_MAX_SENTENCE_CHARACTERS = 400
_RARE_WEIGHT = 3.5  # that of a word which the lists do not have
_ROLE_PROMPT = re.compile(r"(?s)You are .{300}")  # a program's instructions to its agent
_STEADY_SHARE = 0.75
_TEMPLATE_TERMS = 12  # one sentence this long is a set of instructions too
_ABOUT_CHECKS = re.compile(r"(?i)(?:fix|run|rerun)\b")
_TYPICAL_SHARE = 0.4  # a word is typical of a phrase from this share of its sessions on


def find_phrases(turns: list[Turn]) -> list[Phrase]:
    """Best first. Each request is found once, however many of its words recur."""
    spoken = [
        turn
        for turn in turns
        if turn.prompt and not is_assent(turn.text) and not _ROLE_PROMPT.match(turn.text)
        if turn.steps or not turn.runs_thrice  # reviewing drafts must not give more of them
    ]
    if len({turn.session for turn in spoken}) < MIN_SESSIONS:
        return []
    lexicon = Lexicon((turn.session, turn.text) for turn in spoken)
    builder = _Builder(lexicon, Actions(spoken, turns), Timeline(turns))
    phrases = [
        builder.phrase(anchor, mentions)
        for anchor, found in _anchored(spoken, lexicon).items()
        if not knowledge.STOCK_TERMS.issuperset(anchor)
        for mentions in _with_and_without_remarks(found)
        if len({mention.turn.session for mention in mentions}) >= MIN_SESSIONS
    ]
    good = [phrase for phrase in phrases if phrase.quality >= MIN_PHRASE_QUALITY]
    ranked = sorted(good, key=lambda phrase: (-_standing(phrase), phrase.anchor))
    return _distinct(ranked, lexicon)


def _with_and_without_remarks(mentions: list[Mention]) -> list[list[Mention]]:
    """A remark may stand for a request ("the build is red"), or only share a word with one."""
    requests = [mention for mention in mentions if mention.form is not Form.REMARK]
    return [mentions, requests] if len(requests) < len(mentions) else [mentions]


def _anchored(turns: list[Turn], lexicon: Lexicon) -> dict[tuple[str, ...], list[Mention]]:
    found: dict[tuple[str, ...], list[Mention]] = defaultdict(list)
    clauses = 0
    for turn in turns:
        for mention, terms in _mentions(turn, lexicon):
            # "Fix the tests" is another request than "add tests", so its noun anchors nothing by itself.
            is_about_checks = _ABOUT_CHECKS.match(bare_request(mention.clause))
            alone = (term for term in terms if not (is_about_checks and term in knowledge.CHECK_OF_WORD))
            anchors: set[tuple[str, ...]] = {(term,) for term in alone}
            anchors |= {(THEME + knowledge.CRAFT[term],) for (term,) in anchors if term in knowledge.CRAFT}
            for place, term in enumerate(terms):
                near = terms[place + 1 : place + 1 + MAX_TERM_DISTANCE]
                anchors.update(tuple(sorted((term, other))) for other in near if other != term)
            for anchor in anchors:
                found[anchor].append(mention)
            clauses += 1
    return {anchor: mentions for anchor, mentions in found.items() if _holds_together(anchor, found, clauses)}


def _holds_together(
    anchor: tuple[str, ...], found: dict[tuple[str, ...], list[Mention]], clauses: int
) -> bool:
    """Two words that are each said all the time meet by chance."""
    together = len(found[anchor])
    if together < MIN_SESSIONS or len(anchor) == 1:
        return together >= MIN_SESSIONS
    rarer, commoner = sorted(max(len(found.get((term,), ())), together) for term in anchor)
    return together >= INSEPARABLE_SHARE * rarer or beats_chance(together, rarer, commoner / clauses, 1)


def _sentences(turn: Turn) -> list[str]:
    sentences = [s for s in sentences_of(turn.text) if len(s) <= _MAX_SENTENCE_CHARACTERS and is_prose(s)]
    del sentences[MAX_SENTENCES // 2 : -MAX_SENTENCES // 2]
    return sentences


def _with_template(phrase: Phrase, lexicon: Lexicon) -> Phrase:
    """Looks for other sentences that are nearly always typed with it."""
    prompts = [frozenset(lexicon.terms(mention.turn.text)) for mention in phrase.mentions]
    counts = Counter(term for terms in prompts for term in terms)

    def is_steady(sentence: str) -> bool:
        terms = set(lexicon.terms(sentence))
        steady = {term for term in terms if counts[term] >= max(USUAL_SHARE * len(prompts), MIN_SESSIONS)}
        return len(steady) > 1 and lexicon.weight(steady) >= _STEADY_SHARE * lexicon.weight(terms)

    for mention in phrase.quotable[:5]:
        sentences = _sentences(mention.turn)
        steady = [sentence for sentence in sentences if is_steady(sentence)]
        is_long = len(steady) > 1 or len(mention.sentence_terms) >= _TEMPLATE_TERMS
        if is_long and len(steady) > len(phrase.template) and mention.sentence in steady:
            phrase.template, phrase.opens_prompt = steady, steady[0] == sentences[0]
    return phrase


def _mentions(turn: Turn, lexicon: Lexicon) -> Iterator[tuple[Mention, list[str]]]:
    assert turn.prompt is not None
    is_first = True
    for sentence in _sentences(turn):
        is_english = lexicon.is_english(sentence)
        whole = frozenset(lexicon.terms(sentence))
        for clause in clauses_of(sentence):
            if terms := lexicon.terms(clause):
                form = form_of(clause, is_english=is_english)
                yield (
                    Mention(turn, turn.prompt, sentence, clause, frozenset(terms), whole, form, is_first),
                    terms,
                )
                is_first = is_first and is_assent(clause)


class _Builder:
    def __init__(self, lexicon: Lexicon, actions: Actions, timeline: Timeline) -> None:
        self._lexicon, self._actions, self._timeline = lexicon, actions, timeline

    def phrase(self, anchor: tuple[str, ...], mentions: list[Mention]) -> Phrase:
        lexicon = self._lexicon
        sessions = {mention.turn.session for mention in mentions}
        uses = Counter(term for _, term in {(m.turn.session, term) for m in mentions for term in m.terms})
        around = Counter(t for _, t in {(m.turn.session, t) for m in mentions for t in m.sentence_terms})
        fits = {
            term: lexicon.weight([term]) * (n / len(sessions) - _TYPICAL_SHARE) for term, n in around.items()
        }
        best: dict[Turn, Mention] = {}
        for mention in sorted(mentions, key=lambda mention: rank(mention, mention.terms, fits)):
            best.setdefault(mention.turn, mention)
        ranked = list(best.values())
        core = {term for term, count in uses.items() if count >= USUAL_SHARE * len(sessions)}
        # Two plain words that stay together in session after session say as much as a rare one.
        insistence = 1 + log(len(sessions) / MIN_SESSIONS) / 2 if len(anchor) > 1 else 1
        named_checks = knowledge.CHECK_OF_WORD.keys() if _ABOUT_CHECKS.match(ranked[0].clause) else set()
        return Phrase(
            anchor,
            ranked,
            [lexicon.likeness(ranked[0].terms, mention.terms) for mention in ranked],
            min(lexicon.weight(core - knowledge.STOCK_TERMS) * insistence / ENOUGH_SUBSTANCE, 1),
            self._actions.following([mention.turn for mention in ranked], core - named_checks),
            self._actions.subject_share(
                sessions, set(anchor) - knowledge.STOCK_TERMS - knowledge.CRAFT.keys()
            ),
            self._timeline.is_lasting([mention.prompt for mention in ranked]),
            min(lexicon.weight(set(anchor) - knowledge.STOCK_TERMS) / _RARE_WEIGHT, 1),
            fits,
        )


def _standing(phrase: Phrase) -> float:
    spread = min(days_in(phrase.prompts) / FULL_SPREAD_DAYS, 1)
    exactness = ALIKE if phrase.anchor[0].startswith(THEME) else 1  # the person's own word comes first
    return round(phrase.quality * log(phrase.sessions) * (1 + spread) * exactness, 6)


def _distinct(ranked: list[Phrase], lexicon: Lexicon) -> list[Phrase]:
    kept: dict[Phrase, int] = {}  # each with its place
    kept_with: dict[Turn | str, set[Phrase]] = defaultdict(set)  # by each of their turns and sentences
    owners: dict[tuple[Turn, str], Phrase] = {}  # by sentence
    for phrase in ranked:
        sentences = [(mention.turn, mention.sentence) for mention in phrase.mentions]
        sharing = Counter(owners[sentence] for sentence in sentences if sentence in owners)
        near = sorted(set(sharing).union(*(kept_with[part] for part in _parts(phrase))), key=kept.__getitem__)
        whole = next((other for other in near if _is_part_of(phrase, other, sharing[other])), None)
        if whole:
            whole.other_anchors.append(phrase.anchor)
        elif (
            phrase.share(sum(n for other, n in sharing.items() if other.quality >= phrase.quality))
            >= SAME_EVIDENCE
        ):
            continue
        else:
            kept[_with_template(phrase, lexicon)] = len(kept)
            for part in _parts(phrase):
                kept_with[part].add(phrase)
        for sentence in sentences:
            owners.setdefault(sentence, whole or phrase)
    return list(kept)


def _parts(phrase: Phrase) -> set[Turn | str]:
    return {*phrase.template, *(m.turn for m in phrase.mentions), *(m.sentence for m in phrase.mentions)}


def _is_part_of(phrase: Phrase, other: Phrase, shared_sentences: int) -> bool:
    """Whether it is a looser form of the other, or nearly always typed with it."""
    if phrase.quotable[0].sentence == other.quotable[0].sentence:
        return True
    if any(mention.sentence in other.template for mention in phrase.mentions[:3]):
        return True
    if other.share(shared_sentences) >= SAME_EVIDENCE and set(phrase.anchor) & set(other.anchor):
        return True
    ours, theirs = ({mention.turn for mention in found.mentions} for found in (phrase, other))
    return len(ours & theirs) >= USUAL_SHARE * max(len(ours), len(theirs))
