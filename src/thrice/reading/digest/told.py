"""The part of the digest that says what need not be written: what agents are told, and what was decided."""

import re
from collections import defaultdict

from thrice.errors import UserError
from thrice.mining.work import Work
from thrice.privacy.redact import Redactor
from thrice.project.told import Told
from thrice.reading.digest.entries import lines_within
from thrice.reading.settled import Settled
from thrice.text import count, one_line, printable
from thrice.workspace.yamltext import split_frontmatter

_DESCRIPTION = 240
_SMALLEST_EXCERPT = 300  # less of a file says nothing


def told_text(instructions: list[Told], skills: list[Told], work: Work, redact: Redactor, room: int) -> str:
    """What every session loads gets the room first, then the skills in use, then all the rest."""
    loaded: dict[str, set[str]] = defaultdict(set)
    for skill in (skill for turn in work.turns for skill in turn.skills):
        loaded[skill.target].add(skill.session)
    listed = lines_within(_skill_lines(skills, loaded, redact), room // 5, "more skills")
    titles = {one: f"Instructions in {one.name}" for one in instructions}
    titles |= {one: f"The skill {one.path or one.name}" for one in skills if one.path or loaded.get(one.name)}
    always = [one for one in instructions if not one.is_nested]
    in_use = [one for one in skills if loaded.get(one.name)]
    parts = ["# What agents are already told", *["No instruction file was found."] * (not instructions)]
    room -= len(listed)
    for group in (always, in_use, [one for one in titles if one not in always + in_use]):
        parts.append(_fitted({titles[one]: redact(one.text) for one in group}, room))
        room -= len(parts[-1])
    return "\n\n".join(filter(None, [*parts, f"## Skills and slash commands\n\n{listed or 'None.'}"]))


def guides_text(guides: list[Told], redact: Redactor, room: int) -> str:
    documents = _fitted({one.name: redact(one.text) for one in guides}, room)
    return documents and f"# What contributors are told, and agents do not load\n\n{documents}"


def settled_text(settled: list[Settled], redact: Redactor, room: int) -> str:
    lines = [
        one_line(redact(f"- {one.state} `{one.name}`: {one.text}"), 400)
        + (f" Reason: {one_line(redact(one.reason), 400)}" if one.reason else "")
        + " (Agents still break it: reword it with an update.)" * one.is_ignored
        for one in sorted(settled, key=lambda one: one.is_refused)[::-1]
    ]
    heading = "# Drafts that were rejected, approved or are pending"
    return f"{heading}\n\n{lines_within(lines, room, 'more drafts') or 'None.'}"


def _skill_lines(skills: list[Told], loaded: dict[str, set[str]], redact: Redactor) -> list[str]:
    """The skills that are in use come first, also those that are not on this machine."""
    described = {one.name: _description(one.text) for one in reversed(skills)}
    names = sorted({*loaded, *described}, key=lambda name: (-len(loaded[name]), name))
    return [
        one_line(
            redact(f"- {name} (used in {count(len(loaded[name]), 'session')}) {described.get(name, '')}"),
            _DESCRIPTION,
        )
        for name in names
    ]


def _description(text: str) -> str:
    try:
        frontmatter, body = split_frontmatter(text, "a skill")
    except UserError:
        return ""
    return str((frontmatter or {}).get("description") or body[:2000])


def _fitted(documents: dict[str, str], room: int) -> str:
    """Cuts only the longest: what a short one leaves of its share goes to the others."""
    titles = list(documents)[: max(room // (2 * _SMALLEST_EXCERPT), 0)]
    room -= sum(len(title) + 80 for title in titles)
    limits = {}
    for place, title in enumerate(sorted(titles, key=lambda title: len(documents[title]))):
        limits[title] = min(len(documents[title]), max(room, 0) // (len(titles) - place))
        room -= limits[title]
    parts = [_excerpt(title, documents[title], limits[title]) for title in titles]
    if len(documents) > len(titles):
        parts.append(
            f"(The text of {count(len(documents) - len(titles), 'more file')} is left out, for lack of room.)"
        )
    return "\n\n".join(parts)


def _excerpt(title: str, text: str, limit: int) -> str:
    shown = re.sub(r"(?m)^\[", " [", printable(text[:limit]).strip())  # only an entry starts with a bracket
    note = f"\n({len(text) - limit:,} more characters are left out.)" * (len(text) > limit)
    return f"===== {one_line(title)} =====\n{shown}{note}\n===== end ====="
