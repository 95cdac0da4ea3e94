"""Holds a draft to its commands' records: it may not advise what never worked, or blame what works."""

import re
from collections import defaultdict
from collections.abc import Iterator

from thrice.mining.finding import sessions_in
from thrice.mining.steps.errors import MISUSE
from thrice.mining.steps.reader import Step
from thrice.mining.steps.retries import ADD, error_of
from thrice.mining.steps.roles import Role
from thrice.mining.thresholds import MIN_STRIKES
from thrice.mining.work import Work
from thrice.model.events import FAILED, OK
from thrice.reading.checks.claims import ANY, code_in, commands_in, prose_in
from thrice.reading.digest.entries import day
from thrice.reading.digest.errors import ErrorEntry
from thrice.reading.reply import Written
from thrice.text import count, one_line
from thrice.text.shell import Command, program_path

_TOKEN = re.compile(r"[\w./@+-]+")
_QUOTED_WORDS = 3  # so many of an error's words in a row are a quotation of it


class Records:
    def __init__(self, work: Work) -> None:
        self._vocabulary = work.reader.vocabulary
        self._by_program: dict[str, list[Step]] = defaultdict(list)
        for step in work.steps:
            if step.command:
                self._by_program[_program(step.command)].append(step)

    def problems(self, written: Written, errors: list[ErrorEntry]) -> Iterator[str]:
        """`errors` are those that it cites."""
        steps = _commands(written.commands)
        named = _commands(
            [code for text in written.prose for code in code_in(text) if code not in written.old]
        )
        declared = _commands(written.fails)
        blamed = declared or self._taken_as_blamed(written, named, steps, errors)
        warned = blamed + _commands([code for text in written.pitfalls for code in code_in(text)])
        advised = steps + [one for one in named if not any(_is_form_of(one, other) for other in warned)]
        for command in advised:
            if failed := self._only_failures(command):
                yield (
                    f"`{_shown(command)}` has never worked: it failed {count(len(failed), 'time')}, last with"
                    f' "{error_of(failed[-1])}". Recommend what passed,'
                    " or list it under `fails` if you warn of it."
                )
        suspects = declared if steps else blamed  # a skill's errors are mostly its steps' odd failures
        if not suspects and not steps and sum(bool(self.runs_of(one)) for one in named) == 1:
            # However it is worded, it is about that command's error.
            suspects = self._culprits(named, steps, errors)
        for command in suspects:
            if passed := self._passes_since(command, advised, written, errors):
                yield (
                    f"`{_shown(command)}` has worked since it last failed: it passed in"
                    f" {count(sessions_in(step.event for step in passed), 'later session')}, last on"
                    f" {day(passed[-1].event)} as `{one_line(passed[-1].text, 160)}`."
                )

    def runs_of(self, command: Command) -> list[Step]:
        """The runs that have its program, and all of its words but the placeholders."""
        wanted = [word for word in (*command.environment, *command.words[1:]) if ANY not in word]
        return [step for step in self._by_program.get(_program(command), ()) if _holds(step, wanted)]

    def _taken_as_blamed(
        self, written: Written, named: list[Command], steps: list[Command], errors: list[ErrorEntry]
    ) -> list[Command]:
        """Where it lists none: the commands of its cited errors, if it shows that it knows them to fail.

        It does so by offering another, naming what mended them, quoting the error, or watching for them.
        """
        culprits = self._culprits(named, steps, errors)
        failures = [failure for error in errors for failure in error.failures]
        others = [one for one in (*steps, *named) if one not in culprits and not self._only_failures(one)]
        added = {d.what for failure in failures for d in failure.differences if d.kind == ADD}
        words = set(_TOKEN.findall(prose_in(written.text)))
        with_arguments = [one for one in culprits if one.words[1:]]  # `pnpm install` for `npm install`
        others += [Command([w, *one.words[1:]]) for one in with_arguments for w in words - {_program(one)}]
        if added & words or any(self.runs_of(one) for one in others):
            return culprits
        is_quoted = any(_quotes(written.text, error_of(failure.step)) for failure in failures)
        return culprits[:1] if is_quoted or written.watch.error else []

    def _culprits(
        self, named: list[Command], steps: list[Command], errors: list[ErrorEntry]
    ) -> list[Command]:
        """The named commands that gave the cited errors."""
        failed = {failure.step for error in errors for failure in error.failures}
        culprits = [one for one in named if not failed.isdisjoint(self.runs_of(one))]
        mended = {failure.retry for error in errors for failure in error.failures}
        mended -= {step for one in (*steps, *named) if one not in culprits for step in self.runs_of(one)}
        return [one for one in culprits if mended.isdisjoint(self.runs_of(one))]  # the others are the advice

    def _only_failures(self, command: Command) -> list[Step]:
        key = self._vocabulary.read(command).key
        runs = self.runs_of(command)
        runs = runs or [
            step for step in self._by_program.get(_program(command), ()) if key and step.key == key
        ]
        if any(FAILED not in (step.outcome, step.event.payload.get("outcome")) for step in runs):
            return []
        # Looking around is not logged as a step when it works.
        return [
            s
            for s in runs
            if s.outcome == FAILED and (s.role is not Role.LOOKING or _is_misuse_of(command, s))
        ]

    def _passes_since(
        self, command: Command, advised: list[Command], written: Written, errors: list[ErrorEntry]
    ) -> list[Step]:
        """Passes that show the trouble to be over, and that do not owe it to the draft's own advice."""
        cited = [failure for error in errors for failure in error.failures]
        if sum(bool(f.retry and f.retry.text == f.step.text and f.between) for f in cited) > len(cited) / 2:
            return []  # something else mended it, so the command itself is not blamed
        following = {
            step for other in advised if not _is_form_of(other, command) for step in self.runs_of(other)
        }
        flags = {code for text in written.prose for code in code_in(text) if code.startswith("-")} - {
            *command.words
        }
        runs = [
            s for s in self.runs_of(command) if s not in following and not any(_holds(s, [f]) for f in flags)
        ]
        if not (failed := [step for step in runs if error_of(step)]):
            return []
        settings, last = set(map(_setting, failed)), failed[-1].event
        passed = [s for s in runs if s.outcome == OK and not error_of(s) and _setting(s) in settings]
        since = [s for s in passed if s.event.ts > last.ts and s.event.session != last.session]
        if ANY in command.line() and sessions_in(step.event for step in since) < MIN_STRIKES:
            return []  # one pass may owe it to its own arguments
        if not any(failed[0].event.ts < step.event.ts < last.ts for step in passed):
            return since
        # It has always worked now and then, so only the very calls that failed can tell.
        unchanged = [step for step in since if any(step in error.passed_since for error in errors)]
        return unchanged if sessions_in(step.event for step in unchanged) >= MIN_STRIKES else []


