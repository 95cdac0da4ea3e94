"""Finds an approved rule's line again, after people have reworded or moved it.

A comment at the end of the line names the rule. A line without one is followed through git's history.
"""

import difflib
import re
from contextlib import suppress
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from thrice.errors import UserError
from thrice.review.checks.content import rule_text
from thrice.review.decisions.lines import LIST_ITEM, Lines
from thrice.review.decisions.repository import Repository
from thrice.review.record.commits import Version, versions_of
from thrice.text.words import content_stems, jaccard
from thrice.workspace.agent_files import FOLDER_INSTRUCTIONS, instruction_files, with_imports
from thrice.workspace.paths import RULES, Workspace
from thrice.workspace.skills import Skill

_MARK_START = "<!-- thrice:"
_MARK = re.compile(r"\s*<!--\s*thrice:\s*([a-z0-9-]+)\s*-->")
_QUOTED = re.compile(r"(?ms)^[ \t]*(```|~~~).*?^[ \t]*\1|^[ \t]*<!--(?!\s*thrice:).*?-->")
_MID_SENTENCE = re.compile(r"[^#].*[\w,`]\s*")
# How much of a line's words an edit keeps, for it still to count as that line: anywhere, and in its place.
_KEPT_WHEN_MOVED, _KEPT_IN_PLACE = 0.5, 0.34


class Bullet(NamedTuple):
    """A list item with the lines that continue it, or any other single line."""

    file: str
    lines: range
    wording: str
    name: str  # of the rule that its comment names
    is_alone: bool = True  # taking these lines out would neither cut nor orphan other text


Bullets = dict[str, list[Bullet]]  # by file


def bullet_for(name: str, wording: str) -> str:
    return f"- {wording} {_MARK_START}{name} -->"


def rule_file(record: Skill) -> str:
    """The file that an approved rule was added to, or "" for a skill. Anyone may have written the record."""
    path = PurePosixPath(record.field("added_to"))
    is_inside = not path.is_absolute() and not {"..", ".git"} & set(path.parts)
    return record.field("added_to") if is_inside and path.suffix == ".md" else ""


def bullets_in(file: str, lines: list[str]) -> list[Bullet]:
    """Without those in code blocks and comments. One that names two rules is listed for each."""
    shown = _QUOTED.sub(lambda quoted: "\n" * quoted[0].count("\n"), "\n".join(lines)).split("\n")
    spans: list[range] = []
    for number, line in enumerate(shown):
        if spans and spans[-1].stop == number and _continues(shown[spans[-1].start : number], line):
            spans[-1] = range(spans[-1].start, number + 1)
        elif line.strip():
            spans.append(range(number, number + 1))
    found = []
    for span in spans:
        text = " ".join(shown[span.start : span.stop])
        item, names = LIST_ITEM.match(text), _MARK.findall(text)
        wording = " ".join(_MARK.sub("", text[item.end() if item else 0 :]).split())
        is_alone = len(names) < 2 and _stands_alone(lines, span)
        found += [Bullet(file, span, wording, name, is_alone) for name in names or [""] if wording]
    return found


def _continues(item: list[str], line: str) -> bool:
    """A line that is not indented counts only where it brings the item's comment."""
    if not LIST_ITEM.match(item[0]) or LIST_ITEM.match(line) or not line.strip():
        return False
    return line[0].isspace() or (_MARK_START in line and _MARK_START not in "".join(item))


def _stands_alone(lines: list[str], span: range) -> bool:
    first = lines[span.start]
    if item := LIST_ITEM.match(first):
        following = next((lines[n] for n in range(span.stop, len(lines)) if lines[n].strip()), "")
        return not following[: item.end()].isspace()
    is_cut_before = span.start and _MID_SENTENCE.fullmatch(lines[span.start - 1])
    return not is_cut_before and not first.partition("-->")[2].strip()


