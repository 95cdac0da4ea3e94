"""Puts a candidate's facts into words, from the templates in wording.toml."""

import tomllib
from pathlib import Path
from string import Formatter
from typing import Any

from thrice.model.candidates import REPEAT, ROUTINE, Candidate, Facts, Plan, PlanStep
from thrice.text import count
from thrice.text.inert import code, quoted
from thrice.text.words import words_of
from thrice.times import seconds

_DATA = tomllib.loads(Path(__file__).with_name("wording.toml").read_text(encoding="utf-8"))
_SHAPES: dict[str, dict[str, Any]] = _DATA["shapes"]
RISKS: dict[str, dict[str, str]] = _DATA["risks"]
TOPICS: dict[str, str] = _DATA["topics"]
_NAME_WORDS = 8


class _Filler(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        return {"code": code, "quoted": quoted}[format_spec](value) if format_spec else str(value)


def worded(facts: Facts) -> Plan:
    title, occasion = _capitalised(_filled("title", facts).replace("`", "")), _filled("occasion", facts)
    when = occasion[0].lower() + occasion[1:]
    if "rule" in _SHAPES[facts.shape]:
        description = f"{title.rstrip('.?')}. Use this rule {when}."
        return Plan(title, description, occasions=[occasion], rule=_capitalised(_filled("rule", facts)))
    advice = (_Filler().format(step, **facts.fields) for step in _SHAPES[facts.shape].get("steps", ()))
    summary = f"{_filled('summary', facts)}."
    return Plan(
        title=title,
        description=f"{summary} Use {when}.",
        mission=summary,
        occasions=[occasion],
        parameters=facts.parameters,
        steps=[*facts.steps, *map(PlanStep, advice)],
    )


def name_for(facts: Facts) -> str:
    text = _filled("name" if "name" in _SHAPES[facts.shape] else "title", facts).replace("'", "")
    return " ".join([word for word in words_of(text) if word not in ("a", "an", "the")][:_NAME_WORDS])


def why_found(candidate: Candidate) -> str:
    """Its counts in a sentence, for a candidate that a scan found."""
    times, sessions = count(len(candidate.runs), "time"), count(candidate.sessions, "session")
    if candidate.kind == ROUTINE:
        return f"Done {times} in {sessions}."
    if candidate.kind == REPEAT and candidate.sessions:
        return f"One step, repeated in {sessions}."
    if candidate.kind == REPEAT:
        hours = (seconds(candidate.last_seen) - seconds(candidate.first_seen)) / 3600
        return f"Logged {times} within {count(max(round(hours), 1), 'hour')}."
    if mended := candidate.facts.fields.get("mended"):
        return f"Failed {times} in {sessions}; the same fix worked in {mended}."
    return f"You said so {times}."


def _filled(part: str, facts: Facts) -> str:
    return _Filler().format(_SHAPES[facts.shape][part], **facts.fields)


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
