"""Finds the reply in what a writer printed, or else says what went wrong and what to do."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from thrice.errors import UserError
from thrice.history.fields import Fields, mapping, mappings
from thrice.privacy.redact import Redactor
from thrice.reading.writers.program import Ending, Program
from thrice.text import one_line
from thrice.workspace.user import user_config_file

Schema = dict[str, Any]  # JSON Schema

_RECORD_START = re.compile(r"^[ \t]*(?=[\[{])", re.MULTILINE)
_OTHER_WRITER = "or pass another `--writer`."
# A pattern, what it means, and the remedy. The first that matches counts, as several come with a 429 or 401.
_FAILURES = (
    (
        r"credit balance|insufficient.quota|exceeded your current quota|out of credits|\b402\b",
        "has run out of credit",
        f"Add credit to the account that is billed, {_OTHER_WRITER}",
    ),
    (
        r"(?:hit|reached) your (?!rate)[\w' -]{0,30}limit|(?:usage|weekly|session|spend\w*|\d-hour) limit",
        "has reached your plan's limit",
        f"Wait until the limit resets, {_OTHER_WRITER}",
    ),
    (r"\b429\b|rate.?limit|quota", "met a rate limit", "Try again later."),
    (
        r"(?:session|token|login) (?:has |is |was )?(?:expired|revoked)|could not be refreshed",
        "has a login that has expired",
        "{login}, then try again.",
    ),
    (
        r"(?:invalid|incorrect) (?:x-)?api.key",
        "is not logged in, as its API key was refused",
        "Correct the key, or unset it to use a login.",
    ),
    (
        r"\b401\b|not logged in|unauthori[sz]ed|/login|missing environment variable",
        "is not logged in",
        "{login}, then try again.",
    ),
    (
        r"(?:prompt|input) is too long|context.(?:window|length)",
        "cannot take a prompt this long",
        f"Choose a model with a larger context, {_OTHER_WRITER}",
    ),
    (r"\b(?:503|529)\b|overloaded|at capacity", "found its service overloaded", "Try again later."),
)


def split_records(output: str, is_known: Callable[[Fields], bool]) -> tuple[list[Fields], str]:
    """A client's known records, whether one a line, indented or in an array; and all else that it printed."""
    records: list[Fields] = []
    rest, done = "", 0
    for start in (found.end() for found in _RECORD_START.finditer(output)):
        with suppress(ValueError, RecursionError):
            if start >= done:
                value, end = json.JSONDecoder(strict=False).raw_decode(output, start)
                if found := list(filter(is_known, mappings(value if isinstance(value, list) else [value]))):
                    records += found
                    rest, done = rest + output[done:start], end
    return records, (rest + output[done:]).strip()


def answer_among(texts: Sequence[str], schema: Schema, stray: str = "") -> str:
    """The first text that is an attempt at the schema's form, even a cut or wrapped one.

    `stray` output is mostly a client's own notices, so it counts only if it names one of the schema's fields.
    """
    fields = [f'"{field}{quote}' for field in mapping(schema.get("properties")) for quote in ('"', '\\"')]
    named = (text for text in (*texts, stray) if any(field in text for field in fields))
    objects = (text for text in texts if "{" in text and "error" not in text.lower())
    return next(named, "") or next((text for text in objects if not _known_failure(text)), "")


def failure(program: Program, ending: Ending, said: str, login: str) -> UserError:
    """The error for a run that gave no reply. `said` is the client's own account of it, if it gave one."""
    lines = (said.strip() or ending.errors.strip() or ending.output.strip()).splitlines()
    detail = one_line(Redactor().without_secrets("\n".join(lines[-3:])), 1000)
    if known := _known_failure(detail):
        return UserError(f"{program.name} {known[0]}: {detail}", hint=known[1].format(login=login))
    if ending.status is None:
        return UserError(
            f"{program.name} gave no reply within {program.seconds:g} seconds.",
            hint=f"Try again, or raise `polish.timeout` in {user_config_file()}.",
        )
    return UserError(
        f"{program.name} failed: {detail or f'it printed nothing, and exited with {ending.status}'}",
        hint=f"Check that it works and is up to date, {_OTHER_WRITER}",
    )


def _known_failure(text: str) -> tuple[str, str] | None:
    matching = ((meaning, remedy) for pattern, meaning, remedy in _FAILURES if re.search(pattern, text, re.I))
    return next(matching, None)
