"""The form in which a model answers."""

import json
import re
import unicodedata
from typing import Any, NamedTuple

import msgspec

from thrice.errors import UserError
from thrice.model.candidates import UPDATE, WATCH, WRITTEN_RULE, WRITTEN_SKILL, Plan, PlanStep
from thrice.model.watches import Watch
from thrice.text import slug

MAX_DRAFTS = 8
MAX_WATCHES = 3  # for lines that people wrote, beside the drafts
MAX_CHARACTERS = 1_000_000
_MOST_TRIES = 200  # at finding where the JSON starts


class WrittenStep(msgspec.Struct):
    do: str
    command: str = ""


class Written(msgspec.Struct, omit_defaults=True):
    """One draft, as the model wrote it."""

    kind: str
    name: str
    description: str = ""
    evidence: list[str] = []
    rule: str = ""
    mission: str = ""
    triggers: list[str] = []
    steps: list[WrittenStep] = []
    pitfalls: list[str] = []
    path: str = ""
    old: str = ""
    new: str = ""
    fails: list[str] = []  # commands that it warns of
    watch: Watch = msgspec.field(default_factory=Watch)

    @property
    def gist(self) -> str:
        """What it is compared by: see `gist_of`, which reads the same from a draft."""
        added = " ".join(line for line in self.new.splitlines() if line not in self.old.splitlines())
        line = " ".join(self.old.split()).removeprefix("- ")
        return {WRITTEN_RULE: self.rule, UPDATE: added, WATCH: line}.get(self.kind, self.description)

    @property
    def prose(self) -> list[str]:
        """All that agents would read, except the steps' commands."""
        if self.kind != WRITTEN_SKILL:
            return [self.description, self.new if self.kind == UPDATE else self.rule]
        return [self.description, self.mission, *(step.do for step in self.steps), *self.pitfalls]

    @property
    def commands(self) -> list[str]:
        return [step.command for step in self.steps if step.command and self.kind == WRITTEN_SKILL]

    @property
    def text(self) -> str:
        return "\n".join([*self.prose, *self.triggers, *self.commands])

    def plan(self) -> Plan:
        title = slug(self.name).replace("-", " ").capitalize()
        if self.kind != WRITTEN_SKILL:
            return Plan(title, self.description, rule="" if self.kind == UPDATE else self.gist)
        steps = [PlanStep(step.do, step.command.strip()) for step in self.steps]
        return Plan(title, self.description, self.mission, self.triggers, steps=steps, warnings=self.pitfalls)


class Refusal(NamedTuple):
    draft: dict[str, Any]  # as it was given
    problems: list[str]
    is_of_watch: bool = False  # the draft itself was kept

    @property
    def name(self) -> str:
        return slug(str(self.draft.get("name", ""))) or "unnamed"


class Reply(NamedTuple):
    drafts: list[Written]
    malformed: list[Refusal]
    note: str


def _strict_object(**properties: Any) -> dict[str, Any]:
    """Codex sends the schema as strict, which allows no optional key. Unused ones are left empty."""
    return {
        "type": "object",
        "properties": properties,
        "required": [*properties],
        "additionalProperties": False,
    }


def _list_of(item: dict[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": item}


_TEXT = {"type": "string"}
_DRAFT = _strict_object(
    kind={"type": "string", "enum": [WRITTEN_RULE, WRITTEN_SKILL, UPDATE, WATCH]},
    **dict.fromkeys(("name", "description", "rule", "mission", "path", "old", "new"), _TEXT),
    **dict.fromkeys(("triggers", "pitfalls", "fails", "evidence"), _list_of(_TEXT)),
    steps=_list_of(_strict_object(do=_TEXT, command=_TEXT)),
    watch=_strict_object(
        **dict.fromkeys(("command", "unless", "error", "prompt"), _TEXT),
        edit=_list_of(_TEXT),
        new={"type": "boolean"},
        then=_strict_object(edit=_list_of(_TEXT), command=_TEXT),
    ),
)
SCHEMA = _strict_object(drafts=_list_of(_DRAFT), note=_TEXT)


def read_reply(text: str) -> Reply:
    """A draft in the wrong form does not spoil the others."""
    answer = _answer_in(text)
    reply = Reply([], [], str(answer.get("note") or ""))
    for given in answer["drafts"]:
        try:
            written = msgspec.convert(_without_a_malformed_watch(_tidied(given)), Written)
        except msgspec.ValidationError as error:
            draft = given if isinstance(given, dict) else {}
            reply.malformed.append(Refusal(draft, [f"It is not in the form that was asked for: {error}."]))
        else:
            written.kind = written.kind.strip().lower()
            cited = (key.strip() if ":" in key else key.strip("[] ").lower() for key in written.evidence)
            written.evidence = list(dict.fromkeys(cited))
            reply.drafts.append(written)
    return reply


def _without_a_malformed_watch(draft: Any) -> Any:
    """A watch in the wrong form does not spoil its draft. It becomes one whose check names the forms."""
    try:
        msgspec.convert(draft.get("watch", {}) if isinstance(draft, dict) else {}, Watch)
    except msgspec.ValidationError:
        return draft | {"watch": {"new": True}}
    return draft


def _answer_in(text: str) -> dict[str, Any]:
    """The last JSON object with drafts. Models put a code fence or a few words around it."""
    if len(text) > MAX_CHARACTERS:
        raise UserError(
            f"The reply is over {MAX_CHARACTERS:,} characters.", hint="Give only its JSON object."
        )
    decoder, found, cause, end = json.JSONDecoder(strict=False), None, "", 0
    for opening in list(re.finditer(r'\{\s*"', text))[:_MOST_TRIES]:
        try:
            if opening.start() >= end:
                value, end = decoder.raw_decode(text, opening.start())
                found = value if isinstance(value.get("drafts"), list) else found
        except (ValueError, RecursionError) as error:
            cause = cause or str(error)
    if found is None:
        raise UserError(
            f"The reply is not in the form that was asked for: {cause or 'it has no list of `drafts`'}.",
            hint='Nothing has changed. It must be JSON, such as {"drafts": [], "note": "…"}.',
        )
    return dict(found)


def _tidied(value: Any, depth: int = 0) -> Any:
    """Without nulls, and with composed accents, as people type them."""
    if isinstance(value, dict) and depth < 4:
        return {key: _tidied(item, depth + 1) for key, item in value.items() if item is not None}
    if isinstance(value, list) and depth < 4:
        return [_tidied(item, depth + 1) for item in value]
    return composed(value.encode(errors="replace").decode()) if isinstance(value, str) else value


def composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)
