"""What Codex tells the model about a call, in the several forms that its versions and scripts give it."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from thrice.guard import STOPPED
from thrice.history.fields import Fields, joined_text, mapping, mappings, outcome_of, text_at
from thrice.model.events import FAILED, REFUSED

_STATUS = re.compile(
    r"^(?:(?:Process exited with code|Exit code:) (-?\d{1,10})|Process running .*?(\d+))$", re.M
)
_REFUSAL = re.compile(rf"^aborted\b|rejected by user|Rejected\(|{STOPPED}", re.MULTILINE)
_NOT_STARTED = re.compile(r"(?!write_stdin)(?:\w+ ){0,2}failed\b|execution error|command timed out")
_CELL = re.compile(r"Script running with cell ID (\w+)")
# A script prints what it likes. These are the ways in which models print a command's status.
_PRINTED_EXIT = re.compile(r"""(?im)(?:^|[{,]"|\[)exit(?:_?code)?"? ?[=: ] ?(-?\d{1,3})(?=[,}\]]|$)""")
_PRINTED_PROCESS = re.compile(r"""(?im)(?:^|[{,]"|\[)session(?:[_ ]?id)?"? ?[=: ] ?(\d+)(?=[,}\]]|$)""")
_STATUS_ALONE = re.compile(r"(?im)^\[?(?:exit|session)[\w ]{0,5}[=: ] ?-?\d+\]?$")
_SCRIPTED_COMMAND = re.compile(
    r"""tools\.(?:exec_command|shell_command)\(\s*\{[^{}]*?\b(?:cmd|command)["']?\s*:\s*"""
    r"""(["'`])((?:\\.|(?!\1)[^\\])*)\1(?=([^{}]*))""",
    re.DOTALL,
)
_SCRIPTED_SETTING = re.compile(r"""\b(workdir|shell|sandbox_permissions)["']?\s*:\s*"((?:\\.|[^"\\])*)\"""")
_SCRIPTED_PATCH = re.compile(r"""(["'`])(\*\*\* Begin Patch(?:\\.|(?!\1)[^\\])*)\1""", re.DOTALL)
_SCRIPTED_POLL = re.compile(r"""tools\.write_stdin\(\s*\{[^{}]*?session_id["']?\s*:\s*(\d+)""")


class Answer(NamedTuple):
    outcome: str = ""  # empty where none is stated
    printed: str = ""
    process: str = ""  # what to poll, while it is still running


def answers_in(output: object) -> list[Answer]:
    """One answer, or for a script, one for each thing that it printed."""
    text = joined_text(output) or text_at(mapping(output), "content")
    header, found, printed = text.partition("Output:\n")
    if cell := _CELL.match(header):
        return [Answer("", printed, f"cell {cell[1]}")]
    if header.startswith("Script failed"):
        return [Answer(REFUSED if _REFUSAL.search(printed[:2000]) else FAILED, printed)]
    if header.startswith("Script "):
        parts = [text_at(part, "text") for part in mappings(output)[1:]] or [printed]
        return [answer for part in parts for answer in _printed_by_script(part)]
    if stated := _stated(mapping(text)):
        return [stated]
    if statuses := _STATUS.findall(header):
        code, process = statuses[-1]  # the header may open with the command, which can hold anything
        return [Answer(outcome_of(int(code)) if code else "", printed, process)]
    if _REFUSAL.search(header[:2000]):
        return [Answer(REFUSED)]
    return [Answer(FAILED, text) if _NOT_STARTED.match(header) else Answer("", printed if found else text)]


def joined(answers: list[Answer]) -> Answer:
    """Several answers about one call. The last word on its status stands."""
    status = next((answer for answer in reversed(answers) if answer.outcome or answer.process), Answer())
    return status._replace(printed="\n".join(answer.printed for answer in answers if answer.printed))


def scripted_commands(script: str) -> list[Fields]:
    """The arguments of each literal command in a code-mode script."""
    return [
        {key: _unescaped(value) for key, value in _SCRIPTED_SETTING.findall(rest)} | {"cmd": command}
        for _, literal, rest in _SCRIPTED_COMMAND.findall(script)
        if (command := _unescaped(literal))
    ]


def scripted_patch(script: str) -> str:
    return "\n".join(_unescaped(literal) for _, literal in _SCRIPTED_PATCH.findall(script))


def scripted_polls(script: str) -> list[str]:
    """The processes that a script asks after."""
    return _SCRIPTED_POLL.findall(script)


def _printed_by_script(text: str) -> Iterator[Answer]:
    value: object = None
    with suppress(ValueError, RecursionError):
        value = json.loads(text) if text.lstrip().startswith(("{", "[")) else None
    whole = mapping(value)
    results = mappings(value) or ([whole] if _stated(whole) else mappings(list(whole.values())))
    if stated := [answer for result in results if (answer := _stated(result))]:
        yield from stated
        return
    exits, processes = _PRINTED_EXIT.findall(text[:300] + text[-300:]), _PRINTED_PROCESS.findall(text[-300:])
    outcome = outcome_of(int(exits[-1])) if exits else ""
    printed = _STATUS_ALONE.sub("", text) if exits or processes else text
    yield Answer(outcome, printed, processes[-1] if processes and not exits else "")


def _stated(result: Fields) -> Answer | None:
    """The answer in a command's result, as the tool returns it."""
    exit_code = mapping(result.get("metadata")).get("exit_code", result.get("exit_code"))
    if exit_code is not None:
        return Answer(outcome_of(exit_code), text_at(result, "output"))
    process = result.get("session_id")
    return Answer("", text_at(result, "output"), str(process)) if isinstance(process, int) else None


def _unescaped(literal: str) -> str:
    """The value of a JavaScript string literal, or "" for one that JSON cannot express."""
    as_json = re.sub(r'\\([\'`$])|(\\.)|"', lambda found: found[1] or found[2] or '\\"', literal)
    with suppress(ValueError):
        return str(json.loads(f'"{as_json}"', strict=False))
    return ""
