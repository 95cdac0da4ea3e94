"""The table of clients. Each key is also the client's command and the name of its history reader."""

import shutil

from thrice.agents import claude, codex, copilot, gemini, opencode, pi
from thrice.agents.client import Client

CLIENTS: dict[str, Client] = {
    "claude": claude,
    "codex": codex,
    "gemini": gemini,
    "opencode": opencode,
    "copilot": copilot,
    "pi": pi,
}
_ONLY_READ = {"cursor": "Cursor"}  # `install` has nothing for these
TITLES = {name: client.TITLE for name, client in CLIENTS.items()} | _ONLY_READ


def detected_clients() -> list[str]:
    return [name for name, client in CLIENTS.items() if shutil.which(name) or client.home().is_dir()]
