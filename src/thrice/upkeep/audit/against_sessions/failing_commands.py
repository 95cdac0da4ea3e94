"""Finds the commands that a document gives and that keep failing."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import takewhile

from thrice.drafting.evidence import members_of
from thrice.mining.detectors.traps import Trap
from thrice.mining.finding import sessions_in
from thrice.mining.steps.errors import MISUSE
from thrice.mining.steps.reader import Step
from thrice.mining.steps.retries import ADD, DROP, FOLDER, Failure
from thrice.model.events import OK
from thrice.project.documents import Document
from thrice.text import count, one_line
from thrice.text.inert import code, quoted
from thrice.text.markdown import BLOCK, SPAN, Part
from thrice.text.shell import parse_commands
from thrice.upkeep.audit.finding import FAILING_COMMAND, Finding, Fix
from thrice.upkeep.audit.negation import is_negated

_MIN_SESSIONS = 2
_INSTEAD = re.compile(r"(?i)\binstead\b(?! of)")
_PLACEHOLDER = re.compile(r"\s(?:[<\[{]|\.\.\.|…).*")


def check_commands(
    document: Document, traps: list[Trap], steps: list[Step], tasks: Collection[str]
) -> Iterator[Finding]:
    """Commands that fail as written and have not worked since. `tasks` are the calls that are defined now."""
    written: dict[tuple[str, ...], list[Part]] = defaultdict(list)
    for part in document.parts(SPAN, BLOCK):
        for command in parse_commands(_PLACEHOLDER.sub("", part.text)):
            if len(command.words) > 1 or "/" in command.words[0]:
                written[(*command.environment, *command.words)].append(part)
    for words, parts in written.items():
        if any(_is_warned_of(part, document) for part in parts):
            continue
        for trap in traps:
            failures = [f for f in trap.failures if _is_at_fault(words, f, trap) and not _is_past(f, tasks)]
            if _sessions(failures) >= _MIN_SESSIONS and not _works(words, failures, steps):
                yield from _finding(document, words, parts, failures, trap)
                break


def _is_warned_of(part: Part, document: Document) -> bool:
    """Whether its sentence warns of it, or its line goes on to give another command instead."""
    rest_of_line = document.lines[part.line - 1].partition(part.text)[2]
    return is_negated(part) or bool(_INSTEAD.search(rest_of_line))


def _is_at_fault(words: tuple[str, ...], failure: Failure, trap: Trap) -> bool:
    """Whether what failed was the written command, and not something that the agent added to it."""
    ran = _words(failure.step)
    if ran[: len(words)] != words or failure.is_red:
        return False
    if MISUSE.search(failure.error) and not {*words}.isdisjoint(re.findall(r"[\w./:-]*\w", failure.error)):
        return True
    if not trap.fix or trap.fix[0].kind not in (DROP, ADD, FOLDER):
        return False
    main = trap.fix[0]
    return main.what in words if main.kind == DROP else ran == words or main.kind == FOLDER


def _is_past(failure: Failure, tasks: Collection[str]) -> bool:
    """Whether it failed for lack of a task that has since been defined."""
    named = re.findall(r"[\w.:-]*\w", failure.error) if MISUSE.search(failure.error) else []
    return any(f"{failure.step.text} ".startswith(f"{call} ") and call.split()[-1] in named for call in tasks)


def _works(words: tuple[str, ...], failures: list[Failure], steps: list[Step]) -> bool:
    """Whether it has worked since it last failed, or works about as often as it fails, in the same folder."""
    times, folders = [f.step.event.ts for f in failures], {failure.step.path for failure in failures}
    worked = [
        step.event
        for step in steps
        if step.outcome == OK
        and step.event.ts > min(times)
        and step.path in folders
        and _words(step)[: len(words)] == words
        and not any(step is failure.retry for failure in failures)
    ]
    return any(event.ts > max(times) for event in worked) or sessions_in(worked) > _sessions(failures) / 2


def _finding(
    document: Document, words: tuple[str, ...], parts: list[Part], failures: list[Failure], trap: Trap
) -> Iterator[Finding]:
    wrong = " ".join(words)
    forms: dict[str, list[Failure]] = defaultdict(list)
    for failure in failures:
        if failure in trap.mended and (form := _working_form(words, failure, trap)) != wrong:
            forms[form].append(failure)
    right = max(forms, key=lambda form: _sessions(forms[form]), default="")
    is_about_folder = bool(trap.fix) and trap.fix[0].kind == FOLDER
    if is_about_folder and re.search(
        rf"\b(?:cd|from|in) \W?{re.escape(trap.fix[0].what or 'the')}", document.text
    ):
        return  # it says where to run its commands
    message = f"{code(wrong)} failed in {count(_sessions(failures), 'session')}"
    message += f", with {quoted(one_line(failures[-1].error, 120))}."
    message += f" {code(right)} worked in {_sessions(forms[right])}." if right else ""
    fix = None
    if right and _sessions(forms[right]) >= _MIN_SESSIONS:
        steps = [step for failure in failures for step in (failure.step, failure.retry) if step]
        fix = Fix(right, wrong, tuple(part.line for part in parts), tuple(members_of(steps)))
    is_given = right not in wrong and any(right in part.text for part in parts)
    if not is_given:
        yield Finding(document.path, parts[0].line, FAILING_COMMAND, message, fix)


def _working_form(words: tuple[str, ...], failure: Failure, trap: Trap) -> str:
    """The retry, without the arguments that the agent had added to the written command."""
    assert failure.retry is not None
    added = set(_words(failure.step)[len(words) :]) - set(words)
    form = " ".join(takewhile(lambda word: word not in added, _words(failure.retry)))
    return f"cd {trap.fix[0].what} && {form}" if trap.fix[0].kind == FOLDER and trap.fix[0].what else form


def _words(step: Step) -> tuple[str, ...]:
    return (*step.command.environment, *step.command.words) if step.command else ()


def _sessions(failures: list[Failure]) -> int:
    return sessions_in(failure.step.event for failure in failures)
