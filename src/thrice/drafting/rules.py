"""Describes a trap as a rule."""

import re
from collections.abc import Sequence
from itertools import takewhile

from thrice.drafting.cautions import blamed_flag, contrast, inner_change, typical
from thrice.drafting.evidence import entities_of, excerpt, member_of, members_of, new_candidate
from thrice.drafting.markdown import code
from thrice.mining.detectors.traps import Strike, Trap
from thrice.mining.ranking import rule_value
from thrice.mining.repairs import Repair
from thrice.mining.steps.reader import Step
from thrice.mining.words import words_of
from thrice.model.candidates import RULE, Candidate, Plan, PlanStep, Run
from thrice.model.events import OK
from thrice.text import count, join_words, one_line

_ARTICLES = ("a", "an", "the")


def describe_trap(trap: Trap, all_steps: Sequence[Step]) -> Candidate:
    repairs = [strike.repair for strike in trap.strikes if strike.repair]
    plan = _found_plan(repairs, all_steps) if repairs else _stated_plan(trap.strikes[-1])
    plan.mission = plan.rule
    plan.description = f"{plan.rule} Use {plan.occasions[0][0].lower()}{plan.occasions[0][1:]}."
    steps = [step for repair in repairs for step in (repair.failed, repair.worked)]
    members = members_of(steps) + [member_of(s.event, _stated_rule(s)) for s in trap.strikes if not s.repair]
    runs = [Run(strike.event.ts, strike.event.session) for strike in trap.strikes]
    name = " ".join([word for word in words_of(plan.title.replace("'", "")) if word not in _ARTICLES][:8])
    candidate = new_candidate(RULE, name, trap.signature, plan, members, runs)
    occasions = len({strike.occasion for strike in trap.strikes})
    candidate.value = rule_value(occasions)
    if repairs:
        candidate.why = f"The same error in {count(occasions, 'session')}, mended the same way."
        example = typical(repairs)
        candidate.sample_run = [
            one_line(excerpt(example.failed)),
            example.error,
            one_line(excerpt(example.worked)),
        ]
    else:
        candidate.why = f"You said so {occasions} times."
    candidate.verb, candidate.subject = RULE, repairs[0].failed.key if repairs else ""
    candidate.entities = entities_of(steps)
    candidate.projects = sorted({strike.event.project for strike in trap.strikes} - {""})
    return candidate


def note_for(trap: Trap) -> str:
    """One line for a trap that has struck once."""
    strike = trap.strikes[-1]
    if strike.repair is None:
        return _stated_rule(strike)
    wrong, right = contrast([strike.repair])
    return f"{code(wrong)} failed with {code(strike.repair.error)}; {code(right)} worked."


def _found_plan(repairs: list[Repair], all_steps: Sequence[Step]) -> Plan:
    repair = typical(repairs)
    wrong, right = contrast(repairs)
    removed, added = repair.change
    key, error = _shared_key(repairs), code(repair.error)
    tool = key.removesuffix(" run")
    first = repair.failed.command.words[0] if repair.failed.command else ""
    blamed = blamed_flag(repair)
    rule = f"Use {code(right)}, not {code(wrong)}, which fails with {error}."
    if repair.failed.path != repair.worked.path:
        folder = repair.worked.path or "the repository root"
        title = f"Run {tool} from {folder}"
        place = code(folder) if repair.worked.path else folder
        rule = f"Run {code(key)} from {place}. Elsewhere it failed with {error}."
    elif removed == (first,) and not added:
        title = f"Run {tool} without {first}"
        rule = f"Run {code(key)} without {code(first)}: {code(wrong)} fails with {error}"
        rule += f", and {code(right)} works."
        if fine := _works_with(first, repair, all_steps):
            rule += f" Keep {code(first)} for {join_words([code(form) for form in fine])}, where it works."
    elif blamed:
        title = f"Run {tool} without {blamed}"
        instead = f" Use {code(added[0])} instead." if len(added) == 1 and added[0].startswith("-") else ""
        rule = f"Do not pass {code(blamed)} to {code(key)}: it fails with {error}.{instead}"
    elif inner := inner_change(repairs):
        title, rule = inner[0], f"{inner[1]}: it fails with {error}."
    elif repair.worked.key != repair.failed.key:
        title = f"Use {repair.worked.key} not {repair.failed.key}"
    elif added and not removed:
        title = f"Run {tool} with {' '.join(added[:2]).partition('=')[0]}"
    elif len(removed) == 1 and not added:
        title = f"Run {tool} without {removed[0]}"
    else:
        cause = re.findall("[A-Za-z]{3,}", repair.error.partition(": ")[2] or repair.error)
        title = f"Avoid {tool} error: {' '.join(cause[:4])}"
    steps = [PlanStep("Use the form that works", right, key=repair.worked.key, seen=len(repairs))]
    is_general = "…" not in right and "<" not in right and code(right) in rule
    return Plan(
        title=title, rule=rule, steps=steps if is_general else [], occasions=[f"Whenever you run {code(key)}"]
    )


def _shared_key(repairs: list[Repair]) -> str:
    keys = [repair.failed.key.split() for repair in repairs]
    usual = typical(repairs).failed.key.split()
    # One stray form does not widen the rule, but two that differ in their last word do.
    for length in range(len(usual), 0, -1):
        if sum(key[:length] == usual[:length] for key in keys) >= len(keys) * (
            1 if length == len(usual) else 0.8
        ):
            return " ".join(takewhile(lambda word: not word.isupper(), usual[:length]))
    return usual[0]


def _works_with(word: str, repair: Repair, all_steps: Sequence[Step]) -> list[str]:
    """Where a wrapper does work, so that the rule does not read as a ban on it."""
    if not repair.failed.command or repair.failed.command.words[0] != word:
        return []
    sessions: dict[str, set[str]] = {}
    for step in all_steps:
        words = step.command.words if step.command and step.outcome == OK else []
        if len(words) > 1 and words[0] == word and words[1] != repair.failed.command.words[1]:
            sessions.setdefault(f"{word} {words[1]}", set()).add(step.event.session)
    most = max(map(len, sessions.values()), default=0)
    return sorted(
        (form for form, found in sessions.items() if len(found) >= max(2, most / 3)),
        key=lambda form: -len(sessions[form]),
    )[:3]


def _stated_plan(strike: Strike) -> Plan:
    title = one_line(str(strike.event.payload.get("fix") or strike.statement), 70)
    return Plan(
        title=title[:1].upper() + title[1:],
        rule=_stated_rule(strike),
        occasions=["Whenever you work in this repository"],
    )


def _stated_rule(strike: Strike) -> str:
    fix = strike.event.payload.get("fix")
    text = one_line(f"{strike.statement.rstrip('.')}. Fix: {fix}" if fix else strike.statement, 600)
    return (text if fix else text[:1].upper() + text[1:]).rstrip(".") + "."
