"""Who is using this repository."""

from thrice.privacy.names import own_names
from thrice.workspace.git import Git
from thrice.workspace.paths import Workspace


def names_of_person(workspace: Workspace) -> set[str]:
    """Their login, and the words of the name and address that git knows them by."""
    git = Git(workspace.root)
    author, _, address = git.attempt("var", "GIT_AUTHOR_IDENT")[1].partition(" <")
    return own_names([author, address.partition(">")[0]])
