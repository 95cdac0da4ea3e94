"""The decisions of one command are one transaction: lock, check, journal, act. Any failure rolls it back."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from thrice.agents.links import can_link_in, links_of, unusable_link_folders
from thrice.errors import UserError
from thrice.review.decisions import journal as journals
from thrice.review.decisions.commit_message import Summary, body_of, drafts_subject, subject_of, trailers_of
from thrice.review.decisions.decision_line import signed
from thrice.review.decisions.ignored import require_agreed
from thrice.review.decisions.lines import Lines
from thrice.review.decisions.personal import personal_workspace
from thrice.review.decisions.recovery import finish, recover, roll_back
from thrice.review.decisions.repository import Repository
from thrice.review.decisions.unfinished import RECOVER_COMMAND
from thrice.review.queue.defers import defer_key
from thrice.review.queue.drafts import file_digest, files_in
from thrice.workspace.decisions import Decision
from thrice.workspace.files import write_atomic
from thrice.workspace.git import GitError
from thrice.workspace.locks import locked
from thrice.workspace.paths import DECISIONS, DRAFTS, SKILLS, Workspace
from thrice.workspace.provenance import provenance_files
from thrice.workspace.scaffold import initialise
from thrice.workspace.skills import SKILL_FILE, SKILL_FILES, Skill

# For each folder, lines that let two branches add to a file, or that make a pull request fold one.
# A folder gets all of its lines at once, so that two branches add the same file.
_FOLDED = "PROVENANCE*.md linguist-generated=true"
_ATTRIBUTES = {
    "memory": ("/DECISIONS.md merge=union", _FOLDED, "SKILL.md.draft linguist-generated=true"),
    SKILLS: (_FOLDED,),
}
DETACHED = "HEAD is detached, so no branch holds this commit. Keep it with `git switch -c NAME`."


class Commits(NamedTuple):
    """What a transaction committed, and what its messages said."""

    parent: str
    drafts: str  # the commit of the drafts, where there is one
    last: str
    drafted: list[str]  # their names
    summaries: list[Summary]
    decisions: list[Decision]
    mark: str
    message: str  # the person's own

    def paragraphs(self, repository: Repository, drafts_subject: str = "") -> list[str]:
        """The message of the last commit, or with `drafts_subject` that of the drafts."""
        subject = drafts_subject or subject_of(self.summaries)
        opening = [self.message, subject] if self.message else [repository.styled(subject)]
        if drafts_subject:
            return [*opening, self.mark]
        return [*opening, *filter(None, [body_of(self.summaries)]), trailers_of(self.decisions, self.mark)]


class Outcome(NamedTuple):
    decision: Decision
    commit: str  # empty when it stopped at staging
    path: Path | None  # where the skill, rule or draft now is
    links: list[Path]
    notes: list[str]  # what was left undone
    rules: str = ""  # for an approved rule, the file that it was added to
    made: Commits | None = None


@contextmanager
def deciding(workspace: Workspace) -> Iterator[None]:
    """Holds the lock from finding a draft to deciding it, so that two reviews cannot both decide one."""
    with locked(workspace.lock_file):
        initialise(workspace)
        recover(workspace)
        yield


class Transaction:
    """Use it as a context manager, inside `deciding`, and end the block with `conclude`.

    For several decisions, `turn_to` each and `record` it, then `commit`.
    """

    def __init__(
        self,
        workspace: Workspace,
        decision: Decision,
        *,
        origin: Workspace | None = None,
        commits: bool = True,
        message: str = "",
    ) -> None:
        """`message` is the person's own, for every commit that the decision makes."""
        self.workspace = workspace
        self.repository = Repository(workspace)
        self.repository.require_idle()
        self._commits = commits
        self._notes: list[str] = []
        self._outcomes: list[Outcome] = []
        self._paths: list[str] = []
        self._links: list[Path] = []
        self._kept_out: set[str] = set()
        self.journal = journals.Journal(
            journals.JOURNAL_VERSION,
            str(workspace.root),
            str((origin or workspace).root),
            self.repository.branch(),
            self.repository.head(),
            signed(self.repository, decision),
        )
        self._made = Commits(self.journal.head, "", "", [], [], [], self.journal.mark, message.strip())
        self.require_committed(workspace.shared(DECISIONS))

    def __enter__(self) -> "Transaction":
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        # If this fails as well, the journal stays, and the next command ends the work.
        try:
            if kind is None:
                finish(self.workspace, self.journal)
            else:
                roll_back(self.workspace, self.journal, after_crash=False)
        except (OSError, UserError):
            self.note(f"It stands, but tidying up after it failed. Run `{RECOVER_COMMAND}` to finish that.")

    def turn_to(self, decision: Decision) -> None:
        """Starts the next decision. The first was given at the start."""
        if self._outcomes:
            self.journal.earlier = self.journal.steps
            self.journal.decision = signed(self.repository, decision)
            self.afterwards(None, "")
            self._notes, self._links = [], []

    def note(self, text: str) -> None:
        if text not in self._notes:
            self._notes.append(text)

    def require_committed(self, path: Path) -> None:
        """Refuses where our commit would take the person's other edits along."""
        name = self.git_name(path.resolve())
        if self.has_saved(self.workspace.shared(name)):
            return
        self.repository.require_checked_out(name)
        if changed := self.repository.changed(name, staged_too=self._commits):
            raise UserError(
                f"{changed[0]} has uncommitted changes, and this decision must commit it.",
                hint="Commit or stash them, then try again.",
            )

    def afterwards(self, skill: Skill | None, state: str, rejected_at: str | None = None) -> None:
        """Says how to mark the candidate once the decision stands. An empty state leaves it alone."""
        self.journal.defer_key = defer_key(skill) if skill else ""
        self.journal.state, self.journal.rejected_at = state, rejected_at

    def protect(self, folder: Path) -> None:
        """Saves a folder whole, ahead of changes to the files in it."""
        self._save(folder)

    def write(self, path: Path, data: bytes, added: str = "") -> None:
        """Where `added` holds all the lines that are new, a rollback keeps whatever else has been edited."""
        if not path.is_file() or path.read_bytes() != data:
            self._note_lines(path, added)
            self._save(path, added)
            write_atomic(path, data)

    def copy(self, source: Path, target: Path) -> None:
        self._save(target)
        journals.delete(target)
        journals.copy(source, target)

    def remove(self, path: Path) -> None:
        self.untrack(path)
        journals.delete(path)

    def untrack(self, path: Path) -> None:
        self._save(path)
        if name := self.repository.name_of(path):
            self.repository.untrack(name)
            self._paths.append(name)

    def stage(self, path: Path) -> None:
        """Stages a folder as it stands, or a file. A file that git ignores is the person's, and stays out."""
        self._save(path)
        name, is_folder = self.git_name(path), path.is_dir() and not path.is_symlink()
        if not is_folder and name != self.repository.decisions_file and self.repository.is_ignored(name):
            self._kept_out.add(name)
            self.note(f"{name} is not committed, as git ignores it.")
            return
        files = files_in(path) if is_folder else [path]
        self.repository.stage(*{*map(self.git_name, files), *self.repository.tracked(name)})
        self._paths.append(name)

    def move(self, source: Path, target: Path) -> None:
        """`git mv`, of what is already tracked."""
        self._save(source)
        self._save(target)
        target.parent.mkdir(parents=True, exist_ok=True)
        self.repository.move(self.git_name(source), self.git_name(target))
        self._paths += [self.git_name(source), self.git_name(target)]

    def rename_skill_file(self, skill_file: Path, name: str) -> None:
        """Gives a tracked skill file the name that agents and installers load, or one that they do not."""
        if skill_file.name != name:
            self.move(skill_file, skill_file.with_name(name))

    def add_line(self, path: Path, line: str, heading: str = "") -> None:
        path = path.resolve()
        content = Lines.at(path)
        added = f"{heading}\n{line}" if heading and heading not in content.lines else line
        content.add(line, heading)
        self.write(path, content.encode(), added)
        self.stage(path)

    def set_attributes(self, folder: Path, lines: Sequence[str]) -> None:
        """In a .gitattributes of the folder's own, which conflicts with nothing of the project's."""
        file = folder.resolve() / ".gitattributes"
        missing = [line for line in lines if line not in Lines.at(file).lines]
        if missing and not self.repository.is_ignored(self.git_name(file)):
            self.require_committed(file)
            for line in missing:
                self.add_line(file, line)

    def merge_by_union(self, path: Path) -> None:
        """Lets two branches add lines to the file."""
        path = path.resolve()
        if self.repository.attribute(self.git_name(path), "merge") != "union":
            self.set_attributes(path.parent, [f"/{path.name} merge=union"])

    def link_file(self, path: Path, target: str) -> None:
        self._save(path)
        path.symlink_to(target)
        self.stage(path)

    def link(self, name: str) -> None:
        """Stages the skill's links. They are made on the disk only once the decision stands."""
        self.journal.links.append(name)
        journals.write_journal(self.workspace, self.journal)
        self._notes += [f"No link was made, as {cause}." for cause in unusable_link_folders(self.workspace)]
        for link in links_of(self.workspace, name):
            self._links.append(link.path)
            in_git = self.repository.name_of(link.path)
            if in_git is None or link.is_taken:
                continue
            is_ignored = self.repository.is_ignored(in_git)
            if is_ignored or not can_link_in(self._scratch):
                cause = "git ignores it" if is_ignored else "it is a copy"
                self._notes.append(
                    f"{in_git} is not committed, as {cause}. `thrice install` makes it in a clone."
                )
                continue
            self._save(link.path)
            self.repository.stage_link(in_git, Path(link.target).as_posix(), self._scratch)
            self._paths.append(in_git)

    def unlink(self, name: str) -> None:
        for link in links_of(self.workspace, name):
            if link.is_ours:
                self.remove(link.path)

    def has_saved(self, path: Path) -> bool:
        """Whether this decision has already changed the path."""
        return any(path.is_relative_to(saved.path) for saved in self.journal.saved)

    def has_staged(self) -> bool:
        return bool(self._paths and self.repository.staged(*self._paths))

    def commit_drafts(self, names: list[str]) -> None:
        """Commits the drafts that are staged, if git does not have them so already."""
        if commit := self._commit(self._made.paragraphs(self.repository, drafts_subject(names))):
            self._made = self._made._replace(drafts=commit, drafted=names)

    def record(self, summary: Summary, path: Path | None = None, rules: str = "") -> None:
        """Ends the present decision with its line in DECISIONS.md."""
        log = self.workspace.shared(DECISIONS)
        self.set_attributes(log.parent, _ATTRIBUTES["memory"])
        self.merge_by_union(log)  # it may be a link to another folder
        if path and path.is_relative_to(self.workspace.shared(SKILLS)) and self._is_tracked_skill(path):
            self.set_attributes(self.workspace.shared(SKILLS), _ATTRIBUTES[SKILLS])
        self.add_line(log, self.journal.decision.line(), "" if log.exists() else "# Decisions")
        self._made.summaries.append(summary)
        self._made.decisions.append(self.journal.decision)
        self._outcomes.append(Outcome(self.journal.decision, "", path, self._links, self._notes, rules))

    def commit(self, *others: Summary) -> Commits | None:
        """Commits all that was recorded, and `others`, which are no decisions. None if it only stages."""
        self._made.summaries.extend(others)
        journals.write_journal(self.workspace, self.journal)
        last = self._commit(self._made.paragraphs(self.repository))
        if not self._commits:
            self.journal.is_complete = True
            journals.write_journal(self.workspace, self.journal)
        elif self.journal.branch == "HEAD":
            self.note(DETACHED)
        return self._made._replace(last=last) if last else None

    def outcomes(self) -> list[Outcome]:
        """Commits, and gives the outcome of each decision."""
        made = self.commit()
        return [one._replace(commit=made.last if made else "", made=made) for one in self._outcomes]

    def conclude(self, summary: Summary, path: Path | None = None) -> Outcome:
        self.record(summary, path)
        return self.outcomes()[0]

    def _commit(self, message: list[str]) -> str:
        """Commits what has been staged so far, if anything, and gives the commit."""
        paths = self.repository.staged(*self._paths) if self._paths else []
        if self.workspace != personal_workspace():  # there, it is thrice that ignores all but the skills
            require_agreed(self.workspace, self._kept_out, self._ignored_among(paths))
        if not paths or not self._commits:
            return ""
        evidence = {path: file_digest(path) for path in self._provenance_among(paths)}
        before = self.repository.head()
        try:
            self.repository.commit(message, paths, self._scratch)
            self.repository.match_index_to_head(paths)
        except (OSError, GitError):
            if not self.repository.has_made(before, self.journal.mark):  # or else it failed afterwards
                raise
        if any(not path.exists() or file_digest(path) != digest for path, digest in evidence.items()):
            raise UserError(
                "A git hook rewrote PROVENANCE.md, which must never change.",
                hint="Exclude `PROVENANCE*.md` from that hook, then try again.",
            )
        return self.repository.head()

    def _is_tracked_skill(self, folder: Path) -> bool:
        return any(self.repository.tracked(self.git_name(file)) for file in provenance_files(folder))

    @property
    def _scratch(self) -> Path:
        return journals.journal_folder(self.workspace)

    def _ignored_among(self, staged: list[str]) -> set[str]:
        """The files that are new to git, and that the person's patterns would have kept out of it."""
        before = {entry.partition("\t")[2] for saved in self.journal.saved for entry in saved.index}
        new = filter(Path.is_file, map(self.workspace.shared, set(staged) - before))
        return self.repository.ignored({self.git_name(self._as_approved(path)) for path in new})

    def _as_approved(self, path: Path) -> Path:
        """thrice itself hides drafts and renames their skill file, so each is judged as it would become."""
        drafts = self.workspace.shared(DRAFTS).resolve()
        path = path.with_name(SKILL_FILE) if path.name in SKILL_FILES else path
        return drafts.parent / path.relative_to(drafts) if path.is_relative_to(drafts) else path

    def _save(self, path: Path, added_line: str = "") -> None:
        if self.has_saved(path):
            return
        name = self.repository.name_of(path)
        index = self.repository.index_entries(name) if name else []
        journals.save_path(self.workspace, self.journal, path, index, added_line)

    def _note_lines(self, path: Path, line: str) -> None:
        """For a file that has had only lines added. With no `line`, it must now be put back whole."""
        for saved in self.journal.saved:
            if saved.added_line and saved.path == str(path):
                saved.added_line = line and f"{saved.added_line}\n{line}"
                journals.write_journal(self.workspace, self.journal)

    def git_name(self, path: Path) -> str:
        name = self.repository.name_of(path)
        if name is None:
            raise UserError(
                f"{os.path.realpath(path)} is outside this repository, so it cannot be committed.",
                hint="Replace the link that leads there with a real file or folder.",
            )
        return name

    def _provenance_among(self, paths: list[str]) -> set[Path]:
        folders = {self.workspace.shared(path).parent for path in paths}
        return {file for folder in folders for file in provenance_files(folder)}
