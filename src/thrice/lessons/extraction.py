"""Turns sessions into learnings, and finds the fixes that deserve a solution."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from thrice.lessons.entries import (
    KINDS,
    MISTAKES,
    PATTERNS,
    SUCCESSES,
    TYPED,
    Entry,
    Project,
    is_prohibition,
    new_entry,
)
from thrice.lessons.fixes import Lesson, lesson_from
from thrice.lessons.words import categorise
from thrice.model.activity import Activity, Fix
from thrice.text import one_line

MAX_CORRECTION_CHARACTERS = 300


@dataclass
class Findings:
    learnings: dict[str, list[Entry]] = field(default_factory=lambda: {kind: [] for kind in KINDS})
    lessons: dict[str, tuple[Lesson, Project]] = field(default_factory=dict)


def extract(activities: Iterable[Activity]) -> Findings:
    findings = Findings()
    fixes: dict[tuple[Project, Fix], Fix] = {}  # one trap may recur in every session
    for activity in sorted(activities, key=lambda activity: (activity.ts, activity.session)):
        project = Project.at(activity.project)
        for ts, said in activity.corrections:
            text = one_line(said, MAX_CORRECTION_CHARACTERS)
            entry = new_entry(text, project, categorise(text), ts, source=TYPED)
            findings.learnings[MISTAKES if is_prohibition(text) else PATTERNS].append(entry)
        for fix in activity.fixes:
            fixes.setdefault((project, fix._replace(ts="")), fix)
    lessons = [(lesson, project) for (project, _), fix in fixes.items() if (lesson := lesson_from(fix))]
    seen: set[tuple[str, Project]] = set()
    for lesson, project in sorted(lessons, key=lambda found: found[0].distance):
        if (lesson.key, project) not in seen:
            seen.add((lesson.key, project))
            findings.lessons.setdefault(lesson.key, (lesson, project))
            marks = {"fix": lesson.key, "narrow": lesson.is_narrow}
            entry = new_entry(lesson.description, project, lesson.category, lesson.fix.ts, **marks)
            findings.learnings[MISTAKES if lesson.fix.is_trap else SUCCESSES].append(entry)
    return findings
