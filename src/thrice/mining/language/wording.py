"""A phrase that the person keeps saying, and how much it is worth.

It is worth more the more alike its clauses are, the more they are put as requests, and the more surely one
action follows them.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from math import fsum
from statistics import fmean

from thrice.mining import knowledge
from thrice.mining.finding import days_in
from thrice.mining.language.actions import Action
from thrice.mining.language.sentences import Form
from thrice.mining.steps.turns import Turn
from thrice.mining.thresholds import (
    ALIKE,
    MIN_SESSIONS,
    NEARLY_THE_SAME,
    USUAL_SHARE,
)
from thrice.model.events import Event

_ASKING = {Form.ORDER: 1.0, Form.REMINDER: 1.0, Form.FOREIGN: 0.8, Form.REMARK: 0.3}
_RARE_WORD_QUALITY = 0.4
_CRAFT_QUALITY = 0.3
THEME = "~"  # marks an anchor that stands for several words with one meaning


@dataclass(eq=False, slots=True)
class Mention:
    """One clause of a prompt."""

    turn: Turn
    prompt: Event
    sentence: str
    clause: str
    terms: frozenset[str]
    sentence_terms: frozenset[str]
    form: Form
    is_first: bool  # nothing of substance comes before it in its prompt


@dataclass(eq=False)
class Phrase:
    anchor: tuple[str, ...]
    mentions: list[Mention]  # at most one for each turn, the most typical first
    likeness: list[float]  # of each mention to the first
    substance: float  # from 0 to 1: how much the words that recur say
    action: Action | None
    subject_share: float  # of its sessions, those in which it names code that was changed
    is_lasting: bool  # it has outlived any one feature's work
    rarity: float  # from 0 to 1, of its anchor
    fits: dict[str, float]  # for each term, how much it speaks for a clause that has it, or against it
    template: list[str] = field(default_factory=list)  # its sentences, where it has several
    opens_prompt: bool = False  # the template is the request, and not an addition to one
    other_anchors: list[tuple[str, ...]] = field(default_factory=list)

    @property
    def typical(self) -> Mention:
        return self.mentions[0]

    @cached_property
    def quotable(self) -> list[Mention]:
        """Those whose whole sentences are most typical first."""
        return sorted(self.mentions, key=lambda mention: rank(mention, mention.sentence_terms, self.fits))

    @property
    def is_verbatim(self) -> bool:
        return self.cohesion >= (ALIKE if self.verbatim_sessions >= MIN_SESSIONS else NEARLY_THE_SAME)

    @cached_property
    def recurring_terms(self) -> set[str]:
        uses = Counter(
            term for _, term in {(m.turn.session, t) for m in self.mentions for t in m.sentence_terms}
        )
        return {term for term, sessions in uses.items() if sessions > 1}

    @cached_property
    def cohesion(self) -> float:
        """How well the other sessions' words agree with the typical ones."""
        best: dict[str, float] = defaultdict(float)
        for mention, likeness in zip(self.mentions, self.likeness, strict=True):
            best[mention.turn.session] = max(best[mention.turn.session], likeness)
        del best[self.typical.turn.session]
        return fmean(best.values())

    @property
    def verbatim_sessions(self) -> int:
        pairs = zip(self.mentions, self.likeness, strict=True)
        return len({mention.turn.session for mention, likeness in pairs if likeness >= NEARLY_THE_SAME})

    @cached_property
    def asking(self) -> float:
        """From 0 to 1: how much it is put as a request."""
        return fmean(_ASKING[mention.form] for mention in self.mentions)

    @cached_property
    def quality(self) -> float:
        grounding = self.action.strength if self.action else 0
        wording = self.cohesion * self.substance
        is_habit = self.is_lasting and self.sessions > MIN_SESSIONS
        if is_habit:  # one rare word may be all that the wordings share
            wording = max(wording, _RARE_WORD_QUALITY * self.rarity**2)
        if self.is_about_craft and days_in(self.prompts) > 1:
            wording = max(wording, _CRAFT_QUALITY * (1 if self.is_lasting else USUAL_SHARE))
        subject = 0 if self.action and self.action.is_named and self.is_lasting else self.subject_share
        return self.asking * min(wording + 0.6 * grounding, 1) * (1 - 0.8 * subject)

    @property
    def is_about_craft(self) -> bool:
        """Whether it speaks of how work is done, and not of what is being built."""
        return any(term.removeprefix(THEME) in knowledge.CRAFT for term in self.anchor)

    @property
    def sessions(self) -> int:
        return len({mention.turn.session for mention in self.mentions})

    @property
    def prompts(self) -> list[Event]:
        return [mention.prompt for mention in self.mentions]

    @property
    def signatures(self) -> list[list[str]]:
        return [[f"says: {' '.join(anchor)}"] for anchor in (self.anchor, *self.other_anchors)]

    def share(self, count: int) -> float:
        return count / len(self.mentions)


def rank(mention: Mention, terms: frozenset[str], fits: dict[str, float]) -> tuple[float, float, int]:
    return -round(fsum(fits.get(term, 0) for term in terms), 6), -_ASKING[mention.form], len(mention.sentence)
