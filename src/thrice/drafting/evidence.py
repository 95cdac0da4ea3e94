"""The part of a candidate that every kind shares: its source events, and what they touched."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from thrice.mining.detectors.repeats import values_of
from thrice.mining.finding import Finding
from thrice.mining.steps.reader import Step
from thrice.mining.words import words_of
from thrice.model.candidates import Candidate, Member, Plan, Run, Sample
from thrice.model.events import EDIT, FAILED, Event, content_hash, event_id
from thrice.text import one_line, slug
from thrice.times import seconds

MAX_NAME = 48
_DANGLING = re.compile(r"(?:-(?:and|to|with|without|on|in|before|after|from|for|of|when))+$")
_EXCERPT = 160
_MAX_WORD = 100
_PATH = re.compile(r"(?<![\w/:.-])(?:[\w.@-]+/)+[\w.@*-]*|(?<![\w/:.-])\w[\w-]*\.[a-z]{1,5}(?![\w(])")


class Rule(NamedTuple):
    title: str
    text: str
    when: str
    distinctive: list[str]  # what an instruction has to name in order to say the same


def rule_candidate(kind: str, finding: Finding, rule: Rule, members: Iterable[Member]) -> Candidate:
    title, when = rule.title[:1].upper() + rule.title[1:], rule.when[:1].lower() + rule.when[1:]
    plan = Plan(
        title=title,
        description=f"{title.rstrip('.?')}. Use this rule {when}.",
        mission=rule.text,
        rule=rule.text,
        occasions=[when[:1].upper() + when[1:]],
    )
    name = " ".join([word for word in words_of(title.replace("'", "")) if word not in ("a", "an", "the")][:8])
    name = name if slug(name) else when  # a name is in Latin letters
    runs = [Run(event.ts, event.session) for event in finding.occasions]
    candidate = new_candidate(kind, name, finding.signature, plan, members, runs)
    candidate.verb, candidate.distinctive = kind, [mark for mark in rule.distinctive if mark]
    candidate.sample = Sample(finding.occasions[-1].ts, finding.occasions[-1].session)
    return candidate


def density(times: Sequence[str]) -> float:
    """`score`: occurrences per hour, over a span of at least one hour."""
    hours = (seconds(max(times)) - seconds(min(times))) / 3600
    return round(len(times) / max(hours, 1.0), 4)


def new_candidate(
    kind: str, name: str, signature: list[str], plan: Plan, members: Iterable[Member], runs: list[Run]
) -> Candidate:
    members = sorted(
        {member.id or str(place): member for place, member in enumerate(members)}.values(), key=lambda m: m.ts
    )
    return Candidate(
        cluster_id=event_id(kind, *signature)[:12],
        kind=kind,
        suggested_skill_name=_DANGLING.sub("", slug(name, MAX_NAME)) or f"{kind}-{event_id(*signature)[:6]}",
        signature=signature,
        plan=plan,
        steps=[step.command for step in plan.steps if step.command],
        members=members,
        size=len(members),
        runs=sorted(runs, key=lambda run: run.ts),
        sessions=len({run.session for run in runs if run.session}),
        score=density([run.ts for run in runs]),
        first_seen=members[0].ts,
        last_seen=members[-1].ts,
    )


def member_of(event: Event, summary: str = "") -> Member:
    is_ours = bool(event.session and event.v)
    ours = event.hash if is_ours and len(event.hash) == 39 else content_hash(event)
    summary = summary or " ".join(values_of(event.payload)) or event.target
    return Member(
        ours,
        event.ts,
        one_line(summary[:1000], _EXCERPT),
        event.id,
        event.session,
        "" if event.hash == ours else event.hash,
    )


def members_of(steps: Iterable[Step]) -> list[Member]:
    """One member for each event, quoting only the steps that contributed."""
    quoted: dict[str, list[Step]] = {}
    for step in steps:
        quoted.setdefault(step.event.id, []).append(step)
    return [member_of(found[0].event, " && ".join(map(excerpt, found))) for found in quoted.values()]


def excerpt(step: Step) -> str:
    """A step on one line. Long quoted text, such as a commit message, belongs to one occasion and is cut."""
    text = step.text
    if len(text) > _MAX_WORD or "\n" in text:
        words = [*step.command.environment, *step.command.words] if step.command else [text]
        text = " ".join(
            word if len(word) <= _MAX_WORD and "\n" not in word else word[:24].partition("\n")[0] + "…"
            for word in words
        )
    return text + (" (failed)" if step.outcome == FAILED else "")


def entities_of(steps: Sequence[Step]) -> dict[str, list[str]]:
    tools = {step.key: None for step in steps if step.event.event != EDIT}
    paths = {step.path: None for step in steps if step.event.event == EDIT}
    arguments = Counter(
        word
        for step in steps
        if step.command and step.reading
        for word in dict.fromkeys(step.command.words[step.reading.key_places[-1] + 1 :])
        if len(word) <= 200 and "\n" not in word
    )
    paths |= dict.fromkeys(filter(_PATH.fullmatch, arguments))
    repeated = [word for word, count in arguments.most_common() if count > 1 and word not in paths]
    return {"tools": list(tools), "paths": sorted(paths), "arguments": repeated}


def logged_entities(events: Sequence[Event]) -> dict[str, list[str]]:
    values = [value for event in events for value in values_of(event.payload)]
    paths = {path for value in values for path in _PATH.findall(value[:2000])} | {
        event.target for event in events
    }
    counts = Counter(word for value in values for word in dict.fromkeys(value.split()))
    named = [str(event.payload["tool"]) for event in events if "tool" in event.payload]
    return {
        "tools": list(dict.fromkeys([event.event for event in events] + named)),
        "paths": sorted(paths - {""}),
        "arguments": [word for word, count in counts.most_common() if count > 1 and word not in paths],
    }
