"""Learnings from sessions: instructions that the person typed, and fixes that the trap detector found."""

from collections.abc import Callable

from thrice.lessons.entries import (
    KINDS,
    MISTAKES,
    PATTERNS,
    SUCCESSES,
    TYPED,
    Entry,
    Project,
    fingerprint,
    is_shared,
    last_seen,
    new_entry,
    repositories_of,
    sessions_of,
    strings,
)
from thrice.lessons.topics import categorise
from thrice.model.activity import Activity, Fix
from thrice.model.events import event_id
from thrice.model.signatures import hash_steps


def mined_learnings(activities: list[Activity], fixes: list[Fix]) -> dict[str, list[Entry]]:
    learnings: dict[str, list[Entry]] = {kind: [] for kind in KINDS}
    for ts, text, path in sorted((*said, one.project) for one in activities for said in one.corrections):
        entry = new_entry(text, Project.at(path), categorise(text), ts, source=TYPED)
        learnings[MISTAKES if text.lower().startswith("never") else PATTERNS].append(entry)
    for fix in fixes:
        learnings[SUCCESSES if fix.is_remedy else MISTAKES].append(_entry_for(fix))
    return learnings


def fix_updater(fixes: list[Fix], candidates: dict[str, list[str]], project: str) -> Callable[[Entry], None]:
    """Makes the change that brings a stored fix up to date, and ties it to the decisions on its trap.

    `candidates` are this project's traps: their signatures by id. They outlast the detector's window.
    """
    latest = {_key(fix.projects[0], fix.signatures[0]): fix for fix in fixes}
    names = {
        _key(project, signature): [cluster_id, *_trap_names(signatures)]
        for cluster_id, signatures in candidates.items()
        for signature in signatures
    }

    def update(entry: Entry) -> None:
        key, known = str(entry.get("fix")), strings(entry.get("traps"))
        fix = latest.get(key)
        # What is shared stays as the person read it.
        if fix and not is_shared(entry) and (fix.ts > last_seen(entry) or fix.sessions > sessions_of(entry)):
            entry.update(_entry_for(fix) | {"repositories": repositories_of(entry)})
        traps = {*known, *names.get(key, []), *_trap_names(fix.signatures if fix else [])}
        if traps or is_untied(entry, project):
            entry["traps"] = sorted(traps)

    return update


def is_untied(entry: Entry, project: str) -> bool:
    return "fix" in entry and "traps" not in entry and project in repositories_of(entry)


def _entry_for(fix: Fix) -> Entry:
    return new_entry(
        fix.advice,
        Project.at(fix.projects[0]),
        categorise(fix.advice, "debugging"),
        fix.ts,
        fix=_key(fix.projects[0], fix.signatures[0]),
        sessions=fix.sessions,
        narrow=fix.is_narrow,
        traps=_trap_names(fix.signatures),
    )


def _trap_names(signatures: list[str]) -> list[str]:
    """What a decision on the trap may call it: the hash of a signature, or its candidate's id."""
    return sorted({*hash_steps(signatures), *(event_id("trap", one)[:12] for one in signatures)})


def _key(project: str, signature: str) -> str:
    return fingerprint(f"{project} {signature}")
