"""The part of a candidate that every kind shares: its source events, and what they touched."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from thrice.mining.detectors.repeats import values_of
from thrice.mining.steps.reader import Step
from thrice.model.candidates import Candidate, Example, Member, Run
from thrice.model.events import EDIT, FAILED, Event, content_hash, event_id
from thrice.text import one_line, slug
from thrice.times import seconds

MAX_NAME = 48
_DANGLING = re.compile(r"(?:-(?:and|to|with|without|on|in|before|after|from|for|of|when))+$")
_EXCERPT = 160
_EXAMPLES, _EXAMPLE = 3, 300
_MAX_WORD = 100
_PATH = re.compile(r"(?<![\w/:.-])(?:[\w.@-]+/)+[\w.@*-]*|(?<![\w/:.-])\w[\w-]*\.[a-z]{1,5}(?![\w(])")


def new_candidate(
    kind: str, name: str, signature: list[str], members: Iterable[Member], runs: list[Run]
) -> Candidate:
    members = {member.id or str(place): member for place, member in enumerate(members)}.values()
    candidate = Candidate(
        cluster_id=cluster_id_of(kind, signature),
        kind=kind,
        suggested_skill_name=_DANGLING.sub("", slug(name, MAX_NAME)) or f"{kind}-{event_id(*signature)[:6]}",
        signature=signature,
        members=sorted(members, key=lambda member: member.ts),
        runs=sorted(runs, key=lambda run: run.ts),
    )
    recount(candidate)
    return candidate


def cluster_id_of(kind: str, signature: list[str]) -> str:
    return event_id(kind, *signature)[:12]


def recount(candidate: Candidate) -> None:
    """Derives its counts from its members and runs."""
    members, runs = candidate.members, candidate.runs
    candidate.size, candidate.sessions = len(members), len({run.session for run in runs} - {""})
    candidate.first_seen, candidate.last_seen = members[0].ts, members[-1].ts
    hours = (seconds(runs[-1].ts) - seconds(runs[0].ts)) / 3600
    candidate.score = round(len(runs) / max(hours, 1.0), 4)


def runs_at(events: Iterable[Event]) -> list[Run]:
    return [Run(event.ts, event.session) for event in events]


def examples_among(seen: Iterable[tuple[Event, str]]) -> list[Example]:
    """The first three that come from different sessions, in order of time."""
    chosen: dict[str, Example] = {}
    for event, text in seen:
        chosen.setdefault(event.session or event.id, Example(event.ts, one_line(text, _EXAMPLE)))
    return sorted(list(chosen.values())[:_EXAMPLES], key=lambda example: example.ts)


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
