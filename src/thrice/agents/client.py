"""What `install` and `doctor` need from each client's module, and the pieces that clients share."""

import sys
from pathlib import Path
from typing import Any, Protocol

from thrice.agents.additions import Entry, Wanted
from thrice.agents.jsontext import JsonText
from thrice.agents.launch import hook_line, thrice_words
from thrice.agents.own_skills import own_skills
from thrice.agents.site import Site
from thrice.hook import GUARDED_COMMANDS
from thrice.workspace.files import read_optional

# As globs, however the program is spelled: by a path, in quotes, with .exe, after `-m`, or before `-C DIR`.
GUARDED_GLOBS = (
    *(f"*thrice*{before}{name}*" for name in GUARDED_COMMANDS for before in (" ", ' "', " '")),
    "review-skill*",
    "*bin/review-skill*",
    "*review-skill.exe*",
)


class Client(Protocol):
    TITLE: str

    def home(self) -> Path:
        """The folder of the user's settings. That it exists is a sign that the client is in use."""

    def wanted(self, site: Site, *, mcp: bool) -> list[Wanted]:
        """The file with the hooks, then skills, the rule to ask before approving, and the MCP server."""

    def distrust(self, site: Site) -> str:
        """What the person must do before the client will run the installed hooks, if anything."""


def hook_entries(
    site: Site, file: Path, after_turn: str, timeout: int, *, names_shell: bool = False, before_tool: str = ""
) -> list[Entry]:
    events = {"SessionStart": "start", after_turn: "turn", "SessionEnd": "end"}
    events |= {before_tool: "tool"} if before_tool else {}
    return [hook_entry(site, file, *event, timeout, names_shell=names_shell) for event in events.items()]


def hook_entry(site: Site, file: Path, name: str, event: str, timeout: int, *, names_shell: bool) -> Entry:
    """`names_shell` is for a client that would choose between shells on Windows by what is installed."""
    log = None if site.is_shared(file) else site.error_log
    powershell = sys.platform == "win32"
    hook = {"type": "command", "command": hook_line(event, log, powershell=powershell), "timeout": timeout}
    hook |= {"shell": "powershell"} if powershell and names_shell and log else {}
    return Entry(("hooks", name), {"hooks": [hook]}, is_item=True)


def mcp_server(site: Site, file: Path) -> dict[str, Any]:
    command, *arguments = thrice_words(portable=site.is_shared(file))
    return {"command": command, "args": [*arguments, "mcp"]}


def shared_skills(site: Site) -> list[Wanted]:
    """One copy for every client but Claude Code, as they all read this folder. Some have a /status."""
    return own_skills(site, (site.root or Path.home()) / ".agents" / "skills", reserved=("status",))


def hooks_switched_off(files: list[Path]) -> str:
    """The remedy, if the last of these settings files that has a say turns all hooks off."""
    for file in reversed(files):
        if (is_off := setting(file, "disableAllHooks")) is not None:
            return f"Remove `disableAllHooks` from {file}." if is_off else ""
    return ""


def setting(file: Path, *path: str) -> Any:
    """One value from a client's JSON settings, or None where it cannot be had."""
    try:
        return JsonText(read_optional(file), allow_comments=True).get(path)
    except ValueError:
        return None
