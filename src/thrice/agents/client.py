"""What `install` and `doctor` need from each client's module, and the pieces that clients share."""

import sys
from pathlib import Path
from typing import Any, Protocol

from thrice.agents.additions import Entry, Wanted
from thrice.agents.jsontext import JsonText
from thrice.agents.launch import hook_line, thrice_words
from thrice.agents.own_skills import own_skills
from thrice.agents.site import Site
from thrice.workspace.files import read_optional

# `review` can approve too, and an agent can give it a terminal.
GUARDED_COMMANDS = ("approve", "review")


class Client(Protocol):
    TITLE: str

    def home(self) -> Path:
        """The folder of the user's settings. That it exists is a sign that the client is in use."""

    def wanted(self, site: Site, *, mcp: bool) -> list[Wanted]:
        """The file with the hooks, then skills, the rule to ask before approving, and the MCP server."""

    def distrust(self, site: Site) -> str:
        """What the person must do before the client will run the installed hooks, if anything."""


def hook_entries(
    site: Site, file: Path, after_turn: str, timeout: int, *, has_bash_on_windows: bool = False
) -> list[Entry]:
    log = None if site.is_shared(file) else site.error_log
    powershell = sys.platform == "win32" and not has_bash_on_windows
    entries = []
    for name, event in (("SessionStart", "start"), (after_turn, "turn"), ("SessionEnd", "end")):
        hook = {
            "type": "command",
            "command": hook_line(event, log, powershell=powershell),
            "timeout": timeout,
        }
        entries.append(Entry(("hooks", name), {"hooks": [hook]}, is_item=True))
    return entries


def mcp_server(site: Site, file: Path) -> dict[str, Any]:
    command, *arguments = thrice_words(portable=site.is_shared(file))
    return {"command": command, "args": [*arguments, "mcp"]}


def shared_skills(site: Site) -> list[Wanted]:
    """One copy for Codex, Gemini CLI and OpenCode, which all read this folder. Two have a /status."""
    return own_skills(site, (site.root or Path.home()) / ".agents" / "skills", reserved=("status",))


def setting(file: Path, *path: str) -> Any:
    """One value from a client's JSON settings, or None where it cannot be had."""
    try:
        return JsonText(read_optional(file), allow_comments=True).get(path)
    except ValueError:
        return None
