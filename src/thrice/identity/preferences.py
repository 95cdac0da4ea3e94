"""What is done with a coding identity: remember, learn from a scan, report, explain and forget."""

import os
from collections.abc import Collection, Sequence
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from thrice.errors import UserError
from thrice.identity.agent_text import render_identity
from thrice.identity.bearing import bearing_on
from thrice.identity.confidence import BAYESIAN, DEFAULT_THRESHOLD
from thrice.identity.database import back_up, fact, set_fact, transaction
from thrice.identity.importing import Entry, by_profile, to_memory
from thrice.identity.profiles import activate_profile, checked_name, current_profile, profile_file
from thrice.identity.records import EMPHATIC_TAGS, RELAYED, STATED, Memory
from thrice.identity.session_evidence import observe, possible_keys
from thrice.identity.store import (
    memories_behind,
    names_in,
    newest_memories,
    open_store,
    patterns_in,
    select_memories,
)
from thrice.identity.totals import read_evidence
from thrice.identity.vocabulary import load_vocabulary
from thrice.identity.weighing import TEMPORARY, Identity, WeighedPattern, weigh
from thrice.model.activity import Activity
from thrice.text import one_line
from thrice.times import stamp
from thrice.workspace.clock import now
from thrice.workspace.paths import Workspace, workspace_at
from thrice.workspace.redaction import redactor_for

_MOST_STATED = 500
_STATED_ORDER = "WHERE source = ? ORDER BY key IS NOT NULL, created_at DESC, id DESC LIMIT ?"


class Stated(NamedTuple):
    ts: str
    text: str
    tags: tuple[str, ...]
    is_singled_out: bool  # remembered by itself or tagged as a preference, unlike the bulk of an import


class Supported(NamedTuple):
    pattern: str
    stance: str
    confidence: float


class Remembered(NamedTuple):
    profile: str
    memory: Memory
    patterns: list[Supported]

    def as_json(self) -> dict[str, object]:
        patterns = [pattern._asdict() for pattern in self.patterns]
        return self.memory.as_json() | {"profile": self.profile, "patterns": patterns}


class Imported(NamedTuple):
    profile: str
    added: int
    skipped: int  # imported before, or forgotten since


def identity_text(
    workspace: Workspace | None, stack: Collection[str] = (), named: Collection[str] = ()
) -> str:
    """The compact block for an agent's context: what bears on a project's `stack`, or a task has `named`."""
    identity = read_identity(current_profile(workspace))
    root = workspace.root if workspace else None
    findings = bearing_on(identity.confident(DEFAULT_THRESHOLD), root, set(stack), set(named))
    return render_identity(findings, identity.memories, compact=True) if findings else ""


def stated_memories(workspace: Workspace | None, *, everything: bool) -> list[Stated]:
    """Oldest first. Notes on a temporary choice are left out, as are old imports without `everything`."""
    profile = current_profile(workspace)
    findings = read_identity(profile).findings
    passed = {one.pattern.key for one in findings if one.trend == TEMPORARY}
    with transaction(profile_file(profile), write=False) as db:
        memories = select_memories(db, _STATED_ORDER, STATED, -1 if everything else _MOST_STATED)
        if workspace:
            memories += select_memories(db, "WHERE key GLOB ?", f"{_key_start(workspace)}*")
        shown = ((one, names_in(db, one) if passed else []) for one in memories)
        kept = [one for one, names in shown if not (names and passed.issuperset(names))]
    return [
        Stated(one.created_at, one.content, one.tags, _is_singled_out(one))
        for one in sorted(kept, key=lambda one: (one.created_at, one.id))
    ]


def learn_preferences(workspace: Workspace | None, activities: list[Activity]) -> int:
    """Takes evidence from sessions that grew, and says how many memories that added."""
    if not activities:
        return 0
    vocabulary = load_vocabulary()
    profiles = {project: _profile_for(project, workspace) for project in {one.project for one in activities}}
    added = 0
    for profile in sorted(set(filter(None, profiles.values()))):
        sessions = [activity for activity in activities if profiles[activity.project] == profile]
        observations = [found for activity in sessions for found in observe(activity, vocabulary)]
        if observations or profile_file(profile).exists():
            replaced = (key for activity in sessions for key in possible_keys(activity, vocabulary))
            with open_store(profile_file(profile), is_scan=True) as store:
                added += store.observe(observations, replaced)
    return added


