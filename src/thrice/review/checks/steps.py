"""Compares a draft's commands with its evidence, to catch an edit that drops a step or invents one.

This only warns, so it splits commands roughly: the shell parser would make `validate` slow to start.
"""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from thrice.text import one_line

_FENCE = re.compile(r"^[ \t]*(`{3,}|~{3,})[ \t]*(\w*)[^\n`]*\n(.*?)^[ \t]*\1[`~]*[ \t]*$", re.M | re.S)
_CODE_SPAN = re.compile(r"`([^`\n]+)`")
_SHELLS = ("", "sh", "bash", "zsh", "shell", "console")
_HEREDOC = re.compile(r"""(<<-?\s*['"]?([A-Za-z_]+)['"]?[^\n]*)\n.*?^\s*\2$""", re.M | re.S)
_COMMAND = re.compile(r"""(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[<>]&|&>|[^;&|\n])+""", re.S)
_PARAMETER = re.compile(r"<[A-Za-z][\w -]*>")
_HEAD = re.compile(r"(?:\w+=\S*\s+)*(\S+(?: [A-Za-z][\w:-]*(?= |$)){0,2})")


class StepChanges(NamedTuple):
    lost: list[str]
    invented: list[str]

    def warnings(self) -> list[str]:
        return [
            f"the step `{one_line(step, 80)}` is in the evidence, but no longer here" for step in self.lost
        ] + [f"the evidence has no command like `{one_line(command, 80)}`" for command in self.invented]


def compare_steps(text: str, facts: dict[str, Any], approved: str = "") -> StepChanges:
    """`facts` are a provenance's. `approved` is the skill being updated, whose commands are agreed."""
    if not isinstance(facts.get("steps"), list):
        return StepChanges([], [])
    evidence = _commands(map(str, facts["steps"]))
    written = commands_in(text)
    mentioned = _commands([*(block for _, _, block in _FENCE.findall(text)), *_CODE_SPAN.findall(text)])
    signature = facts.get("signature")
    known = [
        *evidence,
        *commands_in(approved),
        *(signature if isinstance(signature, list) else []),
    ]
    heads = {_head(command) for command in mentioned}
    lost = [step for step in evidence if _head(step) not in heads and not _is_among(step, mentioned)]
    return StepChanges(lost, [command for command in written if not _is_among(command, map(str, known))])


def commands_in(text: str) -> list[str]:
    """Each command in the shell blocks of a Markdown text."""
    return _commands(_shell_blocks(text))


def _shell_blocks(text: str) -> list[str]:
    return [block for _, language, block in _FENCE.findall(text) if language.lower() in _SHELLS]


def _commands(scripts: Iterable[str]) -> list[str]:
    found = []
    for script in scripts:
        script = re.sub(r"(?m)^\s*(?:#.*|\$ )", "", _HEREDOC.sub(r"\1", script.replace("\\\n", " ")))
        found += [" ".join(command.split()) for command in _COMMAND.findall(script) if command.strip()]
    return list(dict.fromkeys(found))


def _head(command: str) -> str:
    """Program and subcommands."""
    match = _HEAD.match(command)
    return match[1] if match else command


def _is_among(command: str, others: Iterable[str]) -> bool:
    """A parameter may have been filled in or renamed, or a literal made a parameter."""
    return any(_fits(command, other) or _fits(other, command) for other in others)


def _fits(command: str, template: str) -> bool:
    first, *rest = _PARAMETER.split(template)
    if not rest or not first:
        return command == template
    if not command.startswith(first):
        return False
    position = len(first)
    for literal in rest[:-1]:
        found = command.find(literal, position + 1)
        if found < 0:
            return False
        position = found + len(literal)
    return command[position + 1 :].endswith(rest[-1]) and len(command) > position
