"""Traps: an error that recurs, with the difference that mended it.

Failures are grouped by their error, whatever the command. A fix is the difference that most of a group's
retries share, and it stands only if the form that it blames does not work elsewhere.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from thrice.mining.finding import Finding, sessions_in
from thrice.mining.steps.errors import BLIP, FAILURE, MISUSE, error_line
from thrice.mining.steps.places import is_inside
from thrice.mining.steps.reader import Step
from thrice.mining.steps.retries import (
    ADD,
    DROP,
    ESCALATE,
    FIRST,
    FOLDER,
    KINDS,
    QUOTE,
    Difference,
    Failure,
    error_of,
    likeness,
    tokens_of,
)
from thrice.mining.steps.roles import Role, check_of, role_of
from thrice.mining.thresholds import (
    CONTRADICTED_SHARE,
    MIN_SESSIONS,
    MIN_STRIKES,
    SMALL_CHANGE,
    USUAL_SHARE,
)
from thrice.model.events import FAILED, OK, Event
from thrice.text.shell import unquote
from thrice.times import seconds

_SAME_COMMAND = 0.8
_MIN_ERROR_WORDS = 2
_PLENTY_OF_SESSIONS = 4  # a fix that worked this often stands, whatever else was tried
_NEVER_HELPS = ("git stash", "git stash pop", "git commit", "git push", "git reset")
# A runner's last word, which is the same whatever went wrong.
_SUMMARY = re.compile(
    r"(?i)exit(?:ed with)? (?:code|status)|(?:task|script|command|hook|build|tests?) failed"
)


@dataclass(eq=False, kw_only=True)
class Trap(Finding):
    failures: list[Failure]
    fix: list[Difference] = field(default_factory=list)  # the main one first; empty where none is borne out
    mended: list[Failure] = field(default_factory=list)  # those that the fix mended
    is_conditional: bool = False  # the command often works without the fix
    pasted: list[Event] = field(default_factory=list)  # prompts in which the person pasted the same error
    aliases: list[list[str]] = field(default_factory=list)  # other signatures under which it may be decided

    @property
    def signature(self) -> list[str]:
        return _signature((self.mended or self.failures)[0])

    @property
    def fix_sessions(self) -> int:
        return _sessions(self.mended)

    @property
    def is_lead(self) -> bool:
        """Whether its fix is unproven, or is one that any agent knows."""
        return self.fix_sessions < MIN_STRIKES or _is_common_knowledge(self.mended, self.fix)

    @property
    def is_exact(self) -> bool:
        """Whether one small change to the same command, and nothing else, mended it in two sessions."""
        alone = [failure for failure in self.mended if _is_mended_by_just(self.fix, failure)]
        return not self.is_lead and _sessions(alone) >= MIN_STRIKES


def find_traps(failures: list[Failure], steps: list[Step], prompts: list[Event]) -> list[Trap]:
    """With any number of strikes. `steps` are all that were run, which may contradict a fix."""
    worked: dict[str, list[Step]] = defaultdict(list)
    for step in steps:
        if step.outcome == OK and step.command and not error_of(step):
            worked[step.key].append(step)
    pasted: dict[str, list[Event]] = defaultdict(list)
    for prompt in prompts:
        if line := FAILURE.search(str(prompt.payload.get("pasted", ""))):
            pasted[_without_numbers(error_line(line))].append(prompt)
    traps = []
    for group in _grouped(list(filter(_may_teach, failures)), loose_class):
        for trap in _traps_in(group, worked):
            trap.pasted = pasted.get(_without_numbers(trap.failures[0].error), [])
            trap.occasions += trap.pasted
            traps.append(trap)
    return _one_for_each_fix(traps + _by_remedy(traps, worked))


def _by_remedy(traps: list[Trap], worked: dict[str, list[Step]]) -> list[Trap]:
    """Groups failures by the path whose removal mended them, since stale files cause varied errors."""
    remedies = defaultdict(list)
    for failure in (failure for trap in traps if trap.is_lead for failure in trap.failures):
        for step in failure.helpers if any(d.kind == FIRST for d in failure.differences) else []:
            if step.key == "rm" and step.command and is_inside(path := unquote(step.command.words[-1])):
                remedies["/".join(path.split("/")[:2])].append(failure)
    return [_trap(found, worked) for found in remedies.values() if _sessions(found) >= MIN_STRIKES]


def has_struck_twice(strikes: list[Event], within_days: float | None) -> bool:
    return any(
        sessions_in(pair) == MIN_STRIKES
        and (within_days is None or seconds(pair[1].ts) - seconds(pair[0].ts) <= within_days * 86400)
        for pair in pairwise(sorted(strikes, key=lambda event: event.ts))
    )


def _may_teach(failure: Failure) -> bool:
    """Not trouble that passes by itself, and not a search that found nothing."""
    step, error = failure.step, failure.error
    if BLIP.search(error) and Difference(ESCALATE) not in failure.differences:
        return False
    if re.search(r"\bcd:", error):
        return False  # the agent lost track of where it was
    if step.role is Role.LOOKING and step.key:
        return bool(MISUSE.search(error)) or Difference(ESCALATE) in failure.differences
    return len(re.findall(r"[^\W\d_]{2,}", error)) >= _MIN_ERROR_WORDS


def loose_class(failure: Failure) -> str:
    """Its error, without what differs between commands and shells."""
    if Difference(QUOTE) in failure.differences or "no matches found" in failure.error:
        return failure.error_class.partition("found")[0]
    return re.sub(r"^\W*(?:[\w/_()-]*sh|\(eval\))(?:: line |:)_?:? ?", "", failure.error_class)


def _without_numbers(error: str) -> str:
    return re.sub(r"\b[0-9a-f]{7,}\b|\d+", "_", error)


def _grouped(failures: list[Failure], class_of: Callable[[Failure], str]) -> list[list[Failure]]:
    groups = defaultdict(list)
    for failure in failures:
        groups[class_of(failure)].append(failure)
    return list(groups.values())


def _traps_in(failures: list[Failure], worked: dict[str, list[Step]]) -> Iterator[Trap]:
    """One wording, such as "no such file", may hide several traps. Its particulars then tell them apart."""
    whole = _trap(failures, worked)
    parts = _grouped(failures, lambda failure: _without_numbers(failure.error))
    if whole.fix_sessions >= MIN_STRIKES or len(parts) == 1:
        yield whole
    else:
        yield from (_trap(part, worked) for part in parts)


def _trap(failures: list[Failure], worked: dict[str, list[Step]]) -> Trap:
    fix, mended = _steady_fix(failures)
    is_doubted = bool(fix) and not _is_borne_out(fix, mended, failures, worked)
    # A word that only some runs need is still the remedy for their error, where it keeps being that.
    is_conditional = (
        is_doubted and {d.kind for d in fix} == {ADD} and _sessions(mended) > MIN_SESSIONS and len(fix) <= 2
    )
    if is_doubted and not is_conditional:
        fix, mended = [], []
    return Trap(
        failures=failures,
        fix=fix,
        mended=mended,
        is_conditional=is_conditional,
        occasions=[failure.step.event for failure in failures],
        aliases=[list(signature) for signature in sorted({tuple(_signature(f)) for f in failures})][:10],
    )


def _is_mended_by_just(fix: list[Difference], failure: Failure) -> bool:
    main, retry = fix[0], failure.retry
    if main.kind == FIRST or retry is None or retry.outcome == FAILED:
        return False
    # A flag or a launcher can be left out. With fewer arguments, the command does another job.
    lost, gained = (sum(d.kind == kind and not d.what.startswith("-") for d in fix) for kind in (DROP, ADD))
    if lost > gained and not any(_is_dispensable(difference, failure) for difference in fix):
        return False
    words = {difference for difference in failure.differences if difference.kind in (DROP, ADD)}
    # Where the error names the program that was replaced, its arguments may change as well.
    is_missing = main == Difference(DROP, tokens_of(failure.step)[0]) and _is_named(main, failure)
    is_alone = words <= set(fix) or (is_missing and any(difference.kind == ADD for difference in fix))
    return is_alone and set(fix) <= set(failure.differences) and len(words & set(fix)) <= SMALL_CHANGE


def _is_dispensable(dropped: Difference, failure: Failure) -> bool:
    is_flag = dropped.what.startswith("-") and _is_named(dropped, failure)
    return is_flag or dropped == Difference(DROP, tokens_of(failure.step)[0])


def _steady_fix(failures: list[Failure]) -> tuple[list[Difference], list[Failure]]:
    sharing: dict[Difference, list[Failure]] = defaultdict(list)
    for failure in failures:
        is_rewritten = sum(d.kind in (DROP, ADD) for d in failure.differences) > 2 * SMALL_CHANGE
        for difference in failure.differences:
            if not is_rewritten or difference.kind not in (DROP, ADD) or _is_named(difference, failure):
                sharing[difference].append(failure)
    if not sharing:
        return [], []
    main = max(
        sharing, key=lambda d: (_sessions(sharing[d]), _is_named(d, sharing[d][0]), -KINDS.index(d.kind), d)
    )
    mended = sharing[main]
    if _sessions(mended) < min(_sessions([f for f in failures if f.retry]) / 2, _PLENTY_OF_SESSIONS):
        return [], []
    needed = max(USUAL_SHARE * _sessions(mended), min(_sessions(mended), MIN_STRIKES))
    usual = [d for d in sharing if d != main and _sessions([f for f in sharing[d] if f in mended]) >= needed]
    return [main, *(d for d in usual if d.kind != FIRST)], mended


def _is_named(difference: Difference, failure: Failure) -> bool:
    return difference.kind == DROP and difference.what.rstrip("=") in re.findall(r"[\w.-]+", failure.error)


def _is_borne_out(
    fix: list[Difference], mended: list[Failure], failures: list[Failure], worked: dict[str, list[Step]]
) -> bool:
    main, first = fix[0], mended[0]
    if main.kind == FIRST and _SUMMARY.search(first.error):
        return False  # the same words close every other failure of that command
    if main.kind == FIRST:  # it did not help if the retry passes as often without it
        by_itself = [f for f in failures if f.retry and not f.helpers and not f.edits]
        return _could_help(main.what, mended) and _sessions(by_itself) < _sessions(mended)
    if main.kind == QUOTE:
        return True
    if _is_over(main, mended, failures, worked):
        return False
    if main.kind == ESCALATE:  # a sandbox is on in some sessions and off in others
        return True
    if sum(difference.kind in (DROP, ADD) for difference in fix) > SMALL_CHANGE + 1:
        return False
    keys = {failure.step.key for failure in mended}
    # A tool may change, so that a form stops working. A run that tests nothing depends on its arguments.
    since = first.step.event.ts if first.step.outcome == FAILED else ""
    against = [
        s for key in keys for s in worked[key] if s.event.ts > since and _has_the_fault(s, main, mended)
    ]
    fine = sessions_in(step.event for step in against)
    faulty = _sessions([failure for failure in failures if _has_the_fault(failure.step, main, mended)])
    return fine <= CONTRADICTED_SHARE * (fine + faulty)


def _is_over(
    main: Difference, mended: list[Failure], failures: list[Failure], worked: dict[str, list[Step]]
) -> bool:
    """Whether, since it last failed, the command has worked without the fix in two sessions."""
    last = max((failure.step.event for failure in failures), key=lambda event: event.ts)
    runs = (step for key in {failure.step.key for failure in mended} for step in worked[key])
    later = [step for step in runs if step.event.ts > last.ts and step.event.session != last.session]
    return sessions_in(step.event for step in later if _has_the_fault(step, main, mended)) >= MIN_STRIKES


def _could_help(key: str, mended: list[Failure]) -> bool:
    """A fixer changes the code, as an edit does, and everyday steps fall between any two attempts."""
    if check_of(key) not in ("", "build") or key in _NEVER_HELPS:
        return False
    is_direct = sum(len({step.key for step in f.helpers}) <= 2 for f in mended) >= MIN_STRIKES
    return is_direct or _sessions(mended) > MIN_SESSIONS


def _has_the_fault(step: Step, main: Difference, mended: list[Failure]) -> bool:
    if step.command and all(f.step.command and f.step.command.setup != step.command.setup for f in mended):
        return False  # it worked in an environment that was set up first
    if main.kind == ESCALATE:
        return not step.event.payload.get("escalated")
    if main.kind == DROP:  # a program that is missing may still be found behind a launcher
        is_program = tokens_of(mended[0].step)[0] == main.what
        return main.what in tokens_of(step)[: 1 if is_program else None]
    alike = [f.step for f in mended if f.step.key == step.key and likeness(f.step, step) >= _SAME_COMMAND]
    if main.kind == FOLDER:
        return any(failed.path == step.path for failed in alike)
    return bool(alike) and main.what not in tokens_of(step)


def _is_common_knowledge(mended: list[Failure], fix: list[Difference]) -> bool:
    """Any agent follows an error that names the remedy, and knows everyday git."""
    if fix[0].kind == FIRST and mended[0].error.strip() == fix[0].what:
        return True
    is_git = all(f.step.key.startswith("git ") and f.step.role is not Role.SPECIFIC for f in mended)
    if not is_git or fix[0].kind == ESCALATE or (fix[0].kind == FOLDER and _sessions(mended) > MIN_SESSIONS):
        return False
    if fix[0].kind == FIRST:
        return role_of(fix[0].what) is not Role.SPECIFIC
    return not MISUSE.search(mended[0].error)


def _one_for_each_fix(traps: list[Trap]) -> list[Trap]:
    """Errors that one change mends are one trap, such as each script that is run from the wrong folder."""
    kept: dict[object, Trap] = {}
    for trap in sorted(traps, key=lambda trap: -trap.fix_sessions):
        program = trap.mended[0].step.key.partition(" ")[0] if trap.fix else ""
        key = (trap.fix[0], "" if trap.fix[0].kind == ESCALATE else program) if trap.fix else trap
        whole = kept.setdefault(key, trap)
        if whole is not trap and whole.fix_sessions >= MIN_STRIKES:
            whole.occasions += trap.occasions
            whole.failures = whole.failures + trap.failures
            whole.aliases += trap.aliases
        elif whole is not trap:
            kept[trap] = trap
    return list(kept.values())


def _signature(failure: Failure) -> list[str]:
    program = failure.step.command.words[0] if failure.step.command else failure.step.key
    return [f"trap {program}: {failure.error_class}"]


def _sessions(failures: list[Failure]) -> int:
    return sessions_in(failure.step.event for failure in failures)
