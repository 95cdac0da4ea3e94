"""How much of each event is stored. Text is cut only after it has been redacted."""

import re
from typing import Any

from thrice.model.events import EDIT, OUTCOME, PROMPT, SHELL, SKILL, TOOL, Event
from thrice.privacy.redact import Redactor
from thrice.text import shorten
from thrice.workspace.log.events import redact_event

_LIMITS = {"command": 4000, "text": 600, "description": 200, "added": 400, "path": 500}
_OUTPUT_HEAD, _OUTPUT_TAIL = 400, 500
_ARGUMENT_LIMIT = 200
# Redaction sees this much beyond each cut, so that a secret which straddles the cut is still whole.
_MARGIN = 3000
_PRINTS_FILES = re.compile(
    r"(?:cat|sed|head|tail|grep|rg|ls|find|nl|wc|git (?:diff|show|log)) (?!.*(?:&&|;|\n))"
)


def rough_output(command: str, output: str, *, failed: bool) -> str:
    """The two ends of a command's output, still wider than what is stored. File contents are dropped."""
    if not failed and _PRINTS_FILES.match(command):
        return ""
    if len(output) <= _OUTPUT_HEAD + _OUTPUT_TAIL:
        return output
    if "PRIVATE KEY" in output:  # the one secret that spans lines
        return ""
    head_end = output.find("\n", _OUTPUT_HEAD, _OUTPUT_HEAD + _MARGIN)
    head_end = _OUTPUT_HEAD + _MARGIN if head_end < 0 else head_end
    earliest = max(len(output) - _OUTPUT_TAIL - _MARGIN, 0)
    tail_start = max(output.rfind("\n", earliest, len(output) - _OUTPUT_TAIL), earliest)
    return output if head_end >= tail_start else f"{output[:head_end]}\n…{output[tail_start:]}"


def make_storable(event: Event, redact: Redactor) -> None:
    """Redacts and cuts an event in place. Its place has been redacted already."""
    if not event.session or event.event not in (SHELL, EDIT, TOOL, PROMPT, SKILL, OUTCOME):
        redact_event(event, redact)
        return
    if event.target and event.event != OUTCOME:
        event.target = redact.remembering(event.target)
    payload = event.payload
    for key, value in payload.items():
        if key == "outcome":
            continue
        if key == "path" and isinstance(value, str):
            payload[key] = redact.remembering(value)
        elif key == "output" and isinstance(value, str):
            payload[key] = _both_ends(redact(value).strip())
        elif key in _LIMITS and isinstance(value, str):
            payload[key] = shorten(redact(value[: _LIMITS[key] + _MARGIN]), _LIMITS[key])
        else:
            payload[key] = _brief(redact.value(value))


def _both_ends(output: str) -> str:
    if len(output) <= _OUTPUT_HEAD + _OUTPUT_TAIL:
        return output
    return f"{output[:_OUTPUT_HEAD]}\n…\n{output[-_OUTPUT_TAIL:]}"


def _brief(value: Any, depth: int = 0) -> Any:
    if isinstance(value, str):
        return shorten(value, _ARGUMENT_LIMIT)
    if isinstance(value, dict | list) and depth > 2:
        return "…"
    if isinstance(value, dict):
        return {key: _brief(item, depth + 1) for key, item in list(value.items())[:20]}
    if isinstance(value, list):
        return [_brief(item, depth + 1) for item in value[:10]]
    return value