def _commands(scripts: list[str]) -> list[Command]:
    return [command for script in scripts for command in commands_in(script) or ()]


def _program(command: Command) -> str:
    return program_path(command.words[0]).removeprefix("./")


def _holds(step: Step, wanted: list[str]) -> bool:
    """Quotes matter, since adding them is a common fix. A plain word may be part of a list."""
    words = [*step.command.environment, *step.command.words] if step.command else []
    return all(word in words or (word in step.text and word in _TOKEN.findall(step.text)) for word in wanted)


def _is_misuse_of(command: Command, step: Step) -> bool:
    is_same = step.command is not None and step.command.words == command.words
    return is_same and MISUSE.search(error_of(step)) is not None


def _is_form_of(command: Command, other: Command) -> bool:
    """Whether it is the other, or only names its program or leaves some of its words out."""
    ours, theirs = ({*one.environment, *one.words} - {ANY} for one in (command, other))
    return _program(command) == _program(other) and ours <= theirs


def _setting(step: Step) -> tuple[object, ...]:
    command, payload = step.command, step.event.payload
    variables = [variable.partition("=")[0] for variable in command.environment] if command else []
    return step.path, payload.get("escalated"), payload.get("shell"), command and command.setup, *variables


def _quotes(text: str, error: str) -> bool:
    said, words = " ".join(re.findall(r"\w+", text.lower())), re.findall(r"\w+", error.lower())
    starts = range(max(len(words) - _QUOTED_WORDS + 1, 1))
    return bool(words) and any(" ".join(words[start : start + _QUOTED_WORDS]) in said for start in starts)


def _shown(command: Command) -> str:
    return one_line(command.line(), 120)
