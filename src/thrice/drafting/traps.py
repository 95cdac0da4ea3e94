"""Makes a candidate of a trap: an error, and the change that mended it."""

import re
from collections import Counter

from thrice.drafting.evidence import (
    entities_of,
    examples_among,
    excerpt,
    member_of,
    members_of,
    new_candidate,
    runs_at,
)
from thrice.drafting.shared_form import GAP, shared_command, shared_text
from thrice.drafting.watches import trap_watch
from thrice.drafting.wording import name_for
from thrice.mining.detectors.stated_traps import StatedTrap
from thrice.mining.detectors.traps import Trap
from thrice.mining.steps.reader import Step
from thrice.mining.steps.retries import ADD, DROP, ESCALATE, FIRST, FOLDER, QUOTE, Failure
from thrice.mining.steps.roles import Role
from thrice.model.candidates import RULE, Candidate, Facts, Sample
from thrice.model.events import FAILED, Event
from thrice.text import join_words, one_line
from thrice.text.inert import code

_MAX_FORM = 70


def trap_candidate(trap: Trap) -> Candidate | None:
    if (facts := trap_facts(trap)) is None:
        return None
    steps = [step for failure in trap.failures for step in (failure.step, failure.retry) if step]
    members = members_of(steps) + [member_of(prompt, "pasted this error") for prompt in trap.pasted]
    candidate = new_candidate(RULE, name_for(facts), trap.signature, members, runs_at(trap.occasions))
    candidate.facts, candidate.entities, candidate.distinctive = facts, entities_of(steps), _marks(facts)
    candidate.watch = trap_watch(facts) or None
    candidate.aliases = [alias for alias in trap.aliases if alias != trap.signature]
    last = trap.mended[-1]
    candidate.verb, candidate.subject = RULE, last.step.key
    candidate.examples = examples_among((f.step.event, failure_line(f)) for f in reversed(trap.mended))
    candidate.sample = Sample(last.step.event.ts, last.step.event.session)
    retried = [*last.helpers, *filter(None, [last.retry])]
    candidate.sample_run = list(map(one_line, [excerpt(last.step), last.error, *map(excerpt, retried)]))
    return candidate


def stated_candidate(stated: StatedTrap) -> Candidate:
    facts, strikes = stated_facts(stated.occasions[-1]), stated.occasions
    candidate = new_candidate(
        RULE, name_for(facts), stated.signature, map(member_of, strikes), runs_at(strikes)
    )
    candidate.facts, candidate.verb = facts, RULE
    candidate.distinctive = [facts.fields["fix"] or facts.fields["failure"]]
    candidate.examples = examples_among((one, str(one.payload["failure"])) for one in reversed(strikes))
    return candidate


def stated_facts(strike: Event) -> Facts:
    failure, fix = (one_line(str(strike.payload.get(key, "")), 300).rstrip(".") for key in ("failure", "fix"))
    fields = {"title": one_line(fix or failure, 70), "failure": failure, "fix": fix}
    return Facts("stated-fix" if fix else "stated", fields)


def failure_line(failure: Failure) -> str:
    return f"{code(one_line(excerpt(failure.step).removesuffix(' (failed)'), 120))} failed: {failure.error}"


def trap_facts(trap: Trap) -> Facts | None:
    """None where its commands or errors differ too much to be quoted."""
    if not trap.fix:
        return None
    failed = [failure.step for failure in trap.mended]
    error = shared_text([(failure.step.event.session, failure.error) for failure in trap.mended])
    shape, fields = _fix_of(trap, _tool(failed), shared_command(failed))
    is_whole = all(value.strip(GAP) and not value.startswith(GAP) for value in fields.values())
    if not is_whole or len(error.replace(GAP, "").split()) < 2 or "REDACTED" in " ".join(fields.values()):
        return None
    return Facts(shape, fields | {"error": error, "mended": str(trap.fix_sessions)})


