"""The journal of the decision under way. Each path is saved before it changes, so any point can be undone."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

import msgspec

from thrice.errors import UserError
from thrice.review.decisions.lines import Lines
from thrice.review.queue.drafts import file_digest, files_in, folder_digest
from thrice.workspace.decisions import Decision
from thrice.workspace.files import write_atomic
from thrice.workspace.paths import Workspace
from thrice.workspace.skills import HIDDEN_SKILL_FILE, SKILL_FILE

JOURNAL_VERSION = 1


class Saved(msgspec.Struct):
    path: str
    existed: bool
    new_parents: list[str]  # innermost first
    index: list[str]  # git's entries at or under the path
    added_line: str = ""  # for a file that others write too: only these lines are ours


class Step(msgspec.Struct):
    """A decision, and how to mark its candidate once it stands."""

    decision: Decision
    defer_key: str = ""
    rejected_at: str | None = None
    state: str = ""


class Journal(msgspec.Struct):
    version: int
    root: str  # the worktree that receives the commit
    origin: str  # the worktree whose draft and candidate these are; another one for a personal skill
    branch: str
    head: str
    decision: Decision
    defer_key: str = ""
    rejected_at: str | None = None  # for the candidate, with `state`
    state: str = ""
    saved: list[Saved] = []
    is_complete: bool = False
    links: list[str] = []  # skills to link once the decision stands, so that no agent loads one sooner
    earlier: list[Step] = []  # the decisions before `decision`, which the same commit holds
    is_withdrawn: bool = False  # a scan has put the files back, and left git as it was

    @property
    def steps(self) -> list[Step]:
        return [*self.earlier, Step(self.decision, self.defer_key, self.rejected_at, self.state)]

    @property
    def mark(self) -> str:
        """The trailer on each commit that this decision makes."""
        return f"Thrice-Decision: {self.steps[0].decision.ts}"


def journal_folder(workspace: Workspace) -> Path:
    return workspace.state / "journal"


def read_journal(workspace: Workspace) -> Journal | None:
    path = journal_folder(workspace) / "journal.json"
    try:
        journal = msgspec.json.decode(path.read_bytes(), type=Journal)
    except FileNotFoundError:
        return None
    except msgspec.DecodeError:
        journal = None
    if journal is None or journal.version > JOURNAL_VERSION:
        raise UserError(
            f"An interrupted decision left {path}, which this version of thrice cannot read.",
            hint="Upgrade thrice; or check `git status`, then move that folder away.",
        )
    return journal


def write_journal(workspace: Workspace, journal: Journal) -> None:
    write_atomic(journal_folder(workspace) / "journal.json", msgspec.json.encode(journal))


def discard_journal(workspace: Workspace) -> None:
    # The journal goes first: with some of its copies gone, it would describe a wrong rollback.
    (journal_folder(workspace) / "journal.json").unlink(missing_ok=True)
    delete(journal_folder(workspace))


def save_path(workspace: Workspace, journal: Journal, path: Path, index: list[str], added_line: str) -> None:
    existed = os.path.lexists(path)
    if existed:
        copy(path, journal_folder(workspace) / str(len(journal.saved)))
    new_parents = [str(parent) for parent in path.parents if not parent.exists()]
    journal.saved.append(Saved(str(path), existed, new_parents, index, added_line))
    write_journal(workspace, journal)


def restore_paths(workspace: Workspace, journal: Journal, *, after_crash: bool) -> None:
    """Puts every saved path back, newest first. It can be interrupted and run again."""
    for number, saved in reversed(list(enumerate(journal.saved))):
        path, original = Path(saved.path), journal_folder(workspace) / str(number)
        is_gone = path.is_relative_to(journal.root) and not Path(journal.root).exists()
        if is_gone or (saved.existed and not os.path.lexists(original)):
            continue
        if after_crash and original.is_dir() and path.is_dir() and not path.is_symlink():
            _fill_in(original, path)
        elif _fingerprint(path) != _fingerprint(original) and not _take_back_line(saved, original):
            if after_crash:
                back_up(workspace, path)
            delete(path)
            if saved.existed:
                _put_back(original, path)
        _remove_leftovers(saved)


def back_up(workspace: Workspace, path: Path) -> None:
    """For a path that the person may have worked on since a crash."""
    if path.exists() and not path.is_symlink():
        copy(path, _new_backup_folder(workspace) / path.name)


def copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir() and not source.is_symlink():
        shutil.copytree(source, target, symlinks=True)
    else:
        shutil.copy2(source, target, follow_symlinks=False)


def delete(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    elif os.path.lexists(path):
        path.unlink()


def _take_back_line(saved: Saved, original: Path) -> bool:
    """Where someone else has edited the file too, removes only our lines. Says whether that was the case."""
    path = Path(saved.path)
    if not saved.added_line or not path.is_file():
        return False
    present = Lines.of(path.read_bytes())
    before = Lines.of(original.read_bytes() if saved.existed else b"").lines
    for line in saved.added_line.split("\n"):
        if present.lines.count(line) > before.count(line):
            present.drop(line)
    if all(not line or line.startswith("#") for line in set(present.lines) ^ set(before)):
        return False  # only the heading that we added
    write_atomic(path, present.encode())
    return True


def _fill_in(original: Path, folder: Path) -> None:
    """Restores only missing files: the person may have edited the others since."""
    renamed = folder / HIDDEN_SKILL_FILE
    if renamed.exists() and not (folder / SKILL_FILE).exists() and (original / SKILL_FILE).exists():
        renamed.rename(folder / SKILL_FILE)
    for file in files_in(original):
        if not os.path.lexists(folder / file.relative_to(original)):
            _put_back(file, folder / file.relative_to(original))


def _put_back(original: Path, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        original.replace(path)  # needs no free space
    except OSError:
        copy(original, path)


def _remove_leftovers(saved: Saved) -> None:
    path = Path(saved.path)
    for scratch in path.parent.glob(f".{path.name}.*.tmp"):
        scratch.unlink()
    for parent in saved.new_parents:
        with suppress(OSError):
            os.rmdir(parent)


def _new_backup_folder(workspace: Workspace) -> Path:
    backups = workspace.state / "backups"
    backups.mkdir(exist_ok=True)
    return Path(tempfile.mkdtemp(prefix="interrupted-", dir=backups))


def _fingerprint(path: Path) -> tuple[bool, str | bytes]:
    if path.is_symlink():
        return False, file_digest(path)
    if path.is_dir():
        return True, folder_digest(path)
    return path.exists(), path.read_bytes() if path.exists() else b""
