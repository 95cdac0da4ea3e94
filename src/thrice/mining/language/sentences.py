"""Cuts a prompt into sentences and clauses, and tells a request from a remark."""

import re
from enum import Enum

from thrice.mining import knowledge
from thrice.mining.words import words_of

_FENCED = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_SENTENCE_END = re.compile(r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<=[.!?])\s+|(?<=[。！？])")
_BULLET = re.compile(r"^(?:[-*•]|\d{1,2}[.)])\s+")
_VERB = "|".join(sorted(knowledge.IMPERATIVES))
_CLAUSE_END = re.compile(
    rf"(?i)(?:[,;，；]\s*| - | — |\s(?:and )?then\s| (?:and|&|\+) (?=(?:{_VERB}) ))(?![^(（]*[)）])"
)
_MACHINE_TEXT = re.compile(r"""^[\[{$~/>|"']|\S{60}""")
_LEAD_IN = re.compile(
    r"(?i)^(?:(?:ok(?:ay)?|yes|yeah|yep|no|nope|nice|great|cool|good|perfect|thanks|so|and|but|also|now|then|"
    r"oh|ah|hmm+|well|right|just|first|finally|again|actually|please|pls)\b[\s,.:!-]*)+"
)
_POLITE = re.compile(
    r"(?i)^(?:(?:can|could|would|will|shall) (?:you|we|u)|let'?s|let us|i(?:'d| would)? (?:like|want|need)"
    r"(?: you)? to|(?:i think )?(?:you|we) (?:should|must|need to|have to)|go ahead and|help me(?: to)?)\s+"
)
_TRAILING = re.compile(
    r"(?i)\s(?:please|pls)\b.*|(?:[\s,]+(?:please|pls|thanks|now|again|too|as well|for me))*[\s.!?。！？:]*$"
)
_REMINDING = re.compile(
    r"(?i)^(?:(?:did|have|didn'?t|haven'?t) (?:you|we)|(?:do|don'?t|should|shouldn'?t) we|(?:is|are) there "
    r"(?:an?|any|no)|why (?:not|no|didn'?t|don'?t|aren'?t|isn'?t|did you|are you)|what about|you (?:forgot|"
    r"missed|didn'?t))\b"
)
_ASKING_WITHOUT_SPACES = re.compile(
    r"請|请|幫我|帮我|記得|记得|不要|務必|务必|ください|下さい|お願い|ほしい|たい|ましょう|[よころ]う\W*$|て\W*$|주세요|해줘"
)
_KANA = re.compile("[\u3040-\u309f]")  # Japanese marks its requests, so the rest are remarks
_DETERMINERS = ("the", "a", "an", "all", "my", "our", "these", "every")
_NOT_VERBS = ("got", "saw", "found", "maybe", "after", "before", "where", "while", "since", "because", "only")


class Form(Enum):
    ORDER = "order"
    REMINDER = "reminder"  # a question that points at something left undone
    FOREIGN = "foreign"  # in a language whose grammar is not known here
    REMARK = "remark"


def sentences_of(text: str) -> list[str]:
    lines = (_BULLET.sub("", line.strip()).rstrip("\\") for line in _FENCED.sub("\n", text).splitlines())
    return [sentence for line in lines for piece in _SENTENCE_END.split(line) if (sentence := piece.strip())]


def is_prose(sentence: str) -> bool:
    """False for a line of a log, a path or code."""
    text = re.sub(r"\[[^\]]*\]\(\S+\)|https?://\S+|`[^`]*`|@\S+|[^\x00-\x7f]", "x", sentence)
    return not _MACHINE_TEXT.search(re.sub("x+", "x", text)) and len(
        re.findall(r"[a-zA-Z ]", text)
    ) >= 0.7 * len(text)


def clauses_of(sentence: str) -> list[str]:
    return [clause for clause in _CLAUSE_END.split(sentence) if clause.strip()]


def without_lead_in(sentence: str) -> str:
    return _LEAD_IN.sub("", sentence) or sentence


def bare_request(clause: str) -> str:
    """What is asked, without the courtesies: "ok, can you ship it please?" gives "ship it"."""
    return _TRAILING.sub("", without_lead_in(_POLITE.sub("", without_lead_in(clause))))


def names_a_job(clause: str) -> bool:
    """Whether it is a verb with its object, once the courtesies are gone."""
    words = words_of(bare_request(clause))
    if len(words) < 2 or words[0] in knowledge.IMPERATIVES:
        return len(words) > 1
    is_bare_verb = words[0] not in knowledge.STOP_WORDS and not words[0].endswith(("s", "ed", "ing", "ly"))
    return is_bare_verb and words[1] in _DETERMINERS and words[0] not in _NOT_VERBS


def form_of(clause: str, *, is_english: bool) -> Form:
    opening = without_lead_in(clause.strip())
    if _REMINDING.match(opening):
        return Form.REMINDER
    first = words_of(opening)[:1]
    is_polite = _POLITE.match(opening) or re.search(r"(?i)\b(?:please|pls)\b", clause)
    if (
        is_polite
        or not knowledge.IMPERATIVES.isdisjoint(first)
        or names_a_job(clause)
        or _ASKING_WITHOUT_SPACES.search(clause)
    ):
        return Form.ORDER
    return Form.REMARK if is_english or _KANA.search(clause) or clause.endswith(("?", "？")) else Form.FOREIGN
