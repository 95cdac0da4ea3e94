"""Failures, and what was done until the command worked."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from thrice.mining import knowledge
from thrice.mining.steps.errors import BLIP, MISSING, MISUSE, RED, error_line
from thrice.mining.steps.reader import Step
from thrice.mining.steps.roles import Role
from thrice.mining.words import jaccard
from thrice.model.events import FAILED, OK

_MAX_STEPS_TO_REPAIR = 30
_MAX_STEPS_TO_RESPELL = 6
_SMALL_CHANGE = 3
_GIVING_UP = frozenset(("--abort", "--skip", "--continue", "-f"))
_TOKEN = re.compile(r"[\w.@:+=!-]+")
_QUOTED_TEXT = re.compile(r"\"[^\"{]*\s[^\"]*\"")


@dataclass(eq=False)
class Repair:
    failed: Step
    worked: Step
    between: list[Step]

    @cached_property
    def error(self) -> str:
        return error_line(self.failed.output)

    @cached_property
    def error_class(self) -> str:
        """The error without what changes from one time to the next."""
        text = re.sub(r"\S*/\S*|\b[0-9a-f]{7,}\b|\d+", "_", self.error.lower())
        return text if MISUSE.search(self.error) else re.sub(r"(['\"`]).*?\1", "_", text)

    @property
    def edited(self) -> list[str]:
        return list(dict.fromkeys(s.path for s in self.between if s.role in (Role.EDIT, Role.DOCUMENT)))

    @property
    def helpers(self) -> list[Step]:
        """Other project commands that were run to make it work."""
        helping = (step for step in self.between if step.role in (Role.SPECIFIC, Role.COMMON, Role.FLOW))
        return [step for step in helping if step.key != self.failed.key and step.outcome != FAILED]

    @cached_property
    def change(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The tokens that the working form dropped, and those that it added."""
        if _written(self.failed) == _written(self.worked):
            return (), ()
        before, after = _tokens(self.failed), _tokens(self.worked)
        return tuple(t for t in before if t not in after), tuple(t for t in after if t not in before)

    @cached_property
    def is_trap(self) -> bool:
        """The way the command was written was at fault: not the code, the network or the moment."""
        output = self.failed.output
        removed, added = self.change
        if not (removed or added) or BLIP.search(output) or not self.error:
            return False
        if not (knowledge.FORCING_FLAGS | _GIVING_UP).isdisjoint(added):
            return False  # neither giving up nor getting round a safeguard is a habit to teach
        if MISUSE.search(self.error):
            return self.failed.role is not Role.LOOKING or "no matches" not in self.error
        if self.failed.role in (Role.LOOKING, Role.FILLER) or self.edited or RED.search(output):
            return False
        if MISSING.search(self.error):
            return True
        # With no telling error, only a small change that worked at once shows that the form was at fault.
        is_direct = all(step.role is Role.LOOKING or step.outcome == FAILED for step in self.between)
        return is_direct and len(removed) + len(added) <= _SMALL_CHANGE


def find_repairs(all_steps: list[Step]) -> list[Repair]:
    threads: dict[tuple[str, str], list[Step]] = defaultdict(list)
    for step in all_steps:
        threads[step.event.session, step.event.subagent].append(step)
    repairs = []
    for steps in threads.values():
        for place, step in enumerate(steps):
            if step.outcome == FAILED and step.command and step.key:
                later = steps[place + 1 : place + 1 + _MAX_STEPS_TO_REPAIR]
                if repair := _repair(step, [other for other in later if other.event is not step.event]):
                    repairs.append(repair)
    return sorted(repairs, key=lambda repair: repair.failed.event.ts)


def _repair(failed: Step, later: list[Step]) -> Repair | None:
    is_misuse = bool(MISUSE.search(failed.output))
    for place, step in enumerate(later):
        if step.command is None:
            continue
        is_same = step.key == failed.key
        if not is_same and is_misuse and place < _MAX_STEPS_TO_RESPELL and step.symbol != failed.symbol:
            is_same = jaccard(set(_tokens(failed)), set(_tokens(step))) >= 0.5 or _same_task(failed, step)
        # A command that is spelled right has done its part, even if it then finds fault with the code.
        is_accepted = is_misuse and step.outcome == FAILED and RED.search(step.output)
        if is_same and (step.outcome == OK or is_accepted):
            return Repair(failed, step, later[:place])
    return None


def _same_task(failed: Step, step: Step) -> bool:
    """Such as `npm run dev` and `pnpm dev`."""
    one, other = failed.key.split(), step.key.split()
    return min(len(one), len(other)) > 1 and one[-1] == other[-1] and step.role is not Role.LOOKING


def _written(step: Step) -> str:
    setting = (
        [step.command.setup, f"cd:{step.path.replace('/', ':')}" if step.path else ""] if step.command else []
    )
    return " ".join([*setting, step.text])


def _tokens(step: Step) -> list[str]:
    text = _QUOTED_TEXT.sub("", _written(step))
    return list(dict.fromkeys(_TOKEN.findall(re.sub(r"\b\d+\b", "0", text))))
