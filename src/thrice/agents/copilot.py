"""Copilot CLI: a hooks file of our own, in which one hook stands in for a rule to ask, and an MCP file."""

import json
import sys

from thrice.agents.additions import Entry, Wanted
from thrice.agents.client import hooks_switched_off, mcp_server, setting, shared_skills
from thrice.agents.launch import hook_line
from thrice.agents.site import Site
from thrice.hook import COPILOT_HOOKS
from thrice.workspace.client_homes import copilot_home

TITLE = "Copilot CLI"
_EVENTS = {"sessionStart": "start", "agentStop": "turn", "sessionEnd": "end", "preToolUse": "ask"}


home = copilot_home


def wanted(site: Site, *, mcp: bool) -> list[Wanted]:
    folder = site.root / ".github" if site.root else home()
    file = folder.joinpath(*COPILOT_HOOKS)
    log = None if site.is_shared(file) else site.error_log
    shells = ["powershell" if sys.platform == "win32" else "bash"] if log else ["bash", "powershell"]
    hooks = {
        name: [
            {"type": "command", "timeoutSec": 10}
            | {shell: hook_line(event, log, powershell=shell == "powershell") for shell in shells}
            | ({"matcher": "bash|powershell"} if event == "ask" else {})
        ]
        for name, event in _EVENTS.items()
    }
    files = [Wanted(file, json.dumps({"version": 1, "hooks": hooks}, indent=2) + "\n"), *shared_skills(site)]
    if mcp:
        servers = folder / ("mcp.json" if site.root else "mcp-config.json")
        files.append(Wanted(servers, entries=[Entry(("mcpServers", "thrice"), mcp_server(site, servers))]))
    return files


def distrust(site: Site) -> str:
    files = [home() / "config.json", home() / "settings.json"]
    if site.root:
        files += [site.root / ".github" / "copilot" / f"settings{kind}.json" for kind in ("", ".local")]
    if step := hooks_switched_off(files):
        return step
    trusted = setting(home() / "config.json", "trustedFolders")
    folders = map(str, trusted) if isinstance(trusted, list) else ()
    if not site.root or any(map(site.root.is_relative_to, folders)):
        return ""
    return "Start `copilot` here, and have it remember that you trust the folder."
