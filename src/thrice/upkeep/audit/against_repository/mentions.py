"""The files, globs, tasks and names that a document mentions."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from thrice.project.documents import Document
from thrice.project.inventory import paths_in
from thrice.project.tasks import Call, calls_in
from thrice.text.markdown import BLOCK, LINK, SENTENCE, SPAN, Part
from thrice.upkeep.audit.finding import BROKEN_LINK, MISSING_FILE, MISSING_NAME, MISSING_TASK, UNMATCHED_GLOB

_NAME = re.compile(r"(?a)(?<![\w-])(?:--[a-z][\w-]+|[A-Za-z_][\w-]+\w)")
_ONE_NAME = re.compile(r"[<@$.]?[\w.:#-]+(?:\(.*\)|\s?/?>|\s?[=:].*)?")
_UNLIKE_A_WORD = re.compile(r"^--|_|[a-z][A-Z]")
_AFTER_A_FOLDER = re.compile(r"(?<=/)[*<{]\S*")
# Read by pattern, since Cursor's `globs: *.ts` is no YAML.
_GLOBS = re.compile(r"(?m)^(?:paths|globs|applyTo):(.*(?:\n[ \t-].*)*)")
_GLOB = re.compile(r"#.*|((?:[\w.*?/@-]|\{[^}\n]*\}|(?<=[/.])\[[^\]\n]*\])+)")


class Mention(NamedTuple):
    document: Document
    kind: str  # of the finding, should it be stale
    text: str
    part: Part
    call: Call | None = None

    @property
    def places(self) -> list[str]:
        """Where a path may lead."""
        path = unquote(self.text) if self.kind == BROKEN_LINK else self.text
        return [posixpath.normpath(posixpath.join(base, path)) for base in self.document.bases]


def mentions_in(document: Document) -> Iterator[Mention]:
    for part in document.parts(LINK) + document.imports:
        target = re.split(r"[#?]|:\d+$", part.text)[0]
        if re.search(r"[./]", target) and not re.match(r"[\w+.-]+:|[/~]", target):
            yield Mention(document, BROKEN_LINK, target, part)
    linked = {part.line: part.text for part in document.parts(LINK)}
    for part in document.parts(SPAN, BLOCK):
        paths = paths_in(_AFTER_A_FOLDER.sub("", part.text))
        yield from (
            Mention(document, MISSING_FILE, p, part) for p in paths if p not in linked.get(part.line, "")
        )
        calls = list(calls_in(part.text)) if " " in part.text else []
        yield from (Mention(document, MISSING_TASK, call.text, part, call) for call in calls)
        rest = re.sub(r"\S*\w/\S*", " ", part.text)
        is_one_name = part.kind == SPAN and _ONE_NAME.fullmatch(rest)
        for name in {*_NAME.findall(rest)} - {call.task for call in calls}:
            if _UNLIKE_A_WORD.search(name) or (is_one_name and re.match(rf"\W?{name}(?!\.)", rest)):
                yield Mention(document, MISSING_NAME, name, part)
    yield from _names_in_prose(document)
    yield from _globs(document)


def _names_in_prose(document: Document) -> Iterator[Mention]:
    """Only a name such as MAX_SIZE cannot be a word or a brand."""
    for part in document.parts(SENTENCE):
        for name in _NAME.findall(re.sub(r"`[^`]*`|\S*/\S*", " ", part.text)) if "_" in part.text else ():
            lines = range(part.line, len(document.lines) + 1)
            line = next((number for number in lines if name in document.lines[number - 1]), 0)
            if line and "_" in name.strip("_"):
                yield Mention(document, MISSING_NAME, name, part._replace(line=line))


def _globs(document: Document) -> Iterator[Mention]:
    end = document.text.find("\n---") if document.text.startswith("---") else 0
    for key in _GLOBS.finditer(document.text, 0, end):
        for found in _GLOB.finditer(document.text, *key.span(1)):
            if (glob := found[1]) and re.search(r"[*/.]", glob):
                part = Part(SPAN, document.line_at(found.start()), glob, "", "")
                yield Mention(document, UNMATCHED_GLOB, glob.removeprefix("./").lstrip("/"), part)
