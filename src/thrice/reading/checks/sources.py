"""Lines of the repository that an update cites, where the code contradicts an instruction."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from thrice.errors import UserError
from thrice.model.candidates import UPDATE
from thrice.reading.reply import Written
from thrice.text import count, one_line
from thrice.workspace.files import read_text
from thrice.workspace.git import Git
from thrice.workspace.paths import Workspace

_CITATION = re.compile(r"(?:\./)?(.+):(\d{1,7})(?:-(\d{1,7}))?")


class Source(NamedTuple):
    path: str
    first: int
    last: int

    def __str__(self) -> str:
        return f"{self.path}:{self.first}" + f"-{self.last}" * (self.last != self.first)


def source_in(evidence: str) -> Source | None:
    found = _CITATION.fullmatch(evidence)
    return Source(found[1], int(found[2]), int(found[3] or found[2])) if found else None


def lines_of(workspace: Workspace, path: str) -> list[str] | None:
    """None unless git tracks it as a file of text. A link could lead out of the repository."""
    file = workspace.shared(path)
    try:
        is_tracked = path.isprintable() and path in Git(workspace.root).tracked(f":(literal){path}")
        return (
            read_text(file).removesuffix("\n").split("\n") if is_tracked and not file.is_symlink() else None
        )
    except (UserError, OSError):
        return None


def source_problems(written: Written, sources: list[Source], workspace: Workspace) -> Iterator[str]:
    if sources and written.kind != UPDATE:
        yield "Only an update may cite a file's lines."
    for source in sources:
        if (lines := lines_of(workspace, source.path)) is None:
            yield f"{one_line(source.path, 120)} is no file that this repository tracks."
        elif source.path == written.path:
            yield f"{source} is in the file that it changes. Cite what contradicts that."
        elif not 1 <= source.first <= source.last <= len(lines):
            yield f"There is no {source}: the file has {count(len(lines), 'line')}."
        elif not "".join(lines[source.first - 1 : source.last]).strip():
            yield f"{source} is blank."
