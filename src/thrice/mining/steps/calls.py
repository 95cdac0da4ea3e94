"""What one shell call says by itself. It takes longest to derive, and no other event can change it."""

import re
from collections.abc import Callable
from typing import NamedTuple

import msgspec

from thrice.mining.steps.blame import culprit_of, may_show_failure, output_kind, shows_failure
from thrice.mining.steps.places import relative_text
from thrice.model.events import FAILED, OK, REFUSED, Event
from thrice.text.shell import Command, parse_commands, unquote

# Most calls only print a file. They need no parsing.
_PLAIN_LOOK = re.compile(
    r"(?:(?:ls|cat|head|tail|wc|nl|find|echo|pwd|which|sed -n|git (?:diff|log|status|show|rev-parse))"
    r"(?![\w./-])(?:2>&1|[^;&|\n2]++|2|\| ?(?:head|tail|sed|grep|wc|sort)\b)*+(?:(?:&&|\|\||;) *|\Z))++"
)
_CONFLICT = re.compile(r"(?m)^CONFLICT \(")


class Call(NamedTuple):
    text: str  # with relative paths
    shell: str
    failure: str | None  # its output, if it failed


class ParsedCall(msgspec.Struct, array_like=True, gc=False):
    commands: list[Command]
    culprit: int | None = None  # the place of the command that failed


CallParser = Callable[[list[Call]], list[ParsedCall]]  # `parse_calls`, or a cache of it


def call_in(event: Event, root: str, *, skip_looking: bool) -> Call | None:
    """None for a call that gives no steps."""
    payload = event.payload
    text, outcome = str(payload.get("command", "")), payload.get("outcome")
    if outcome == REFUSED or (skip_looking and outcome == OK and _PLAIN_LOOK.fullmatch(text)):
        return None
    text, shell = _with_relative_paths(text, event.cwd, root), str(payload.get("shell", ""))
    output = str(payload.get("output", ""))
    # Readers mark hidden failures. An event that another tool or an earlier release logged may hold one.
    seems_fine = outcome == OK or (not outcome and payload.get("by_person"))
    if seems_fine and not event.edition and may_show_failure(output):
        kind = output_kind(parse_commands(text, shell))
        outcome = FAILED if shows_failure(kind, output, exited_well=True) else OK
    return Call(text, shell, output if outcome == FAILED else None)


def parse_calls(calls: list[Call]) -> list[ParsedCall]:
    return list(map(_parse, calls))


def _parse(call: Call) -> ParsedCall:
    commands = parse_commands(call.text, call.shell)
    for command in commands:
        if command.words[:2] == ["git", "-C"] and len(command.words) > 3:
            command.directory = unquote(command.words[2])
            del command.words[1:3]
    if call.failure is None or _CONFLICT.search(call.failure):  # a merge that stops there has done its part
        return ParsedCall(commands)
    return ParsedCall(commands, culprit_of(commands, call.failure))


def _with_relative_paths(text: str, cwd: str, root: str) -> str:
    if cwd == root:
        return relative_text(text, root)
    # A path from the root would be wrong in the folder where the command ran.
    text = text.replace(f"cd {root}", "cd \x01") if root else text
    return relative_text(relative_text(text, cwd), root).replace("\x01", root)
