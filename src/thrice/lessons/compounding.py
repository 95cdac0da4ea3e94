"""Makes solutions: of a fix that has more to show than its learning, and of related learnings."""

from collections import ChainMap, defaultdict
from collections.abc import Iterable
from itertools import chain
from typing import Any, NamedTuple

from thrice.identity.technologies import languages_among, named_in
from thrice.lessons.entries import (
    LEAST_SESSIONS,
    MISTAKES,
    TYPED,
    Entry,
    Project,
    fingerprint,
    is_shared,
    projects_of,
    repositories_of,
    strings,
)
from thrice.lessons.learning_files import VERSION
from thrice.lessons.solution import Solution
from thrice.lessons.solution_store import SolutionStore
from thrice.lessons.topics import GENERAL, categorise, category_of, keywords, known_category, stem_of
from thrice.model.activity import Fix
from thrice.privacy.redact import Redactor
from thrice.text import count, join_words, one_line
from thrice.times import local_day

# How a solution was made, and no more: a fix that held in two sessions, or notes that nothing checked.
FIX_CONFIDENCE, GROUP_CONFIDENCE = 0.8, 0.5
MAX_GROUP = 8
_LONGEST_EXAMPLE = 50  # characters; a longer command is mostly about one day's work


class _Note(NamedTuple):
    kind: str
    entry: Entry
    text: str
    mark: str
    category: str
    words: dict[str, str]  # by stem
    subjects: frozenset[str]  # the stems that are enough to relate two notes

    @property
    def bullet(self) -> str:
        label = "Mistake: " if self.kind == MISTAKES else ""
        return f"- {label}{' '.join(self.text.split())}"


def compound(
    store: SolutionStore, fixes: Iterable[Fix], learnings: dict[str, list[Entry]], redact: Redactor, now: str
) -> int:
    """Stores what is not stored yet, and says how many solutions are new."""
    with store.changing():
        stored = store.all()
        # The files are counted too, since a crash may have come between writing them and their marks.
        used = store.used_evidence.read().union(*(solution.items("evidence") for solution in stored))
        notes = _notes(learnings, used, redact)
        unused = {fingerprint(one["description"]) for entries in learnings.values() for one in entries} - used
        changed = [
            _from_fix(fix) for fix in fixes if fingerprint(fix.advice) in unused and _makes_a_solution(fix)
        ]
        readers = {fingerprint(one["description"]): _readers(one) for one in chain(*learnings.values())}
        changed += _grown(stored, notes, readers) + _grouped(notes, now)
        if changed:
            store.save(changed)
            store.used_evidence.write(used.union(*(solution.items("evidence") for solution in changed)))
    return sum(not solution.id for solution in changed)


def _makes_a_solution(fix: Fix) -> bool:
    adds_to_advice = any(command not in fix.advice for example in fix.examples for command in example)
    return adds_to_advice and fix.sessions >= LEAST_SESSIONS


def _readers(entry: Entry) -> tuple[str, ...]:
    """The projects that a learning stays in, or none if it is shared. A solution never mixes these."""
    return () if is_shared(entry) else tuple(sorted(repositories_of(entry) or projects_of(entry)))


def _from_fix(fix: Fix) -> Solution:
    project = Project.at(fix.projects[0])
    fields = _fields(fix.title, categorise(fix.advice, "debugging"), project.name, fix.ts) | {
        "tags": list(dict.fromkeys([*map(str.lower, sorted(named_in(fix.advice))), *keywords(fix.title)])),
        "symptoms": [fix.error],
        "root_cause": fix.root_cause,
        "prevention": fix.title,
        "confidence": FIX_CONFIDENCE,
        "repositories": list(fix.projects),
        "evidence": [fingerprint(fix.advice)],
    }
    seen = f"It held in {count(fix.sessions, 'session')} of {project.name}, last on {local_day(fix.ts)}:\n"
    examples = (f"- `{failed}` failed, and `{worked}` worked." for failed, worked in fix.examples)
    short = (worked for _, worked in fix.examples if len(worked) <= _LONGEST_EXAMPLE)
    whole = [worked for worked in short if "…" not in worked and worked not in fix.advice]
    cure = f"{fix.advice} For example: `{min(whole, key=len)}`." if whole else fix.advice
    return Solution(fields, _body(cure, "\n".join([seen, *examples])))


