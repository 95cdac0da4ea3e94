"""The `memory` settings. The environment wins over the user's config.yaml, and that over Loki Mode's."""

import os
from pathlib import Path
from typing import NamedTuple

from thrice.errors import UserError
from thrice.workspace.client_homes import config_home
from thrice.workspace.user import user_config, user_config_file, user_store

_VARIABLES = {
    "enabled": "LOKI_MEMORY_ENABLED",
    "directory": "LOKI_MEMORY_DIR",
    "dedupe": "LOKI_MEMORY_DEDUPE",
}


class MemorySettings(NamedTuple):
    directory: Path
    enabled: bool = True
    dedupe: bool = True
    max_entries_per_type: int = 1000


class _Given(NamedTuple):
    value: object
    source: str  # where it was set, for errors
    base: Path  # what a relative path starts from

    def invalid(self, wanted: str) -> UserError:
        return UserError(f"{self.source} must be {wanted}.", hint="Correct it, or remove it.")


def memory_settings() -> MemorySettings:
    given: dict[str, _Given] = {}
    for path in config_files():
        for key, value in user_config("memory", path).items() if path.is_file() else ():
            if value not in (None, ""):
                given[key.replace("-", "_")] = _Given(value, f"`memory.{key}` in {path}", path.parent)
    for key, variable in _VARIABLES.items():
        if os.environ.get(variable):
            given[key] = _Given(os.environ[variable], variable, Path.cwd())
    return MemorySettings(
        _folder(given.get("directory")),
        _switch(given.get("enabled")),
        _switch(given.get("dedupe")),
        _size(given.get("max_entries_per_type")),
    )


def config_files() -> list[Path]:
    return [config_home() / "loki-mode" / "config.yaml", user_config_file()]


def _folder(given: _Given | None) -> Path:
    if given is None:
        return user_store() / "learnings"
    if not isinstance(given.value, str) or "\0" in given.value:
        raise given.invalid("a folder's path")
    return given.base / os.path.expanduser(os.path.expandvars(given.value.strip()))


def _switch(given: _Given | None) -> bool:
    if given is None:
        return True
    from thrice.workspace.settings import parse_switch  # loads YAML, which is slow

    switch = parse_switch(given.value)
    if switch is None:
        raise given.invalid("true or false")
    return switch


def _size(given: _Given | None) -> int:
    if given is None:
        return int(MemorySettings._field_defaults["max_entries_per_type"])
    digits = str(given.value).strip().removesuffix(".0")
    if not (digits.isascii() and digits.isdigit() and len(digits) < 10 and int(digits) > 0):
        raise given.invalid("a whole number above 0, in plain digits")
    return int(digits)
