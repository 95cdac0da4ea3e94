"""Precision and recall of preferences on labelled sentences: `python -m benchmarks.sentences FILE...`.

Each line is a sentence, "=>", and its names; -name is avoided. A name counts only with the right stance.
Domains and acronyms are no preferences, and are left out.
"""

import os
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from thrice.identity.language.mentions import read_mentions
from thrice.identity.records import AVOIDS, TERMINOLOGY
from thrice.identity.vocabulary import load_vocabulary

_VOCABULARY_ONLY = "# Only the vocabulary's names are labelled."


class Score(NamedTuple):
    right: list[tuple[str, str]]  # sentence and label
    wrong: list[tuple[str, str]]
    missed: list[tuple[str, str]]


def score(path: Path) -> Score:
    vocabulary, lines = load_vocabulary(), path.read_text(encoding="utf-8").splitlines()

    def labels(names: list[tuple[bool, str]]) -> set[str]:
        terms = (
            (
                is_avoided,
                vocabulary.term(name if name in vocabulary.terms or name.isupper() else name.lower()),
            )
            for is_avoided, name in names
        )
        return {
            "-" * is_avoided + term.name.lower()
            for is_avoided, term in terms
            if term and term.category != TERMINOLOGY and (term.group or _VOCABULARY_ONLY not in lines)
        }

    result = Score([], [], [])
    for sentence, _, given in (line.rpartition("=>") for line in lines if "=>" in line and line[0] != "#"):
        found = labels([(one.stance == AVOIDS, one.name) for one in read_mentions(sentence, vocabulary)])
        written = [label.strip() for label in given.split(",") if label.strip()]
        if _VOCABULARY_ONLY in lines:
            wanted = labels([(label[0] == "-", label.lstrip("-")) for label in written])
        else:
            wanted = {_canonical(label) for label in written}
        for kept, names in zip(result, (found & wanted, found - wanted, wanted - found), strict=True):
            kept += [(sentence, name) for name in names]
    return result


def _canonical(label: str) -> str:
    name = label.lstrip("-")
    return "-" * (label[0] == "-") + min(load_vocabulary().names_for(name), default=name).lower()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["THRICE_HOME"] = scratch
        for argument in sys.argv[1:]:
            right, wrong, missed = map(len, score(Path(argument)))
            print(f"{argument}: precision {right}/{right + wrong}, recall {right}/{right + missed}")
