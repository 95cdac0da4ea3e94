"""The person's own recurring words for a routine. Nothing said only once is ever quoted."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

from thrice.mining.knowledge import STOP_WORDS
from thrice.mining.steps.turns import prompt_text
from thrice.mining.words import content_stems, jaccard
from thrice.model.events import Event

_MAX_WORDS = 8
_MAX_TRIGGERS = 3
_OPENING_CHARACTERS = 200
_CLAUSE_END = re.compile(r"[.,;:!?]+(?:\s|$)|\n| - ")
_WORD = re.compile(r"[^\W\d_][\w'-]*")
_MAY_END_A_PHRASE = ("it", "up", "out", "this")


class PromptIndex:
    """Every prompt in the history, to tell a routine's words from those that the person uses for anything."""

    def __init__(self, prompts: Iterable[Event]) -> None:
        self._texts = [
            " ".join(prompt_text(prompt)[:_OPENING_CHARACTERS].lower().replace("@", "").split())
            for prompt in prompts
        ]

    def count(self, phrase: str) -> int:
        return sum(phrase in text for text in self._texts)


def recurring_phrases(
    prompts: Sequence[Event], topic: set[str], everything: PromptIndex, usual_from: int = 3
) -> list[tuple[str, int]]:
    """Phrases with the number of sessions that used each. `topic` holds the stems of the routine's steps."""
    sessions: dict[tuple[str, ...], set[str]] = defaultdict(set)
    spellings: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for prompt in {prompt.id: prompt for prompt in prompts}.values():
        for phrase, stems in _stemmed_phrases(prompt_text(prompt)[:_OPENING_CHARACTERS]):
            sessions[stems].add(prompt.session)
            spellings[stems].append(phrase)
    total = len({prompt.session for prompt in prompts})
    scored = []
    for stems, found in sessions.items():
        if len(found) < 2 or not stems:
            continue
        phrase, uses = Counter(spellings[stems]).most_common(1)[0]
        on_topic = len(topic.intersection(stems))
        is_usual = len(found) >= max(usual_from, total / 2)
        is_apt = len(stems) > 1 and on_topic >= len(stems) / 2 and len(found) >= total / 12
        if (is_usual or is_apt) and uses >= everything.count(phrase.lower()) / (4 if is_apt else 2):
            scored.append((len(found) ** 0.5 * (len(stems) + on_topic), phrase, set(stems), len(found)))
    chosen: list[tuple[str, set[str], int]] = []
    for _, phrase, words, seen in sorted(scored, key=lambda item: (-item[0], item[1])):
        if not any(words <= other or words >= other or jaccard(words, other) > 0.6 for _, other, _ in chosen):
            chosen.append((phrase, words, seen))
    return [(phrase, seen) for phrase, _, seen in chosen[:_MAX_TRIGGERS]]


@lru_cache(1024)  # one request stands behind several routines, and some are typed again and again
def _stemmed_phrases(text: str) -> list[tuple[str, tuple[str, ...]]]:
    return [(phrase, tuple(content_stems(phrase))) for phrase in dict.fromkeys(_phrases(text))]


def _phrases(text: str) -> Iterable[str]:
    for clause in _CLAUSE_END.split(text):
        words = [word.strip('@`"') for word in clause.split()]
        is_plain = [STOP_WORDS.issuperset(word.lower().split("'")) for word in words]
        is_word = list(map(_WORD.fullmatch, words))
        for start in (place for place, plain in enumerate(is_plain) if not plain):
            for end in range(start, min(start + _MAX_WORDS, len(words))):
                if not is_word[end]:
                    break
                is_last = end == len(words) - 1
                # A phrase ends where its clause does, or before a small word: never halfway through a noun.
                ends_well = is_last or is_plain[end + 1] or not is_word[end + 1]
                ends_on_content = not is_plain[end] or (is_last and words[end].lower() in _MAY_END_A_PHRASE)
                if ends_well and ends_on_content and (end > start or len(words) == 1):
                    yield " ".join(words[start : end + 1])
