"""Tells when a later instruction reverses an earlier one, as "Always pnpm" does "Never pnpm"."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple

from thrice.text import stem

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")
_FORBIDS = (
    r"\b(?:never|don'?t|(?:do|should|must) not|avoid|stop|no more|no longer|instead of|rather than|dropped"
    r"|(?:moved|migrated|switched) (?:away |off )?from)\b|不要|不用|别用|禁止"
)
_FORBIDDING = re.compile(rf"{_FORBIDS}|^\W*(?:not?|over)\b|ない|ません")
_CLAUSE_END = re.compile(rf"[,;:，；、]|\bbut\b|(?={_FORBIDS})")
# Here "over", "not" and "to" turn from one choice to the other.
_TURN = re.compile(r"((?:^|\b(?:prefers?|choose|use|always) )(?:\S+ ){1,2})(over|not) |(\bfrom \S+ )to ")
_EXCLUSIVE = re.compile(r"\b(?:always|only|from now on|going forward)\b")
_FILLER = re.compile(
    rf"{_FORBIDDING.pattern}|{_EXCLUSIVE.pattern}|[总永远始终请都只一律使用必常\u3040-\u309f]|总是"
    r"|\b(?:a|again|an|and|any|anymore|ever|for|here|i|in|is|it|now|on|our|please|prefers?|project|repo|should|must"
    r"|team|the|this|to|use|uses|using|we|with|you|actually)\b"
)
_WORD = re.compile(r"[\u30a0-\u9fff]|[^\W_\u3040-\u9fff]+")
_LEAST_SHARE = 1 / 3  # of an earlier clause's words, for a ban on them to be about that clause


class _Clause(NamedTuple):
    forbids: bool
    words: frozenset[str]
    is_exclusive: bool


def no_rivalry(word: str) -> None:
    """For a caller that has no vocabulary."""


class Instructions:
    """What a person said, oldest first. `rivalry` names a word's group of alternatives, if it has one."""

    def __init__(self, texts: Iterable[str], rivalry: Callable[[str], object] = no_rivalry) -> None:
        self._places = {text: place for place, text in enumerate(texts)}
        self._rivalry = rivalry

    def what_stands(self, text: str) -> str:
        """The text without the sentences that were reversed after it was last said."""
        place = self._places.get(text)
        if place is None:
            return text
        later = [clause for said_at, clause in self._clauses if said_at > place]
        sentences = _SENTENCE_END.split(text)
        standing = [
            sentence
            for sentence in sentences
            if not any(self._reverses(new, old) for old in _clauses_of(sentence) for new in later)
        ]
        return text if standing == sentences else " ".join(standing).strip()

    @cached_property
    def _clauses(self) -> list[tuple[int, _Clause]]:
        sentences = (
            (place, one) for text, place in self._places.items() for one in _SENTENCE_END.split(text)
        )
        return [(place, clause) for place, sentence in sentences for clause in _clauses_of(sentence)]

    def _reverses(self, new: _Clause, old: _Clause) -> bool:
        if new.forbids != old.forbids:
            if _stems(new) == _stems(old):
                return True
            return (
                new.forbids and _stems(new) < _stems(old) and len(new.words) >= _LEAST_SHARE * len(old.words)
            )
        if new.forbids or not (new.is_exclusive and old.is_exclusive):
            return False
        gained, lost = new.words - old.words, old.words - new.words
        groups = {self._rivalry(word) for word in gained | lost} if len(gained) == len(lost) == 1 else {None}
        return len(groups) == 1 and None not in groups


def _clauses_of(sentence: str) -> list[_Clause]:
    if sentence.rstrip().endswith(("?", "？")):
        return []
    plain = _TURN.sub(
        lambda turn: f"{turn[1] or turn[3]}, {turn[2] or ''} ", sentence.lower().replace("’", "'")
    )
    return [
        _Clause(bool(_FORBIDDING.search(part)), words, bool(_EXCLUSIVE.search(plain)))
        for part in _CLAUSE_END.split(plain)
        if (words := frozenset(_WORD.findall(_FILLER.sub(" ", part))))
    ]


def _stems(clause: _Clause) -> set[str]:
    return set(map(stem, clause.words))
