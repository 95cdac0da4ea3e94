"""Chooses the person's own words for a draft. A sentence is quoted whole, so that it keeps its meaning."""

import re
from collections.abc import Set

from thrice.drafting.evidence import member_of
from thrice.drafting.markdown import quoted
from thrice.mining.finding import sessions_in
from thrice.mining.language.sentences import bare_request, clauses_of, names_a_job, without_lead_in
from thrice.mining.language.terms import with_links_named
from thrice.mining.language.wording import Phrase
from thrice.mining.thresholds import ALIKE
from thrice.mining.words import content_stems, jaccard
from thrice.model.candidates import Member
from thrice.model.events import Event
from thrice.text import count, one_line

_MAX_OTHERS = 4
_MAX_TITLE_WORDS = 9
_LINK = re.compile(r"\[[^\]\n]*\]\(https?://[^)\s]*\)|https?://\S+")
_DANGLING = re.compile(r"(?i)(?: (?:an?|the|and|or|on|in|to|for|of|with|from|at|if|so|that))+$")
_NUMBER = re.compile(r"(?<=#)\d+|\b\d{3,}\b")


def asked_for(prompts: list[Event]) -> str:
    return f"You asked for this {count(len(prompts), 'time')} in {count(sessions_in(prompts), 'session')}."


def citations_for(phrase: Phrase) -> list[Member]:
    """Provenance is committed, so it quotes no words that were said only once."""
    return [
        member_of(
            m.prompt, f"asked: {general(m.clause)}" if m.terms <= phrase.recurring_terms else "asked for it"
        )
        for m in phrase.mentions
    ]


def sentences_for(phrase: Phrase) -> list[str]:
    """The typical sentence, with those that are always typed beside it."""
    return [general(sentence) for sentence in phrase.template or [phrase.quotable[0].sentence]]


def wordings_of(phrase: Phrase, limit: int) -> list[str]:
    """Different ways in which it was asked, none with much that belongs to one occasion."""
    best = phrase.quotable[0]
    alike = (
        m
        for m in phrase.quotable
        if (m is best or m.sentence not in best.sentence)
        and jaccard(m.sentence_terms, best.sentence_terms) >= ALIKE - 0.1
    )
    shared = phrase.recurring_terms
    by_terms = {
        m.sentence_terms: m for m in reversed([m for m in alike if m is best or m.sentence_terms <= shared])
    }
    return [general(mention.sentence) for mention in phrase.quotable if mention in by_terms.values()][:limit]


def other_quotes(phrase: Phrase, shown: list[str]) -> list[str]:
    """For a lead, so that the person can judge what it amounts to."""
    by_session = {mention.turn.session: general(mention.sentence) for mention in reversed(phrase.quotable)}
    ranked = dict.fromkeys(general(mention.sentence) for mention in phrase.quotable)
    others = [text for text in ranked if text in by_session.values() and text not in shown]
    return [f"The user also said: {quoted(text)}" for text in others[:_MAX_OTHERS]]


def request_in(phrase: Phrase) -> str:
    """The typical clause as a title, less what belongs to one occasion."""
    mention = next(
        (m for m in phrase.mentions[:5] if names_a_job(with_links_named(m.clause))), phrase.typical
    )
    clause = clauses_of(phrase.template[0])[0] if phrase.opens_prompt else mention.clause
    return title_from(clause, set() if phrase.template else phrase.recurring_terms)


def title_from(clause: str, recurring_terms: Set[str] = frozenset()) -> str:
    """It ends at the last word that recurs."""
    text = _NUMBER.sub("", bare_request(with_links_named(clause)))
    text = re.sub(r"\s*\([^)]*\)?|(?:: | if | when | so ).*", "", text)
    words = [word.strip("@`") for word in text.split() if word.strip("#")]
    ends = [end for end, word in enumerate(words, 1) if not recurring_terms.isdisjoint(content_stems(word))]
    title = _DANGLING.sub("", " ".join(words[: min(ends[-1] if ends else len(words), _MAX_TITLE_WORDS)]))
    return one_line(title[:1].upper() + title[1:], 70)


def general(sentence: str) -> str:
    """Without its lead-in, and with a placeholder for each link and serial number."""
    return _NUMBER.sub("<number>", _LINK.sub("<link>", without_lead_in(sentence)))
