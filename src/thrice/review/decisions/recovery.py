"""Ends a decision one way or the other: at once, or in the next command after a crash."""

from contextlib import suppress
from pathlib import Path

from thrice.agents.links import links_of
from thrice.errors import UserError
from thrice.review.decisions.journal import (
    Journal,
    Step,
    back_up,
    delete,
    discard_journal,
    journal_folder,
    read_journal,
    restore_paths,
    write_journal,
)
from thrice.review.decisions.personal import personal_workspace
from thrice.review.decisions.repository import Repository
from thrice.review.queue.defers import set_defer_count
from thrice.workspace.candidates import CandidateStore
from thrice.workspace.decisions import parse_decisions
from thrice.workspace.files import decode_text
from thrice.workspace.locks import locked
from thrice.workspace.log.events import log_own_event
from thrice.workspace.paths import Workspace, find_workspace
from thrice.workspace.skills import HIDDEN_SKILL_FILE, SKILL_FILE


def recover(workspace: Workspace) -> list[str]:
    """Finishes or rolls back an interrupted decision, and says which.

    It may run git commands that write, so background work must not call it.
    """
    notes = []
    for place in filter(None, (workspace, personal_workspace())):
        if not journal_folder(place).exists():
            continue
        with locked(workspace.lock_file), locked(place.lock_file):
            journal = read_journal(place)
            if journal is None:
                discard_journal(place)
                continue
            if journal.is_complete or _is_committed(place, journal):
                finish(place, journal)
                outcome = "completed"
            else:
                roll_back(place, journal, after_crash=True)
                outcome = "rolled back"
            decided = ", ".join(f"{step.decision.name} {step.decision.action}" for step in journal.steps)
            notes.append(f"An interrupted decision ({decided}) was {outcome}.")
    return notes


def withdraw_unfinished(workspace: Workspace) -> None:
    """Puts back the files of an interrupted decision that has no commit, so that no agent goes on reading it.

    It runs no git command that writes, so a scan may call it. The caller holds the lock.
    """
    with suppress(OSError, UserError):  # `recover` tries again, and reports what is wrong
        journal = read_journal(workspace)
        if journal and not (journal.is_withdrawn or journal.is_complete or _is_committed(workspace, journal)):
            restore_paths(workspace, journal, after_crash=True)
            journal.is_withdrawn = True
            write_journal(workspace, journal)


def finish(workspace: Workspace, journal: Journal) -> None:
    """The private bookkeeping that follows the commit. Running it twice does no harm."""
    repository = _repository(journal)
    if repository and not journal.is_complete and repository.branch() == journal.branch:
        repository.match_index_to_head(_git_paths(repository, journal))
        if journal.is_withdrawn:
            _check_out_again(repository, journal)
    for name in journal.links:
        for link in links_of(repository.workspace, name) if repository else []:
            if link.skill.is_dir() and not link.is_taken:
                link.make()
    origin = _workspace_at(journal.origin) or (workspace if journal.origin == journal.root else None)
    for step in journal.steps:
        if origin and origin.is_initialised:
            _mark_candidate(origin, step)
        if origin:
            set_defer_count(origin, step.defer_key, 0)
    discard_journal(workspace)


def roll_back(workspace: Workspace, journal: Journal, *, after_crash: bool) -> None:
    """Touches only the paths in the journal, and only the commits that bear its mark."""
    repository = _repository(journal)
    if repository and repository.branch() == journal.branch:
        repository.take_back_commits(journal.head, journal.mark)
    if not journal.is_withdrawn:
        restore_paths(workspace, journal, after_crash=after_crash)
    if repository and repository.head() != journal.head:
        repository.match_index_to_head(_git_paths(repository, journal))
        _name_drafts_as_committed(repository, journal)
    elif repository:
        for saved in reversed(journal.saved):
            if name := repository.name_of(Path(saved.path)):
                repository.restore_index(name, saved.index)
    discard_journal(workspace)


def _mark_candidate(origin: Workspace, step: Step) -> None:
    decision, candidates = step.decision, CandidateStore(origin)
    if step.state and (candidate := candidates.by_id.get(decision.cluster_id)):
        candidate.state, candidate.rejected_at = step.state, step.rejected_at
        candidates.save(candidate)
    facts = {"cluster_id": decision.cluster_id, "kind": decision.kind, "reason": decision.reason}
    log_own_event(origin, f"skill-{decision.action}", decision.name, facts, key=decision.line())


def _check_out_again(repository: Repository, journal: Journal) -> None:
    """What was staged has been committed after all, since a scan put the files back."""
    for name in _git_paths(repository, journal):
        path, files = repository.workspace.shared(name), repository.tracked(name)
        if files or path.is_dir():
            back_up(repository.workspace, path)
            delete(path)
        if files:
            repository.git.run("checkout-index", "--force", "--index", "--", *files)


def _name_drafts_as_committed(repository: Repository, journal: Journal) -> None:
    """Where the draft's commit could not be taken back, its skill file keeps the name that it has there."""
    for name in repository.tracked(*_git_paths(repository, journal)):
        file = repository.workspace.shared(name)
        if file.name == HIDDEN_SKILL_FILE and not file.exists() and file.with_name(SKILL_FILE).exists():
            file.with_name(SKILL_FILE).rename(file)


def _is_committed(workspace: Workspace, journal: Journal) -> bool:
    """The line in DECISIONS.md is the last thing written, so a commit that holds it holds the decision."""
    repository = _repository(journal) or Repository(workspace)
    committed = decode_text(repository.git.file_at(journal.branch, repository.decisions_file) or b"")
    return any(found[:3] == journal.decision[:3] for found in parse_decisions(committed))


def _git_paths(repository: Repository, journal: Journal) -> list[str]:
    names = [repository.name_of(Path(saved.path)) for saved in journal.saved]
    return [name for name in names if name]


def _repository(journal: Journal) -> Repository | None:
    workspace = _workspace_at(journal.root)
    return Repository(workspace) if workspace else None


def _workspace_at(root: str) -> Workspace | None:
    """None for a worktree that has been removed."""
    workspace = find_workspace(Path(root))
    return workspace if workspace and workspace.root == Path(root) else None
