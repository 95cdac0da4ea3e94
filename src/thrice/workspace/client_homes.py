"""Where agents keep the user's settings and history."""

import os
from pathlib import Path

from thrice.hook import copilot_folder


def claude_home() -> Path:
    return _claude_folder("~/.claude")


def claude_state_file() -> Path:
    """It lies beside the default folder, but inside a chosen one."""
    return _claude_folder("~") / ".claude.json"


def codex_home() -> Path:
    return _folder("CODEX_HOME", "~/.codex")


def gemini_home() -> Path:
    return _folder("GEMINI_CLI_HOME", "~") / ".gemini"


def copilot_home() -> Path:
    return Path(copilot_folder())


def pi_home() -> Path:
    return _folder("PI_CODING_AGENT_DIR", "~/.pi/agent")


def config_home() -> Path:
    return _folder("XDG_CONFIG_HOME", "~/.config")


def data_home() -> Path:
    return _folder("XDG_DATA_HOME", "~/.local/share")


def _claude_folder(default: str) -> Path:
    return _folder("CLAUDE_CONFIG_DIR", default)


def _folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or default).expanduser()
