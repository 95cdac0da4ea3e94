"""How much of each event is stored. Text is cut only after it has been redacted."""

import re
from typing import Any

from thrice.history.prompts import split_pasted
from thrice.mining.steps.errors import error_line, telling_lines
from thrice.model.events import EDIT, FAILED, OUTCOME, PROMPT, SHELL, SKILL, TOOL, Event
from thrice.privacy.redact import Redactor
from thrice.text import one_line, shorten
from thrice.workspace.log.events import redact_event

_LIMITS = {"command": 4000, "content": 4000, "text": 600, "added": 400}
_WORDS_HEAD, _WORDS_TAIL = 2500, 1500
_OUTPUT_HEAD, _OUTPUT_TAIL = 400, 500
_TELLING_LINES, _TELLING_LINE_LIMIT = 8, 240
_SAID_LIMIT = 300
_ARGUMENT_LIMIT = 200
# Redaction sees this much beyond each cut, so that a secret which straddles the cut is still whole.
_MARGIN = 3000
_SENTENCE_END = re.compile(r"[.!?:](?=\s)|[。！？]")


def rough_output(output: str, *, failed: bool) -> str:
    """The two ends of an output, and a failure's telling lines: whole lines, wider than what is stored."""
    if len(output) <= _OUTPUT_HEAD + _OUTPUT_TAIL:
        return output
    if "PRIVATE KEY" in output:  # the one secret that spans lines
        return ""
    head_end = output.find("\n", _OUTPUT_HEAD, _OUTPUT_HEAD + _MARGIN)
    head_end = _OUTPUT_HEAD + _MARGIN if head_end < 0 else head_end
    earliest = max(len(output) - _OUTPUT_TAIL - _MARGIN, 0)
    tail_start = max(output.rfind("\n", earliest, len(output) - _OUTPUT_TAIL), earliest)
    if head_end >= tail_start:
        return output
    middle = telling_lines(output[head_end:tail_start], _TELLING_LINES) if failed else []
    return "\n".join([output[:head_end], *(line[:_MARGIN] for line in middle), "…" + output[tail_start:]])


def make_storable(event: Event, redact: Redactor, *, keeps_prose: bool = True) -> None:
    """Redacts and cuts an event in place. Its place has been redacted already."""
    if event.v or not event.session or event.event not in (SHELL, EDIT, TOOL, PROMPT, SKILL, OUTCOME):
        redact_event(event, redact)
        return
    if event.target and event.event != OUTCOME:
        event.target = redact.remembering(event.target)
    given, payload = event.payload, {}
    is_failure = given.get("outcome") == FAILED
    for key, value in given.items():
        if not isinstance(value, str):
            payload[key] = _brief(redact.value(value))
        elif key in ("outcome", "where", "path"):
            payload[key] = redact.remembering(value)
        elif key == "output":
            payload |= _stored_output(redact(value).strip(), event, is_failure=is_failure)
        elif key == "text" and event.event == PROMPT:
            payload |= _stored_words(redact(value))
        elif key in ("explanation", "commentary"):
            if keeps_prose and (said := _first_sentences(redact(value[: _SAID_LIMIT + _MARGIN]))):
                payload["description" if key == "commentary" else key] = said
        else:
            limit = _LIMITS.get(key, _ARGUMENT_LIMIT)
            payload[key] = shorten(redact(value[: limit + _MARGIN]), limit)
    event.payload = payload


def _stored_output(output: str, event: Event, *, is_failure: bool) -> dict[str, str]:
    if not is_failure:
        return {"output": _both_ends(output, _OUTPUT_HEAD, _OUTPUT_TAIL)}
    if event.event == EDIT:  # the rest of the message quotes the file
        return {"error": one_line(output.partition("\n")[0])}
    return {"output": _with_telling_lines(output), "error": error_line(output) or one_line(output)}


def _stored_words(text: str) -> dict[str, str]:
    own, pasted = split_pasted(text)
    words = {"text": _both_ends(own, _WORDS_HEAD, _WORDS_TAIL)}
    return words | {"pasted": _with_telling_lines(pasted)} if pasted else words


def _with_telling_lines(output: str) -> str:
    ends = _both_ends(output, _OUTPUT_HEAD, _OUTPUT_TAIL)
    if ends == output:
        return output
    lost = [line for line in telling_lines(output, _TELLING_LINES) if line not in ends]
    middle = "".join(f"{shorten(line, _TELLING_LINE_LIMIT)}\n…\n" for line in lost)
    return f"{output[:_OUTPUT_HEAD]}\n…\n{middle}{output[-_OUTPUT_TAIL:]}"


def _both_ends(text: str, head: int, tail: int) -> str:
    return text if len(text) <= head + tail else f"{text[:head]}\n…\n{text[-tail:]}"


def _first_sentences(prose: str) -> str:
    """As many whole sentences as fit, from before any block of code."""
    text = " ".join(prose.partition("```")[0].split())
    if len(text) <= _SAID_LIMIT:
        return text
    ends = [found.end() for found in _SENTENCE_END.finditer(text, 0, _SAID_LIMIT)]
    return text[: ends[-1]] if ends else shorten(text, _SAID_LIMIT)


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
