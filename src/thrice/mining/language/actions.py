"""What the agent did in answer to a prompt, so that words can be tied to what follows them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple

from thrice.mining import knowledge
from thrice.mining.chance import surprise
from thrice.mining.steps.reader import Step, is_document, is_test
from thrice.mining.steps.roles import Role, check_of, is_distinctive, key_words, role_of
from thrice.mining.steps.turns import Turn
from thrice.mining.thresholds import INSEPARABLE_SHARE, MIN_LIFT, MIN_SESSIONS
from thrice.mining.words import content_stems
from thrice.model.events import FAILED
from thrice.text import stem

STEP, FLAG, TESTS, NOTES = "step", "flag", "tests", "notes"
_CONVINCING_SURPRISE = 9  # about one in ten thousand
_NAMED_LIFT = 1.25  # where the words name the deed, the name is most of the proof
_NAMED_CERTAINTY = 0.5
_UNNAMED_DISCOUNT = 0.7  # the words do not name the action, so the two may only share an occasion


class Deed(NamedTuple):
    kind: str
    what: str  # a step's symbol, the key that took a flag, or the folder of a document
    flag: str = ""


class Action(NamedTuple):
    deed: Deed
    turns: list[Turn]  # those that it followed
    is_named: bool  # the person's words name it
    strength: float  # from 0 to 1


class Actions:
    def __init__(self, spoken: list[Turn], turns: list[Turn]) -> None:
        self._deeds = {turn: {deed for step in turn.answer() for deed in deeds_of(step)} for turn in spoken}
        self._counts = Counter(deed for deeds in self._deeds.values() for deed in deeds)
        self._total = self._counts.total()
        self._subjects: dict[str, set[str]] = defaultdict(set)
        for session, path in {(t.session, s.path) for t in turns for s in t.steps if s.is_edit}:
            if not is_test(path):
                names = path.rpartition("/")[0] if is_document(path) else path
                self._subjects[session].update(content_stems(" ".join(key_words(names))))
                self._subjects[session].update(stem(re.sub(r"[\W_]", "", part)) for part in names.split("/"))

    def following(self, turns: list[Turn], terms: set[str]) -> Action | None:
        """The deed that follows these turns most surely, beyond what turns of their length hold anyway."""
        counts = Counter(deed for turn in turns for deed in self._deeds[turn])
        usual = sorted(deed for deed, count in counts.items() if count >= max(MIN_SESSIONS, len(turns) / 3))
        found = filter(None, (self._action(deed, turns, terms) for deed in usual))
        # Words about tests are followed by running them in any case, so writing them says more.
        return max(found, key=lambda action: (action.deed.kind == TESTS, action.strength), default=None)

    def subject_share(self, sessions: set[str], terms: set[str]) -> float:
        return fmean(not terms.isdisjoint(self._subjects[session]) for session in sessions)

    def _action(self, deed: Deed, turns: list[Turn], terms: set[str]) -> Action | None:
        hits = [turn for turn in turns if deed in self._deeds[turn]]
        share = self._counts[deed] / self._total
        chance = fmean(1 - (1 - share) ** max(len(self._deeds[turn]), 1) for turn in turns)
        confidence = len(hits) / len(turns)
        names = set(content_stems(" ".join(key_words(deed.flag or deed.what or deed.kind))))
        names -= {"test"} if deed.kind == STEP else set()  # tests are run after any talk of them
        is_named = not names.isdisjoint(terms - knowledge.STOCK_TERMS)
        certainty = min(surprise(len(hits), len(turns), chance) / _CONVINCING_SURPRISE, 1)
        if len({turn.session for turn in hits}) < MIN_SESSIONS:
            return None
        if is_named:
            is_tied = confidence >= min(_NAMED_LIFT * chance, 1)
            certainty = max(certainty, _NAMED_CERTAINTY)
        else:
            is_command = (
                deed.kind == STEP and role_of(deed.what) is not Role.SKILL and not check_of(deed.what)
            )
            is_tied = (
                (is_command or deed.kind == FLAG) and confidence >= MIN_LIFT * chance and certainty > 0.75
            )
        if not is_tied and deed.kind == STEP and not check_of(deed.what) and is_distinctive(deed.what):
            # A short history proves nothing against chance, but a step done only on request needs no proof.
            is_tied = min(confidence, len(hits) / self._counts[deed]) >= INSEPARABLE_SHARE
            certainty = max(certainty, _NAMED_CERTAINTY)
        if not is_tied:
            return None
        return Action(
            deed, hits, is_named, confidence**0.5 * certainty * (1 if is_named else _UNNAMED_DISCOUNT)
        )


def deeds_of(step: Step) -> Iterator[Deed]:
    if step.outcome == FAILED:
        return
    if step.is_edit and is_test(step.path):
        yield Deed(TESTS, "")
    elif step.role is Role.EDIT and is_document(step.path) and "/" in step.path:
        yield Deed(NOTES, step.path.rpartition("/")[0] + "/")
    if step.command and (step.role in (Role.FILLER, Role.FLOW) or step.key in knowledge.HANDING_IN):
        flags = (word.partition("=")[0] for word in step.command.words if word.startswith("--"))
        yield from (Deed(FLAG, step.key, flag) for flag in flags if step.role is not Role.QUERY)
    if step.role not in (Role.EDIT, Role.FILLER) and step.key not in knowledge.HANDING_IN:
        yield Deed(STEP, step.symbol)
