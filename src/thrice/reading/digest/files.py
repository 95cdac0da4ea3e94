"""Entries for files, each with what else is changed or run in the sessions that change it."""

import posixpath
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from thrice.mining.steps.reader import Step
from thrice.mining.steps.roles import is_own
from thrice.mining.thresholds import USUAL_SHARE
from thrice.mining.work import Work
from thrice.model.events import FAILED
from thrice.reading.digest.entries import Detail, Entry, one_a_session
from thrice.text import count

_MIN_LIFT = 1.5  # a partner must be this much commoner in these sessions than in all that edit


@dataclass(eq=False, kw_only=True)
class FileEntry(Entry):
    LETTER = "f"

    partners: list[tuple[str, int]] = field(default_factory=list)  # with the sessions that they share

    @property
    def path(self) -> str:
        return self.key.removeprefix("new files in ")

    def text(self, detail: Detail) -> str:
        partners = [f"{detail.cut(name)} ({n})" for name, n in self.partners[: detail.examples + 1]]
        return f"{detail.cut(self.key)}: {count(self.sessions, 'session')}" + (
            f"; with {', '.join(partners)}" if partners else ""
        )


def file_entries(work: Work) -> list[FileEntry]:
    """Files, and folders that gain files. Those with the steadiest partners come first."""
    edits: dict[str, list[Step]] = defaultdict(list)
    done: dict[str, set[str]] = defaultdict(set)  # by session: files, and commands that followed an edit
    for step in work.steps:
        session = step.event.session
        if step.is_edit:
            done[session].add(step.path)
            edits[step.path].append(step)
            if step.event.payload.get("new") and "/" in step.path:
                edits[f"new files in {posixpath.dirname(step.path)}/"].append(step)
        elif session in done and step.command and is_own(step.key) and step.outcome != FAILED:
            done[session].add(f"`{step.key}`")
    overall = Counter(name for names in done.values() for name in sorted(names))
    entries = []
    for key, steps in edits.items():
        cited = one_a_session(steps)
        entry = FileEntry(key=key, events=[step.event for step in cited], steps=cited)
        shared = Counter(name for step in cited for name in sorted(done[step.event.session] - {key}))
        entry.partners = [
            (name, sessions)
            for name, sessions in shared.most_common()
            if sessions >= max(2, USUAL_SHARE * len(cited))
            and (
                sessions >= USUAL_SHARE * overall[name]
                or sessions / len(cited) >= _MIN_LIFT * overall[name] / len(done)
            )
        ]
        entries.append(entry)
    return sorted(
        entries, key=lambda entry: (-max((n for _, n in entry.partners), default=0), -entry.sessions)
    )
