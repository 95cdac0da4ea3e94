"""When a mention was written, and which commit has since removed the name in it.

One walk back through history answers for all mentions at once. `git blame` for each document, and
`git log -S` for each name, would each be a walk of their own.
"""

import os
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from thrice.project.declarations import declared_in, is_called, is_in_a_dependency, is_respelled, new_name
from thrice.project.inventory import Inventory
from thrice.project.names import is_prose, spellings, without_comments, words_in
from thrice.project.removals import Removal
from thrice.upkeep.audit.against_repository.mentions import Mention
from thrice.upkeep.audit.finding import MISSING_NAME
from thrice.workspace.diffs import Diff, FileDiff

_NEARBY = 6  # words on each side. An edit further away does not make a mention new.
_WORD = re.compile(rb"[\w\x80-\xff-]+")  # in any script


class Phrase(NamedTuple):
    """A mention as it can be recognised in a diff."""

    path: str
    words: bytes
    name: str = ""  # to follow through the code
    saved_at: float = 0  # for a file that git does not track

    @classmethod
    def of(cls, mention: Mention, saved_at: float) -> "Phrase":
        line, text = mention.document.lines[mention.part.line - 1], mention.text
        before, found = (_WORD.findall(piece.encode()) for piece in line.partition(text)[:2])
        whole = _WORD.findall(line.encode())
        words = whole[max(len(before) - _NEARBY, 0) : len(before) + len(found) + _NEARBY] if found else whole
        return cls(mention.document.path, b" ".join(words), text * (mention.kind == MISSING_NAME), saved_at)


class Origin(NamedTuple):
    commit: str  # "" where no diff shows it, as when it was written in a merge
    removal: Removal | None = None  # of its name, if the project had that then
    is_first: bool = False  # it is as old as the history here, or older


def trace(now: Inventory, phrases: Collection[Phrase], history: Iterable[Diff]) -> dict[Phrase, Origin]:
    """Reads no further back than the oldest of the phrases."""
    losses = _Losses(now, {phrase.name for phrase in phrases} - {""})
    waiting: dict[str, list[Phrase]] = defaultdict(list)
    for phrase in phrases:
        waiting[phrase.path].append(phrase)
    saved = {phrase.path: phrase.saved_at for phrase in phrases if phrase.saved_at}
    found: dict[Phrase, Origin] = {}
    commit = ""
    for diff in history:
        commit = diff.commit
        for path in [path for path, time in saved.items() if diff.time <= time]:
            found |= {phrase: Origin(commit, losses.of(phrase.name)) for phrase in waiting.pop(path, ())}
        edited = [file for file in diff.files if file.path in waiting]
        sources = (
            [file for file in diff.files if is_prose(file.path) or file.path in waiting] if edited else []
        )
        removed = {file.path: _flat(text) for file in sources if (text := file.removed)}
        for file in edited:
            for phrase, earlier in _earlier_paths(waiting.pop(file.path), file, removed).items():
                if earlier:
                    waiting[earlier].append(phrase)
                else:
                    found[phrase] = Origin("") if earlier is None else Origin(commit, losses.of(phrase.name))
        if not waiting:
            break
        losses.note(diff)
    return found | {p: Origin(commit, losses.of(p.name), True) for left in waiting.values() for p in left}


def _earlier_paths(
    phrases: list[Phrase], file: FileDiff, removed: dict[str, bytes]
) -> dict[Phrase, str | None]:
    """Where each phrase stood before the commit: "" if the commit wrote it, and None if that is unknown."""
    if not file.hunks:
        return dict.fromkeys(phrases, "")  # it may have, and the later date can raise no false alarm
    added, earlier = _flat(file.added), dict[Phrase, str | None]()
    source = file.path  # tried first, since a file's lines tend to come from one place
    for phrase in phrases:
        words = b" %b " % phrase.words
        if words not in added:
            earlier[phrase] = None if file.is_new else file.path
            continue
        if words not in removed.get(source, b""):
            source = next((path for path, text in removed.items() if words in text), "")
        earlier[phrase] = source
    return earlier


def _flat(text: bytes) -> bytes:
    """Without the line breaks and marks that a formatter may change."""
    return b" %b " % b" ".join(_WORD.findall(text))


class _Losses:
    """What the commits seen so far did to names that the code no longer has."""

    def __init__(self, now: Inventory, names: set[str]) -> None:
        self._now = now
        self._names: dict[bytes, list[str]] = defaultdict(list)
        for name in names:
            for word in spellings(name):
                self._names[word].append(name)
        self._count: Counter[str] = Counter()  # how often each stood in the code, before those commits
        self._removals: dict[str, Removal | None] = {}

    def of(self, name: str) -> Removal | None:
        return self._removals.get(name) if self._count[name] > 0 else None

    def note(self, diff: Diff) -> None:
        code = [file for file in diff.files if not is_prose(file.path)] if self._names else []
        texts = [file.hunks.replace(b"\n-", b"\n") + b" " + os.fsencode(file.path) for file in code]
        for word in self._names.keys() & words_in(texts):
            for file in (file for file, text in zip(code, texts, strict=True) if word in text):
                for name in self._names[word]:
                    self._count[name] += _lines_with(word, file.removed) - _lines_with(word, file.added)
                    self._count[name] += is_called(file, name) * (file.is_deleted - file.is_new)
                    if name not in self._removals and declared_in(file, name):
                        self._removals[name] = self._removal(name, diff.commit, file.path, code)

    def _removal(self, name: str, commit: str, path: str, code: list[FileDiff]) -> Removal | None:
        parts = path.split("/")
        vanished = {part for end, part in enumerate(parts, 1) if not self._now.has("/".join(parts[:end]))}
        if vanished and self._now.is_ignored(path):
            return None  # it is now generated
        if (renamed := new_name(code, name)) and self._now.has_name(renamed):
            return Removal(commit, renamed)
        stems = {posixpath.splitext(part)[0] for part in vanished}
        lives_on = is_respelled(code, name) or is_in_a_dependency(code, name, stems)
        return None if lives_on else Removal(commit)


def _lines_with(word: bytes, text: bytes) -> int:
    return sum(word in line and word in words_in([line]) for line in without_comments(text).split(b"\n"))
