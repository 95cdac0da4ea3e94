"""The check that every rewrite must pass before it becomes a draft's text."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from thrice.drafting.markdown import is_live
from thrice.polishing.claims import BROKEN, claims_in
from thrice.polishing.grounds import Grounds
from thrice.polishing.safety import lost_warnings
from thrice.privacy.redact import REDACTED, Redactor
from thrice.privacy.second_opinion import suspects_in
from thrice.review.checks import draft_problems
from thrice.review.drafts import RULE
from thrice.text import one_line, printable
from thrice.workspace.skills import SKILL_FILE, Skill
from thrice.workspace.yamltext import split_frontmatter

SECTIONS = ("Mission", "When to use", "Operations", "Safety")
_LONGEST = 20_000


class Problem(NamedTuple):
    line: int  # 0 for the text as a whole
    message: str

    def __str__(self) -> str:
        return (
            f"Line {self.line}: {self.message}."
            if self.line
            else f"{self.message[0].upper()}{self.message[1:]}."
        )


def problems_in(
    text: str, *, is_rule: bool, grounds: Grounds, warnings: list[str], redact: Redactor, before: str = ""
) -> list[Problem]:
    """`text` is a SKILL.md with no metadata. `before` is what it replaces, which held `warnings`."""
    if len(text) > max(_LONGEST, len(before)):
        return [Problem(0, f"it is over {_LONGEST:,} characters")]
    if secrets := list(_secrets(text, before, redact)):
        return secrets  # alone, since the other messages quote the text
    frontmatter, body = split_frontmatter(text, SKILL_FILE)
    frontmatter = frontmatter or {}
    # The description is checked as prose, on the line where it starts.
    lines = [""] * text.removesuffix(body).count("\n")
    place = next((n for n, line in enumerate(text.split("\n")) if line.startswith("description")), 0)
    lines[place : place + 1] = ["Description: " + " ".join(str(frontmatter.get("description", "")).split())]
    prose = "\n".join([*lines, body])
    skill = Skill(Path(SKILL_FILE), frontmatter | {"metadata": {"kind": RULE if is_rule else ""}}, body)
    problems = [
        *(Problem(0, problem) for problem in draft_problems(skill)),
        *([] if is_rule else _missing_sections(body, before)),
        *_acted_on(prose),
        *_invented(prose, grounds),
        *(Problem(*loss) for loss in lost_warnings(prose, warnings, is_rule=is_rule)),
    ]
    return sorted({problem.message: problem for problem in reversed(problems)}.values())


def has_section(text: str, title: str) -> bool:
    return re.search(rf"(?im)^##[ \t]+{title}[ \t]*$", text) is not None


def _missing_sections(body: str, before: str) -> Iterator[Problem]:
    for title in SECTIONS:
        if not has_section(body, title) and (not before or has_section(before, title)):
            yield Problem(0, f"its `## {title}` section is missing")


def _secrets(text: str, before: str, redact: Redactor) -> Iterator[Problem]:
    starts = [find.start for find in redact.finds_in(text) if find.replacement == REDACTED]
    starts += [start for start, end in suspects_in(text) if text[start:end] not in before]
    for line in sorted({text.count("\n", 0, start) + 1 for start in starts}):
        yield Problem(line, "it holds what looks like a secret")


def _acted_on(text: str) -> Iterator[Problem]:
    for number, line in enumerate(text.split("\n"), 1):
        if is_live(line):
            yield Problem(
                number, f"a client would run, expand or attach part of this on load: {one_line(line, 80)}"
            )
        if printable(line) != line:
            yield Problem(number, "it holds an invisible or control character")


def _invented(text: str, grounds: Grounds) -> Iterator[Problem]:
    for claim in claims_in(text):
        for part in grounds.invented(claim):
            quoted = f"`{one_line(part.text, 120)}`"
            if part.kind == BROKEN:
                yield Problem(claim.line, f"the block that starts with {quoted} is not valid shell")
            else:
                yield Problem(
                    claim.line, f"neither the evidence nor the repository holds the {part.kind} {quoted}"
                )
