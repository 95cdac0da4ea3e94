"""Decides when two signatures are the same routine, so that a decision outlives names and new evidence."""

from collections.abc import Collection, Iterable
from hashlib import sha256

from thrice.model.candidates import ROUTINE, Candidate

_SAME_OVERLAP = 0.75
_SHORTER_OVERLAP = 0.6


def hash_steps(signature: Iterable[str]) -> tuple[str, ...]:
    """The form that is committed: it can be compared, and holds no history text."""
    return tuple(sorted({sha256(step.encode()).hexdigest()[:8] for step in signature}))


def steps_of(candidate: Candidate) -> tuple[str, ...]:
    """All of a routine's steps, hashed, also those that any project has."""
    return hash_steps(candidate.qualifiers_top if candidate.kind == ROUTINE else ())


def is_same_routine(
    found: Collection[str], known: Collection[str], other_steps: Collection[str] = ()
) -> bool:
    """A shorter form of a known routine is that routine. A clearly longer one is new.

    `other_steps` of the found one count where the known one has them: releases differ in which steps sign.
    """
    if not found or not known:
        return False
    found = {*found, *(step for step in other_steps if step in known)}
    shared = len(set(found) & set(known))
    overlap = shared / len({*found, *known})
    return overlap >= (_SHORTER_OVERLAP if shared == len(set(found)) else _SAME_OVERLAP)
