"""What the hook does for guards: stop a command once in a session, or remind the agent of an edit's rule.

It only ever refuses, or says nothing. Most calls are ruled out by their words, before anything is imported.
"""

from __future__ import annotations

import marshal
import os
import sys

SESSIONS = "guarded"  # in the state folder: for each session, what each guard has done in it
STOPPED = "thrice stopped this call"  # by which the history's readers know that it never ran

_PATCHED = r"(?m)^\*\*\* (Add|Update|Delete) File: (.+)$"
_DUE, _DONE = ".due", ".done"

TYPE_CHECKING = False  # `typing` is slow to import
if TYPE_CHECKING:
    from typing import Any

    Guard = dict[str, Any]  # as `upkeep.guards.arming` prepares it
    Call = dict[str, Any]  # as the client sends it


def before_call(file: str, payload: bytes, session: str, root: str) -> str:
    """`session` is the session's folder. Gives the reason to refuse the call, or ""."""
    text = payload.partition(b'"tool_input"')[2].lower().decode(errors="replace")
    guards = [
        guard
        for guard in _waiting(file, session)
        if any(all(any(word in text for word in words) for words in cue) for cue in guard["cues"])
    ]
    if not guards:
        return ""
    if sys.flags.no_site:
        import site

        site.main()  # for the parsers
    import json

    call = json.loads(payload)
    stopping = [guard for guard in guards if _stops(guard, call, session, root)]
    rules = " ".join(guard["text"] for guard in stopping if _claim(guard, session, _DONE))
    return (
        rules and f"{STOPPED}, once. This project's rule: {rules} If the call is right as it is, repeat it."
    )


def before_handing_back(file: str, session: str) -> str:
    """Gives the reason to go on, or ""."""
    due = [guard for guard in _waiting(file, session) if os.path.exists(_marker(guard, session, _DUE))]
    rules = " ".join(guard["text"] for guard in due if _claim(guard, session, _DONE))
    return rules and f"thrice reminds you, once, of this project's rule for files that you changed: {rules}"


def _waiting(file: str, session: str) -> list[Guard]:
    """Those that have not acted in this session, and that stand in the worktree as they were agreed to."""
    with open(file, "rb") as prepared:
        guards = marshal.load(prepared)
    return [g for g in guards if not os.path.exists(_marker(g, session, _DONE)) and _stands(g)]


def _stands(guard: Guard) -> bool:
    path, agreed = guard["record"]
    if not (os.path.isfile(path) and os.path.isfile(guard["rule"])):
        return False
    with open(path, "rb") as record:
        return bool(record.read() == agreed)


def _stops(guard: Guard, call: Call, session: str, root: str) -> bool:
    """For a guard on an edit, it only notes what is due."""
    watch, edits = guard["watch"], _edits(call, root)
    if watch["command"]:
        return not edits and _runs(watch["command"], watch["unless"], call, root)
    from thrice.text.patterns import is_among

    then, is_due = watch["then"], os.path.exists(_marker(guard, session, _DUE))
    if any(is_among(path, then["edit"]) for path, _ in edits):
        _claim(guard, session, _DONE)
    elif any(is_among(path, watch["edit"]) and (is_new or not watch["new"]) for path, is_new in edits):
        _claim(guard, session, _DUE)
    elif is_due and then["command"] and not edits and _runs(then["command"], "", call, root):
        os.remove(_marker(guard, session, _DUE))  # until the next edit
    return False


def _runs(pattern: str, unless: str, call: Call, root: str) -> bool:
    """Whether the call runs such a command inside the repository."""
    from thrice.text.patterns import Pattern, commands_matching

    given, shell = call["tool_input"], "powershell" * (call.get("tool_name") == "PowerShell")
    start = os.path.join(call["cwd"], given.get("workdir") or "")
    found = commands_matching(
        Pattern(pattern),
        Pattern(unless) if unless else None,
        given.get("command", ""),
        shell,
        lambda moved_to: _from_root(start, moved_to, root).removesuffix("."),
    )
    folders = (_from_root(start, command.directory, root) for command, is_excused in found if not is_excused)
    return any(folder.partition("/")[0] != ".." for folder in folders)


def _edits(call: Call, root: str) -> list[tuple[str, bool]]:
    """The files of the repository that the call changes, each with whether it is new."""
    import re

    given = call["tool_input"]
    named = [given[key] for key in ("file_path", "notebook_path") if key in given]
    if call.get("tool_name") == "apply_patch":
        named = [path.strip() for _, path in re.findall(_PATCHED, given["command"])]
    paths = (_from_root(call["cwd"], path, root) for path in named)
    return [
        (path, not os.path.exists(os.path.join(root, path))) for path in paths if not path.startswith("../")
    ]


def _from_root(cwd: str, path: str, root: str) -> str:
    return os.path.relpath(os.path.realpath(os.path.join(cwd, path)), root).replace(os.sep, "/")


def _marker(guard: Guard, session: str, state: str) -> str:
    return os.path.join(session, guard["name"] + state)


def _claim(guard: Guard, session: str, state: str) -> bool:
    """Whether this is the first to do so: calls can come side by side."""
    os.makedirs(session, exist_ok=True)
    try:
        os.close(os.open(_marker(guard, session, state), os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o666))
    except FileExistsError:
        return False
    return True
