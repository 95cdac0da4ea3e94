"""Changes an approved skill's text in as few places as possible, so that the person's own edits stay."""

import re
import textwrap
from typing import NamedTuple

from thrice.drafting.commands import Placeholders, title_of
from thrice.drafting.evidence import members_of
from thrice.mining.skill_runs import ADDED, FAILING, StepChange
from thrice.mining.steps.errors import error_line
from thrice.mining.steps.forms import common_form
from thrice.mining.steps.roles import key_of, risk_of
from thrice.model.candidates import Member
from thrice.text import count
from thrice.text.inert import code, fence_for, inert, is_live
from thrice.text.markdown import section_in, tokens_in

_ITEM = re.compile(r"^(\d+)\. .*\n(?:(?:[ \t]+.*)\n|\n(?=[ \t]))*", re.MULTILINE)
_STEP_NUMBERS = re.compile(r"\b[Ss]teps? \d+(?:(?: \([^)]*\))?(?:, | and )\d+)*")


class Revision(NamedTuple):
    body: str
    reason: str
    added: str = ""  # the key of a step that it brings
    removed: str = ""
    command: str = ""
    members: tuple[Member, ...] = ()


def revise_for_change(body: str, change: StepChange) -> Revision | None:
    """None where the skill already says so, or no longer holds the step."""
    steps = [step for run in change.runs for step in run.steps]
    members = tuple(members_of(steps))
    sessions = count(len({step.event.session for step in steps}), "session")
    if change.kind == FAILING:
        warning = f"{code(change.old)} now always fails"
        if warning in body or not _step_pattern(change.old).search(body):
            return None
        error = code(error_line(steps[-1].output) or "no output")
        return Revision(
            _warned(body, f"{warning}, with {error}."), f"{warning} ({sessions}).", members=members
        )
    key = steps[0].key
    placeholders, form = Placeholders(), common_form(steps)
    command = placeholders.template(form) if form else key
    if _step_pattern(key).search(body):
        return None
    examples = [f"`<{found.name}>` was, for example, {code(found.example)}." for found in placeholders.listed]
    if is_live(command):  # it may not stand in SKILL.md, so the step is named and the provenance has its form
        command, examples = key, ["Its arguments are in the newest provenance file."]
    if change.kind == ADDED:
        body = _inserted(body, change.old, inert(" ".join([f"{title_of(steps)}.", *examples])), command)
        reason = f"{code(key)} has become part of the routine ({sessions})."
    elif (replaced := _replaced(body, change.old, command, key)) != body:
        body, reason = replaced, f"{code(key)} has replaced {code(change.old)} ({sessions})."
    else:
        return None
    if risk_of(key) and not risk_of(change.old if change.kind != ADDED else ""):
        body = re.sub(r"(?m)^- No step is known to publish.*\n", "", body)
        body = _under(body, "## Safety", f"{code(key)} may publish or delete. Ask the user to confirm first.")
    return Revision(body, reason, key, "" if change.kind == ADDED else change.old, command, members)


def revise_for_absence(body: str, name: str, renamed_to: str) -> Revision | None:
    """For a file or task that the repository no longer has."""
    if renamed_to:
        renamed = re.sub(rf"(?<![\w-]){re.escape(name)}(?![\w-])", lambda _: renamed_to, body)
        reason = f"{code(name)} was renamed to {code(renamed_to)}."
        return Revision(renamed, reason, renamed_to, name) if renamed != body else None
    warning = f"{code(name)} is gone from this repository"
    if warning in body:
        return None
    return Revision(_warned(body, f"{warning}. Find what replaced it before you go on."), f"{warning}.")


def _step_pattern(key: str) -> re.Pattern[str]:
    words = [re.escape(word) for word in key_of(key).split() if not word.isupper()]
    return re.compile(r"(?<![\w-])" + r"(?: [^\s&`]+){0,4}?[ /]".join(words) + r"(?![\w-])")


def _replaced(body: str, old: str, command: str, key: str) -> str:
    pattern = _step_pattern(old)
    blocks = (token.map for token in tokens_in(body) if token.type == "fence" and token.map)
    fenced = {number for start, end in blocks for number in range(start, end)}
    lines = []
    for number, line in enumerate(body.split("\n")):
        if number in fenced and pattern.search(line):
            indent = line[: len(line) - len(line.lstrip())]
            parts = [command if pattern.search(part) else part for part in line.strip().split(" && ")]
            line = textwrap.indent(" && ".join(parts), indent)
        elif number not in fenced:
            line = line.replace(f"`{old}`", f"`{key}`")
        lines.append(line)
    return "\n".join(lines)


def _inserted(body: str, after: str, title: str, command: str) -> str:
    items = list(_ITEM.finditer(body))
    if not items:
        return _under(body, "## Operations", f"{title} {code(command)}")
    previous = next(
        (item for item in reversed(items) if after and _step_pattern(after).search(item[0])), None
    )
    if after and previous is None:
        previous = items[-1]
    number, place = (int(previous[1]) + 1, previous.end()) if previous else (1, items[0].start())

    def shifted(match: re.Match[str]) -> str:
        return str(int(match[0]) + (int(match[0]) >= number))

    def renumbered(text: str) -> str:
        return _STEP_NUMBERS.sub(lambda found: re.sub(r"(?<= )\d+\b(?![^(]*\))", shifted, found[0]), text)

    fence = fence_for(command)
    block = textwrap.indent(f"{fence}sh\n{command}\n{fence}\n", " " * len(f"{number}. "))
    rest, heading, tail = body[place:].partition("\n#")
    rest = re.sub(r"(?m)^\d+(?=\. )", shifted, rest) + heading + tail
    return f"{renumbered(body[:place])}{number}. {title}\n{block}{renumbered(rest)}"


def _warned(body: str, warning: str) -> str:
    if "### Watch out" not in body and "\n## Safety" in body:
        body = body.replace("\n## Safety", "\n### Watch out\n\n## Safety", 1)
    return _under(body, "### Watch out", warning)


def _under(body: str, heading: str, line: str) -> str:
    """Adds a bullet at the top of a section, making the section if there is none."""
    if (place := section_in(body, heading)) is None:
        return f"{body.rstrip()}\n\n{heading}\n\n- {inert(line)}\n"
    before, after = body[: place.start], body[place.start :].lstrip("\n")
    gap = "\n" if after and not after.startswith("- ") else ""
    return f"{before}\n- {inert(line)}\n{gap}{after}"
