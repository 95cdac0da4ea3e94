"""Checks documents against what the person keeps saying: although they say it, or because they do not."""

import re
from collections.abc import Iterator

from thrice.drafting.evidence import member_of
from thrice.drafting.markdown import code, quoted
from thrice.mining.detectors.expectations import Expectation
from thrice.mining.detectors.tasks import Task
from thrice.mining.finding import sessions_in
from thrice.mining.language.sentences import Form
from thrice.mining.language.wording import Mention, Phrase
from thrice.mining.run import Findings
from thrice.mining.steps.turns import Turn
from thrice.mining.words import content_stems
from thrice.text import count, one_line
from thrice.upkeep.audit.documents import Document
from thrice.upkeep.audit.finding import CORRECTION, REPEATED, Finding, Fix
from thrice.upkeep.file_ages import written_at
from thrice.upkeep.markdown_parts import SENTENCE, Part
from thrice.workspace.paths import Workspace

_MIN_SESSIONS = 3
_MOST = 0.75
_STANDING_ORDER = re.compile(
    r"(?i)\b(?:always|never|must|before|after|every|do not|don't|make sure|ensure)\b"
)
_NEGATION = re.compile(r"(?i)\b(?:not|never|no|avoid|stop)\b|n't\b|\bdont\b")
_MAX_STATEMENT_WORDS = 25  # a longer sentence holds a phrase's words by chance


def check_reminders(workspace: Workspace, documents: list[Document], mined: Findings) -> Iterator[Finding]:
    for found in mined.ranked:
        if not isinstance(found, Expectation | Task) or found.phrase is None:
            continue
        phrase = found.phrase
        if phrase.typical.form is Form.REMARK:
            continue
        # A request that opens a session asks for work. It reminds of nothing.
        mentions = [m for m in phrase.mentions if isinstance(found, Expectation) or m.turn.previous]
        corrected = [(d, after) for d in documents if d.name and (after := _following(d.name, phrase))]
        readers = [(d, mentions) for d in documents if not d.name] + corrected
        stated = [(d, part, said) for d, said in readers if (part := _statement_of(phrase, d))]
        for document, part, said in stated[:1]:
            since = written_at(workspace, document.path, part.line)
            if _sessions(said := [m for m in said if m.prompt.ts >= since]) >= _MIN_SESSIONS:
                message = f"You still had to say {_quote(phrase)} {_how_often(said)}. Agents may be missing"
                message += " this line: reword it, move it up, or enforce it with a hook."
                yield Finding(document.path, part.line, REPEATED, message)
        for document, said in [] if stated else corrected[:1]:
            message = f"After {code(document.name)} you said {_quote(phrase)} {_how_often(said)}."
            evidence = tuple(member_of(mention.prompt, f"asked: {mention.clause}") for mention in said)
            rule = f"Do what the user otherwise has to ask for afterwards: {_quote(phrase)}."
            fix = Fix(rule, evidence=evidence, subject=phrase.signatures[0][0])
            yield Finding(document.path, 1, CORRECTION, f"{message} Add that to it.", fix)


def _following(name: str, phrase: Phrase) -> list[Mention]:
    """The mentions that answer a skill's work, if most of them do."""
    after = [mention for mention in phrase.mentions if _answers(mention.turn, name)]
    return after if _sessions(after) >= _MIN_SESSIONS and phrase.share(len(after)) >= _MOST else []


def _answers(turn: Turn, name: str) -> bool:
    if turn.continues and not turn.interrupts:
        return False  # "now commit it" is the next step
    earlier = turn.previous
    while earlier and earlier.continues and not earlier.skills:
        earlier = earlier.previous
    return earlier is not None and any(skill.target.rpartition(":")[2] == name for skill in earlier.skills)


def _statement_of(phrase: Phrase, document: Document) -> Part | None:
    """A sentence that holds the person's own words, or that orders the same in most of them."""
    clause = phrase.typical.clause
    usual = phrase.recurring_terms & phrase.typical.terms
    for part in document.parts(SENTENCE):
        if len(usual) > 1 and clause.lower().strip("。.!? ") in part.text.lower():
            return part
        stems = content_stems(part.text)
        shared = usual.intersection(stems)
        if (
            len(shared) >= max(2, _MOST * len(usual))
            and shared.issuperset(phrase.anchor)
            and len(stems) <= _MAX_STATEMENT_WORDS
            and (_STANDING_ORDER.search(part.text) or len(shared) >= len(stems) / 2)
            and bool(_NEGATION.search(part.text)) >= bool(_NEGATION.search(clause))
        ):
            return part
    return None


def _quote(phrase: Phrase) -> str:
    return quoted(one_line(phrase.typical.clause, 160))


def _how_often(mentions: list[Mention]) -> str:
    return f"{count(len(mentions), 'time')} in {count(_sessions(mentions), 'session')}"


def _sessions(mentions: list[Mention]) -> int:
    return sessions_in(mention.prompt for mention in mentions)
