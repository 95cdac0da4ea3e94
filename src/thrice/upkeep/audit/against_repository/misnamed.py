"""Finds files that no client loads because their name is one letter off."""

import posixpath
import re
from collections.abc import Iterator

from thrice.project.documents import Document
from thrice.project.inventory import Inventory
from thrice.text.inert import code
from thrice.upkeep.audit.finding import MISNAMED_FILE, Finding
from thrice.workspace.agent_files import FOLDER_INSTRUCTIONS, FOR_ELSEWHERE
from thrice.workspace.skills import SKILL_FILE

# The names that clients load, by a pattern for the folder. Elsewhere, `agents.md` is a page about agents.
_LOADED = {
    r"": (*FOLDER_INSTRUCTIONS, "AGENTS.override.md", "CLAUDE.local.md", ".cursorrules"),
    r"(?:.*/)?\.claude": ("CLAUDE.md",),
    r"\.github": ("copilot-instructions.md",),
    r"(?:.*/)?skills/[^/]+": (SKILL_FILE,),
}
_ANY_FOLDER = re.compile(r"(?:^|/)[A-Z]{5,7}\.[^/]*$")
_ABOUT_AN_AGENT = re.compile(r"(?:^|/)\.?(?:docs?|agents?|prompts?)/(?:.*/)?AGENT\.md$")
_IN_LOADED = re.compile("|".join(rf"{folder}/?[^/]+" for folder in _LOADED))


def check_file_names(documents: list[Document], now: Inventory) -> Iterator[Finding]:
    """A file that a document names, or that stands beside the right one with its text, is meant."""
    read = {path: document for document in documents for path in (document.path, *document.spellings)}
    for path in now.files:
        if path in read or not (_IN_LOADED.fullmatch(path) or _ANY_FOLDER.search(path)):
            continue
        folder, name = posixpath.split(path)
        loaded = next((names for where, names in _LOADED.items() if re.fullmatch(where, folder)), ())
        near = [right for right in loaded if _is_one_off(name.lower(), right.lower())]
        near += [right for right in FOLDER_INSTRUCTIONS if _is_one_off(name, right)]
        if near and name not in near and not FOR_ELSEWHERE.search(path) and not _ABOUT_AN_AGENT.search(path):
            right = read.get(posixpath.join(folder, near[0]))
            if not (right and right.text == now.read(path)) and not any(name in d.text for d in documents):
                message = f"Agents look for {code(near[0])}, and most will not load this file. Rename it."
                yield Finding(
                    path, 1, MISNAMED_FILE, message.replace("Rename", "Merge") if right else message
                )


def _is_one_off(name: str, right: str) -> bool:
    """Equal but for a letter that is added, missing, changed, or swapped with the next."""
    same = len(posixpath.commonprefix([name, right]))
    ours, theirs = name[same:], right[same:]
    return theirs in (ours[1:], ours[1::-1] + ours[2:]) or theirs[1:] in (ours, ours[1:])
