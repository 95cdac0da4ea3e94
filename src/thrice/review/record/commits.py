"""Reads decisions and edits back from git. Trailers are not relied on, as a squash merge may drop them."""

import ast
import re
from pathlib import Path
from typing import NamedTuple

from thrice.review.decisions.repository import Repository, as_utf8
from thrice.times import to_stamp
from thrice.workspace.decisions import Decision, parse_decisions

# Each option overrides a setting that would change the output.
_LOG = ("log", "-p", "-U0", "--no-color", "--no-ext-diff", "--no-textconv", "--no-show-signature", "--text")
_FORMAT = "--format=%x00%H%x01%at%x01%an%x01%s"
_SKILL_FILES = (":(glob,icase)**/SKILL.md*", ":(glob)**/PROVENANCE*.md")
_HEADER = re.compile(r"^\0(\w+)\x01(\d+)\x01(.*)\x01(.*)$", re.M)


class Commit(NamedTuple):
    id: str
    ts: str
    author: str
    subject: str
    path: str  # of the file, as of this commit
    renamed_from: str
    added: list[str]
    removed: list[str]


class Version(NamedTuple):
    id: str
    ts: str
    author: str
    subject: str
    files: dict[str, list[str]]  # the whole of each file that the commit changed


def versions_of(repository: Repository, paths: list[str]) -> list[Version]:
    """The commits that changed these files, oldest first, along the branch's own line of history."""
    options = ("-U999999", "--first-parent", "-m", "--no-renames", "--no-prefix")
    patches = _patches(repository, *options, "--", *(f":(literal){path}" for path in paths))
    found = []
    for (commit, moment, author, subject), patch in reversed(patches):
        changes = [change for change in patch.split("\ndiff --git ")[1:] if "\n@@" in change]
        files = {_paths(change.partition("\n@@")[0])[1]: _lines(change, " ", "+") for change in changes}
        found.append(Version(commit, to_stamp(int(moment)) or "", author, subject, files))
    return found


def first_committed(repository: Repository) -> dict[tuple[str, str, str], tuple[Decision, str]]:
    """Each decision as it was first committed, and that commit, by time, action and name."""
    found = {}
    for header, patch in _patches(
        repository, "--full-history", "--topo-order", "--", repository.decisions_file
    ):
        for decision in parse_decisions("\n".join(_lines(patch, "+"))):
            found[decision[:3]] = (decision, header[0])
    return found


class SkillHistory:
    """The commits of every skill file and provenance file, from one walk through git's history."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._by_path: dict[str, list[Commit]] = {}
        patches = _patches(repository, "--full-history", "--no-prefix", "-M", "-l0", "--", *_SKILL_FILES)
        for (commit, moment, author, subject), patch in reversed(patches):
            ts = to_stamp(int(moment)) or ""
            for change in patch.split("\ndiff --git ")[1:]:
                facts = change.partition("\n@@")[0]
                if "\ndeleted file mode " in facts:
                    continue
                source, path = _paths(facts)
                # A new file has no past, whatever once had its name.
                earlier = [] if "\nnew file mode " in facts else self._by_path.get(source or path, [])
                edits = (_lines(change, "+"), _lines(change, "-"))
                self._by_path[path] = [*earlier, Commit(commit, ts, author, subject, path, source, *edits)]

    def of(self, file: Path) -> list[Commit]:
        """The commits that made and changed a file, through renames, oldest first."""
        return self._by_path.get(self._repository.name_of(file) or "", [])


def is_shallow(repository: Repository) -> bool:
    return (repository.workspace.common_dir / "shallow").exists()


def _patches(repository: Repository, *arguments: str) -> list[tuple[list[str], str]]:
    output = repository.git.run(*_LOG, _FORMAT, *arguments) if repository.head() else ""
    parts = _HEADER.split(as_utf8(output))[1:]
    return [(parts[start : start + 4], parts[start + 4]) for start in range(0, len(parts), 5)]


def _paths(facts: str) -> tuple[str, str]:
    """The path that a file was renamed from, or "", and its path now, from the header of its patch."""
    if renamed := re.search(r"^rename from (.*)\nrename to (.*)$", facts, re.M):
        return _unquoted(renamed[1]), _unquoted(renamed[2])
    twice = facts.partition("\n")[0]
    return "", _unquoted(twice[: len(twice) // 2])


def _unquoted(path: str) -> str:
    """Undoes git's quoting of a path that holds a quote, a backslash or a control character."""
    return str(ast.literal_eval(path)) if path.startswith('"') else path


def _lines(patch: str, *signs: str) -> list[str]:
    rows = patch.partition("\n@@")[2].split("\n")[1:]
    return [row[1:].rstrip("\r") for row in rows if row.startswith(signs)]