def _notes(learnings: dict[str, list[Entry]], used: set[str], redact: Redactor) -> dict[str, _Note]:
    notes = {}
    for kind, entries in learnings.items():
        for entry in entries:
            mark = fingerprint(entry["description"])
            if "fix" not in entry and entry.get("source") != TYPED and mark not in used:
                text = redact(entry["description"])  # another tool may have written the file
                category = known_category(entry.get("category")) or categorise(text)
                named, plain = named_in(text), keywords(text)
                tools = sorted(map(str.lower, named - languages_among(named)))
                words = {stem_of(word): word for word in reversed(plain + tools)}
                subjects = frozenset(map(stem_of, [*filter(category_of, plain), *tools]))
                notes[mark] = _Note(kind, entry, text, mark, category, words, subjects)
    return notes


def _grown(
    stored: list[Solution], notes: dict[str, _Note], readers: dict[str, tuple[str, ...]]
) -> list[Solution]:
    """Adds notes to the solutions that have their topic, and takes them out of `notes`."""
    grown = []
    for solution in stored:
        topic, evidence = set(map(stem_of, solution.items("topic"))), solution.items("evidence")
        alike = (note for note in notes.values() if note.category == solution.category)
        theirs = set(map(readers.get, evidence))
        related = [note for note in alike if topic <= note.words.keys() and theirs == {_readers(note.entry)}]
        joining = related[: max(MAX_GROUP - len(evidence), 0)] if topic else []
        if joining:
            fields = solution.fields | _sources(joining, solution)
            lines = "\n".join(notes.pop(note.mark).bullet for note in joining)
            grown.append(solution.with_lines_added("Solution", lines)._replace(fields=fields))
    return grown


def _grouped(notes: dict[str, _Note], now: str) -> list[Solution]:
    """Notes of one category are related by a shared subject, or by two words that few others use."""
    users: dict[tuple[str, str, tuple[str, ...]], list[_Note]] = defaultdict(list)
    for note in notes.values():
        for word in sorted(note.words):
            users[note.category, word, _readers(note.entry)].append(note)
    solutions = []
    for (category, word, _), sharing in sorted(users.items(), key=lambda item: -len(item[1])):
        while len(group := [note for note in sharing if note.mark in notes][:MAX_GROUP]) > 1:
            shared = frozenset.intersection(*(frozenset(note.words) for note in group))
            is_subject = all(word in note.subjects for note in group)
            if not is_subject and len(shared) < (3 if category == GENERAL else 2):
                break
            solutions.append(_from_group(group, [word] if is_subject else sorted(shared)[:3], shared, now))
            for note in group:
                del notes[note.mark]
    return solutions


def _from_group(group: list[_Note], stems: list[str], shared: frozenset[str], now: str) -> Solution:
    first, spelled = group[0], ChainMap(*(note.words for note in group))
    topic = [spelled[stem] for stem in stems]
    subjects = sorted(frozenset.union(*(note.subjects for note in group)))
    fields = _fields(
        f"Learnings about {join_words(topic)}", first.category, projects_of(first.entry)[0], now
    ) | {
        "tags": [spelled[stem] for stem in dict.fromkeys([*stems, *sorted(shared), *subjects])][:10],
        "symptoms": [one_line(note.text) for note in group if note.kind == MISTAKES],
        "confidence": GROUP_CONFIDENCE,
        "topic": topic,
    }
    context = "Gathered from related learnings. They were not checked against a failing command."
    body = _body("\n".join(note.bullet for note in group), context)
    return Solution(fields | _sources(group, Solution({}, "")), body)


def _sources(notes: list[_Note], before: Solution) -> dict[str, list[str]]:
    added = {
        "projects": [name for note in notes for name in projects_of(note.entry)],
        "repositories": [path for note in notes for path in repositories_of(note.entry)],
        "stack": [name for note in notes for name in strings(note.entry.get("stack"))],
        "evidence": [note.mark for note in notes],
    }
    return {key: list(dict.fromkeys(before.items(key) + values)) for key, values in added.items()}


def _fields(title: str, category: str, project: str, created: str) -> dict[str, Any]:
    return {
        "title": title,
        "category": category,
        "tags": [],
        "symptoms": [],
        "root_cause": "",
        "prevention": "",
        "confidence": 0,
        "source_project": project,
        "created": created,
        "applied_count": 0,
        "version": VERSION,
    }


def _body(solution: str, context: str) -> str:
    return f"\n## Solution\n\n{solution}\n\n## Context\n\n{context}\n"