def _fix_of(trap: Trap, tool: str, wrong: str) -> tuple[str, dict[str, str]]:
    """The shape of its rule, and the fields that the shape needs."""
    main, retries = trap.fix[0], [failure.retry for failure in trap.mended if failure.retry]
    if main.kind == FOLDER:
        right = shared_command(retries)
        fields = {"tool": tool, "right": right if len(right) <= _MAX_FORM and GAP not in right else tool}
        return ("folder", fields | {"folder": main.what}) if main.what else ("root", fields)
    if main.kind == ESCALATE:
        keys = _commonest_keys(trap.mended)
        return "sandbox", {"tool": "".join(keys[:1]), "commands": join_words(list(map(code, keys)))}
    if main.kind == QUOTE:
        return "quote", {"right": min(map(excerpt, retries), key=len)}
    if main.kind == FIRST:  # of several tries, the last is the one that worked
        tries = ([step for step in failure.helpers if step.key == main.what] for failure in trap.mended)
        right = shared_command([steps[-1] for steps in tries if steps])
        right = "" if re.search(f"-\\S+ {GAP}", right) else right  # a value varied
        return "first", {
            "tool": tool,
            "wrong": _up_to(wrong, tool.split()),
            "remedy": main.what,
            "right": right,
        }
    return _respelling(trap, tool, wrong, shared_command(retries))


def _respelling(trap: Trap, tool: str, wrong: str, right: str) -> tuple[str, dict[str, str]]:
    """For a command that worked in other words."""
    dropped, added = ([d.what for d in trap.fix if d.kind == kind] for kind in (DROP, ADD))
    wrong = _up_to(wrong, [*dropped, *tool.split()])
    right = _up_to(right, [*added, *tool.split(), *(word for word in wrong.split() if word != GAP)])
    fields = {"tool": tool, "wrong": wrong, "right": right}
    for name, words, form in (("old", dropped, wrong), ("new", added, right)):
        if words:  # a change that the quoted commands do not show cannot be taught
            is_shown = all(word in form and word != "--" for word in words)
            fields[name] = " ".join(sorted(words, key=form.find)).rstrip("=") * is_shown
    if trap.mended[0].step.outcome != FAILED:
        return "idle", fields
    if dropped and added:
        return "program" if wrong.split()[0] in dropped else "replace", fields
    if wrong.split()[0] in dropped:
        return "launcher", fields
    return "drop" if dropped else "add-if" if trap.is_conditional else "add", fields


def _marks(facts: Facts) -> list[str]:
    """What a text must name in order to say the same."""
    fields = facts.fields
    telling = {"sandbox": "sandbox", "root": "root", "quote": fields["error"].partition(GAP)[0]}
    words = (fields.get("new") or fields.get("old", "")).split() or [fields.get("folder", "")]
    words += fields["right"].split()[:1] if facts.shape == "launcher" else []
    return list(filter(None, [*fields.get("tool", "").split()[:1], *words, telling.get(facts.shape)]))


def _up_to(form: str, wanted: list[str]) -> str:
    """Cuts off what follows the last word that matters, unless the whole is short."""
    words = form.split()
    places = [
        place
        for place, word in enumerate(words)
        if not {*wanted}.isdisjoint([word, *re.split("(?<==)", word)])
    ]
    return " ".join(words[: places[-1] + 1]) if places and (len(form) > _MAX_FORM or GAP in form) else form


def _commonest_keys(failures: list[Failure]) -> list[str]:
    uses = Counter(key for key, _ in {(f.step.key, f.step.event.session) for f in failures} if key)
    return [key for key in sorted(uses, key=lambda key: (-uses[key], key))[:3] if uses[key] > 1]


def _tool(steps: list[Step]) -> str:
    """The program and subcommands that most of the failing commands have."""
    keys = [(s.event.session, s.key if s.role is not Role.LOOKING else s.text.split()[0]) for s in steps]
    words = shared_text(keys).partition(GAP)[0].split()
    named = [word for word in words if not word.isupper() and not word.startswith(("~", "/"))]
    return " ".join(named).removesuffix(" run")
