"""Files that git ignores. A decision touches none of them until the person has agreed."""

from thrice.errors import UserError
from thrice.text import join_words, one_line
from thrice.workspace.files import append_lines, read_optional
from thrice.workspace.paths import Workspace

_AGREED = "ignored.agreed"  # a path on each line, so that the person is asked once about each
_NAMED = 5


class IgnoredError(UserError):
    """`kept_out` would be changed, and not committed. `taken` would be committed."""

    def __init__(self, kept_out: list[str], taken: list[str]) -> None:
        parts = (
            (kept_out, "This would change it on this machine only, and commit none of it."),
            (taken, "This would commit that all the same."),
        )
        super().__init__(
            " ".join(f"Git ignores {_some(paths)}. {effect}" for paths, effect in parts if paths),
            hint="Nothing was changed. Add `--allow-ignored` to go on, or stop ignoring it.",
        )
        self.paths = kept_out + taken


def require_agreed(workspace: Workspace, kept_out: set[str], taken: set[str]) -> None:
    agreed = read_optional(workspace.state / _AGREED).splitlines()
    unasked = [sorted(path for path in paths if ascii(path) not in agreed) for paths in (kept_out, taken)]
    if any(unasked):
        raise IgnoredError(*unasked)


def agree(workspace: Workspace, error: IgnoredError) -> None:
    append_lines(workspace.state / _AGREED, "".join(f"{path!a}\n" for path in error.paths).encode())


def _some(paths: list[str]) -> str:
    more = [f"{len(paths) - _NAMED} more"] * (len(paths) > _NAMED)
    return join_words([*map(one_line, paths[:_NAMED]), *more])
