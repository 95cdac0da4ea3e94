"""The names of the people who use this repository."""

from thrice.privacy.names import names_among, own_names
from thrice.workspace.git import Git
from thrice.workspace.paths import Workspace


def names_of_person(workspace: Workspace) -> set[str]:
    """Their login, and the words of the name and address that git knows them by."""
    git = Git(workspace.root)
    author, _, address = git.attempt("var", "GIT_AUTHOR_IDENT")[1].partition(" <")
    return own_names([author, address.partition(">")[0]])


def names_of_colleagues(workspace: Workspace) -> set[str]:
    """The names of those who made the latest commits."""
    authors = Git(workspace.root).attempt("log", "-2000", "--no-show-signature", "--format=%an")[1]
    return names_among(set(authors.splitlines()))