def remember(
    workspace: Workspace | None, text: str, tags: Sequence[str] = (), *, by_agent: bool = False
) -> Remembered:
    """The person has not seen what an agent stores, so those words stay in its repository."""
    profile = current_profile(workspace)
    memory = to_memory(Entry("The memory", text), tuple(tags), stamp(now()), redactor_for(workspace))
    if by_agent and workspace:
        memory = memory._replace(source=RELAYED, key=_key_start(workspace) + os.urandom(8).hex())
    with open_store(profile_file(profile)) as store:
        [memory] = store.add([memory])
    with transaction(profile_file(profile), write=False) as db:  # the write has stored each confidence
        return Remembered(profile, memory, [Supported(*row) for row in patterns_in(db, memory)])


def import_memories(workspace: Workspace | None, entries: list[Entry], tags: Sequence[str]) -> list[Imported]:
    """Checks every entry before it stores any. Each profile gets all of its memories, or none."""
    batches = by_profile(
        entries, current_profile(workspace), tuple(tags), stamp(now()), redactor_for(workspace)
    )
    results = []
    for profile, memories in batches.items():
        with open_store(profile_file(profile)) as store:
            added = len(store.add(memories))
        results.append(Imported(profile, added, len(memories) - added))
    return results


def read_identity(profile: str, scoring: str | None = None) -> Identity:
    with transaction(profile_file(profile), write=False) as db:
        evidence = read_evidence(db, now())
        scoring = scoring or fact(db, "scoring", BAYESIAN)
    return Identity(profile, evidence.memories, scoring, weigh(evidence, now(), scoring))


def update_identity(profile: str, scoring: str | None = None) -> Identity:
    with open_store(profile_file(profile), reread=True) as store:
        if scoring:
            set_fact(store.db, "scoring", scoring)
    return read_identity(profile)


def list_memories(profile: str, limit: int, *, scanned: bool) -> list[Memory]:
    with transaction(profile_file(profile), write=False) as db:
        return newest_memories(db, limit, scanned=scanned)


def explain(
    profile: str, pattern: str, scoring: str | None = None
) -> list[tuple[WeighedPattern, list[Memory]]]:
    """The evidence for a term and against it. Any spelling finds it, as does a label or an id."""
    wanted = pattern.strip().lower()
    names = {wanted, *(name.lower() for name in load_vocabulary().names_for(wanted))}
    findings = [
        finding
        for finding in read_identity(profile, scoring).findings
        if finding.pattern.name.lower() in names or wanted in (finding.label.lower(), str(finding.pattern.id))
    ]
    if not findings:
        raise UserError(
            f"Nothing has been learned about {one_line(pattern, 80)!r}.",
            hint="Run `thrice identity list --all` to see what has.",
        )
    with transaction(profile_file(profile), write=False) as db:
        return [(finding, memories_behind(db, *finding.pattern.key)) for finding in findings]


def forget(profile: str, ids: Sequence[int]) -> Path:
    """Forgets all of these memories or none, and returns the backup."""
    path = profile_file(profile)
    with open_store(path) as store:
        found = {number: select_memories(store.db, "WHERE id = ?", number) for number in ids}
        if missing := [str(number) for number, memories in found.items() if not memories]:
            raise UserError(
                f"Profile {profile} has no memory {', '.join(missing)}.",
                hint="Run `thrice identity memories --all` to see their ids.",
            )
        backup = back_up(path, "forget")
        store.forget([memory for [memory] in found.values()])
    return backup


def reset(profile: str) -> Path:
    path = profile_file(profile)
    with open_store(path) as store:
        backup = back_up(path, "reset")
        store.clear()
    return backup


def switch_profile(name: str) -> bool:
    """Says whether the profile is new."""
    path = profile_file(name)
    is_new = not path.exists()
    with transaction(path, write=is_new):
        activate_profile(checked_name(name))
    return is_new


def _is_singled_out(memory: Memory) -> bool:
    is_imported = memory.source == STATED and memory.key
    return not (is_imported and EMPHATIC_TAGS.isdisjoint(memory.tags))


def _key_start(workspace: Workspace) -> str:
    """The keys of the memories that agents relayed in this repository start with it."""
    return sha256(os.fsencode(workspace.project)).hexdigest()[:16] + ":"


def _profile_for(project: str, scanning: Workspace | None) -> str | None:
    """A scan of all projects must not move one repository's work into another's profile."""
    own = workspace_at(project)
    if own is None or (scanning and own.common_dir == scanning.common_dir):
        return current_profile(scanning)
    try:
        return current_profile(own)
    except (UserError, OSError):
        return None  # its settings are broken, which its own next scan will report
