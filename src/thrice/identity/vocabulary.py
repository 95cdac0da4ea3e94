"""Loads vocabulary.yaml, and the person's additions to it, into tables for quick look-up."""

import re
from collections.abc import Iterator
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from thrice.errors import UserError
from thrice.identity.confidence import PRIORS
from thrice.identity.language.sentences import tokens_of
from thrice.identity.records import TERMINOLOGY, TOOLS, Term
from thrice.text import one_line
from thrice.workspace.files import read_optional, read_text
from thrice.workspace.user import user_store
from thrice.workspace.yamltext import load_mapping

VERSION = 1
_RULES_VERSION = 6  # raise it when sentences are read differently, so that stores read theirs again
_BUILT_IN = Path(__file__).with_name("vocabulary.yaml")
_LISTS = ("version", "manifests", "purposes", "ordinary", "names", "common", "remove")
_ACRONYM = re.compile("[A-Z]{3,5}")
# Five capitals are more often a shouted word than an acronym, unless they cannot be pronounced.
_PRONOUNCEABLE = re.compile("(?=.{5}$)(?:[^AEIOUY]{0,2}[AEIOUY]{1,2})+[^AEIOUY]{0,3}")


class Spelling(NamedTuple):
    words: list[str]  # in lower case
    written: str
    doubt: int  # from 0 (only ever the technology) to 3 (nearly always an ordinary word)
    term: Term | None  # None for a phrase that only looks like a term


class Vocabulary:
    def __init__(self, sources: dict[str, str]) -> None:
        """`sources` gives each file's text by its name. A later entry for a term replaces an earlier one."""
        self.fingerprint = sha256(repr((_RULES_VERSION, *sources.values())).encode()).hexdigest()
        self.terms: dict[str, Term] = {}
        self.spellings: dict[str, list[Spelling]] = {}  # by first word, longest first
        self.commands: dict[str, list[str]] = {}
        self.files: dict[str, list[str]] = {}  # by name, or by "*" and an ending
        self.manifests: dict[str, list[str]] = {}
        self.purposes: dict[str, str] = {}
        self.names: set[str] = set()  # in lower case
        self._common: set[str] = set()
        entries: dict[str, tuple[Term, list[str]]] = {}
        for origin, text in sources.items():
            sections = {key.lower(): value for key, value in load_mapping(text, origin).items()}
            self._add_lists(sections, origin)
            entries |= {term.name.lower(): (term, signs) for term, signs in _entries(sections, origin)}
            for name in _items(sections.get("remove")):
                entries.pop(name.lower(), None)
                self._common.add(name.upper())
        for term, signs in entries.values():
            self._add_term(term, signs)
        for spellings in self.spellings.values():
            spellings.sort(key=lambda spelling: (-len(spelling.words), spelling.doubt))

    def term(self, name: str) -> Term | None:
        """Also for an acronym, and for a name learned from a sentence, which is kept in lower case."""
        if name in self.terms:
            return self.terms[name]
        if self.is_unknown_acronym(name):
            return Term(name, TERMINOLOGY, "")
        return Term(name, TOOLS, "") if name.islower() and not self.is_common(name) else None

    def is_common(self, word: str) -> bool:
        return not self._common.isdisjoint((word.upper(), word.upper().removesuffix("S")))

    def names_for(self, spelled: str) -> set[str]:
        words = tokens_of(spelled.lower())
        spellings = self.spellings.get(words[0], []) if words else []
        return {spelling.term.name for spelling in spellings if spelling.term and spelling.words == words}

    def is_unknown_acronym(self, word: str) -> bool:
        if word in self._common or word.lower() in self.spellings or word.lower() in self.names:
            return False
        return bool(_ACRONYM.fullmatch(word)) and not _PRONOUNCEABLE.fullmatch(word)

    def _add_lists(self, sections: dict[str, Any], origin: str) -> None:
        if str(sections.get("version", VERSION)) != str(VERSION):
            raise UserError(f"{origin} is not of version {VERSION}.", hint="Upgrade thrice, or correct it.")
        for purpose, words in _mapping(sections.get("purposes"), "purposes", origin).items():
            self.purposes |= {word.lower(): purpose for word in (purpose, *_items(words))}
        for name, shown in _mapping(sections.get("manifests"), "manifests", origin).items():
            self.manifests[name] = _items(shown)
        for phrase in _items(sections.get("ordinary")):
            self._add_spelling(phrase, None)
        self.names.update(" ".join(_items(sections.get("names"))).lower().split())
        self._common.update(" ".join(_items(sections.get("common"))).upper().split())

    def _add_term(self, term: Term, signs: list[str]) -> None:
        self.terms[term.name] = term
        if term.name.lower() not in (sign.lstrip("~").lower() for sign in signs):
            self._add_spelling(term.name, term)
        for sign in signs:
            if sign[0] in "$/":
                table = self.commands if sign[0] == "$" else self.files
                table.setdefault(sign[1:].strip(), []).append(term.name)
            else:
                self._add_spelling(sign, term)

    def _add_spelling(self, sign: str, term: Term | None) -> None:
        written = sign.lstrip("~")
        doubt = min(3, len(sign) - len(written))
        lowered = written.lower()
        for form in dict.fromkeys((lowered, lowered.replace("-", " "), lowered.replace(" ", "-"))):
            if words := [form] if form.isalpha() else tokens_of(form):
                self.spellings.setdefault(words[0], []).append(Spelling(words, written, doubt, term))
        if " " in written:
            self._common.update(filter(str.isupper, written.split()))  # such as the DSS of PCI DSS


def user_vocabulary_file() -> Path:
    return user_store() / "identity" / "vocabulary.yaml"


def load_vocabulary() -> Vocabulary:
    path = user_vocabulary_file()
    return _with_additions(str(path), read_optional(path))


@lru_cache(maxsize=1)
def _with_additions(origin: str, additions: str) -> Vocabulary:
    return Vocabulary({"The built-in vocabulary": read_text(_BUILT_IN), origin: additions})


def _entries(sections: dict[str, Any], origin: str) -> Iterator[tuple[Term, list[str]]]:
    for category, groups in sections.items():
        if category in _LISTS:
            continue
        if category not in PRIORS:
            raise UserError(
                f"{origin} has an unknown category, {category!r}.", hint=f"Use one of: {', '.join(PRIORS)}."
            )
        for group, terms in _mapping(groups, category, origin).items():
            for name, signs in _mapping(terms, group, origin).items():
                yield Term(name, category, group), _items(signs)


def _mapping(value: object, key: str, origin: str) -> dict[str, Any]:
    if value is None:
        return {}
    if not isinstance(value, dict):
        raise UserError(
            f"`{key}` in {origin} does not hold names and values.",
            hint="Nest a category, a group and then `Name: spelling, spelling`, each on its own line.",
        )
    return {name: item for key, item in value.items() if (name := one_line(str(key)))}


def _items(value: object) -> list[str]:
    listed = value if isinstance(value, list) else [] if value is None else str(value).split(",")
    return [text for item in listed if (text := str(item).strip())]
