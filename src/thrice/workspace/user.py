"""The user's own store and settings, which are shared by all of their repositories."""

import os
from pathlib import Path
from typing import Any

import platformdirs

from thrice.workspace.files import read_optional


def user_store() -> Path:
    chosen = os.environ.get("THRICE_HOME")
    return Path(chosen).expanduser().absolute() if chosen else platformdirs.user_data_path("thrice", False)


def user_config_file() -> Path:
    if os.environ.get("THRICE_HOME"):
        return user_store() / "config.yaml"
    return platformdirs.user_config_path("thrice", False) / "config.yaml"


def user_config(section: str, path: Path | None = None) -> dict[str, Any]:
    """One section of config.yaml, with its keys in lower case. `section.key: value` is read too."""
    path = path or user_config_file()
    text = read_optional(path)
    if not text:
        return {}
    from thrice.workspace.yamltext import load_mapping  # slow to import, and most people have no config.yaml

    found: dict[str, Any] = {}
    for name, value in load_mapping(text, str(path)).items():
        if name.lower() == section and isinstance(value, dict):
            found |= {str(key).lower(): item for key, item in value.items()}
        elif name.lower().startswith(section + "."):
            found[name.lower().removeprefix(section + ".")] = value
    return found
