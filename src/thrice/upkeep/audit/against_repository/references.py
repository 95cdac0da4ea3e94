"""Checks the files, links and tasks that a document names against the repository."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from thrice.project.documents import Document
from thrice.project.inventory import Absence, Inventory, paths_in
from thrice.project.tasks import Call, calls_in
from thrice.text.inert import code
from thrice.text.markdown import BLOCK, LINK, SPAN, Part
from thrice.upkeep.audit.finding import BROKEN_LINK, MISSING_FILE, MISSING_TASK, Finding, Fix

# Prose which shows that the writer knows it is not there.
_KNOWN_GONE = re.compile(
    r"(?i)\b(?:removed|deleted|retired|renamed|replaced|moved|gone|former(?:ly)?|previously|no longer|used to"
    r"|deprecated|obsolete|there is no|do(?:es)?(?: not|n't) exist|instead of"
    r"|(?:do not|don't|never) (?:use|run))\b"
)
# Prose which leaves open whether it should be there.
_HYPOTHETICAL = re.compile(
    r"(?i)\b(?:e\.g|examples?|such as|like|say|if|unless|optional(?:ly)?|defaults?|or|no|not|never|will|would"
    r"|new|creat\w+|writ(?:e|es|ten)|sav\w+|generat\w+|emits?|outputs?|produc\w+|scaffold\w*)\b"
)
_PLACEHOLDER = re.compile(
    r"(?i:(?<![a-z])(?:foo|bar|baz|my|your|some|example|sample|path/to|name|x+|file\d?|url|link)(?![a-z]))"
    r"|(?:My|Your|Foo)[A-Z]|NN|YYYY|[<>{}$*…]"
)
_RUN = r"(?:^|&& |; )(?:(?:ba|z)?sh |source |python3? |node |bun (?:run )?|tsx |ruby |pwsh )?(?:\./)?"


def check_references(document: Document, inventory: Inventory) -> Iterator[Finding]:
    yield from _links(document, inventory)
    yield from _files(document, inventory)
    yield from _tasks(document, inventory)


def _links(document: Document, inventory: Inventory) -> Iterator[Finding]:
    links: dict[str, list[Part]] = defaultdict(list)
    for part in document.parts(LINK) + document.imports:
        target = re.split(r"[#?]|:\d+$", part.text)[0]
        if re.search(r"[./]", target) and not re.match(r"[\w+.-]+:|[/~]", target):
            links[target].append(part)
    for target, parts in links.items():
        places = _places(document, unquote(target))
        if places[0] == "." or places[0].startswith("../") or any(map(inventory.has, places)):
            continue
        absence = inventory.absent_files(places[:1]).get(places[0])
        if absence and (absence.was_there or not _PLACEHOLDER.search(target)):
            renamed, likely = (
                path and posixpath.relpath(f"/{path}", f"/{document.folder}") for path in absence[1:]
            )
            absence = Absence(absence.was_there, renamed, likely)
            yield _finding(document, BROKEN_LINK, target, parts, absence)


def _files(document: Document, inventory: Inventory) -> Iterator[Finding]:
    linked = {part.line: part.text for part in document.parts(LINK)}
    named: dict[str, list[Part]] = defaultdict(list)
    for part in document.parts(SPAN, BLOCK):
        for path in paths_in(part.text):
            if path not in linked.get(part.line, "") and not any(map(inventory.has, _places(document, path))):
                named[path].append(part)
    for path, absence in inventory.absent_files(named).items():
        parts = named[path]
        if any(_KNOWN_GONE.search(_prose(part)) for part in parts):
            continue
        if inventory.ending_with(path) and not ("/" in path and absence.renamed_to):
            continue  # it may be written from another folder
        if absence.was_there or _is_stated_as_present(document, path, parts, inventory):
            yield _finding(document, MISSING_FILE, path, parts, absence)


def _is_stated_as_present(document: Document, path: str, parts: list[Part], inventory: Inventory) -> bool:
    """For a path that git never had, as in a shallow clone: whether it can only mean a file that is here."""
    top, _, rest = path.partition("/")
    # A skill may have been written for any project, and name folders that some of them have.
    is_concrete = re.search(r"\.[a-z]+$", rest) or (rest.endswith("/") and not document.name)
    if not is_concrete or _PLACEHOLDER.search(path):
        return False
    return (
        any(map(inventory.has, _places(document, top)))
        and not all(_is_hypothetical(part, inventory) for part in parts)
        and all(
            part.text.removeprefix("./") == path or re.search(_RUN + re.escape(path), part.text)
            for part in parts
        )
    )


def _tasks(document: Document, inventory: Inventory) -> Iterator[Finding]:
    called: dict[Call, list[Part]] = defaultdict(list)
    for part in document.parts(SPAN, BLOCK):
        for call in calls_in(part.text):
            called[call].append(part)
    for call, parts in called.items():
        if any(_KNOWN_GONE.search(_prose(part)) for part in parts):
            continue
        is_stated = not _PLACEHOLDER.search(call.task) and not all(
            _is_hypothetical(part, inventory) for part in parts
        )
        if (absence := inventory.absent_task(call)) and (absence.was_there or is_stated):
            yield _finding(document, MISSING_TASK, call.text, parts, absence)


def _places(document: Document, path: str) -> list[str]:
    """Where a path may lead: from the document's own folder, from a link to it, or from the root."""
    folders = dict.fromkeys([document.folder, *map(posixpath.dirname, document.spellings), ""])
    return [posixpath.normpath(posixpath.join(folder, path)) for folder in folders]


def _is_hypothetical(part: Part, inventory: Inventory) -> bool:
    """Whether it is an example, is yet to be made, or is one of several things that a project might have."""
    named = [path for span in re.findall(r"`([^` ]+)`", part.context) for path in paths_in(span)]
    absent = [path for path in named if not inventory.has(path) and not inventory.ending_with(path)]
    return bool(_HYPOTHETICAL.search(_prose(part))) or "example" in part.heading.lower() or len(absent) > 2


def _prose(part: Part) -> str:
    return re.sub(r"`[^`]*`", "", part.context.replace(part.text, ""))


def _finding(document: Document, kind: str, name: str, parts: list[Part], absence: Absence) -> Finding:
    subject = f"The link's target {code(name)}" if kind == BROKEN_LINK else code(name)
    lines = tuple(part.line for part in parts)
    if absence.renamed_to:
        message = f"{subject} was renamed to {code(absence.renamed_to)}."
        return Finding(document.path, lines[0], kind, message, Fix(absence.renamed_to, name, lines))
    state = "is gone" if absence.was_there else "is not defined" if kind == MISSING_TASK else "does not exist"
    guess = f" It may now be {code(absence.likely)}." if absence.likely else ""
    has_moved = "/" in name.rstrip("/") and Path(absence.likely).name == Path(name).name
    fix = Fix(absence.likely, name, lines) if has_moved and " " not in absence.likely else None
    return Finding(document.path, lines[0], kind, f"{subject} {state}.{guess}", fix)
