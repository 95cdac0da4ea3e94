"""Reads an export, a file of learnings or a Loki Mode folder, and makes it safe to store."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from thrice.errors import UserError
from thrice.lessons.entries import KINDS, UNKNOWN_PROJECT, Entry, fingerprint, is_entry, kind_named
from thrice.lessons.learning_files import VERSION, check_version, read_learnings
from thrice.lessons.solution import Solution, parse_solution, read_solution_text
from thrice.lessons.solution_store import SolutionStore
from thrice.lessons.topics import GENERAL, categorise, known_category
from thrice.privacy.redact import Redactor
from thrice.times import to_stamp
from thrice.workspace.files import read_text
from thrice.workspace.jsonlines import parse_values

_UTC_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z")
_FIELDS = ("description", "project", "category", "timestamp")
_SOURCES = "Give a file from `thrice memory export`, a patterns, mistakes or successes .jsonl, or ~/.loki."


@dataclass
class Bundle:
    learnings: dict[str, list[Entry]] = field(default_factory=lambda: {kind: [] for kind in KINDS})
    solutions: list[Solution] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # what could not be read, and why

    def take(self, kind: str, value: Any, place: str, redact: Redactor) -> None:
        if isinstance(value, str):
            value = {"description": value}
        elif isinstance(value, dict):
            value = {key.lower() if key.lower() in _FIELDS else key: item for key, item in value.items()}
        if is_entry(value) and is_entry(entry := redact.value(value)):
            self.learnings[kind].append(_completed(entry))
        else:
            self.skipped.append(f"{place} has no description.")


def read_bundle(source: Path, redact: Redactor) -> Bundle:
    bundle = Bundle()
    if source.is_dir():
        _read_folder(source, bundle, redact)
    elif source.suffix.lower() == ".jsonl" and (kind := kind_named(re.split(r"[-._ ]", source.name)[0])):
        _read_lines(source, kind, bundle, redact)
    else:
        _read_export(source, bundle, redact)
    if bundle.skipped and not bundle.solutions and not any(bundle.learnings.values()):
        raise UserError(f"Nothing in {source} could be read. {bundle.skipped[0]}", hint=_SOURCES)
    return bundle


def import_solutions(store: SolutionStore, solutions: list[Solution]) -> int:
    """Stores those that were not imported before, and says how many that is."""
    with store.changing():
        stored = store.all()
        known = {*map(_content, stored), *(solution.text("imported") for solution in stored)}
        fresh = {mark: solution for solution in solutions if (mark := _content(solution)) not in known}
        store.save(found._replace(fields=found.fields | {"imported": mark}) for mark, found in fresh.items())
    return len(fresh)


def _read_export(path: Path, bundle: Bundle, redact: Redactor) -> None:
    try:
        values = parse_values(read_text(path))
    except ValueError as error:
        raise UserError(f"Cannot import {path}: {error}.", hint=_SOURCES) from None
    export = values[0] if len(values) == 1 and isinstance(values[0], dict) else {}
    check_version(export, path)
    lists = [(kind, entries or []) for key, entries in export.items() if (kind := kind_named(key))]
    if not lists or not all(isinstance(entries, list) for _, entries in lists):
        raise UserError(f"{path} does not hold lists of patterns, mistakes or successes.", hint=_SOURCES)
    for kind, entries in lists:
        for number, value in enumerate(entries, 1):
            bundle.take(kind, value, f"Entry {number} of {kind}", redact)


def _read_lines(path: Path, kind: str, bundle: Bundle, redact: Redactor) -> None:
    contents = read_learnings(path, foreign=True)
    bundle.skipped += [f"Line {number} of {path} is not a learning." for number in contents.damaged]
    for entry in contents.entries:
        bundle.take(kind, entry, f"An entry of {path}", redact)


def _read_folder(folder: Path, bundle: Bundle, redact: Redactor) -> None:
    places = (folder / "archive", folder, folder / "learnings" / "archive", folder / "learnings")
    files = [path for place in places for path in sorted(place.glob("*")) if path.suffix.lower() == ".jsonl"]
    lists = [(path, kind) for path in files if (kind := kind_named(path.stem))]
    solutions = sorted((folder if folder.name == "solutions" else folder / "solutions").glob("*/*.md"))
    if not lists and not solutions:
        raise UserError(f"{folder} holds no learnings or solutions.", hint=_SOURCES)
    for path, kind in lists:
        _read_lines(path, kind, bundle, redact)
    for path in filter(Path.is_file, solutions):
        try:
            bundle.solutions.append(
                _cleaned(parse_solution(read_solution_text(path), str(path)), path, redact)
            )
        except UserError as error:
            bundle.skipped.append(error.message)


def _completed(entry: Entry) -> Entry:
    """A time that is absent or ambiguous stays so: the present would differ on each import."""
    time = entry.get("timestamp", "")
    if not (isinstance(time, str) and _UTC_TIME.fullmatch(time)):
        time = to_stamp(time) or time
    return entry | {
        "project": entry.get("project") or UNKNOWN_PROJECT,
        "category": entry.get("category") or categorise(entry["description"]),
        "timestamp": time,
    }


def _cleaned(solution: Solution, path: Path, redact: Redactor) -> Solution:
    category = known_category(solution.text("category")) or known_category(path.parent.name) or GENERAL
    fields = solution.fields | {"title": solution.title or path.stem, "category": category}
    fields.setdefault("version", VERSION)
    return Solution(redact.value(fields), redact(solution.body))


def _content(solution: Solution) -> str:
    return fingerprint(f"{solution.title}\n{solution.body}")
