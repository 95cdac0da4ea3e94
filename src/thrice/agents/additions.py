"""The three ways in which `install` changes a file. Each can be repeated, and taken back exactly."""

import json
import re
import tomllib
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec

from thrice.agents.jsontext import JsonText
from thrice.agents.launch import is_our_hook

_MORE_KEYS = re.compile(r"(?:\s|#.*\n)*+[^\[#]")


class Entry(msgspec.Struct, omit_defaults=True):
    """A value in JSON settings: an item of the list at `path`, or the member that `path` names."""

    path: tuple[str, ...]
    value: Any
    is_item: bool = False


class Wanted(msgspec.Struct):
    """What one file should hold: all of its text, some JSON entries, or one TOML table."""

    path: Path
    text: str = ""
    entries: list[Entry] = []
    table: str = ""
    allow_comments: bool = False


class Added(msgspec.Struct, omit_defaults=True):
    """What we put into one file. None of the person's own settings is copied here: they can hold keys."""

    created: bool = False
    hidden: bool = False  # listed in info/exclude by us
    digests: list[str] = []  # of a file that is wholly ours: as it is now, and as it was before
    entries: list[Entry] = []
    containers: list[tuple[str, ...]] = []  # objects and lists that we made for the entries
    table: str = ""

    @property
    def is_empty(self) -> bool:
        return not (self.digests or self.entries or self.table)


def revise(text: str | None, wanted: Wanted, added: Added, notes: list[str]) -> str | None:
    """The file's new text, or None for no file. Updates `added`; raises ValueError for broken settings."""
    added.created = added.created or text is None
    if wanted.text or added.digests:
        return _revise_whole(text, wanted.text, added, notes)
    if wanted.table or added.table:
        revised = _revise_toml(text or "", wanted.table, added, notes)
    else:
        revised = _revise_json(text or "", wanted, added, notes)
    return None if added.created and not revised.strip() else revised


def _revise_whole(text: str | None, wanted: str, added: Added, notes: list[str]) -> str | None:
    if text is not None and _digest(text) not in added.digests:
        if text != wanted:
            notes.append("was written or edited by someone else, and is left as it is")
        if not wanted:
            added.digests = []
        return text
    if text != wanted:
        added.digests = [_digest(version) for version in (wanted, text) if wanted and version]
    return wanted or None


def _revise_toml(text: str, table: str, added: Added, notes: list[str]) -> str:
    tomllib.loads(text)
    if table and added.table.strip() == table.strip() and added.table in text:
        return text
    before, found, after = text.partition(added.table) if added.table else (text, "", "")
    if found and not _MORE_KEYS.match(after):  # without our heading, they would join the table above
        text = before + "\n" * bool(before and after and not before.endswith("\n")) + after
    elif added.table and added.table.split()[0] in text:
        notes.append("has a table of ours that was edited, which is left as it is")
    added.table = ""
    block = "\n" * bool(text) + table if table and table not in text else ""
    try:
        tomllib.loads(text + block)
    except ValueError:
        notes.append(f"cannot take {table.splitlines()[0]}, as it already defines that or its parent")
        return text
    added.table = block
    return text + block


def _revise_json(text: str, wanted: Wanted, added: Added, notes: list[str]) -> str:
    if not text.strip():
        text, added.containers = "{}\n" + text, [()]
    settings = JsonText(text, allow_comments=wanted.allow_comments or not wanted.entries)
    for entry in [entry for entry in added.entries if entry not in wanted.entries]:
        _remove(settings, entry)
    added.entries = [entry for entry in added.entries if entry in wanted.entries]
    for entry in wanted.entries:
        if _ensure(settings, entry, added, notes) and entry not in added.entries:
            added.entries.append(entry)
    for path in sorted(added.containers, key=len, reverse=True):
        if path and settings.get(path) in ([], {}):
            settings.remove(path[:-1], path[-1])
    added.containers = [path for path in added.containers if settings.get(path) is not None]
    if () in added.containers and not settings.values:
        return settings.text.removeprefix("{}").removeprefix("\n")
    return settings.text


def _ensure(settings: JsonText, entry: Entry, added: Added, notes: list[str]) -> bool:
    """Adds the entry if it is missing, and says whether it is ours to remove."""
    parent = entry.path if entry.is_item else entry.path[:-1]
    for depth in range(1, len(parent) + 1):
        if settings.get(parent[:depth]) is None:
            is_list = entry.is_item and depth == len(parent)
            settings.add(parent[: depth - 1], parent[depth - 1], [] if is_list else {})
            added.containers.append(parent[:depth])
    present = settings.get(entry.path)
    if not entry.is_item:
        if present is None:
            settings.add(parent, entry.path[-1], entry.value)
        elif present != entry.value:
            notes.append(f"already sets `{'.'.join(entry.path)}`, which is left as it is")
        return present is None
    if not isinstance(present, list):
        raise ValueError(f"`{'.'.join(entry.path)}` is not a list")
    for item in present:
        if item != entry.value and _holds_only_our_hooks(item):  # from a thrice that was somewhere else
            _remove(settings, Entry(entry.path, item, is_item=True))
    if entry.value not in present:
        settings.add(parent, None, entry.value)
    return entry.value not in present or _holds_only_our_hooks(entry.value)


def _remove(settings: JsonText, entry: Entry) -> None:
    present = settings.get(entry.path)
    if not entry.is_item and present == entry.value:
        settings.remove(entry.path[:-1], entry.path[-1])
    elif entry.is_item and isinstance(present, list):
        edited = [item for item in present if _holds_only_our_hooks(item)]
        if ours := [entry.value] if entry.value in present else edited:
            settings.remove(entry.path, present.index(ours[0]))


def _holds_only_our_hooks(item: object) -> bool:
    hooks = item.get("hooks") if isinstance(item, dict) else None
    return isinstance(hooks, list) and bool(hooks) and all(is_our_hook(json.dumps(hook)) for hook in hooks)


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()
