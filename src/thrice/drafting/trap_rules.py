"""Writes a trap as a rule: an error with its fix."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean

from thrice.drafting.evidence import Rule, entities_of, excerpt, member_of, members_of, rule_candidate
from thrice.drafting.markdown import code, quoted
from thrice.drafting.shared_form import GAP, shared_command, shared_text
from thrice.mining.detectors.traps import Trap
from thrice.mining.finding import sessions_in
from thrice.mining.steps.reader import Step
from thrice.mining.steps.retries import ADD, DROP, ESCALATE, FIRST, FOLDER, QUOTE, Failure
from thrice.mining.steps.roles import Role
from thrice.model.candidates import RULE, WARNING, Candidate
from thrice.model.events import FAILED, OK
from thrice.text import count, join_words, one_line

_MAX_ATTEMPTS = 3
_MAX_FORM = 70


def describe_trap(trap: Trap, all_steps: Sequence[Step]) -> Candidate:
    steps = [step for failure in trap.failures for step in (failure.step, failure.retry) if step]
    members = members_of(steps) + [member_of(prompt, "pasted this error") for prompt in trap.pasted]
    candidate = rule_candidate(RULE, trap, trap_rule(trap, all_steps), members)
    candidate.why = f"Failed {count(len(trap.occasions), 'time')} in {count(trap.sessions, 'session')}"
    candidate.why += f"; the same fix worked in {trap.fix_sessions}." if trap.fix else ", with no steady fix."
    example = (trap.mended or trap.failures)[-1]
    retried = [*example.helpers, example.retry] if example.retry else []
    candidate.sample_run = [
        one_line(excerpt(example.step)),
        example.error,
        *map(one_line, map(excerpt, retried)),
    ]
    candidate.sample.ts, candidate.sample.session = example.step.event.ts, example.step.event.session
    candidate.subject, candidate.entities = example.step.key, entities_of(steps)
    if trap.fix and not is_plain(trap):
        candidate.flaws.append("Its commands or errors differ too much to be quoted.")
    if candidate.flaws or not trap.fix:
        tried = [failure for failure in reversed(trap.failures) if failure.retry and failure.differences]
        usual = Counter(difference for failure in tried for difference in failure.differences)
        tried.sort(key=lambda failure: -fmean(usual[difference] for difference in failure.differences))
        candidate.plan.observations = list(dict.fromkeys(map(_attempt, tried)))[
            :_MAX_ATTEMPTS
        ] + _explanations(trap)
    return candidate


def is_plain(trap: Trap) -> bool:
    """Whether the rule shows a whole error, and a fix that a reader can see in the commands."""
    error = _error(trap.mended)
    right = shared_command(_usual_retries(trap))
    hidden = [
        d
        for d in trap.fix
        if d.kind in (DROP, ADD) and d.what not in f"{error} {right} {_wrong(trap.mended)}"
    ]
    return (
        (_says_something(error) or trap.fix[0].kind == FIRST)
        and f"`{GAP}" not in trap_rule(trap).text
        and not hidden
        and not (
            trap.fix[0].kind == FIRST and re.search(f"-\\S+ {GAP}", _remedy(trap))
        )  # a value that varied
        and trap.fix[0].what != "--"
    )


def _says_something(error: str) -> bool:
    return len(error.replace(GAP, "").split()) > 1


def _error(failures: list[Failure]) -> str:
    return shared_text([(failure.step.event.session, failure.error) for failure in failures])


def _wrong(failures: list[Failure]) -> str:
    return shared_command([failure.step for failure in failures])


def trap_rule(trap: Trap, all_steps: Sequence[Step] = ()) -> Rule:
    failures = trap.mended or trap.failures
    wrong, line = _wrong(failures), _error(failures)
    error, tool = quoted(line), _tool(failures)
    when = f"whenever you run {code(tool)}" if tool else "whenever you run a shell command"
    opening = wrong.partition(f" {GAP}")[0] if len(wrong) <= _MAX_FORM else tool or GAP
    subject = code(opening) if opening != GAP else "A command"
    if not trap.fix:
        outcome = (
            "keeps failing here with" if failures[0].step.outcome == FAILED else "keeps testing nothing:"
        )
        text = f"{subject} {outcome} {error}. Find another way before you run it."
        return Rule(f"Avoid {tool or 'the'} error {_gist(line)}", text, when, [_gist(line)])
    main = trap.fix[0]
    retries = [failure.retry for failure in failures if failure.retry]
    right = shared_command(retries)
    if main.kind == FOLDER:
        folder = main.what or "the repository root"
        place = code(folder) if main.what else folder
        right = right if len(right) <= _MAX_FORM and GAP not in right else _opening(retries[-1])
        text = f"Run {code(right)} from {place}. From another folder it fails with {error}."
        return Rule(f"Run {tool or right} from {folder}", text, when, [tool, main.what or "root"])
    if main.kind == ESCALATE:
        openings = [(f.step.event.session, _opening(f.step)) for f in trap.failures]
        tool = shared_text(openings).partition(GAP)[0].strip() or tool
        keys = [code(tool)] if tool else [code(key) for key in commonest_keys(trap.failures)]
        when = f"whenever you run {join_words(keys, 'or')}"
        text = f"Inside the sandbox, {join_words(keys)} fail{'s' * (len(keys) == 1)} with {error}."
        text += " Ask for permission to run outside the sandbox from the start."
        return Rule(f"Run {tool or 'blocked commands'} outside the sandbox", text, when, [tool, "sandbox"])
    if main.kind == QUOTE:
        example = min((excerpt(step) for step in retries), key=len)
        text = f"Quote any argument that holds `*`, `?` or brackets, as in {code(example)}."
        text += f" Unquoted, this shell stops with {error}."
        return Rule("Quote shell patterns", text, "whenever you run a shell command", ["quot", _gist(line)])
    if main.kind == FIRST:
        helper = _remedy(trap)
        failing = f"{subject if opening != GAP else 'a command'} fails"
        failing += f" with {error}" if _says_something(line) else " for no reason in the code"
        text = f"If {failing}, run {code(helper)} and try again."
        return Rule(
            f"Run {main.what} when {tool or 'a command'} fails", text, when, [helper.rstrip(GAP), tool]
        )
    return _respelling(trap, tool, when, all_steps)


def _remedy(trap: Trap) -> str:
    """The command that is run first. Of several tries, the last is the one that worked."""
    tries = ([step for step in failure.helpers if step.key == trap.fix[0].what] for failure in trap.mended)
    return shared_command([steps[-1] for steps in tries if steps])


def _opening(step: Step) -> str:
    """Its wrappers, program and subcommands."""
    return " ".join(
        step.command.words[: step.reading.key_places[-1] + 1] if step.command and step.reading else []
    )


def _respelling(trap: Trap, tool: str, when: str, all_steps: Sequence[Step]) -> Rule:
    """The rule for a command that worked in other words."""
    dropped, added = ([d.what for d in trap.fix if d.kind == kind] for kind in (DROP, ADD))
    wrong = _up_to(_wrong(trap.mended), [*dropped, *tool.split()])
    retries = _usual_retries(trap)
    if (
        wrong.split()[0] in dropped
        and not added
        and retries[0].text.split()[0] not in trap.mended[0].step.text.split()
    ):
        added = retries[0].text.split()[:1]  # several programs stood in for it, and this one most often
    retried = shared_command(retries)
    right = _up_to(retried, [*added, *tool.split()])
    if not dropped and GAP in right:  # the fix was spelled in several ways, so the shortest stands for them
        shortest = min((f.retry for f in trap.mended if f.retry), key=lambda step: len(step.text))
        right = _up_to(excerpt(shortest), [*added, *tool.split()])
    dropped = [word for word in dropped if word not in right.split()] or dropped
    blamed = [word for word in dropped if word in _error(trap.mended)]
    dropped = blamed if blamed and not added else dropped
    old, new = (" ".join(sorted(words, key=form.find)) for words, form in ((dropped, wrong), (added, right)))
    is_program = wrong.split()[0] in dropped
    outcome = (
        "fails here with"
        if trap.mended[0].step.outcome == FAILED
        else "passes here without testing anything:"
    )
    text = f"{code(wrong)} {outcome} {quoted(_error(trap.mended))}. "
    if added or is_program:
        text += f"Use {code(right)}." if all(word in right for word in added) else f"Add {code(new)}."
    else:
        text += f"Leave out {code(old)}."
    if trap.is_conditional:
        command = code(_up_to(wrong, tool.split()))
        text = f"If {command} fails with {quoted(_error(trap.mended))}, add {code(new)}."
    if is_program and not added and (fine := _works_with(wrong.split()[:2], all_steps)):
        text += f" Keep {code(dropped[0])} for {join_words([code(form) for form in fine])}, where it works."
    if dropped and added:
        title = f"Use {new} not {old}" + ("" if is_program else f" with {tool}")
    else:
        title = f"Run {tool} with {new.rstrip('=')}" if added else f"Run {tool} without {old}"
    return Rule(title, text, when, [*dropped, *added, *tool.split()[:1], *[WARNING] * bool(dropped)])


def _usual_retries(trap: Trap) -> list[Step]:
    """Those that start with the commonest word."""
    retries = [failure.retry for failure in trap.mended if failure.retry]
    usual = Counter(retry.text.split()[0] for retry in retries).most_common(1)[0][0]
    return [retry for retry in retries if retry.text.split()[0] == usual]


def _up_to(form: str, wanted: list[str]) -> str:
    """Cuts off what follows the last word that matters, unless the whole is short."""
    words = form.split()
    places = [place for place, word in enumerate(words) if not {*wanted}.isdisjoint(re.split("(?<==)", word))]
    return " ".join(words[: places[-1] + 1]) if places and (len(form) > _MAX_FORM or GAP in form) else form


def _explanations(trap: Trap) -> list[str]:
    """What the agent took the cause to be, the last time that it said."""
    after = (step for failure in trap.failures for step in (*failure.between, failure.retry) if step)
    said = [text for step in after if (text := str(step.event.payload.get("explanation", "")))]
    return [f"The agent explained: {quoted(one_line(text, 240))}" for text in said[-1:]]


def _attempt(failure: Failure) -> str:
    steps = [*failure.helpers[-1:], failure.retry] if failure.retry else []
    worked = ", then ".join(code(one_line(excerpt(step), 160)) for step in steps)
    return (
        f"After {code(one_line(excerpt(failure.step).removesuffix(' (failed)'), 120))}, this worked: {worked}"
    )


def commonest_keys(failures: list[Failure]) -> list[str]:
    uses = Counter(key for key, _ in {(f.step.key, f.step.event.session) for f in failures} if key)
    ranked = sorted(uses, key=lambda key: (-uses[key], key))
    return [key for key in ranked[:3] if key == ranked[0] or uses[key] > 1]


def _tool(failures: list[Failure]) -> str:
    """The program and subcommands that most of the failing commands have."""
    keys = [
        (
            failure.step.event.session,
            failure.step.key if failure.step.role is not Role.LOOKING else failure.step.text.split()[0],
        )
        for failure in failures
    ]
    words = shared_text(keys).partition(GAP)[0].split()
    return " ".join(
        word for word in words if not word.isupper() and not word.startswith(("~", "/"))
    ).removesuffix(" run")


def _gist(error: str) -> str:
    parts = [part.strip() for part in error.replace(GAP, ":").split(":")]
    return " ".join(max(parts, key=len).split()[:6])


def _works_with(failing: list[str], all_steps: Sequence[Step]) -> list[str]:
    """Where a wrapper does work, so that the rule does not read as a ban on it."""
    uses: dict[str, list[Step]] = defaultdict(list)
    for step in all_steps:
        words = step.command.words[:2] if step.command and step.outcome == OK else []
        if len(words) == 2 and words[0] == failing[0] and words != failing:
            uses[" ".join(words)].append(step)
    sessions = {form: sessions_in(step.event for step in steps) for form, steps in uses.items()}
    needed = max(2, max(sessions.values(), default=0) / 3)
    return sorted((form for form in sessions if sessions[form] >= needed), key=lambda f: -sessions[f])[:3]
