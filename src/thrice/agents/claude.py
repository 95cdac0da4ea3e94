"""Claude Code: hooks and permission rules in settings, skills in a folder of its own."""

import os
from pathlib import Path

from thrice.agents.additions import Entry, Wanted
from thrice.agents.client import GUARDED_GLOBS, hook_entries, mcp_server, setting
from thrice.agents.own_skills import own_skills
from thrice.agents.site import Site
from thrice.workspace.client_homes import claude_home

TITLE = "Claude Code"


home = claude_home


def wanted(site: Site, *, mcp: bool) -> list[Wanted]:
    folder = site.root / ".claude" if site.root else home()
    settings = folder / ("settings.local.json" if site.root else "settings.json")
    entries = hook_entries(site, settings, "Stop", timeout=10, names_shell=True)
    rules = [f"{tool}({glob})" for tool in ("Bash", "PowerShell") for glob in GUARDED_GLOBS]
    entries += [Entry(("permissions", "ask"), rule, is_item=True) for rule in rules]
    files = [Wanted(settings, entries=entries), *own_skills(site, folder / "skills", ("status", "stop"))]
    if mcp:
        servers = site.root / ".mcp.json" if site.root else _user_state()
        files.append(Wanted(servers, entries=[Entry(("mcpServers", "thrice"), mcp_server(site, servers))]))
        if site.root:
            entries.append(Entry(("enabledMcpjsonServers",), "thrice", is_item=True))
    return files


def distrust(site: Site) -> str:
    files = [home() / "settings.json"]
    if site.root:
        files += [site.root / ".claude" / name for name in ("settings.json", "settings.local.json")]
    for file in reversed(files):
        if (is_off := setting(file, "disableAllHooks")) is not None:
            return f"Remove `disableAllHooks` from {file}." if is_off else ""
    return ""


def _user_state() -> Path:
    return (home() if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json"
