"""The files that the audit reads."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from thrice.errors import UserError
from thrice.text.markdown import SENTENCE, Part, parts_of
from thrice.workspace.agent_files import (
    imports_in,
    instruction_files,
    name_of,
    nested_instructions,
    repository_skill_files,
    with_imports,
)
from thrice.workspace.files import read_text
from thrice.workspace.paths import Workspace
from thrice.workspace.skills import SKILL_FILE
from thrice.workspace.yamltext import split_frontmatter


@dataclass
class Document:
    path: str  # of the file itself, from the repository's root
    spellings: list[str]  # the paths by which agents find it, links included
    name: str  # of a skill or slash command; "" for instructions
    text: str
    problem: str = ""  # why it could not be read

    @property
    def is_skill(self) -> bool:
        return posixpath.basename(self.path) == SKILL_FILE

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.path)

    @cached_property
    def frontmatter(self) -> dict[str, Any]:
        try:
            return split_frontmatter(self.text, self.path)[0] or {}
        except UserError:
            return {}  # for `validate` and the linters to report

    @property
    def description(self) -> str:
        return " ".join(
            str(self.frontmatter.get(key) or "") for key in ("description", "when_to_use")
        ).strip()

    @property
    def loads_by_itself(self) -> bool:
        """Whether it is a skill that an agent may load unasked."""
        return self.is_skill and not self.frontmatter.get("disable-model-invocation")

    def parts(self, *kinds: str) -> list[Part]:
        return [part for part in self._parts if part.kind in kinds]

    @property
    def imports(self) -> list[Part]:
        return [part._replace(text=path) for part in self.parts(SENTENCE) for path in imports_in(part.text)]

    def line_at(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    @property
    def description_line(self) -> int:
        return self.line_at(self.text.find("\ndescription:") + 1)

    @cached_property
    def _parts(self) -> list[Part]:
        return parts_of(self.text)


def read_documents(workspace: Workspace, files: Iterable[str] = ()) -> list[Document]:
    """Each file once, however many links lead to it. `files` are searched for subfolders' instructions."""
    skills, root = repository_skill_files(workspace), workspace.root.resolve()
    found: dict[Path, list[Path]] = defaultdict(list)
    instructions = with_imports(
        workspace, [*instruction_files(workspace), *nested_instructions(workspace, files)]
    )
    for path in dict.fromkeys([*skills, *instructions]):
        if path.resolve().is_relative_to(root):
            found[path.resolve()].append(path)
    return [
        _read(workspace, file, paths, name_of(paths[0]) if paths[0] in skills else "")
        for file, paths in found.items()
    ]


def _read(workspace: Workspace, file: Path, spellings: list[Path], name: str) -> Document:
    path = file.relative_to(workspace.root.resolve()).as_posix()
    document = Document(path, [*map(workspace.display, spellings)], name, "")
    try:
        document.text = read_text(file)
    except OSError as error:
        document.problem = f"{error.strerror}."
    except UserError as error:
        document.problem = error.hint
    return document
