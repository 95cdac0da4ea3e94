"""Finds people's names in text: those that the person goes by, and the owners in a file listing."""

import os
import re
from collections.abc import Iterable

# Accounts and words that name nobody.
_IMPERSONAL = frozenset(
    """root admin administrator user users home guest nobody default dev developer test tester testing build
    builder runner worker agent bot app node ubuntu debian ec vagrant docker vscode codespace github gitlab
    git actions noreply mail info contact hello team staff wheel work tmp the von van der del""".split()  # noqa: SIM905
)
_OWNER = re.compile(r"[-dlbcps](?:[-r][-w][-xsStT]){3}[@+.]? +\d+ +([A-Za-z][\w.-]+) ")


def own_names(identities: Iterable[str]) -> set[str]:
    """The login, and each word of it and of `identities`, such as git's name and address, in lower case."""
    logins = [os.environ.get(key, "") for key in ("USER", "LOGNAME", "USERNAME")]
    logins.append(os.path.basename(os.path.expanduser("~")))
    names = {identity.partition("@")[0].casefold() for identity in (*logins, *identities)}
    words = {word for name in names for word in re.findall(r"[^\W\d_]+", name)}
    return {word for word in words - _IMPERSONAL if len(word) > 2 or not word.isascii()}


def names_among(authors: Iterable[str]) -> set[str]:
    """Each full name, and its first name. An author of one word may be a program."""
    full = [author.split() for author in authors if re.fullmatch(r"[^\W\d]+(?:[ .'-]+[^\W\d]+)+", author)]
    people = [words for words in full if len(words) > 1 and _IMPERSONAL.isdisjoint(map(str.lower, words))]
    return {
        name for words in people for name in (words[0], " ".join(words)) if name.istitle() and len(name) > 2
    }


def file_owners(text: str) -> set[str]:
    """The logins that `ls -l` printed."""
    return {owner.casefold() for owner in _OWNER.findall(text) if owner.casefold() not in _IMPERSONAL}


def name_pattern(names: Iterable[str], *, any_case: bool = True) -> re.Pattern[str]:
    """Matches each name as a word of prose, of a path or of an identifier, with a possessive s."""
    choices = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
    flag = "i" if any_case else ""
    return re.compile(
        rf"(?:(?<![A-Za-z])|(?<=\\[nrt])|(?<=[a-z])(?=[A-Z]))(?{flag}:{choices})(?:['’]?s)?(?![a-z])"
    )
