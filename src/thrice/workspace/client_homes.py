"""Where agents keep the user's settings and history."""

import os
from pathlib import Path


def claude_home() -> Path:
    return _folder("CLAUDE_CONFIG_DIR", "~/.claude")


def codex_home() -> Path:
    return _folder("CODEX_HOME", "~/.codex")


def gemini_home() -> Path:
    return _folder("GEMINI_CLI_HOME", "~") / ".gemini"


def config_home() -> Path:
    return _folder("XDG_CONFIG_HOME", "~/.config")


def data_home() -> Path:
    return _folder("XDG_DATA_HOME", "~/.local/share")


def _folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or default).expanduser()
