"""Reads decisions and edits back from git. Trailers are not relied on, as a squash merge may drop them."""

import re
from typing import NamedTuple

from thrice.review.repository import Repository, as_utf8
from thrice.times import to_stamp
from thrice.workspace.decisions import Decision, parse_decisions
from thrice.workspace.paths import DECISIONS

# Each option overrides a setting that would change the output.
_LOG = ("log", "-p", "-U0", "--no-color", "--no-ext-diff", "--no-textconv", "--no-show-signature", "--text")
_FORMAT = "--format=%x00%H%x01%at%x01%an%x01%s"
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


def first_committed(repository: Repository) -> dict[tuple[str, str, str], tuple[Decision, str]]:
    """Each decision as it was first committed, and that commit, by time, action and name."""
    found = {}
    name = repository.name_of(repository.workspace.shared(DECISIONS).resolve()) or DECISIONS
    for header, patch in _patches(repository, "--full-history", "--topo-order", "--", name):
        for decision in parse_decisions("\n".join(_lines(patch, "+"))):
            found[decision[:3]] = (decision, header[0])
    return found


def commits_of(repository: Repository, path: str) -> list[Commit]:
    """The commits that made and changed a file, through renames, oldest first."""
    found = []
    for (commit, moment, author, subject), patch in _patches(
        repository, "--follow", "--", f":(literal){path}"
    ):
        facts = patch.partition("\n@@")[0]
        renamed = re.search(r"^rename from (.*)$", facts, re.M)
        source = renamed[1] if renamed else ""
        ts = to_stamp(int(moment)) or ""
        found.append(
            Commit(commit, ts, author, subject, path, source, _lines(patch, "+"), _lines(patch, "-"))
        )
        # `--follow` would go on into whatever the file resembled, or an earlier file of the same name.
        if re.search(r"^(?:new file mode|copy from) ", facts, re.M):
            break
        path = source or path
    return found[::-1]


def is_shallow(repository: Repository) -> bool:
    return (repository.workspace.common_dir / "shallow").exists()


def _patches(repository: Repository, *arguments: str) -> list[tuple[list[str], str]]:
    output = repository.git.run(*_LOG, _FORMAT, *arguments) if repository.head() else ""
    parts = _HEADER.split(as_utf8(output))[1:]
    return [(parts[start : start + 4], parts[start + 4]) for start in range(0, len(parts), 5)]


def _lines(patch: str, sign: str) -> list[str]:
    return [line[1:].rstrip("\r") for line in patch.partition("\n@@")[2].split("\n") if line.startswith(sign)]
