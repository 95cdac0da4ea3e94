"""Finds the turns, and the candidates, that a person means by a few words of their own."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence, Set

from rapidfuzz import fuzz

from thrice.mining.knowledge import SYNONYMS
from thrice.mining.language.sentences import is_prose, sentences_of
from thrice.mining.language.terms import Lexicon
from thrice.mining.steps.reader import Step, is_document
from thrice.mining.steps.roles import is_distinctive, key_words
from thrice.mining.steps.turns import Turn
from thrice.mining.thresholds import MIN_SESSIONS, NEARLY_AS_GOOD, ON_TOPIC, OPTIONAL_SHARE, USUAL_SHARE
from thrice.model.candidates import Candidate
from thrice.model.events import FAILED

_WISH = re.compile(
    r"(?i)^(?:(?:please )?(?:make|write|create|draft) (?:me )?an? skill (?:for|about|on|to) )?"
    r"(?:(?:how|the way) (?:do )?(?:i|we|to) (?:usually |always )?|(?:my|our|the) usual )?"
)
_FILLER = re.compile(r"(?i)\b(?:stuff|things?|usual(?:ly)?|routine|process|procedure|steps|whole)\b")
_ASIDE = 0.7  # what a word counts for where it is in the work, and not in the request
_SYNONYM = 0.75
_UNHEARD = 0.4  # a word that the history never has may be the person's own name for the job
_LIKE_NAME = 70
_MAX_NEAREST = 5


class Topic:
    def __init__(self, text: str, turns: Sequence[Turn], candidates: Sequence[Candidate]) -> None:
        self.text = _WISH.sub("", " ".join(text.split()), count=1) or text
        labels = {turn: {_label(step) for step in turn.answer() if _is_telling(step)} for turn in turns}
        texts = [(turn.session, " ".join([turn.text, *sorted(found)])) for turn, found in labels.items()]
        texts += [("", " ".join(_texts_of(candidate))) for candidate in candidates]
        self._lexicon = Lexicon((session, _plain(words)) for session, words in [*texts, ("?", text)])
        self._done = {turn: [*map(self._terms, found)] for turn, found in labels.items()}
        heard = {term for turn, done in self._done.items() for term in self._terms(turn.text).union(*done)}
        # Squared, so that the one technical word outweighs the everyday words around it.
        self._weights = {
            term: self._lexicon.weight([term]) ** 2 * (1 if _credit(term, heard) else _UNHEARD)
            for term in sorted(self._terms(_FILLER.sub("", self.text)))
        }
        self._sessions: dict[str, list[Turn]] = defaultdict(list)
        for turn in turns:
            self._sessions[turn.session].append(turn)
        self._fits = [(self._fit(candidate), candidate) for candidate in candidates]

    def is_in(self, sentence: str) -> bool:
        return self._score(self._terms(sentence)) >= ON_TOPIC

    def names(self, step: Step) -> bool:
        return self._score(self._terms(" ".join(key_words(step.key)))) >= ON_TOPIC / 2

    def best_turns(self) -> tuple[float, list[Turn]]:
        """The turns that match best, and how well. A lesser match counts where it shows the job recurring."""
        scores = {}
        for turn, done in self._done.items():
            said = self._terms(self.sentence_in(turn))
            scores[turn] = max(self._score(said, label) for label in [set(), *done])
        best = sorted(max(map(scores.__getitem__, turns)) for turns in self._sessions.values())[
            -MIN_SESSIONS:
        ]
        if not best or best[-1] < ON_TOPIC:
            return 0, []
        level = min(score for score in best if score >= USUAL_SHARE * best[-1])
        return level, [
            turn for turn, score in scores.items() if score >= min(level, NEARLY_AS_GOOD * best[-1])
        ]

    def best_candidate(self) -> tuple[float, Candidate | None]:
        """Of those that match nearly as well as any, the skill with most behind it."""
        needed = max(ON_TOPIC, NEARLY_AS_GOOD * max((fit for fit, _ in self._fits), default=0))
        fitting = (pair for pair in self._fits if pair[0] >= needed)
        return max(fitting, key=lambda pair: (not pair[1].plan.rule, pair[1].value), default=(0, None))

    def sentence_in(self, turn: Turn) -> str:
        """The sentence of a prompt that is most on the topic."""
        sentences = filter(is_prose, sentences_of(turn.text))
        return max(sentences, key=lambda text: (self._score(self._terms(text)), -len(text)), default="")

    def nearest(self) -> list[Candidate]:
        """Those that share a word with it come first, then those with a like name, then the best."""

        def nearness(pair: tuple[float, Candidate]) -> tuple[float, bool, float]:
            likeness = fuzz.partial_ratio(self.text, pair[1].plan.title, processor=str.lower)
            return pair[0], likeness >= _LIKE_NAME, pair[1].value

        return [candidate for _, candidate in sorted(self._fits, key=nearness, reverse=True)[:_MAX_NEAREST]]

    def _terms(self, text: str) -> set[str]:
        return set(self._lexicon.terms(_plain(text)))

    def _fit(self, candidate: Candidate) -> float:
        """A candidate is also known by the words that recur in its runs. A rule, only by its name."""
        name, rest = map(self._terms, _texts_of(candidate))
        if not candidate.steps:
            return self._score(name) * (not candidate.lead and self._score(name) >= USUAL_SHARE)
        turns = {
            turns[max(bisect_right(turns, run.ts, key=lambda turn: turn.ts) - 1, 0)]
            for run in candidate.runs
            if (turns := self._sessions.get(run.session))
        }
        said = Counter(term for turn in turns for term in self._terms(turn.text))
        return self._score(
            name, rest | {term for term in said if said[term] >= max(2, OPTIONAL_SHARE * len(turns))}
        )

    def _score(self, said: Set[str], done: Set[str] = frozenset()) -> float:
        """From 0 to 1: the share of the topic's weight that is there."""
        credits = {term: max(_credit(term, said), _ASIDE * _credit(term, done)) for term in self._weights}
        found = sum(self._weights[term] * credit for term, credit in credits.items())
        share = found and round(found / sum(self._weights.values()), 6)
        is_stray_word = sum(map(bool, credits.values())) == 1 and share < USUAL_SHARE
        return share / 2 if is_stray_word else share


def _credit(term: str, found: Set[str]) -> float:
    if term in found:
        return 1
    return _SYNONYM * any(term in same and not same.isdisjoint(found) for same in SYNONYMS)


def _label(step: Step) -> str:
    return " ".join(
        [*key_words(step.path if step.is_edit else step.key), str(step.event.payload.get("description", ""))]
    )


def _is_telling(step: Step) -> bool:
    return step.outcome != FAILED and (is_distinctive(step.key) or (step.is_edit and is_document(step.path)))


def _texts_of(candidate: Candidate) -> tuple[str, str]:
    """What it is called, and what else it says."""
    plan, keys = candidate.plan, (" ".join(key_words(key)) for key in candidate.distinctive)
    steps = (" ".join([step.title, *key_words(step.key)]) for step in plan.steps if is_distinctive(step.key))
    return " ".join([plan.title, *plan.triggers, *plan.occasions, *keys]), " ".join([*plan.quotes, *steps])


def _plain(text: str) -> str:
    return re.sub(r"(?i)\b(?:(?:pull|merge)[ -]requests?|prs)\b", "PR", text)
