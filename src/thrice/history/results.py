"""Judges a call by its exit status and its whole output, before most of that output is dropped."""

import re
from typing import Any

from thrice.history.excerpts import rough_output
from thrice.mining.steps.blame import QUOTES, may_show_failure, output_kind, shows_failure
from thrice.mining.steps.errors import COMPLAINT
from thrice.model.events import FAILED, OK, QUESTIONS, REFUSED, SHELL, Event
from thrice.text import printable
from thrice.text.shell import parse_commands

_PRINTS_FILES = re.compile(
    r"(?:cat|sed|head|tail|grep|rg|ls|find|nl|wc|Get-Content|git (?:diff|show|log)) (?!.*(?:&&|;|\n))"
)


def has_telling_output(call: Event) -> bool:
    """False where the output of a success is dropped, so that a reader need not decode it."""
    return call.event == SHELL or call.target.startswith("mcp__") or call.target in QUESTIONS


def kind_of(payload: dict[str, Any]) -> str:
    """How far the output of a shell call is evidence about it: see `thrice.mining.steps.blame`."""
    return output_kind(parse_commands(payload["command"], payload.get("shell", "")))


def result_of(call: Event | None, outcome: str, output: str, kind: str = "") -> dict[str, str]:
    """The `outcome` and `output` to store. For a shell call that an earlier scan read, pass its `kind`."""
    output = "" if outcome == REFUSED else printable(output) if "\x1b" in output else output
    is_shell = call.event == SHELL if call else bool(kind)
    if call and is_shell and _PRINTS_FILES.match(call.payload["command"]):
        kind = QUOTES
    if is_shell and outcome != FAILED:
        is_suspect = any(COMPLAINT.lines_in(output)) if kind == QUOTES else may_show_failure(output)
        if is_suspect:
            judged_as = kind_of(call.payload) if call else kind
            outcome = FAILED if shows_failure(judged_as, output, exited_well=outcome == OK) else outcome
    is_telling = kind != QUOTES and (has_telling_output(call) if call else is_shell)
    kept = rough_output(output, failed=outcome == FAILED) if is_telling or outcome == FAILED else ""
    return {key: value for key, value in (("outcome", outcome), ("output", kept)) if value}
