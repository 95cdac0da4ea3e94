"""Whether a shell call failed though its exit status does not say so, and which of its commands did."""

import re
from collections.abc import Sequence

from thrice.mining import knowledge
from thrice.mining.steps.errors import (
    COMPLAINT,
    FAILED_RUN,
    FAILURE,
    MISUSE,
    PASSED_RUN,
    TROUBLE,
    error_lines,
    has_finding,
)
from thrice.text.looking import LOOKING
from thrice.text.shell import Command, parse_commands, program_path
from thrice.text.words import words_of

# How far a call's output is evidence about the call.
QUOTES = "quotes"  # it prints files, which may hold any error
FETCHES = "fetches"  # it prints logs from elsewhere, unless the request itself is turned down
REPORTS = "reports"  # it is the programs' own, and the exit status is theirs too
HIDES = "hides"  # it is the programs' own, and a pipe, `;` or `||` hides their exit status

_SHORT_ANSWER = 600
_ENDING = 300
_TURNED_DOWN = re.compile(r"\(HTTP [45]\d\d\)|^curl: \(\d|^GraphQL: ", re.MULTILINE)
_QUOTED_FLAG = re.compile(r"(?:flag|option|argument):? ['`\"]?(--?[\w-]+)")
_QUOTED_PATH = re.compile(r"'([^'\s]*[/.][^'\s]*)'")
_NOT_FOUND = re.compile(
    r"not found: (\S+)|([^\s:]+): (?:command )?not found(?!:)|'([^']+)' is not recognized"
)
# What a runtime prints when a script that it runs goes wrong, without naming itself.
_RUNTIME_MARKS = {
    "python": re.compile(r'^Traceback \(most|^ +File "<(?:string|stdin)>"', re.MULTILINE),
    "node": re.compile(r"^Node\.js v\d|\(node:internal/|^\[(?:eval|stdin)\]:\d", re.MULTILINE),
}


def output_kind(commands: Sequence[Command]) -> str:
    """One of QUOTES, FETCHES, REPORTS and HIDES."""
    doing = [command for command in commands if not _is_looking(command)]
    if not doing:
        return QUOTES
    hidden = [command for command in doing if command.hides_status]
    if all(map(_is_query, hidden or doing)):
        return FETCHES
    return HIDES if hidden else REPORTS


def may_show_failure(output: str) -> bool:
    """A quick test, which spares most calls the parsing that `output_kind` needs."""
    if len(output) < _SHORT_ANSWER and any(MISUSE.lines_in(output)):
        return True
    return any(TROUBLE.lines_in(output)) or has_finding(output)


def shows_failure(kind: str, output: str, *, exited_well: bool) -> bool:
    """Whether the output proves a failure, in a call that exited with 0 or whose status is unknown."""
    ending = output[-_ENDING:]
    if kind == REPORTS and exited_well:  # but a wrapper may drop the status, and so does `$(…)`
        is_missing = any("command not found" in line for line in COMPLAINT.lines_in(output))
        return is_missing or bool(FAILED_RUN.search(ending))
    if any(COMPLAINT.lines_in(output)):
        return True
    if kind == FETCHES:
        return len(output) < _SHORT_ANSWER and (
            any(MISUSE.lines_in(output)) or bool(_TURNED_DOWN.search(output))
        )
    if PASSED_RUN.search(ending):  # tests that pass often print the errors that they provoke
        return kind != QUOTES and any(map(FAILED_RUN.search, FAILURE.lines_in(output)))
    return kind != QUOTES and (any(FAILURE.lines_in(output)) or has_finding(output))


def culprit_of(commands: Sequence[Command], output: str) -> int | None:
    """The place of the command that failed: the one that the error names, or else the last that does work.

    None when the fault lies with a program further down a pipe, which is no command of its own.
    """
    errors = "\n".join(error_lines(output))
    order = sorted(range(len(commands)), key=lambda place: _is_looking(commands[place]))
    for program in _programs_at_fault(output, errors):
        if running := [place for place in order if program in map(_program, commands[place].words[:3])]:
            order = running
            break
        stages = [stage.split() for command in commands for stage in command.feeds.split(" | ")]
        if any(_program(stage[0]) == program for stage in stages if stage):
            return None
    flags, words = set(_QUOTED_FLAG.findall(errors)), set(re.findall(r"\w+", errors.lower()))
    named = [place for place in order if flags & set(commands[place].line().replace("=", " ").split())]
    arguments = set(_QUOTED_PATH.findall(errors))
    named += [place for place in order if arguments & set(commands[place].words[1:])]
    named += [place for place in order if _names(commands[place]) & words]
    doing = [place for place in order if not _is_looking(commands[place])]
    return next(iter([*named, *reversed(doing or order)]), None)


def culprit_among(calls: Sequence[str], output: str) -> int:
    """The place of the call that failed, among several whose output was printed as one."""
    commands = [(place, command) for place, text in enumerate(calls) for command in parse_commands(text)]
    culprit = culprit_of([command for _, command in commands], output)
    return len(calls) - 1 if culprit is None else commands[culprit][0]


def _programs_at_fault(output: str, errors: str) -> list[str]:
    missing = [_program("".join(groups)) for groups in _NOT_FOUND.findall(errors)]
    runtimes = [name for name, mark in _RUNTIME_MARKS.items() if mark.search(output)]
    signed = re.findall(r"^(?!error|fatal|panic|usage|\w{0,2}sh:)([a-z][\w.-]+): ", errors, re.MULTILINE)
    return list(filter(None, [*missing, *runtimes, *signed]))


def _program(word: str) -> str:
    """A program's bare name, without a version such as Python's."""
    return program_path(word).rpartition("/")[2].lower().rstrip("0123456789.")


def _names(command: Command) -> set[str]:
    """The word by which an error would speak of a command: its task or subcommand, or else its program."""
    plain = [word for word in command.words[1:3] if re.fullmatch(r"[a-z][\w:-]*", word)]
    return set(words_of((plain or [_program(command.words[0])])[-1])[-1:])


def _is_looking(command: Command) -> bool:
    words = [program_path(command.words[0]).lower(), *command.words[1:]]
    if words[:2] == ["git", "-C"]:
        del words[1:3]
    return any(" ".join(words[:length]) in LOOKING for length in (1, 2, 3))


def _is_query(command: Command) -> bool:
    program, *rest = command.words[:3]
    if program in knowledge.HTTP_CLIENTS or rest[:1] == ["api"]:
        return True
    is_task = rest[:1] == ["run"] and program not in knowledge.SERVICES
    return not is_task and not knowledge.QUERIES.isdisjoint(rest)
