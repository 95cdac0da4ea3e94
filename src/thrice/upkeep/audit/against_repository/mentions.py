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
_ONE_NAME = re.compile(r"[<@$.]?(?:[\w-]+(?:[.#]|::))*([\w-]+)(?:\(.*\)|\s?/?>|\s?[=:].*)?")
_NOT_PROSE = re.compile(r"`[^`]*`|\[[^\]]*\]\([^)]*\)")  # spans and links are parts of their own
_UNLIKE_A_WORD = re.compile(r"^--|_|[a-z][A-Z]")
_FILE_NAME = re.compile(r"\S*\w/\S*|[\w.-]+\.[a-z]{1,4}(?![\w(.])")
_FOLDER_VARIABLE = re.compile(r"""\$?\{?(?:(?:CLAUDE_)?(?:SKILL|PROJECT)_DIR|baseDir)\}?"?/""")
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
        for path in paths_in(_AFTER_A_FOLDER.sub("", _FOLDER_VARIABLE.sub("", part.text))):
            if path not in linked.get(part.line, ""):
                yield Mention(document, MISSING_FILE, path, part)
        calls = list(calls_in(part.text)) if " " in part.text else []
        yield from (Mention(document, MISSING_TASK, call.text, part, call) for call in calls)
        for name in _names_in_code(part) - {call.task for call in calls}:
            yield Mention(document, MISSING_NAME, name, part)
    for part in document.parts(SENTENCE):
        yield from _in_prose(document, part)
    yield from _globs(document)


def _names_in_code(part: Part) -> set[str]:
    """A plain word counts only where it is all that a span is about, as in `steam` or `oven.steam = 1`."""
    code = _FILE_NAME.sub(" ", part.text)
    subject = part.kind == SPAN and _ONE_NAME.fullmatch(code)
    return {
        name
        for name in _NAME.findall(code)
        if _UNLIKE_A_WORD.search(name) or (subject and name == subject[1])
    }


def _in_prose(document: Document, sentence: Part) -> Iterator[Mention]:
    """Outside code, only what cannot be a word: MAX_SIZE, BasketPanel or src/app.py."""
    prose = _NOT_PROSE.sub(" ", sentence.text) + " "
    paths = [path for path in paths_in(prose) if re.search(r"/$|/.*\.", path)] if "/" in prose else []
    names = [
        name for name in _NAME.findall(_FILE_NAME.sub(" ", prose)) if _UNLIKE_A_WORD.search(name.strip("_"))
    ]
    for text in paths + names:
        lines = range(sentence.line, len(document.lines) + 1)
        if line := next((number for number in lines if text in document.lines[number - 1]), 0):
            yield Mention(
                document, MISSING_FILE if text in paths else MISSING_NAME, text, sentence._replace(line=line)
            )


def _globs(document: Document) -> Iterator[Mention]:
    end = document.text.find("\n---") if document.text.startswith("---") else 0
    for key in _GLOBS.finditer(document.text, 0, end):
        for found in _GLOB.finditer(document.text, *key.span(1)):
            if (glob := found[1]) and re.search(r"[*/.]", glob):
                part = Part(SPAN, document.line_at(found.start()), glob, "", "")
                yield Mention(document, UNMATCHED_GLOB, glob.removeprefix("./").lstrip("/"), part)
