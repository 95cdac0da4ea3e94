"""Which of the vocabulary's technologies a text names, a command runs, a file shows or a project uses."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from thrice.identity.language.names import vocabulary_names
from thrice.identity.language.sentences import tokens_of
from thrice.identity.records import LANGUAGES
from thrice.identity.vocabulary import Vocabulary, load_vocabulary
from thrice.model.activity import Activity, Ran

_PRACTICES = ("security", "style", "terminology", "structure", "messaging", "API style", "data model")
_NOT_OURS = re.compile(r"\..*|node_modules|vendor|venv|dist|build|target|docs|examples|skills|memory")
_DEPENDENCY = re.compile(r"""(?m)(?:^|["'>/@]|image: )(\w[\w.-]*)""")
_MAX_FOLDERS = 40
_MANIFEST_BYTES = 64 * 2**10


def named_in(text: str) -> set[str]:
    return _without_practices(terms_in(text))


def terms_in(text: str) -> set[str]:
    """By name, or as a command in backticks, whatever the text says of them."""
    vocabulary = load_vocabulary()
    names = {name.term for name in vocabulary_names(tokens_of(text), vocabulary) if not name.doubt}
    for program in re.findall(r"`([\w-]+)[^`]*`", text):
        names.update(vocabulary.commands.get(program, ()))
    return names


def spelled(words: Iterable[str]) -> set[str]:
    """For words that can only be names, such as tags and dependencies."""
    vocabulary = load_vocabulary()
    return _without_practices(name for word in words for name in vocabulary.names_for(word))


def languages_among(names: Iterable[str]) -> set[str]:
    terms = load_vocabulary().terms
    return {name for name in names if name in terms and terms[name].category == LANGUAGES}


def used_in(activity: Activity) -> dict[str, str]:
    """Each technology that a session used, with the first command or file that shows it."""
    vocabulary, proofs = load_vocabulary(), []
    for ran in activity.commands:
        proofs += [(name, f"Ran {' '.join(ran.words)}") for name in _run_by(ran, vocabulary)]
    for path in activity.edited:
        proofs += [(name, f"Edited {path}") for name in _shown_by(path, vocabulary)]
    return dict(reversed(proofs))


def _run_by(ran: Ran, vocabulary: Vocabulary) -> list[str]:
    """Runners count too: `uv run pytest` shows both uv and pytest."""
    signs = (*ran.runners, ran.program, " ".join(ran.key.split()[:2]))
    return [name for sign in signs for name in vocabulary.commands.get(sign, ())]


def _shown_by(path: str, vocabulary: Vocabulary) -> list[str]:
    name = path.rpartition("/")[2]
    stem, dot, extension = name.rpartition(".")
    signs = [name]
    if dot and not stem.endswith(".config") and name[0] != ".":  # eslint.config.js shows no JavaScript
        signs += [f"*.{extension}", *(f"*{mark}{stem.rpartition(mark)[2]}.{extension}" for mark in "._")]
    return [name for sign in signs for name in vocabulary.files.get(sign, ())]


def project_stack(root: Path) -> set[str]:
    """From the files at the top of a repository and one folder down, and the dependencies that they list."""
    vocabulary, top = load_vocabulary(), listing(root)
    folders = [path for path in top if path.is_dir() and not _NOT_OURS.fullmatch(path.name)]
    stack: set[str] = set()
    for path in top + [path for folder in folders[:_MAX_FOLDERS] for path in listing(folder)]:
        stack.update(_shown_by(path.name, vocabulary))
        if path.name in vocabulary.manifests and path.is_file() and os.access(path, os.R_OK):
            with open(path, encoding="utf-8", errors="replace") as file:
                listed = spelled(_DEPENDENCY.findall(file.read(_MANIFEST_BYTES)))
            stack.update(vocabulary.manifests[path.name], listed - languages_among(listed))
    return stack


def _without_practices(names: Iterable[str]) -> set[str]:
    """Advice on JWT or TDD suits any project, where advice on Django does not."""
    terms = map(load_vocabulary().terms.__getitem__, names)
    return {name for name, category, group in terms if category not in _PRACTICES and group not in _PRACTICES}


def listing(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except OSError:
        return []
