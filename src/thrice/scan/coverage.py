"""Whether a skill or an instruction already names all that a finding would say."""

import re
from functools import cached_property

from thrice.model.candidates import ROUTINE, RULE, Candidate
from thrice.model.signatures import hash_steps, is_same_routine, steps_of
from thrice.project import told
from thrice.text.markdown import paragraphs_of, sections_of
from thrice.workspace.paths import Workspace

_SIGNATURE = re.compile(r"^\s+signature: ['\"]?([0-9a-f,]+)", re.MULTILINE)


class Coverage:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def skill_for(self, candidate: Candidate) -> str | None:
        """An installed skill or command that has the candidate's name, signature or commands."""
        signature = hash_steps(candidate.signature)
        for name, text, *_ in self._skills:
            if recorded := _SIGNATURE.search(text):
                if is_same_routine(signature, recorded[1].split(","), steps_of(candidate)):
                    return name
            elif name == candidate.suggested_skill_name or _has_its_steps(text, candidate):
                return name
        return None

    def mention_of(self, candidate: Candidate) -> str | None:
        """The instruction file that names it all in one paragraph, or for a routine in one section."""
        split, says = (paragraphs_of, _states) if candidate.kind == RULE else (sections_of, _has_its_steps)
        found = (one for one in self._instructions for part in split(one.text) if says(part, candidate))
        return next((one.name for one in found), None)

    @cached_property
    def _instructions(self) -> list[told.Told]:
        return told.instructions(self._workspace)

    @cached_property
    def _skills(self) -> list[told.Told]:
        return told.skills(self._workspace)


def _has_its_steps(text: str, candidate: Candidate) -> bool:
    keys = candidate.distinctive or [key for key in candidate.signature if not key.startswith("git ")]
    return candidate.kind == ROUTINE and bool(keys) and all(_names_step(text, key) for key in keys)


def _states(paragraph: str, candidate: Candidate) -> bool:
    marks = candidate.distinctive
    return bool(marks) and all(re.search(rf"(?i)(?<![a-z]){re.escape(mark)}", paragraph) for mark in marks)


def _names_step(text: str, key: str) -> bool:
    words = [word for word in key.split() if word != "run" and not word.isupper()]
    if not all(word in text for word in words):
        return False
    gap = r"\b(?s:.{0,400}?)\b" if " api " in key else r"\b[^\n`]{0,60}?(?<![\w-])"
    return re.search(gap.join(map(re.escape, words)) + r"\b", text) is not None
