"""Matches what a scan found with what earlier scans did, so that an id survives new evidence."""

from thrice.drafting.candidates import appraise
from thrice.drafting.evidence import recount
from thrice.mining.thresholds import SAME_EVIDENCE
from thrice.model.candidates import REJECTED, REPEAT, ROUTINE, SUPPRESSED, SURFACED, Candidate, Member, Run
from thrice.model.events import event_id
from thrice.model.signatures import is_same_routine
from thrice.text.words import jaccard

_SUPERSEDED_VALUE = 0.1


def merge_candidates(
    found: list[Candidate], stored: list[Candidate], now: str, since: str
) -> list[Candidate]:
    """The candidates to save. `since` is the earliest time from which everything was mined."""
    matches = _matches(found, stored)
    ids = {old.cluster_id for old in stored}
    names = {old.suggested_skill_name for old in stored}
    changed = []
    for place, new in enumerate(found):
        if old := matches.get(place):
            if not _succeeds(new, old):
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
    matched = {old.cluster_id for old in matches.values()}
    for old in stored:
        if old.cluster_id not in matched and old.kind != REPEAT and not old.written_by:
            changed.append(_not_found_again(old, since))
    return changed


def _matches(found: list[Candidate], stored: list[Candidate]) -> dict[int, Candidate]:
    """For each place in `found`, the stored candidate that it continues."""
    marks = {id(candidate): set(map(_mark, candidate.members)) for candidate in found + stored}
    pairs = [
        (-likeness, place, old.cluster_id, old)
        for place, new in enumerate(found)
        for old in stored
        if (likeness := _likeness(new, old, jaccard(marks[id(new)], marks[id(old)])))
    ]
    matches: dict[int, Candidate] = {}
    claimed: set[str] = set()
    for _, place, key, old in sorted(pairs, key=lambda pair: pair[:3]):
        if place not in matches and key not in claimed:
            matches[place] = old
            claimed.add(key)
    return matches


def _likeness(new: Candidate, old: Candidate, shared_evidence: float) -> float:
    if new.kind != old.kind:
        return 0
    ours, theirs = set(new.signature), set(old.signature)
    if is_same_routine(ours, theirs):
        return 2 + jaccard(ours, theirs) + shared_evidence
    if any(is_same_routine(alias, theirs) for alias in new.aliases):
        return 1 + shared_evidence
    if new.kind == REPEAT:
        is_comparable = old.signature or new.verb.lower()[:4] == old.verb.lower()[:4]
        return shared_evidence if is_comparable else 0
    if old.state == REJECTED and new.kind == ROUTINE:
        return 0  # a clearly longer routine is a new one
    has_grown = theirs <= ours or ours <= theirs or is_same_routine(theirs, ours)
    return max(jaccard(ours, theirs) * has_grown, shared_evidence * (shared_evidence >= SAME_EVIDENCE))


def _mark(member: Member) -> str:
    """Zeref's members have no id, so a logged event is known by its time and Zeref's hash."""
    return member.id if member.session else f"{member.ts} {member.logged_hash or member.event_hash}"


def _succeeds(new: Candidate, old: Candidate) -> bool:
    """Gives `new` the identity and the older evidence of `old`. False when it has only lost evidence."""
    ids, known = {member.id for member in new.members}, {member.id for member in old.members}
    if ids <= known and (new.kind == REPEAT or (old.facts.shape and new.sessions < old.sessions)):
        return False
    times = {member.ts for member in new.members}
    earlier = [m for m in old.members if (m.id not in ids if m.id else m.ts not in times)]
    new.members = sorted(earlier + new.members, key=lambda member: member.ts)
    if new.kind == REPEAT and not new.sessions:
        new.runs = [Run(member.ts) for member in new.members]
    else:
        sessions, first = {run.session for run in new.runs}, new.runs[0].ts
        kept = [
            run for run in old.runs if run.session not in sessions or (not run.session and run.ts < first)
        ]
        new.runs = sorted(kept + new.runs, key=lambda run: run.ts)
    recount(new)
    appraise(new)
    new.entities = {
        kind: list(dict.fromkeys(old.entities.get(kind, []) + names)) for kind, names in new.entities.items()
    }
    new.projects = sorted({*old.projects, *new.projects})
    new.cluster_id, new.detected_at, new.rejected_at = old.cluster_id, old.detected_at, old.rejected_at
    new.state, new.rank = old.state, old.rank
    if old.state not in (SURFACED, SUPPRESSED):  # the person knows it by this name
        new.suggested_skill_name = old.suggested_skill_name
    earlier_names = [old.signature, *old.aliases]
    new.aliases += [alias for alias in earlier_names if alias and alias not in (new.signature, *new.aliases)]
    return True


def _not_found_again(old: Candidate, since: str) -> Candidate:
    """It stays, but gives up its place if its evidence was mined again in vain, or it has no facts."""
    if not old.facts.shape or (old.first_seen >= since and not old.projects):
        old.lead, old.value = True, _SUPERSEDED_VALUE
    return old


def _unused_name(candidate: Candidate, names: set[str]) -> str:
    name = candidate.suggested_skill_name
    name += "-skill" * (name in ("drafts", "synced"))  # folders that thrice and Claude Code reserve
    return next(
        choice
        for choice in (name, f"{name}-2", f"{name}-{candidate.cluster_id[:6].lower()}")
        if choice not in names
    )
