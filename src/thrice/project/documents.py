"""The repository's instructions, rules, skills and slash commands."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from thrice.errors import UserError
from thrice.text.markdown import SENTENCE, Part, parts_of
from thrice.workspace.agent_files import (
    CLIENT_FOLDERS,
    FOR_ELSEWHERE,
    imports_in,
    instruction_files,
    name_of,
    nested_instructions,
    repository_skill_files,
    skill_files,
    with_imports,
)
from thrice.workspace.files import read_text
from thrice.workspace.paths import DRAFTS, Workspace
from thrice.workspace.skills import SKILL_FILE
from thrice.workspace.yamltext import split_frontmatter

_CLIENT_FOLDER = re.compile(rf"(?:^|/)(?:{'|'.join(map(re.escape, CLIENT_FOLDERS))})/")
_TEST_DATA = re.compile(r"(?<!skills/)(?<![^/])_*tests?_*/(?:.*/)?(?:SKILL\.md$|\.\w+/)")
_PLAIN_FENCE = re.compile(r"(?<=```)(?:text|txt|plain|plaintext|tree)$", re.MULTILINE)


@dataclass
class Document:
    path: str  # of the file itself, from the repository's root
    spellings: list[str]  # the paths by which agents find it, links included
    name: str  # of a skill or slash command, also in a skill's other files; "" for instructions
    text: str
    problem: str = ""  # why it could not be read
    skill_folder: str = ""  # for a skill's other files
    is_imported: bool = False  # it is loaded only because another names it with `@`

    @property
    def is_skill(self) -> bool:
        return posixpath.basename(self.path) == SKILL_FILE

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.path)

    @cached_property
    def bases(self) -> list[str]:
        """The folders that its paths may start from: its own, its skill's, its package's, and the root."""
        paths = [self.path, *self.spellings]
        packages = [_CLIENT_FOLDER.split(path)[0] for path in paths if _CLIENT_FOLDER.search(path)]
        return list(dict.fromkeys([*map(posixpath.dirname, paths), self.skill_folder, *packages, ""]))

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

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
        return parts_of(_PLAIN_FENCE.sub("", self.text))  # such blocks hold trees of folders


def read_documents(workspace: Workspace, files: Sequence[str] = ()) -> list[Document]:
    """Each file once, however many links lead to it. `files` are searched for those below the root."""
    texts = [file for file in files if file.endswith((".md", ".mdc", ".toml"))]
    texts = [file for file in texts if not FOR_ELSEWHERE.search(file) and not file.startswith(f"{DRAFTS}/")]
    texts = [file for file in texts if not _TEST_DATA.search(file)]
    clients = {file[: client.end()] for file in texts if (client := _CLIENT_FOLDER.search(file, 1))}
    skills = repository_skill_files(workspace) + skill_files(map(workspace.shared, sorted(clients)))
    skills += [workspace.shared(file) for file in texts if posixpath.basename(file) == SKILL_FILE]
    instructions = instruction_files(workspace) + nested_instructions(workspace, texts)
    for package in sorted({_CLIENT_FOLDER.split(client)[0] for client in clients}):
        instructions += instruction_files(workspace._replace(root=workspace.shared(package)))
    names = dict.fromkeys(with_imports(workspace, instructions), "") | {
        path: name_of(path) for path in skills
    }
    root = workspace.root.resolve()
    found: dict[Path, list[Path]] = defaultdict(list)
    for path in dict.fromkeys([*skills, *names]):
        if path.is_file() and (file := path.resolve()).is_relative_to(root):
            found[file].append(path)
    documents = [_read(workspace, file, paths, names[paths[0]]) for file, paths in found.items()]
    loaded = {*skills, *instructions}
    for document, paths in zip(documents, found.values(), strict=True):
        document.is_imported = loaded.isdisjoint(paths)
    return documents + _beside_skills(workspace, documents, texts)


def _beside_skills(workspace: Workspace, documents: list[Document], texts: list[str]) -> list[Document]:
    """Skills' other Markdown files. A provenance tells of the past, and assets are templates."""
    skills = {document.folder: document for document in documents if document.is_skill and document.folder}
    found, root = [], workspace.root.resolve()
    for path in sorted({*texts} - {document.path for document in documents}):
        folder, file = posixpath.dirname(path), root / path
        while folder and folder not in skills:
            folder = posixpath.dirname(folder)
        is_guide = path.endswith(".md") and not file.name.startswith(("PROVENANCE.", "CHANGELOG."))
        if (
            folder
            and is_guide
            and not path.startswith(f"{folder}/assets/")
            and file.is_file()
            and file.resolve() == file
        ):
            found.append(_read(workspace, file, [workspace.shared(path)], skills[folder].name))
            found[-1].skill_folder = folder
    return found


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