class RuleFinder:
    """Reads the files, and their history, at most once."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._repository = Repository(workspace)

    def copies_of(self, record: Skill) -> list[Bullet]:
        """Where the rule now stands. Empty if it is gone."""
        present = _flat(self._present)
        if found := _same(present, _name_of(record), rule_text(record), rule_file(record)):
            return found
        last = self.trail_of(record)[-1:]
        return [bullet for version, bullet in last if bullet and version is None]

    def last_seen(self, record: Skill) -> Bullet | None:
        """As git last had it, in a file that is still there."""
        seen = [bullet for _, bullet in self.trail_of(record) if bullet and bullet.file in self._present]
        return seen[-1] if seen else None

    def trail_of(self, record: Skill) -> list[tuple[Version | None, Bullet | None]]:
        """The rule after each commit to these files, and lastly on the disk. None where it is absent."""
        name, wording, file = _name_of(record), rule_text(record), rule_file(record)
        trail: list[tuple[Version | None, Bullet | None]] = []
        bullet: Bullet | None = None
        before: Bullets = {}
        for version, after in [*self._past, (None, self._present)]:
            same = _same(_flat(after), name, wording, file)
            bullet = same[0] if same else bullet and _successor(bullet, before, after)
            wording, file = (bullet.wording, bullet.file) if bullet else (wording, file)
            trail.append((version, bullet))
            before = after
        return trail

    @cached_property
    def _present(self) -> Bullets:
        workspace, git = self._workspace, self._repository.git
        marked = git.attempt("grep", "-lIzF", _MARK_START, "--", "*.md", "*.mdc")[1].split("\0")
        nested = git.tracked(*(f"*/{name}" for name in FOLDER_INSTRUCTIONS))
        paths = [*instruction_files(workspace), *map(workspace.shared, nested)]
        found: Bullets = {}
        for path in [*with_imports(workspace, paths), *map(workspace.shared, filter(None, marked))]:
            name = self._repository.name_of(path.resolve())
            with suppress(OSError, UserError):
                if name and name not in found and path.is_file():
                    found[name] = bullets_in(name, Lines.at(path).lines)
        return found

    @cached_property
    def _past(self) -> list[tuple[Version | None, Bullets]]:
        past: list[tuple[Version | None, Bullets]] = []
        state: Bullets = {}
        for version in versions_of(self._repository, [*self._present, *FOLDER_INSTRUCTIONS, RULES]):
            state = state | {file: bullets_in(file, lines) for file, lines in version.files.items()}
            past.append((version, state))
        return past


def _name_of(record: Skill) -> str:
    return record.name.partition(".")[0]  # a second retired copy is NAME.2


def _flat(bullets: Bullets) -> list[Bullet]:
    return [bullet for found in bullets.values() for bullet in found]


def _same(bullets: list[Bullet], name: str, wording: str, file: str) -> list[Bullet]:
    """Those that name the rule; or else one with its very words, in its own file if that has one."""
    worded = [bullet for bullet in bullets if bullet.wording == wording and not bullet.name]
    named = [bullet for bullet in bullets if bullet.name == name]
    return named or sorted(worded, key=lambda bullet: bullet.file == file)[-1:]


def _successor(bullet: Bullet, before: Bullets, after: Bullets) -> Bullet | None:
    """The new line that one edit made of this one."""
    known, words = {old.wording for old in _flat(before)}, set(content_stems(bullet.wording))
    new = {b: set(content_stems(b.wording)) for b in _flat(after) if b.wording not in known and not b.name}
    ours, theirs = before[bullet.file], after.get(bullet.file, [])
    edits = difflib.SequenceMatcher(None, [b.wording for b in ours], [b.wording for b in theirs], False)
    in_place = next((theirs[c:d] for _, a, b, c, d in edits.get_opcodes() if bullet in ours[a:b]), [])
    fitting = [
        other
        for other, stems in new.items()
        if jaccard(words, stems) >= _KEPT_WHEN_MOVED
        or (other in in_place and len(words & stems) > _KEPT_IN_PLACE * min(len(words), len(stems)))
    ]
    return max(fitting, key=lambda other: jaccard(words, new[other]), default=None)
