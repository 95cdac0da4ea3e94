"""Matches what a scan found with what earlier scans did, so that an id survives new evidence."""

import re

from thrice.mining.ranking import density
from thrice.mining.words import jaccard
from thrice.model.candidates import REJECTED, REPEAT, REQUEST, ROUTINE, Candidate, Member, Run
from thrice.model.events import event_id
from thrice.model.signatures import is_same_routine


def merge_candidates(found: list[Candidate], stored: list[Candidate], now: str) -> list[Candidate]:
    """The candidates to save: new ones, and stored ones that have gained members."""
    pairs = [
        (-likeness, place, old.cluster_id, old)
        for place, new in enumerate(found)
        for old in stored
        if (likeness := _likeness(new, old))
    ]
    matches: dict[int, Candidate] = {}
    claimed: set[str] = set()
    for _, place, key, old in sorted(pairs, key=lambda pair: pair[:3]):
        if place not in matches and key not in claimed:
            matches[place] = old
            claimed.add(key)

    ids = {old.cluster_id for old in stored}
    names = {old.suggested_skill_name for old in stored}
    changed = []
    for place, new in enumerate(found):
        if place in matches:
            old = matches[place]
            if not _gain(new, old):
                continue
            names.discard(old.suggested_skill_name)
        else:
            while new.cluster_id in ids:
                new.cluster_id = event_id(new.cluster_id)[:12]
            new.detected_at = now
        new.suggested_skill_name = _unused_name(new, names)
        ids.add(new.cluster_id)
        names.add(new.suggested_skill_name)
        changed.append(new)
    return changed


def _likeness(new: Candidate, old: Candidate) -> float:
    if new.kind != old.kind and {new.kind, old.kind} != {ROUTINE, REQUEST}:
        return 0
    ours, theirs = set(new.signature), set(old.signature)
    if is_same_routine(ours, theirs):
        return 1 + jaccard(ours, theirs)
    if new.kind in (ROUTINE, REQUEST):
        has_grown = old.state != REJECTED and (theirs <= ours or ours <= theirs)
        return (
            jaccard(ours, theirs)
            if has_grown or (is_same_routine(theirs, ours) and old.state != REJECTED)
            else 0
        )
    if not old.signature and new.verb.lower()[:4] != old.verb.lower()[:4]:
        return 0
    if new.first_seen > old.last_seen or old.first_seen > new.last_seen:
        return 0
    return jaccard(set(map(_mark, new.members)), set(map(_mark, old.members)))


def _mark(member: Member) -> str:
    """Zeref's members have no id, so a logged event is known by its time and Zeref's hash."""
    return member.id if member.session else f"{member.ts} {member.logged_hash or member.event_hash}"


def _gain(new: Candidate, old: Candidate) -> bool:
    """Gives `new` the identity and the older evidence of `old`. False when it adds nothing."""
    ids, known = {member.id for member in new.members}, {member.id for member in old.members}
    if ids <= known:
        return False
    times = {member.ts for member in new.members}
    earlier = [m for m in old.members if (m.id not in ids if m.id else m.ts not in times)]
    sessions = {run.session for run in new.runs}
    new.members = sorted(earlier + new.members, key=lambda member: member.ts)
    if new.kind == REPEAT and not new.sessions:
        new.runs = [Run(member.ts) for member in new.members]
    else:
        first = new.runs[0].ts
        kept = [
            run for run in old.runs if run.session not in sessions or (not run.session and run.ts < first)
        ]
        new.runs = sorted(kept + new.runs, key=lambda run: run.ts)
    new.size, new.sessions = len(new.members), len({run.session for run in new.runs} - {""})
    new.score = density([run.ts for run in new.runs])
    new.first_seen, new.last_seen = new.members[0].ts, new.members[-1].ts
    new.why = re.sub(r"[\d,]+(?= sessions)", f"{new.sessions:,}", new.why, count=1)
    new.value = max(new.value, old.value) if earlier else new.value
    new.entities = {
        kind: list(dict.fromkeys(old.entities.get(kind, []) + names)) for kind, names in new.entities.items()
    }
    new.projects = sorted({*old.projects, *new.projects})
    new.cluster_id, new.detected_at, new.rejected_at = old.cluster_id, old.detected_at, old.rejected_at
    new.state, new.rank = old.state, old.rank
    if old.state == REJECTED and old.signature:
        new.signature = old.signature
    return True


def _unused_name(candidate: Candidate, names: set[str]) -> str:
    name = candidate.suggested_skill_name
    name += "-skill" * (name in ("drafts", "synced"))  # folders that thrice and Claude Code reserve
    return next(
        choice
        for choice in (name, f"{name}-2", f"{name}-{candidate.cluster_id[:6].lower()}")
        if choice not in names
    )
