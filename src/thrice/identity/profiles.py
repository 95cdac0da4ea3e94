"""Profiles keep separate sets of memories. Each is one database in the user's store."""

import json
import os
from pathlib import Path

from thrice.errors import UserError
from thrice.text import is_skill_name, one_line
from thrice.workspace.files import read_optional, write_atomic
from thrice.workspace.paths import SETTINGS, Workspace
from thrice.workspace.settings import load_settings
from thrice.workspace.user import user_store

DEFAULT = "default"
_VERSION = 1
_PREFIX = "profile-"  # so that no name can be one that Windows reserves, such as "con"


def profile_file(name: str) -> Path:
    return _folder() / f"{_PREFIX}{checked_name(name)}.db"


def checked_name(name: str, origin: str = "") -> str:
    lowered = name.strip().lower()
    if not is_skill_name(lowered):
        raise UserError(
            f"{one_line(name, 80)!r}{origin} cannot name a profile.",
            hint="Use up to 64 letters, digits and single hyphens, as in `side-project`.",
        )
    return lowered


def profile_names() -> list[str]:
    stored = (path.stem.removeprefix(_PREFIX) for path in _folder().glob(f"{_PREFIX}*.db"))
    return sorted({DEFAULT, active_profile(), *filter(is_skill_name, stored)})


def current_profile(workspace: Workspace | None) -> str:
    return pinned_profile(workspace) or active_profile()


def pinned_profile(workspace: Workspace | None) -> str | None:
    name = load_settings(workspace).profile if workspace else ""
    return checked_name(name, f" in {SETTINGS}") if name else None


def active_profile() -> str:
    path = _choice_file()
    try:
        return checked_name(json.loads(read_optional(path) or "{}").get("active", DEFAULT), f" in {path}")
    except (ValueError, AttributeError, RecursionError):
        raise UserError(f"{path} is damaged.", hint="Run `thrice profile switch NAME`.") from None


def activate_profile(name: str) -> None:
    write_atomic(_choice_file(), json.dumps({"version": _VERSION, "active": checked_name(name)}) + "\n")
    note_change()


def changes_file() -> Path:
    """Changes with the person's memories. The databases cannot show that, as every scan writes to them."""
    return _folder() / "changed"


def note_change() -> None:
    write_atomic(changes_file(), os.urandom(8).hex())


def _folder() -> Path:
    return user_store() / "identity"


def _choice_file() -> Path:
    return _folder() / "active.json"
