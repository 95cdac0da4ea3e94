"""Remembers the warnings that the person has been given."""

from collections.abc import Collection

from thrice.model.events import event_id
from thrice.workspace.files import read_optional, write_atomic
from thrice.workspace.paths import Workspace
from thrice.workspace.user import user_store

_REMEMBERED = 2000


def not_yet_warned_of(workspace: Workspace | None, subjects: Collection[str]) -> set[str]:
    """From now on, they count as given. Only their hashes are kept, since they may name other projects."""
    file = (workspace.state if workspace else user_store()) / "warned"
    given = read_optional(file).split() if subjects else []
    new = {key: subject for subject in subjects if (key := event_id("warning", subject)) not in given}
    if new:
        write_atomic(file, "\n".join([*given, *new][-_REMEMBERED:]))
    return set(new.values())
