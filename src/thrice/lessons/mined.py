"""Learnings from sessions: instructions that the person typed, and fixes that the trap detector found."""

from thrice.lessons.entries import (
    KINDS,
    MISTAKES,
    PATTERNS,
    SUCCESSES,
    TYPED,
    Entry,
    Project,
    fingerprint,
    is_prohibition,
    new_entry,
    sessions_of,
    strings,
)
from thrice.lessons.words import categorise
from thrice.model.activity import Activity, Fix
from thrice.text import one_line

CONTRADICTED = "a later call contradicts it"
NOT_BORNE_OUT = "later failures do not bear it out"
NOT_TYPED = "an agent or a program wrote it"


def mined_learnings(activities: list[Activity], fixes: list[Fix]) -> dict[str, list[Entry]]:
    learnings: dict[str, list[Entry]] = {kind: [] for kind in KINDS}
    for ts, text, path in sorted((*said, one.project) for one in activities for said in one.corrections):
        entry = new_entry(text, Project.at(path), categorise(text), ts, source=TYPED)
        learnings[MISTAKES if is_prohibition(text) else PATTERNS].append(entry)
    for fix in fixes:
        if fix.advice:
            learnings[SUCCESSES if fix.is_remedy else MISTAKES].append(_entry_for(fix))
    return learnings


class Review:
    """Brings stored learnings up to date with what the latest sessions show."""

    def __init__(self, activities: list[Activity], fixes: list[Fix]) -> None:
        self._fixes = {_key(fix, name): fix for fix in fixes for name in fix.signatures}
        self._fixes |= {_key(fix, fix.signatures[0]): fix for fix in fixes if fix.advice}
        self._calls = {(one.project, ts) for one in activities for ts in one.call_times}
        self._passed = {
            (one.project, one_line(" ".join(ran.words))): one.ts
            for one in sorted(activities, key=lambda one: one.ts)
            for ran in one.commands
        }

    def revise(self, entry: Entry) -> None:
        if entry.get("confirmed"):
            return
        paths, ts = strings(entry.get("repositories")), str(entry.get("timestamp"))
        if "fix" not in entry:
            if any((path, ts) in self._calls for path in paths):
                entry["doubt"] = NOT_TYPED  # it was once logged as a prompt
            return
        if fix := self._fixes.get(str(entry["fix"])):
            _follow(entry, fix)
        commands = strings(entry.get("failed"))
        passed = max((self._passed.get((path, text), "") for path in paths for text in commands), default="")
        if passed > str(entry.get("timestamp")):
            entry.update(doubt=CONTRADICTED, contradicted=passed)


def _follow(entry: Entry, fix: Fix) -> None:
    if not fix.advice or _key(fix, fix.signatures[0]) != entry["fix"]:
        entry["doubt"] = NOT_BORNE_OUT
        return
    # Older sessions leave the detector's window, which takes nothing from a fix that they bore out.
    has_aged = fix.ts == entry.get("timestamp") and fix.sessions < sessions_of(entry)
    if not has_aged and fix.ts > str(entry.get("contradicted", "")):
        for field in ("doubt", "contradicted", "failed", "narrow"):
            entry.pop(field, None)
        entry.update(_entry_for(fix))


def _entry_for(fix: Fix) -> Entry:
    return new_entry(
        fix.advice,
        Project.at(fix.projects[0]),
        categorise(fix.advice, "debugging"),
        fix.ts,
        fix=_key(fix, fix.signatures[0]),
        sessions=fix.sessions,
        doubt=fix.doubt,
        failed=list(fix.failed),
        narrow=fix.is_narrow,
    )


def _key(fix: Fix, signature: str) -> str:
    return fingerprint(f"{fix.projects[0]} {signature}")
