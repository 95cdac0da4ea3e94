"""Picks values out of decoded JSON, in which any field may be missing or have another type."""

import ntpath
import posixpath
import re
from typing import Any

from thrice.model.events import FAILED, OK, REFUSED
from thrice.text.powershell import POWERSHELL
from thrice.workspace.jsonlines import parse_json

Fields = dict[str, Any]
_INTERRUPTED = 130  # the shell's status after Ctrl-C


def text_at(fields: Fields, *keys: str) -> str:
    """The first of these fields that holds text."""
    for key in keys:
        value = fields.get(key)
        if value and isinstance(value, str):
            return value
    return ""


def mapping(value: object) -> Fields:
    """An object, which some clients store as a string of JSON."""
    if isinstance(value, str) and value.startswith("{"):
        try:
            value = parse_json(value.encode())
        except ValueError:
            return {}
    return value if isinstance(value, dict) else {}


def mappings(value: object) -> list[Fields]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def joined_text(content: object) -> str:
    """Content that is either text or a list of parts with `text`."""
    if isinstance(content, str):
        return content
    return "\n".join(text for part in mappings(content) if (text := text_at(part, "text")))


def outcome_of(exit_code: object) -> str:
    return OK if exit_code == 0 else REFUSED if exit_code == _INTERRUPTED else FAILED


def resolved(folder: str, path: str) -> str:
    """A path as seen from a folder, by the rules of the machine that wrote the history."""
    rules = ntpath if ntpath.splitdrive(folder)[0] else posixpath
    return rules.normpath(rules.join(folder, path)) if path else folder


def default_shell(folder: str) -> str:
    """The shell that Codex and Gemini use unasked: PowerShell where the folder is a Windows path."""
    return POWERSHELL if re.match(r"[A-Za-z]:|\\\\", folder) else ""
