"""`verify`: checks each provenance file against every record of it that this machine has."""

from pathlib import Path
from typing import NamedTuple

from thrice.model.events import Event, content_hash
from thrice.review.checks.content import provenance_problem, rule_text
from thrice.review.decisions.repository import Repository
from thrice.review.queue.drafts import file_digest, provenance_in
from thrice.review.record.approved_items import Kept, approvals_of, everything_kept, find_kept
from thrice.review.record.cited_events import SHORT, cited_events
from thrice.review.record.commits import Commit, SkillHistory, first_committed, is_shallow
from thrice.review.rules.rule_lines import Bullet, RuleFinder, rule_file
from thrice.text import count
from thrice.workspace.decisions import Decision, read_decisions
from thrice.workspace.log.rewriting import redacted_hashes
from thrice.workspace.paths import DECISIONS, Workspace
from thrice.workspace.provenance import Citation, provenance_files
from thrice.workspace.skills import SKILL_FILE, Skill, digest

OK, FAILED, UNCHECKED = "ok", "failed", "unchecked"


class Check(NamedTuple):
    against: str  # skill, decisions, commit, events or line
    result: str
    detail: str


class Verdict(NamedTuple):
    name: str
    state: str
    checks: list[Check]

    @property
    def has_failed(self) -> bool:
        return any(check.result == FAILED for check in self.checks)


def verify_kept(workspace: Workspace, name: str | None = None) -> list[Verdict]:
    """Checks one approved skill or rule, or all of them, retired ones included."""
    everything = [find_kept(workspace, name)] if name else everything_kept(workspace)
    repository = Repository(workspace)
    decisions, history = read_decisions(workspace), SkillHistory(repository)
    # A line that was rewritten later is judged as it was first committed.
    as_committed = {key: decision for key, (decision, _) in first_committed(repository).items()}
    citations = {
        path: provenance_in(path).citations
        for kept in everything
        for path in provenance_files(kept.skill.folder)
    }
    events = cited_events(workspace, [citation for cited in citations.values() for citation in cited])
    redacted = redacted_hashes(workspace)
    finder = RuleFinder(workspace)
    verdicts = []
    for kept in everything:
        files = provenance_files(kept.skill.folder)
        approvals = approvals_of(kept, decisions)
        checks = [_against_skill(kept, files)]
        if files or any(approval.provenance for approval in approvals):
            checks.append(_against_decisions(files, approvals, as_committed))
        for path in files:
            checks.append(_against_first_commit(repository, path, history.of(path)))
            if citations[path] or kept.state != "update":  # a renamed file needs no events
                checks.append(_against_events(path, citations[path], events, redacted))
        if kept.state == "rule":
            checks += _against_its_line(kept.skill, finder.copies_of(kept.skill))
        verdicts.append(Verdict(kept.skill.name, kept.state, checks))
    return verdicts


def _against_skill(kept: Kept, files: list[Path]) -> Check:
    if problem := provenance_problem(kept.skill):
        return Check("skill", FAILED, problem)
    if not files:
        return Check("skill", UNCHECKED, "it has no provenance")
    if not kept.skill.field("provenance_sha256"):
        return Check("skill", UNCHECKED, f"{SKILL_FILE} records no digest")
    return Check("skill", OK, f"{files[-1].name} matches the digest in {SKILL_FILE}")


def _against_its_line(record: Skill, copies: list[Bullet]) -> list[Check]:
    """People may reword a rule, so this only says what became of it."""
    if not copies:
        return [
            Check("line", UNCHECKED, f"no file that agents load holds it; see `thrice log {record.name}`")
        ]
    line = copies[0]
    has_moved, is_reworded = line.file != rule_file(record), line.wording != rule_text(record)
    changes = ["moved"] * has_moved + ["reworded"] * is_reworded
    detail = f"{line.file} holds it, {' and '.join(changes)} since it was approved"
    return [Check("line", OK, detail)] if changes else []


def _against_decisions(
    files: list[Path], approvals: list[Decision], as_committed: dict[tuple[str, str, str], Decision]
) -> Check:
    recorded = {as_committed.get(made[:3], made).provenance for made in approvals} - {""}
    if not recorded:
        return Check("decisions", UNCHECKED, f"{DECISIONS} records no digest for it")
    if recorded != {made.provenance for made in approvals} - {""}:
        return Check("decisions", FAILED, f"its digest in {DECISIONS} was rewritten after it was committed")
    if recorded != {file_digest(path) for path in files}:
        return Check("decisions", FAILED, f"its provenance is not what {DECISIONS} says was approved")
    return Check(
        "decisions", OK, f"it matches the {'digests' if len(files) > 1 else 'digest'} in {DECISIONS}"
    )


def _against_first_commit(repository: Repository, path: Path, history: list[Commit]) -> Check:
    if not history:
        return Check("commit", UNCHECKED, f"{path.name} is not committed yet")
    first = history[0]
    if digest(repository.git.file_at(first.id, first.path) or b"") != file_digest(path):
        return Check("commit", FAILED, f"{path.name} has changed since its first commit, {first.id[:7]}")
    if is_shallow(repository):
        return Check(
            "commit", UNCHECKED, "this clone is shallow; `git fetch --unshallow` gets the first commit"
        )
    return Check("commit", OK, f"{path.name} is as it was first committed, in {first.id[:7]}")


def _against_events(
    path: Path, citations: list[Citation], events: dict[str, Event], redacted: set[str]
) -> Check:
    if not citations:
        return Check("events", UNCHECKED, f"{path.name} has no citations that thrice can read")
    found = [(cited, events[key]) for cited in citations if (key := cited.id or cited.event_hash) in events]
    changed = [
        cited
        for cited, event in found
        if (cited.id or len(cited.event_hash) == SHORT)
        and not content_hash(event).startswith(cited.event_hash)
    ]
    known = redacted | {before[:SHORT] for before in redacted}
    differing = [cited for cited in changed if cited.event_hash not in known]
    total = count(len(citations), "cited event")
    if differing:
        detail = f"the local log differs for {len(differing):,} of {total}, first at {differing[0].ts}"
        return Check("events", FAILED, detail)
    if changed:
        detail = (
            f"`doctor --redact` has since changed {len(changed):,} of {total}, so those cannot be checked"
        )
        return Check("events", UNCHECKED, detail)
    if len(found) < len(citations):
        rest = "; the rest match" if found else ""
        return Check(
            "events", UNCHECKED, f"the local log lacks {len(citations) - len(found):,} of {total}{rest}"
        )
    return Check("events", OK, f"the local log matches {total} in {path.name}")
