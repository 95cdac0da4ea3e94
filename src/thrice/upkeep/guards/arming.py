"""Prepares what the hook needs of each guard, and keeps the per-call hook only where there is one."""

import marshal
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from thrice import guard, hook
from thrice.errors import UserError
from thrice.model.watches import Watch
from thrice.review.checks.content import rule_text
from thrice.review.record.guards import Guard, approved_guards
from thrice.review.rules.rule_lines import RuleFinder, rule_file
from thrice.setup.install import follow_guards
from thrice.text import one_line
from thrice.text.patterns import Pattern, PatternError, needed_words
from thrice.workspace.files import write_atomic
from thrice.workspace.paths import Workspace

_MAX_TEXT = 2000
_SESSION_SECONDS = 30 * 86400


def arm_guards(workspace: Workspace) -> None:
    file, armed = Path(hook.guards_file(str(workspace.git_dir))), list(_to_arm(workspace))
    was_armed = file.exists()
    if armed:
        write_atomic(file, marshal.dumps(armed))  # the one format that the hook reads without an import
    else:
        file.unlink(missing_ok=True)
    if bool(armed) != was_armed:
        with suppress(UserError):  # `doctor` reports settings that cannot be read
            follow_guards(workspace)
    for session in (workspace.state / guard.SESSIONS).glob("*"):
        if session.stat().st_mtime < time.time() - _SESSION_SECONDS:
            shutil.rmtree(session, ignore_errors=True)


def _to_arm(workspace: Workspace) -> Iterator[dict[str, Any]]:
    if agreed := [found for found in approved_guards(workspace) if found.answer]:
        finder = RuleFinder(workspace)
        for found in agreed:
            with suppress(PatternError):
                if text := _as_it_stands(found, finder):
                    yield _prepared(found, text)


def _as_it_stands(found: Guard, finder: RuleFinder) -> str:
    """What to tell the agent. People may since have reworded the rule's line, or deleted it."""
    agreed = rule_text(found.record)
    if not rule_file(found.rule):
        return agreed
    wording = next((copy.wording for copy in finder.copies_of(found.rule)), "")
    return agreed if wording == rule_text(found.rule) else wording


def _prepared(found: Guard, text: str) -> dict[str, Any]:
    watch, record = Watch.from_metadata(found.record.field), found.record
    for source in watch.patterns.values():
        Pattern(source)
    globs = [*watch.edit, *watch.then.edit]
    longest = [max(re.findall(r"[a-z0-9_-]*", re.sub(r"\[.*?\]", "*", g.lower())), key=len) for g in globs]
    commands = [needed_words(source) for source in (watch.command, watch.then.command) if source]
    return {
        "name": record.name,
        "text": one_line(text, _MAX_TEXT),
        "watch": msgspec.structs.asdict(watch) | {"then": msgspec.structs.asdict(watch.then)},
        "cues": commands + [[longest]] * bool(globs),
        "record": (str(record.file), record.file.read_bytes()),
        "rule": str(found.rule.file),
    }
