"""`log`: each skill's history, from committed files and git alone, so every clone shows the same."""

from itertools import pairwise
from typing import NamedTuple

from thrice.errors import UserError
from thrice.review.checks.steps import compare_steps
from thrice.review.decisions.repository import Repository
from thrice.review.queue.drafts import provenance_in, side_files
from thrice.review.record.approved_items import Kept, everything_kept, is_about
from thrice.review.record.commits import Commit, SkillHistory, Version, first_committed
from thrice.review.rules.rule_lines import Bullet, RuleFinder, rule_file
from thrice.text import count
from thrice.times import local_day, to_stamp
from thrice.workspace.decisions import Decision, read_decisions, standing
from thrice.workspace.files import decode_text, read_text
from thrice.workspace.paths import DRAFTS, Workspace
from thrice.workspace.provenance import Provenance, provenance_files


class Entry(NamedTuple):
    ts: str
    action: str  # a decision's, or drafted, added, edited, renamed, moved or removed
    who: str
    detail: str
    commit: str = ""  # empty for what is not committed yet
    changes: tuple[str, ...] = ()  # lines that begin with + or -


class SkillLog(NamedTuple):
    name: str
    state: str  # skill, rule or retired; otherwise the latest decision that stands
    entries: list[Entry]


def skill_logs(workspace: Workspace, name: str | None = None) -> list[SkillLog]:
    """The history of every skill, or of one: `name` may be an earlier name, or the start of a cluster id."""
    repository = Repository(workspace)
    decisions, history = read_decisions(workspace), SkillHistory(repository)
    commits = {key: commit for key, (_, commit) in first_committed(repository).items()}
    finder = RuleFinder(workspace)
    found = []
    unmatched = list(decisions)
    everything = everything_kept(workspace)
    for kept in everything:
        copies = {other.skill.name for other in everything} - {kept.skill.name}  # they may share its cluster
        own = [made for made in decisions if is_about(made, kept.skill) and made.name not in copies]
        unmatched = [decision for decision in unmatched if decision not in own]
        if name is None or name == kept.skill.name or _is_named(own, name):
            entries = [_entry_for(decision, commits) for decision in own]
            entries = _with_edits(repository, kept, entries, history.of(kept.skill.file))
            if rule_file(kept.skill):
                entries = _with_rewordings(repository, entries, finder.trail_of(kept.skill))
            found.append(SkillLog(kept.skill.name, kept.state, entries))
    for key in dict.fromkeys(decision.cluster_id or decision.name for decision in unmatched):
        own = [decision for decision in unmatched if key == (decision.cluster_id or decision.name)]
        if name is None or _is_named(own, name):
            state = (standing(own) or own)[-1].action
            found.append(SkillLog(own[-1].name, state, [_entry_for(decision, commits) for decision in own]))
    if name and not found:
        raise UserError(f"Nothing named {name!r} has been decided.", hint="Run `thrice log` for every story.")
    return found


def _is_named(decisions: list[Decision], name: str) -> bool:
    return any(
        name == made.name or (len(name) >= 4 and made.cluster_id.startswith(name)) for made in decisions
    )


def _entry_for(decision: Decision, commits: dict[tuple[str, str, str], str]) -> Entry:
    return Entry(decision.ts, decision.action, decision.who, decision.reason, commits.get(decision[:3], ""))


def _with_edits(
    repository: Repository, kept: Kept, decided: list[Entry], history: list[Commit]
) -> list[Entry]:
    """Puts the commits of a skill's file among its decisions, in order."""
    deciding = {entry.commit for entry in decided}
    order = {commit.id: place for place, commit in enumerate(history)}
    entries = list(decided)
    for commit in history:
        if commit.id in deciding or (commit is history[0] and decided):
            continue
        entry = _edit(commit, is_first=commit is history[0])
        # By git's order where it is known: a decision's time and a commit's come from different clocks.
        later = (
            place
            for place, other in enumerate(entries)
            if (order[other.commit] > order[commit.id] if other.commit in order else other.ts > entry.ts)
            and not any(order.get(after.commit, len(order)) < order[commit.id] for after in entries[place:])
        )
        entries.insert(next(later, len(entries)), entry)
    if history and decided and (drafted := _drafted(repository, kept, history[0], decided[0])):
        entries.insert(0, drafted)
    return entries


def _with_rewordings(
    repository: Repository, decided: list[Entry], trail: list[tuple[Version | None, Bullet | None]]
) -> list[Entry]:
    """Puts the commits that changed a rule's line among its decisions."""
    entries, deciding = list(decided), {entry.commit for entry in decided}
    for (_, old), (version, new) in pairwise(trail):
        if old is None or version is None or version.id in deciding:
            continue
        if new is None:
            entries.append(Entry(version.ts, "removed", version.author, version.subject, version.id))
            continue
        if new.file != old.file:
            entries.append(Entry(version.ts, "moved", version.author, f"to {new.file}", version.id))
        if new.wording != old.wording:
            changes = (f"- {old.wording}", f"+ {new.wording}")
            entries.append(Entry(version.ts, "edited", version.author, version.subject, version.id, changes))
    if entries == decided:
        return entries
    commits = repository.git.run("rev-list", "--topo-order", "--reverse", "HEAD").split()
    order = {commit: place for place, commit in enumerate(commits)}
    return sorted(entries, key=lambda entry: order.get(entry.commit, len(order)))


def _edit(commit: Commit, *, is_first: bool) -> Entry:
    if is_first:
        return Entry(commit.ts, "added", commit.author, commit.subject, commit.id)
    changes = [f"- {line.strip()}" for line in commit.removed if line.strip()]
    changes += [f"+ {line.strip()}" for line in commit.added if line.strip()]
    if commit.renamed_from:
        before = commit.renamed_from.split("/")[-2:][0]
        return Entry(commit.ts, "renamed", commit.author, f"was {before}", commit.id, tuple(changes))
    action = "redrafted" if commit.path.startswith(DRAFTS) else "edited"
    return Entry(commit.ts, action, commit.author, commit.subject, commit.id, tuple(changes))


def _drafted(repository: Repository, kept: Kept, first: Commit, decided: Entry) -> Entry | None:
    """Edits before the first commit are not in git, but they show against the steps in the provenance."""
    files = provenance_files(kept.skill.folder)
    if not files:
        return None
    provenance = provenance_in(files[0])
    text = decode_text(repository.git.file_at(first.id, first.path) or b"")
    text += "".join(read_text(path) for path in side_files(kept.skill) if path.suffix == ".md")
    lost, invented = compare_steps(text, provenance.facts)
    changes = (*(f"- {step}" for step in lost), *(f"+ {command}" for command in invented))
    return Entry(min(first.ts, decided.ts), "drafted", "", _origin(provenance), first.id, changes)


def describe_citations(provenance: Provenance) -> str:
    if provenance.facts.get("events") == 0:
        return "the repository's files"
    sessions = provenance.facts.get("sessions")
    events = count(len(provenance.citations), "event") if provenance.citations else "its source events"
    return f"{events} in {count(sessions, 'session')}" if isinstance(sessions, int) and sessions else events


def _origin(provenance: Provenance) -> str:
    times = filter(None, (to_stamp(provenance.facts.get(key)) for key in ("first_seen", "last_seen")))
    has_times = provenance.facts.get("format", 1) == 1
    days = " to ".join(dict.fromkeys(local_day(ts) if has_times else ts[:10] for ts in times))
    return ", ".join(filter(None, (f"from {describe_citations(provenance)}", days)))
