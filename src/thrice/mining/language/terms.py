"""Turns words into terms that can be compared, each weighted by how rare it is in its language."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from math import log10

from rapidfuzz import process
from rapidfuzz.distance import OSA

from thrice.mining import knowledge
from thrice.mining.thresholds import FUNCTION_WORD_ZIPF, MIN_SESSIONS
from thrice.text import stem

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3400-\u9fff"  # Thai, Lao, Burmese, Khmer and Han
_KATAKANA, _HIRAGANA = "\u30a1-\u30fa\u30fc", "\u3040-\u309f"
_WORD = re.compile(rf"([{_UNSPACED}]+)|[{_KATAKANA}]+|[^\W_{_UNSPACED}{_KATAKANA}{_HIRAGANA}]+")
_WITHOUT_SPACES = re.compile(f"[{_UNSPACED}{_KATAKANA}{_HIRAGANA}]")
_LINK = re.compile(r"(?:\[[^\]\n]*\]\()?https?://[^\s)/]+([^\s)?#]*)[^\s)]*\)?")
_PATH = re.compile(r"(?:[\w.~@-]*[/\\])+([\w-]+)\.\w{1,5}\b", re.ASCII)
_IDENTIFIER = re.compile(r"[a-z]\w*(?:[-:/]\w+){2,}", re.ASCII)  # one name, however many words it holds
_NO_WORD = re.compile(r"\d.*|(.)\1*|.*(.)\2\2.*|.*\d{3}.*|redacted")
_LANGUAGES = ("de", "es", "fr", "id", "it", "ko", "nl", "pl", "pt", "ru", "sv", "tr", "uk", "vi")
_UNKNOWN_ZIPF = 3.0  # where the word lists end
_PAIR_WEIGHT = 1.1  # pairs of characters overlap, so a word gives about two
_MIN_TYPO_LENGTH = 5


class Lexicon:
    """Learned from all of a history's prompts: its languages, and which spellings are typos."""

    def __init__(self, prompts: Iterable[tuple[str, str]]) -> None:
        """`prompts` pairs each session with a text."""
        self._words = cache(_words)  # most sentences are also a whole prompt, or a clause
        texts = [(session, self._words(text)) for session, text in prompts]
        self._languages = ["en", *_other_languages([words for _, words in texts])]
        sessions: dict[str, set[str]] = defaultdict(set)
        for session, words in texts:
            for word in words:
                sessions[word].add(session)
        recurring = sorted(word for word, found in sessions.items() if len(found) >= MIN_SESSIONS - 1)
        self._terms: dict[str, str] = {}
        self._weights: dict[str, float] = {}
        for word, found in sessions.items():
            meant = self._corrected(word, recurring) if len(found) == 1 else word
            if weight := self._weight_of(meant):
                term = self._terms[word] = stem(re.sub(r"(?<=\d[a-z])s$", "", meant))
                self._weights[term] = min(weight, self._weights.get(term, weight))

    def terms(self, text: str) -> list[str]:
        return [self._terms[word] for word in self._words(text) if word in self._terms]

    def weight(self, terms: Iterable[str]) -> float:
        return sum(self._weights.get(term, 0) for term in sorted(terms))

    def likeness(self, one: frozenset[str], other: frozenset[str]) -> float:
        shared = self.weight(one & other)
        return shared and shared / self.weight(one | other)

    def is_english(self, text: str) -> bool:
        return not _WITHOUT_SPACES.search(text) and _is_english(self._words(text))

    def _zipf(self, word: str) -> float:
        return max(_zipf(word, language) for language in self._languages)

    def _weight_of(self, word: str) -> float:
        if _WITHOUT_SPACES.match(word):
            return _PAIR_WEIGHT * (1 if len(word) <= 2 else 2)
        if word in knowledge.STOP_WORDS or self._zipf(word) >= FUNCTION_WORD_ZIPF:
            return 0
        return FUNCTION_WORD_ZIPF + 0.5 - self._zipf(word)

    def _corrected(self, word: str, recurring: list[str]) -> str:
        if len(word) < _MIN_TYPO_LENGTH or self._zipf(word) > _UNKNOWN_ZIPF:
            return word
        nearest = process.extractOne(word, recurring, scorer=OSA.distance, score_cutoff=1)
        return nearest[0] if nearest else word


def _words(text: str) -> list[str]:
    """Scripts without spaces give pairs of characters. A link or a path gives the word for what it is."""
    text = _IDENTIFIER.sub(
        lambda name: re.sub(r"[\W_]", "", name[0]), _PATH.sub(r"\1", with_links_named(text))
    )
    words = []
    for found in _WORD.finditer(text.lower()):
        if run := found[1]:
            words += [run[place : place + 2] for place in range(len(run) - 1)]
        elif not _NO_WORD.fullmatch(found[0]):
            words.append(found[0])
    return words


def with_links_named(text: str) -> str:
    """Puts what a link points at, such as "an issue", in its place."""
    return _LINK.sub(_kind_of_link, text)


def _kind_of_link(link: re.Match[str]) -> str:
    numbered = re.search(r"/([a-z_-]+)/\d+", link[1])
    kind = numbered[1].removesuffix("s").replace("_", " ").replace("pull", "PR") if numbered else ""
    return f" {'an' if kind[:1] in 'aeiou' else 'a'} {kind} " if kind else " "


def _zipf(word: str, language: str) -> float:
    frequency = _frequencies(language).get(word)
    return log10(frequency) + 9 if frequency else _UNKNOWN_ZIPF


@cache
def _frequencies(language: str) -> dict[str, float]:
    import wordfreq  # slow to import, and a scan with nothing new reads no words

    frequencies: dict[str, float] = wordfreq.get_frequency_dict(language, "small")
    return frequencies


def _is_english(words: list[str]) -> bool:
    has_grammar = any(len(word) > 2 and word in knowledge.STOP_WORDS for word in words)
    return has_grammar or len(words) < 4 or sum(_zipf(word, "en") >= 4 for word in words) > len(words) / 2


def _other_languages(texts: list[list[str]]) -> list[str]:
    """Those whose commonest words fill several of the prompts that are not English."""
    spaced = ([word for word in words if not _WITHOUT_SPACES.match(word)] for words in texts)
    foreign = [words for words in spaced if len(words) >= 5 and not _is_english(words)]
    if len(foreign) < MIN_SESSIONS:
        return []
    import wordfreq

    commonest = {language: set(wordfreq.top_n_list(language, 100, "small")) for language in _LANGUAGES}
    votes: Counter[str] = Counter()
    for words in foreign:
        hits, language = max((len(found.intersection(words)), name) for name, found in commonest.items())
        votes[language] += hits >= 2
    return sorted(language for language, number in votes.items() if number >= MIN_SESSIONS)
