"""A guard acts for a person only once they have agreed to just that text and watch."""

from contextlib import suppress
from typing import NamedTuple

import msgspec

from thrice.model.watches import Watch
from thrice.review.checks.content import rule_text
from thrice.review.record.approved_items import everything_kept
from thrice.workspace.files import write_atomic
from thrice.workspace.paths import Workspace
from thrice.workspace.skills import Skill, digest

_ANSWERS = "guards-agreed.json"


class Guard(NamedTuple):
    record: Skill
    rule: Skill  # the record of the rule that it enforces
    answer: bool | None  # None until this person has been asked


def approved_guards(workspace: Workspace) -> list[Guard]:
    """Those whose rule is still in force."""
    kept, answers = everything_kept(workspace), _answers(workspace)
    rules = {skill.name: skill for skill, state in kept if state not in ("retired", "guard")}
    return [
        Guard(skill, rules[skill.field("guards")], answers.get(_mark(skill)))
        for skill, state in kept
        if state == "guard" and skill.field("guards") in rules
    ]


def note_answer(workspace: Workspace, guard: Skill, *, agrees: bool) -> None:
    answers = _answers(workspace) | {_mark(guard): agrees}
    write_atomic(workspace.state / _ANSWERS, msgspec.json.encode(answers))


def _mark(guard: Skill) -> str:
    return digest(msgspec.json.encode([rule_text(guard), Watch.from_metadata(guard.field)]))


def _answers(workspace: Workspace) -> dict[str, bool]:
    with suppress(FileNotFoundError, msgspec.MsgspecError):  # the person is then asked again
        return msgspec.json.decode((workspace.state / _ANSWERS).read_bytes(), type=dict[str, bool])
    return {}
